extends "res://disk_case.gd"
## Tests pasting and scattering models into a world.

const AT = Vector3i(-1, 30, 31)


func test_each_orientation_is_grid_maps():
	var model = new_model(
		Vector3i(2, 3, 4), func(cell): return 1 + cell.x + 2 * cell.y + 6 * cell.z
	)
	var world = add_flat_world()
	var map = add_at(GridMap.new(), Vector3.ZERO)
	for orientation in 24:
		var basis = map.get_basis_with_orthogonal_index(orientation)
		var box = Transform3D(basis) * AABB(Vector3.ZERO, model.get_size())
		var from = AT + Vector3i.RIGHT * 5 * orientation
		var edit = world.paste_model(model, from, orientation)
		expect_eq([edit.error, edit.from, edit.size], [OK, from, Vector3i(box.size)])
		for cell in model.get_used_cells():
			var turned = Vector3i(
				(basis * (Vector3(cell) + Vector3.ONE / 2) - box.position).floor()
			)
			var color = model.get_color(model.get_voxel(cell)).to_html(false)
			expect_eq(world.get_voxel(from + turned), world.find_type("color_" + color))


func test_types_come_from_the_table_or_the_colour_and_empty_cells_leave_the_ground():
	var model = new_model(Vector3i(4, 1, 1), func(cell): return cell.x)
	model.types[1] = "brick"
	model.set_color(2, Color8(250, 140, 20))
	model.set_kind(3, VoxelModel.KIND_GLASS)
	var world = add_flat_world({voxel_size = 0.5})
	var edit = world.paste_model(model, Vector3i.DOWN)
	var orange = world.find_type(&"color_ff9900")
	var expected = PackedInt32Array([STONE, BRICK, orange, world.find_type(&"glass")])
	expect_eq(world.get_voxels(Vector3i.DOWN, Vector3i(4, 1, 1)), expected)
	expect_eq([edit.removed, edit.added[BRICK]], [{STONE: 0.375}, 0.125])
	expect_eq(VoxelCatalog.create_default().types[orange - 1].color, Color("ff9900"))


func test_a_bad_paste_changes_nothing():
	var world = add_flat_world()
	var tables = {
		'"cheese"': {1: "cheese"},
		'"air"': {1: "air"},
		"has a: brick": {a = "brick"},
		"has 1: 6": {1: 6}
	}
	var calls = {
		"model is null": [null, AT],
		"orientation is 24": [new_model(Vector3i.ONE), AT, 24],
		"cell is past": [new_model(Vector3i.ONE), Vector3i.MAX],
		"model is too large": [VoxelModel.create(Vector3i.ONE * 2000), AT],
	}
	for cause in tables:
		calls[cause] = [new_model(Vector3i.ONE), AT]
		calls[cause][0].types = tables[cause]
	for cause in calls:
		expect_eq(world.callv("paste_model", calls[cause]).error, ERR_INVALID_PARAMETER)
		expect_error(cause)
	expect_eq(world.get_voxel(AT), 0)


func _scattering(model):
	var stage = VoxelStageScatter.new()
	stage.model = model
	stage.ground_types = []
	stage.coverage = 1.0
	var recipe = VoxelRecipe.create_flat(0)
	recipe.stages.append(stage)
	return recipe


func _layer(world):
	return world.get_voxels(Vector3i(-32, 2, -32), Vector3i(64, 1, 64))


func test_a_stage_follows_its_model_and_a_file_keeps_it():
	var model = new_model(Vector3i(1, 3, 1))
	var world = add_world({recipe = _scattering(model)})
	var posts = _layer(world).count(world.find_type(&"color_ffffff"))
	expect(posts > 40 and posts < 90, posts)
	model.types[1] = &"brick"
	expect_eq(_layer(world).count(BRICK), posts)
	model.set_voxel(Vector3i(0, 2, 0), 2)
	var layer = _layer(world)
	expect_eq(layer.count(world.find_type(&"color_ffffcc")), posts)
	world.save_path = path()
	expect_eq(await outcome(world.save()), OK)
	world.free()
	world = open()
	expect_eq(_layer(world), layer)
	expect_eq(_layer(add_world({recipe = world.recipe})), layer)


func test_a_model_that_is_too_large_to_scatter_is_named():
	add_world({recipe = _scattering(VoxelModel.create(Vector3i(1, 65, 1)))}).get_voxel(AT)
	expect_error("scattered model is 65, and must be from 0 to 64")
