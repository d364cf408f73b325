extends "res://eval/driver.gd"
## Applies numbered edit steps to a saved world until the process is killed. With `--check`,
## compares the file with an unsaved world that has had the same number of steps.

const SEED: int = 5
## Each step refills this box, which spans 27 chunks, and digs in the ground around it.
const BOX: AABB = AABB(Vector3(-1, 31, -1), Vector3(34, 34, 34))
const CHECKED_BOX: AABB = AABB(Vector3(-96, -64, -96), Vector3(192, 160, 192))
## The first of a row of cells that holds the number of the last step, in binary.
const COUNTER: Vector3i = Vector3i(0, 150, 0)
const BITS: int = 24


func _run() -> void:
	OS.low_processor_usage_mode_sleep_usec = 1000
	var world: VoxelWorld = _add_world()
	write("started", "")
	world.autosave_interval = 0.02
	world.save_path = output_path("world.quarry")
	var step: int = _last_step(world)
	if OS.get_cmdline_user_args().has("--check"):
		var reference: VoxelWorld = _add_world()
		for earlier: int in step:
			_take_step(reference, earlier + 1)
		check("the world is whole", _cells(world) == _cells(reference), step)
		print("whole at %d" % step)
		return
	while true:
		step += 1
		_take_step(world, step)
		if step % 5 == 0:
			_confirm(world.save(), step)
		await process_frame


func _add_world() -> VoxelWorld:
	var world: VoxelWorld = VoxelWorld.new()
	world.seed = SEED
	root.add_child(world)
	return world


func _take_step(world: VoxelWorld, step: int) -> void:
	var random: RandomNumberGenerator = RandomNumberGenerator.new()
	random.seed = step
	var fraction: Vector3 = Vector3(random.randf(), random.randf() * 0.5, random.randf())
	world.carve_sphere(CHECKED_BOX.position + CHECKED_BOX.size * fraction, 5.0)
	world.fill_box(BOX, 2 + step % 19)
	var bits: PackedInt32Array = []
	for bit: int in BITS:
		bits.append((step >> bit & 1) * world.find_type(&"glass"))
	world.set_voxels(COUNTER, Vector3i(BITS, 1, 1), bits)


func _last_step(world: VoxelWorld) -> int:
	var step: int = 0
	for bit: int in BITS:
		step |= (
			int(world.get_voxel(COUNTER + Vector3i.RIGHT * bit) == world.find_type(&"glass")) << bit
		)
	return step


func _confirm(task: VoxelTask, step: int) -> void:
	await task.completed
	if task.error != OK:
		quit(1)
		return
	print("saved %d" % step)


func _cells(world: VoxelWorld) -> PackedByteArray:
	return world.export_region(CHECKED_BOX.position, CHECKED_BOX.size)
