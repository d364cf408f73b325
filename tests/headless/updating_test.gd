extends "res://disk_case.gd"
## Tests old saves under a game's later recipe, scripts, catalog and settings.

const CELL = Vector3i(1, 2, 3)
## A stage that puts a brick in the first cell of each chunk at some height.
const MARKER = """extends VoxelStageScript
func _generate(chunk):
	if chunk.from.y == %d:
		var types = chunk.get_types()
		types[0] = chunk.find_type(&"brick")
		chunk.set_types(types)
"""


func _recipe(heights_by_name):
	var recipe = VoxelRecipe.create_flat(0)
	for stage_name in heights_by_name:
		var script = GDScript.new()
		script.source_code = MARKER % heights_by_name[stage_name]
		script.reload()
		recipe.stages.append(script.new())
		recipe.stages[-1].resource_name = stage_name
	return recipe


## Returns whether the stages at heights 32 and 64 have run at some x.
func _markers(world, x):
	return [32, 64].map(func(y): return world.get_voxel(Vector3i(x, y, 0)) == BRICK)


func test_script_stages_go_by_identity_and_a_new_one_waits_for_an_upgrade():
	var world = open({recipe = _recipe({beacons = 32})})
	world.set_voxel(CELL, BRICK)
	world.free()
	var updated = _recipe({kites = 64, beacons = 32})
	world = open({recipe = updated})
	expect_eq(_markers(world, 6400), [true, false])
	await frames(3)
	expect_warnings(["Call upgrade_recipe()"])
	expect_eq(world.upgrade_recipe(updated), OK)
	expect_eq([_markers(world, 32), _markers(world, 3200)], [[true, false], [true, true]])
	world.free()

	world = open({recipe = _recipe({kites = 64})})
	await frames(3)
	expect_warnings(['stage "beacons", which the recipe lacks'])
	world.free()
	for round in 2:
		world = open()
		world.upgrade_recipe(_recipe({kites = 64}))
		expect_eq([_markers(world, 3200), _markers(world, 9600)], [[true, true], [false, true]])
		await frames(3)
		world.free()
	expect_warnings([])


func test_an_added_ore_reaches_only_unseen_land_and_all_that_is_shown_follows():
	add_camera()
	var count = func(world, x):
		var types = world.get_voxels(Vector3i(x, -64, 0), Vector3i(32, 64, 32))
		return types.count(world.find_type(&"coal_ore"))
	var world = open({far_distance = 256.0})
	await expect_settles(world)
	world.free()
	var updated = VoxelRecipe.create_flat(0)
	updated.stages.append(VoxelRecipe.create_default().stages[2])
	for round in 2:
		world = open({recipe = updated, far_distance = 256.0})
		expect_eq(world.upgrade_recipe(updated), OK)
		await expect_settles(world)
		expect(count.call(world, 32) == 0 and count.call(world, 320) > 0)
		expect_eq([world.recipe, Array(world.get_edited_chunks())], [updated, []])
		world.free()
	expect_warnings([])


func test_an_upgrade_says_what_it_needs():
	expect_eq(add_flat_world().upgrade_recipe(null), ERR_UNCONFIGURED)
	expect_error("has no file")
	var world = open()
	expect_eq(world.upgrade_recipe(VoxelRecipe.new()), ERR_INVALID_PARAMETER)
	expect_error("no enabled stages")
	expect_eq(world.get_surface_point(Vector3(900, 0, 0)).y, 0.0)


func test_a_renamed_type_is_warned_of_until_it_has_its_former_name():
	var world = open({catalog = new_catalog([new_type(&"stone"), new_type(&"copper")])})
	world.set_voxel(CELL, 2)
	var region = world.export_region(CELL, Vector3i.ONE)
	world.free()
	var renamed = [new_type(&"copper_ore"), new_type(&"rock", {former_names = ["stone"]})]
	world = open({recipe = null, catalog = new_catalog(renamed)})
	await frames(3)
	expect_warnings(['"copper". Their cells are kept. If a type was renamed, add its old name'])
	renamed[0].former_names = ["copper"]
	for round in 2:
		expect_eq(world.import_region(region, Vector3i.UP), OK)
		expect_eq([CELL, CELL + Vector3i.UP, -CELL * 9].map(world.get_voxel), [1, 1, 2])
		world.free()
		world = open({recipe = null, catalog = new_catalog(renamed)})
	await frames(3)
	expect_warnings([])


func test_each_new_path_gets_the_seed_that_was_set_before_it():
	var world = open({save_path = ""})
	for number in [11, 22, 33]:
		world.seed = number
		world.max_height = number
		world.save_path = path(str(number))
		expect_eq(await outcome(world.save()), OK)
		expect_eq([world.seed, world.max_height], [number, number])
	expect_warnings([])
	world.seed = 44
	await frames(2)
	expect_warnings(["keeps that file's seed"])
	world.save_path = path("22")
	expect_eq([world.seed, VoxelWorld.read_save_info(path("33")).seed], [22, 33])


func test_a_size_of_zero_unbounds_a_bounded_save():
	var world = open({world_size = Vector2i(64, 64)})
	world.set_voxel(CELL, BRICK)
	world.free()
	for row in [[{}, 0], [{world_size = Vector2i.ZERO}, STONE], [{}, STONE]]:
		world = open(row[0])
		expect_eq([world.get_voxel(Vector3i(900, -1, 900)), world.get_voxel(CELL)], [row[1], BRICK])
		world.free()


func test_a_repeatable_stage_stays_out_of_the_save_over_a_kilometre():
	var camera = add_camera()
	var sizes = []
	for is_repeatable in [true, false]:
		var recipe = VoxelRecipe.create_default()
		recipe.stages.append(preload("res://fixtures/repeatable.gd").new())
		recipe.stages[-1].is_repeatable = is_repeatable
		var properties = {recipe = recipe, save_path = path(str(is_repeatable))}
		var world = open(properties)
		for x in range(0, 1001, 50):
			camera.position.x = x
			await frames(1)
			await settle(world)
		world.set_voxel(Vector3i(1, 64, 0), BRICK)
		world.free()
		sizes.append(FileAccess.get_file_as_bytes(properties.save_path).size())
		recipe.stages[-1].type = STONE
		world = open(properties)
		expect_eq(world.get_voxel(Vector3i(512, 0, 0)), STONE if is_repeatable else BRICK)
		expect_eq([0, 1].map(func(x): return world.get_voxel(Vector3i(x, 64, 0))), [BRICK, BRICK])
		world.free()
	expect(sizes[0] < 100_000 and sizes[1] > 500_000, sizes)


func test_a_saved_world_keeps_its_lack_of_bedrock():
	var world = open({bedrock_enabled = false, min_height = -8})
	world.set_voxel(Vector3i.ONE, BRICK)
	world.free()
	world = open()
	expect_eq([world.bedrock_enabled, world.min_height], [false, -8])
	expect_eq([-9, -8].map(func(y): return world.get_voxel(Vector3i(0, y, 0))), [0, STONE])
