extends Node3D
## The base of every suite. Each test gets a node of its own, which is freed with its children.

const SETTLE_TIMEOUT_MSEC = 60_000
const BEDROCK = 1
const STONE = 2
const BRICK = 6

## The runner's error log.
var errors
var failures = []
var expectations = 0
var has_ended = false


func run(method):
	await call(method)
	has_ended = true


func expect(condition, detail = ""):
	expectations += 1
	if not condition:
		# After a helper's `await`, the test itself is not on the stack.
		var callers = get_stack().filter(func(frame): return "_test.gd" in frame.source)
		var caller = (callers + get_stack().slice(1))[0]
		failures.append("%s:%d %s" % [caller.source, caller.line, detail])


func expect_eq(actual, expected):
	var same = typeof(actual) == typeof(expected) and actual == expected
	expect(same, "" if same else "got %s, expected %s" % [str(actual).left(300), expected])


func expect_near(actual: Vector3, expected: Vector3):
	expect(actual.distance_to(expected) < 0.001, "got %s, expected %s" % [actual, expected])


## Expects exactly one error since the last check, which contains `text`.
func expect_error(text):
	var logged = errors.take()
	expect(logged.size() == 1 and text in logged[0], "%s should be one, of %s" % [logged, text])


## Expects the warnings since the last check to be one for each of `texts`, which it contains.
func expect_warnings(texts):
	var logged = errors.take_warnings()
	var is_logged = func(text): return logged.any(func(it): return text in it)
	expect(logged.size() == texts.size() and texts.all(is_logged), "%s, of %s" % [logged, texts])


## Waits for the world to settle, and expects it to show what a full rebuild would.
func expect_settles(world):
	await settle(world)
	expect(world.is_settled(), "did not settle: %s" % world.get_stats())
	expect_eq(world.verify(), PackedStringArray())


func settle(world):
	var deadline = Time.get_ticks_msec() + SETTLE_TIMEOUT_MSEC
	while not world.is_settled() and Time.get_ticks_msec() < deadline:
		await frames(1)


func frames(count):
	for frame in count:
		await get_tree().process_frame


## Adds a world with the built-in landscape and a short view distance.
func add_world(properties = {}, parent = self):
	var world = VoxelWorld.new()
	world.view_distance = 48.0
	for key in properties:
		world.set(key, properties[key])
	parent.add_child(world)
	return world


## Adds a flat world, with stone below y = 0.
func add_flat_world(properties = {}, parent = self):
	return add_world(properties.merged({recipe = VoxelRecipe.create_flat(0)}), parent)


## Adds a flat world whose recipe ends in a script stage. It has stone below y = `height`.
func add_scripted_world(stage, properties = {}, height = 0):
	var recipe = VoxelRecipe.create_flat(height)
	recipe.stages.append(stage)
	return add_world(properties.merged({recipe = recipe}))


func new_type(type_name, properties = {}):
	var type = VoxelType.new()
	type.type_name = type_name
	for key in properties:
		type.set(key, properties[key])
	return type


func new_catalog(types):
	var catalog = VoxelCatalog.new()
	catalog.types = types
	return catalog


func add_at(node, place, parent = self):
	node.position = place
	parent.add_child(node)
	return node


func add_camera(place = Vector3(0, 10, 0)):
	var camera = add_at(Camera3D.new(), place)
	camera.make_current()
	return camera


func is_ready_at(world, point):
	return world.is_area_ready(AABB(point, Vector3.ZERO))


## Returns a model in which each cell has the palette index `index_at(cell)`.
func new_model(size, index_at = func(_cell): return 1):
	var model = VoxelModel.create(size)
	for at in size.x * size.y * size.z:
		var cell = Vector3i(at % size.x, at / size.x % size.y, at / size.x / size.y)
		model.set_voxel(cell, index_at.call(cell))
	return model


## Adds a volume with 1 m cells.
func add_volume(model, properties = {}, parent = self):
	var volume = VoxelVolume.new()
	volume.model = model
	volume.voxel_size = 1.0
	for key in properties:
		volume.set(key, properties[key])
	parent.add_child(volume)
	return volume
