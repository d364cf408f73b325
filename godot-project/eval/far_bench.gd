extends "res://eval/stream_bench.gd"
## Times distant terrain at 60 fps with one worker and no collision: settling at `--far=METRES`,
## with `--save=PATH` in that file, and with `--fly` also a fast flight. `--cell=METRES` and
## `--lod=METRES` set the size of a cell and the distance of full detail.


func _run() -> void:
	await settle_at(Vector3.UP * 40.0 * option("cell", "1").to_float(), false)
	if OS.get_cmdline_user_args().has("--fly"):
		await _fly()
	await check_settles("what is shown verifies", _world)
	# It may still be emitting its signal.
	await process_frame
	_world.free()


func configure(world: VoxelWorld) -> void:
	world.far_distance = option("far", "4096").to_float()
	world.voxel_size = option("cell", "1").to_float()
	world.lod_distance = option("lod", "128").to_float()
	world.save_path = option("save")
