extends "res://eval/stream_bench.gd"
## For `bench shapes`: drops a cube of 1,000 blocks of sand, in the style of `--style`. The frames
## that it times include remeshing and colliders.

const SIDE: int = 10
const HEIGHT: int = 40

var _has_moved: bool = false


func _run() -> void:
	await settle_at(Vector3(0.0, 40.0, 0.0), true)
	var corner: Vector3i = _world.global_to_map(_world.get_surface_point(Vector3.ZERO))
	var types: PackedInt32Array = []
	types.resize(SIDE ** 3)
	types.fill(_world.find_type(&"sand"))
	_world.set_voxels(corner + Vector3i(-5, HEIGHT, -5), Vector3i.ONE * SIDE, types)
	await process_frame
	_world.voxels_changed.connect(func(_from: Vector3i, _size: Vector3i) -> void: _has_moved = true)
	var ticks: PackedFloat64Array = []
	while not _world.is_settled():
		_has_moved = false
		await process_frame
		if _has_moved:
			ticks.append(_world.get_stats().main_thread_usec / 1000.0)
	check("the sand falls all the way", ticks.size() >= HEIGHT - SIDE, ticks.size())
	report.tick_frame_msec = percentile(ticks, 0.5)
	await check_settles("meshes and colliders verify", _world)


func configure(new_world: VoxelWorld) -> void:
	new_world.catalog = load("res://addons/quarry/presets/catalog.tres")
