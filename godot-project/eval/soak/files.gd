extends "res://eval/soak/action_group.gd"
## Actions that use a file or a task: saving, reopening, baking and loading areas.

const Coverage = preload("res://eval/soak/coverage.gd")

## The properties that a new node must take from its file.
const STORED: Array = ["seed", "min_height", "max_height", "bedrock_enabled"]
const BAKED_SIZE: Vector2i = Vector2i(40, 40)


func actions() -> Array[Callable]:
	var list: Array[Callable] = [_save, _save, _save, _load_area, _load_area, _cancel, _bake]
	list.append_array([_switch_path, _reopen, _reopen, _rebase, _invalid_file, _keep_seed])
	return list


func _ensure_save_path(fixture: WorldFixture) -> void:
	if not fixture.world.save_path:
		if rng.chance(INVALID_CHANCE):
			checker.call_invalid("save_path", fixture.world, &"save")
		checker.set_valid(fixture.world, &"save_path", context.new_path())


func _save() -> void:
	var fixture: WorldFixture = any_fixture()
	_ensure_save_path(fixture)
	var task: VoxelTask = invoke(fixture.world, &"save", [])
	context.tasks.append(task)
	if rng.chance(0.3):
		await _expect_success(task)


func _load_area() -> void:
	var fixture: WorldFixture = any_fixture()
	var box: AABB = AABB(point_in(fixture, near_sample(fixture)), rng.vector(20.0).abs())
	var task: VoxelTask = invoke(fixture.world, &"load_area", [box], [Invalid.BOXES])
	checker.expect(not invoke(task, &"is_done", []), "a task to complete on a later frame")
	if rng.chance(0.7):
		context.tasks.append(task)


func _cancel() -> void:
	while context.tasks.is_empty():
		_load_area()
	invoke(rng.pick(context.tasks), &"cancel", [])


## Bakes a world. It must stay bounded meanwhile, so the bake ends or is cancelled before another
## action can resize it.
func _bake() -> void:
	var fixture: WorldFixture = any_fixture()
	_ensure_save_path(fixture)
	var size: Vector2i = fixture.world.world_size
	if not size:
		checker.call_invalid("world_size", fixture.world, &"bake")
	checker.set_valid(fixture.world, &"world_size", BAKED_SIZE)
	var task: VoxelTask = invoke(fixture.world, &"bake", [])
	if rng.chance(0.5):
		await _expect_success(task)
	else:
		await context.frames(rng.randi_range(0, 3))
		invoke(task, &"cancel", [])
		context.tasks.append(task)
	checker.set_valid(fixture.world, &"world_size", size)
	fixture.check_cells()


## Switches a node to another world file, digs there, and switches back.
func _switch_path() -> void:
	var fixture: WorldFixture = any_fixture()
	_ensure_save_path(fixture)
	var path: String = fixture.world.save_path
	# Use the world first: a size that no call has applied yet would go to the next file.
	fixture.check_cells()
	checker.set_valid(fixture.world, &"save_path", context.new_path())
	if rng.chance(0.7):
		invoke(fixture.world, &"carve_sphere", [point_in(fixture, fixture.oracle.samples[0]), 6.0])
	await context.frames(rng.randi_range(0, 2))
	checker.set_valid(fixture.world, &"save_path", path)
	_expect_size(fixture)
	fixture.check_cells()


func _reopen() -> void:
	_ensure_save_path(context.transient)
	_replace_node({})


## Makes the transient world's file the base of a new one.
func _rebase() -> void:
	_ensure_save_path(context.transient)
	var world: VoxelWorld = context.transient.world
	_replace_node(
		{} if world.base_path else {base_path = world.save_path, save_path = context.new_path()}
	)


## Frees the transient world's node without calling `save`. A new node gets its properties in random
## order, overridden by `changes`.
func _replace_node(changes: Dictionary) -> void:
	var fixture: WorldFixture = context.transient
	var properties: Dictionary = changes.duplicate()
	for property: Dictionary in Coverage.properties_of(&"VoxelWorld"):
		properties.get_or_add(property.name, fixture.world.get(property.name))
	var place: Transform3D = fixture.world.transform
	checker.record("transient.free()")
	fixture.world.free()
	fixture.replace_node()
	fixture.world.transform = place
	for property: String in rng.shuffled(properties.keys()):
		if property not in STORED and property != "world_size":
			checker.set_valid(fixture.world, property, properties[property])
	checker.record("transient enters the tree")
	context.add_child(fixture.world)
	for property: String in STORED:
		var kept: Variant = checker.read(fixture.world, property)
		checker.expect(kept == properties[property], "the file to keep %s:" % property, kept)
	_expect_size(fixture)
	fixture.check_cells()


## Gives a new node a file that is in use, is not a world, or is missing, and expects one failure.
func _invalid_file() -> void:
	_ensure_save_path(context.persistent)
	context.persistent.check_cells()
	var junk: String = context.new_path()
	FileAccess.open(junk, FileAccess.WRITE).store_string("This is no world. ".repeat(40))
	var case: Array = (
		rng
		. pick(
			[
				[&"save_path", context.persistent.world.save_path, ERR_FILE_ALREADY_IN_USE],
				[&"save_path", junk, ERR_FILE_UNRECOGNIZED],
				[&"base_path", junk, ERR_FILE_UNRECOGNIZED],
				[&"base_path", context.new_path(), ERR_FILE_NOT_FOUND],
			]
		)
	)
	var codes: Array = []
	var world: VoxelWorld = VoxelWorld.new()
	world.view_distance = 0.0
	world.collision_enabled = false
	world.storage_failed.connect(func(code: int, _message: String) -> void: codes.append(code))
	context.add_child(world)
	checker.set_unchecked(world, case[0], case[1])
	checker.expect_error(case[1].get_file())
	await context.frames(2)
	checker.expect(codes == [case[2]], "one storage_failed, with %d:" % case[2], codes)
	world.free()


## Checks that a world with a file keeps its seed. Setting one logs a warning, so this runs rarely
## to keep the log readable.
func _keep_seed() -> void:
	if rng.chance(0.03):
		var fixture: WorldFixture = any_fixture()
		_ensure_save_path(fixture)
		fixture.check_cells()
		var old: int = fixture.world.seed
		checker.set_unchecked(fixture.world, &"seed", old ^ 1)
		checker.expect(checker.read(fixture.world, &"seed") == old, "the file's seed to stay")
		fixture.check_cells()


## Expects the world to have its file's size. With a base, it takes the larger of the two files'
## sizes.
func _expect_size(fixture: WorldFixture) -> void:
	var size: Vector2i = checker.read(fixture.world, &"world_size")
	if fixture.world.base_path:
		fixture.oracle.world_size = size
	checker.expect(size == fixture.oracle.world_size, "the file to keep world_size:", size)


func _expect_success(task: VoxelTask) -> void:
	await context.wait_for("a task to complete", task.is_done)
	var outcome: Array = [checker.read(task, &"error"), checker.read(task, &"progress")]
	checker.expect(outcome == [OK, 1.0], "a task to succeed:", outcome)
