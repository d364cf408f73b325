extends "res://manual_case.gd"
## Runs the examples in the manual's pages on formulas, height maps and script stages.


func test_the_first_formula_has_grass_over_stone_and_caves():
	var world = add_world()
	add_game(example("docs/formulas.md", "use_formula")).use_formula(world)
	var top = world.global_to_map(world.get_surface_point(Vector3.ZERO) + Vector3.DOWN * 0.5)
	expect_eq(world.get_voxel(top), world.find_type(&"grass"))
	var deep = world.get_voxels(Vector3i(0, -90, 0), Vector3i(128, 48, 128))
	expect(deep.count(0) > 1000 and deep.count(0) + deep.count(STONE) == deep.size())


func test_the_five_worlds_are_the_demos_and_have_ground_and_air():
	for text in [
		example("docs/formulas.md", "crest ="),
		example("docs/formulas.md", "talus ="),
		example("docs/formulas.md", "halls ="),
		example("docs/formulas.md", "bottom ="),
		example("docs/formulas.md", "bumps ="),
	]:
		expect(text in page("godot-project/demo/formulas/examples.gd"), text)
		var world = add_world({recipe = VoxelRecipe.new(), bedrock_enabled = false})
		world.recipe.stages.append(_formula(text))
		var cells = world.get_voxels(Vector3i(-200, -20, 0), Vector3i(400, 100, 1))
		expect(cells.count(0) > 1000 and cells.count(0) < cells.size() - 500, text)


func test_a_formula_cuts_and_paints_earlier_ground():
	var world = add_world({recipe = VoxelRecipe.create_flat(70)})
	world.recipe.stages.append(_formula(example("docs/formulas.md", "A tunnel")))
	var types = [10, 65, 69].map(func(y): return world.get_voxel(Vector3i(500, y, 0)))
	expect_eq(types, [0, STONE, world.find_type(&"snow")])


func test_a_dome_and_cliffs_have_their_own_types():
	var world = add_world({recipe = VoxelRecipe.new()})
	world.recipe.stages.append(_formula(example("docs/formulas.md", "dome =")))
	var top_at = func(x): return world.get_surface_point(Vector3(x + 0.5, 0, 0.5)).floor()
	var tops = range(30, 300).map(func(x): return world.get_voxel(top_at.call(x) + Vector3.DOWN))
	expect(tops.count(STONE) > 20 and tops.count(world.find_type(&"grass")) > 20, tops)
	expect_eq(world.get_voxel(Vector3i.ZERO), world.find_type(&"clay"))


func test_a_height_map_shapes_and_bounds_the_land_and_a_splat_map_paints_it():
	var world = add_world()
	var image = Image.create_empty(32, 32, false, Image.FORMAT_RGB8)
	image.fill_rect(Rect2i(16, 0, 16, 32), Color.RED)
	image.save_png(path("island.png"))
	add_game(example("docs/height-maps.md", "use_height_map")).use_height_map(world)
	var heights = [-30, 30, 520].map(func(x): return world.get_surface_point(Vector3(x, 99, 0)).y)
	expect_eq(heights, [0.0, 80.0, 99.0])
	var game = add_game(example("docs/height-maps.md", "func paint("))
	game.paint(world.recipe.stages[0], ImageTexture.create_from_image(image))
	var tops = [Vector3i(-20, -1, 0), Vector3i(20, 79, 0)].map(world.get_voxel)
	expect_eq(tops, [&"grass", &"gravel"].map(world.find_type))


func test_a_stage_paves_a_road_with_no_tree_on_it():
	write_text("road.gd", example("docs/script-stages.md", "_generate"))
	var world = add_world()
	var count = func(type, z, width):
		var cells = world.get_voxels(Vector3i(-128, 0, z), Vector3i(256, 64, width))
		return cells.count(world.find_type(type))
	var grass = count.call(&"grass", 0, 4)
	expect(grass > 0 and count.call(&"log", 1, 2) > 0)
	add_game(example("docs/script-stages.md", "add_road")).add_road(world)
	expect(count.call(&"brick", 0, 4) >= grass and count.call(&"grass", 0, 4) == 0)
	expect_eq([count.call(&"log", 1, 2), count.call(&"brick", 4, 4)], [0, 0])


func _formula(text):
	var stage = VoxelStageFormula.new()
	stage.formula = text
	stage.inputs = {noise = FastNoiseLite.new()}
	return stage
