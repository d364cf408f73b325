extends "res://eval/driver.gd"
## Applies numbered edit steps to a saved world until the process is killed. With `--check`,
## compares the file with an unsaved world that has had the same number of steps.
##
## If there is an `original.quarry`, the world began as a copy of it, in an earlier format.

const SEED: int = 5
## Each step refills this box, which spans 27 chunks, and digs in the ground around it.
const BOX: AABB = AABB(Vector3(-1, -1, -1), Vector3(34, 34, 34))
const CHECKED_BOX: AABB = AABB(Vector3(-96, -64, -96), Vector3(192, 160, 192))
## The first of a row of cells that holds the number of the last step, in binary.
const COUNTER: Vector3i = Vector3i(0, 60, 0)
const BITS: int = 24
## Each step writes data in one of this many cells, from [constant CHESTS] on, and erases another's.
const CHEST_COUNT: int = 70
const CHESTS: Vector3i = Vector3i(-35, 58, -40)


func _run() -> void:
	OS.low_processor_usage_mode_sleep_usec = 1000
	var world: VoxelWorld = _add_world()
	write("started", "")
	world.autosave_interval = 0.02
	world.save_path = output_path("world.quarry")
	var step: int = _last_step(world)
	if OS.get_cmdline_user_args().has("--check"):
		var reference: VoxelWorld = _add_world()
		if FileAccess.file_exists(output_path("original.quarry")):
			reference.base_path = output_path("original.quarry")
		for earlier: int in step:
			_take_step(reference, earlier + 1)
		check("the world is whole", _cells(world) == _cells(reference), step)
		check("its user data is of the same step", _user_data(world) == _user_data(reference), step)
		print("whole at %d" % step)
		return
	world.saving.connect(func() -> void: world.set_user_data("at_save", _last_step(world)))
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
	world.set_cell_data(CHESTS + Vector3i.RIGHT * (step % CHEST_COUNT), {step = step, bits = bits})
	world.set_cell_data(CHESTS + Vector3i.RIGHT * (step * 7 % CHEST_COUNT), null)
	world.set_user_data("slot %d" % (step % 3), str(step).repeat(2000) if step % 4 else null)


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


func _user_data(world: VoxelWorld) -> Array:
	var is_saved: bool = not world.save_path.is_empty()
	var values: Array = [world.get_user_data("at_save", 0) if is_saved else _last_step(world)]
	return values + ["slot 0", "slot 1", "slot 2"].map(world.get_user_data)


## Returns the cells with their damage and data.
func _cells(world: VoxelWorld) -> PackedByteArray:
	return world.export_region(CHECKED_BOX.position, CHECKED_BOX.size)
