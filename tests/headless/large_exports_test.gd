extends "res://test_case.gd"
## Tests how a world notices changes to a script stage's large arrays and dictionaries.

const MEGABYTE = 1 << 20


## A stage that makes each chunk's first cell the type in `data[0]`.
class Exporting:
	extends VoxelStageScript

	@export var data: Variant

	func _generate(chunk):
		var types = chunk.get_types()
		types[0] = data[0]
		chunk.set_types(types)


func test_replacing_a_large_export_starts_a_new_world():
	for data in _large_values():
		var world = await _add_edited_world(data)
		var replacement = data.duplicate()
		replacement[0] = BRICK
		world.recipe.stages[1].data = replacement
		world.set_voxel(Vector3i(2, 2, 2), BRICK)
		expect_eq(_first_cells(world), [BRICK, 0, BRICK])
		await frames(2)
		expect_eq(_first_cells(world), [BRICK, 0, BRICK])
		world.free()


func test_replacing_a_large_export_with_an_equal_value_keeps_the_edits():
	for data in _large_values():
		var world = await _add_edited_world(data)
		var stage = world.recipe.stages[1]
		stage.data[0] = BRICK
		await frames(2)
		world.set_voxel(Vector3i(2, 2, 2), BRICK)
		await frames(2)
		stage.data = stage.data.duplicate()
		await frames(2)
		expect_eq(_first_cells(world), [BRICK, 0, BRICK])
		world.free()


func test_changing_a_large_export_in_place_starts_a_new_world():
	for data in _large_values():
		var world = await _add_edited_world(data)
		world.recipe.stages[1].data[0] = BRICK
		await frames(2)
		expect_eq(_first_cells(world), [BRICK, 0, 0])
		world.free()


func test_an_edit_right_after_changing_a_large_export_in_place_is_kept():
	for data in _large_values():
		var world = await _add_edited_world(data)
		world.recipe.stages[1].data[0] = BRICK
		world.set_voxel(Vector3i(2, 2, 2), BRICK)
		await frames(2)
		expect_eq(_first_cells(world), [BRICK, 0, BRICK])
		world.free()


func test_that_edit_is_kept_whatever_else_is_set_before_the_next_frame():
	var changes = [
		func(world): world.style = VoxelWorld.STYLE_SMOOTH,
		func(world): world.world_size = Vector2i(640, 640),
		func(world): world.catalog = VoxelCatalog.create_default(),
		func(_world): VoxelType.new().toughness = 3,
	]
	for change in changes:
		for data in _large_values():
			var world = await _add_edited_world(data)
			world.recipe.stages[1].data[0] = BRICK
			world.set_voxel(Vector3i(2, 2, 2), BRICK)
			change.call(world)
			await frames(2)
			expect_eq(_first_cells(world), [BRICK, 0, BRICK])
			world.free()


## Returns a packed array, an array and a dictionary of about 1 MB each, with `STONE` at 0.
func _large_values():
	var bytes = PackedByteArray([STONE])
	bytes.resize(MEGABYTE)
	var array = [STONE]
	array.resize(MEGABYTE / 24)
	var dictionary = {}
	for key in MEGABYTE / 48:
		dictionary[key] = STONE
	return [bytes, array, dictionary]


## Adds a world whose stage exports `data`, with a brick at (1, 1, 1) that has lasted two frames.
func _add_edited_world(data):
	var stage = Exporting.new()
	stage.data = data
	var world = add_scripted_world(stage)
	world.set_voxel(Vector3i.ONE, BRICK)
	await frames(2)
	expect_eq(_first_cells(world), [STONE, BRICK, 0])
	return world


## Returns the types at (0, 0, 0), (1, 1, 1) and (2, 2, 2).
func _first_cells(world):
	return range(3).map(func(index): return world.get_voxel(Vector3i.ONE * index))
