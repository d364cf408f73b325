extends "res://eval/soak/suit.gd"
## Saving, reopening, baking and loading: all that has a file or a task.

const Coverage = preload("res://eval/soak/coverage.gd")

## A file gives these to a new node.
const STORED: Array = ["seed", "min_height", "max_height"]
const BAKED_SIZE: Vector2i = Vector2i(40, 40)


func cards() -> Array[Callable]:
	var made: Array[Callable] = [_save, _save, _save, _load_area, _load_area, _cancel, _bake]
	made.append_array([_switch_path, _reopen, _reopen, _rebase, _bad_file, _keep_seed])
	return made


func _give_file(site: Site) -> void:
	if not site.world.save_path:
		if dice.chance(BAD_SHARE):
			referee.refuse("save_path", site.world, &"save")
		referee.assign(site.world, &"save_path", table.new_path())


func _save() -> void:
	var site: Site = any_site()
	_give_file(site)
	var task: VoxelTask = play(site.world, &"save", [])
	table.tasks.append(task)
	if dice.chance(0.3):
		await _finish(task)


func _load_area() -> void:
	var site: Site = any_site()
	var box: AABB = AABB(point_in(site, near_plot(site)), dice.vector(20.0).abs())
	var task: VoxelTask = play(site.world, &"load_area", [box], [Bad.BOXES])
	referee.expect(not play(task, &"is_done", []), "a task to complete on a later frame")
	if dice.chance(0.7):
		table.tasks.append(task)


func _cancel() -> void:
	while table.tasks.is_empty():
		_load_area()
	play(dice.pick(table.tasks), &"cancel", [])


## Only a bounded world can be baked, so this ends before any other card can resize it.
func _bake() -> void:
	var site: Site = any_site()
	_give_file(site)
	var size: Vector2i = site.world.world_size
	if not size:
		referee.refuse("world_size", site.world, &"bake")
	referee.assign(site.world, &"world_size", BAKED_SIZE)
	var task: VoxelTask = play(site.world, &"bake", [])
	if dice.chance(0.5):
		await _finish(task)
	else:
		await table.frames(dice.randi_range(0, 3))
		play(task, &"cancel", [])
		table.tasks.append(task)
	referee.assign(site.world, &"world_size", size)
	site.audit()


## The same node turns to another world, digs there, and comes back.
func _switch_path() -> void:
	var site: Site = any_site()
	_give_file(site)
	var path: String = site.world.save_path
	# A size that no call has used yet would be for the next file.
	site.audit()
	referee.assign(site.world, &"save_path", table.new_path())
	if dice.chance(0.7):
		play(site.world, &"carve_sphere", [point_in(site, site.ledger.plots[0]), 6.0])
	await table.frames(dice.randi_range(0, 2))
	referee.assign(site.world, &"save_path", path)
	_expect_size(site)
	site.audit()


func _reopen() -> void:
	_give_file(table.guest)
	_succeed({})


## The guest's file becomes the base of a new one.
func _rebase() -> void:
	_give_file(table.guest)
	var world: VoxelWorld = table.guest.world
	_succeed({} if world.base_path else {base_path = world.save_path, save_path = table.new_path()})


## Frees the guest's node with no save. A new one gets its properties in any order, with changes.
func _succeed(changes: Dictionary) -> void:
	var site: Site = table.guest
	var properties: Dictionary = changes.duplicate()
	for property: Dictionary in Coverage.properties_of(&"VoxelWorld"):
		properties.get_or_add(property.name, site.world.get(property.name))
	var place: Transform3D = site.world.transform
	referee.note("guest.free()")
	site.world.free()
	site.replace_node()
	site.world.transform = place
	for property: String in dice.shuffled(properties.keys()):
		if property not in STORED and property != "world_size":
			referee.assign(site.world, property, properties[property])
	referee.note("guest enters the tree")
	table.add_child(site.world)
	for property: String in STORED:
		var kept: Variant = referee.read(site.world, property)
		referee.expect(kept == properties[property], "the file to keep %s:" % property, kept)
	_expect_size(site)
	site.audit()


## Another node is given a file that is in use, that is no world, or that is not there.
func _bad_file() -> void:
	_give_file(table.home)
	table.home.audit()
	var junk: String = table.new_path()
	FileAccess.open(junk, FileAccess.WRITE).store_string("This is no world. ".repeat(40))
	var case: Array = (
		dice
		. pick(
			[
				[&"save_path", table.home.world.save_path, ERR_FILE_ALREADY_IN_USE],
				[&"save_path", junk, ERR_FILE_UNRECOGNIZED],
				[&"base_path", junk, ERR_FILE_UNRECOGNIZED],
				[&"base_path", table.new_path(), ERR_FILE_NOT_FOUND],
			]
		)
	)
	var codes: Array = []
	var world: VoxelWorld = VoxelWorld.new()
	world.view_distance = 0.0
	world.collision_enabled = false
	world.storage_failed.connect(func(code: int, _message: String) -> void: codes.append(code))
	table.add_child(world)
	referee.put(world, case[0], case[1])
	referee.expect_error(case[1].get_file())
	await table.frames(2)
	referee.expect(codes == [case[2]], "one storage_failed, with %d:" % case[2], codes)
	world.free()


## A world with a file only warns of a new seed. That is done seldom, to keep the log readable.
func _keep_seed() -> void:
	if dice.chance(0.03):
		var site: Site = any_site()
		_give_file(site)
		site.audit()
		var old: int = site.world.seed
		referee.put(site.world, &"seed", old ^ 1)
		referee.expect(referee.read(site.world, &"seed") == old, "the file's seed to stay")
		site.audit()


## A file keeps its size. Over a base, the world has the larger of theirs.
func _expect_size(site: Site) -> void:
	var size: Vector2i = referee.read(site.world, &"world_size")
	if site.world.base_path:
		site.ledger.world_size = size
	referee.expect(size == site.ledger.world_size, "the file to keep world_size:", size)


func _finish(task: VoxelTask) -> void:
	await table.wait_for("a task to complete", task.is_done)
	var outcome: Array = [referee.read(task, &"error"), referee.read(task, &"progress")]
	referee.expect(outcome == [OK, 1.0], "a task to succeed:", outcome)
