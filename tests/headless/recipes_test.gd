extends "res://test_case.gd"
## Tests recipes and stages, and which changes start a new world.

const MARK = Vector3i(3, 150, 3)


func test_stages_share_a_base_class():
	var stages = VoxelRecipe.create_default().stages
	expect_eq(stages.size(), 8)
	expect(stages[0] is VoxelStageTerrain and stages[1] is VoxelStageCaves)
	expect(stages[2] is VoxelStageSeams and stages[7] is VoxelStageScatter)
	expect(
		(stages + [VoxelStageScript.new()]).all(
			func(stage): return stage is VoxelStage and stage.enabled
		)
	)


func test_the_default_recipe_is_the_built_in_one():
	var recipe = VoxelRecipe.new()
	var first = [VoxelStageTerrain.new(), VoxelStageCaves.new(), VoxelStageSeams.new()]
	recipe.stages = first + Array(VoxelRecipe.create_default().stages.slice(3))
	var built_in = _sample(add_world())
	expect_eq(_sample(add_world({recipe = recipe})), built_in)
	expect_eq(_sample(add_world({recipe = VoxelRecipe.create_default()})), built_in)
	expect(_sample(add_world({seed = 1 << 63})) != built_in)


func test_flat_is_stone_below_its_height():
	for height in [-33, 0, 7]:
		var world = add_world({recipe = VoxelRecipe.create_flat(height)})
		var column = world.get_voxels(Vector3i(-900, height - 2, 77), Vector3i(1, 4, 1))
		expect_eq(column, PackedInt32Array([STONE, STONE, 0, 0]))


func test_a_changed_world_settles_to_what_a_fresh_one_shows():
	add_camera()
	var world = add_world()
	var properties = {}
	var changes = {
		seed = 5,
		min_height = -20,
		max_height = 151,
		recipe = VoxelRecipe.create_flat(3),
	}
	for key in changes:
		world.set_voxel(MARK, BRICK)
		await frames(2)
		properties[key] = changes[key]
		world.set(key, changes[key])
		expect_eq(world.get_voxel(MARK), 0)
		var fresh = add_world(properties)
		await expect_settles(world)
		await settle(fresh)
		expect_eq(QuarryInspector.hash_meshes(world), QuarryInspector.hash_meshes(fresh))


func test_no_other_property_touches_edits():
	add_camera()
	var world = add_world({recipe = VoxelRecipe.create_default()})
	world.set_voxel(MARK, BRICK)
	var changes = {
		seed = world.seed,
		recipe = world.recipe,
		min_height = world.min_height,
		voxel_size = 2.0,
		view_distance = 100.0,
		thread_count = 3,
		frame_budget_ms = 0.0,
		material_override = StandardMaterial3D.new(),
		follow_camera = false,
	}
	world.recipe.stages[0].warp = world.recipe.stages[0].warp
	for key in changes:
		world.set(key, changes[key])
		await expect_settles(world)
		expect_eq(world.get_voxel(MARK), BRICK)
	expect_eq([QuarryInspector.count_threads(), world.get_stats().meshes], [3, 0])


func test_an_edit_right_after_a_stage_changes_is_kept():
	var world = add_flat_world()
	var stage = world.recipe.stages[0]
	await frames(1)
	stage.base_height = 20.0
	world.set_voxel(MARK, BRICK)
	await frames(2)
	expect_eq([world.get_voxel(Vector3i(0, 19, 0)), world.get_voxel(MARK)], [STONE, BRICK])


func test_an_edit_right_after_a_held_array_changes_is_kept():
	var world = add_flat_world()
	var stages = world.recipe.stages
	await frames(1)
	stages.append(VoxelStageCaves.new())
	world.set_voxel(MARK, BRICK)
	await frames(2)
	expect_eq(world.get_voxel(MARK), BRICK)


func test_the_built_in_recipe_stands_in_for_a_bad_first_one():
	var world = add_world({seed = 77, min_height = -500, recipe = VoxelRecipe.new()})
	expect_eq(_sample(world), _sample(add_world({seed = 77, min_height = -500})))
	expect_error("no enabled stages")


func test_a_bad_recipe_is_reported_once_and_loses_nothing():
	var world = add_flat_world()
	var stage = world.recipe.stages[0]
	world.set_voxel(MARK, BRICK)
	for row in [
		["hill_size", stage, "hill_size", NAN],
		["no enabled stages", stage, "enabled", false],
		["no enabled stages", world, "recipe", VoxelRecipe.new()],
		["hill_size is 0", stage, "hill_size", 0.0],
		["mithril", stage, "rock_type", &"mithril"],
		["strata[0] is null", stage, "strata", [null]],
		["height_map", stage, "height_map", Image.new()],
		["min_height", world, "min_height", 500],
		["stages[1] is null", world.recipe, "stages", [stage, null]],
	]:
		var old = row[1].get(row[2])
		row[1].set(row[2], row[3])
		await frames(3)
		expect_error(row[0])
		expect(row[0] in QuarryInspector.get_warnings(world)[0].to_lower())
		row[1].set(row[2], old)
		expect_eq(world.get_voxel(MARK), BRICK)


func test_only_stages_are_taken_as_stages():
	var recipe = VoxelRecipe.create_default()
	for wrong in [7, Resource.new()]:
		recipe.stages = [VoxelStageCaves.new(), wrong]
		expect_error("not a VoxelStage")
		expect(recipe.stages[0] is VoxelStageTerrain)


func test_heights_may_be_set_in_any_order():
	var world = add_world({min_height = 200, max_height = 300})
	expect_eq(world.get_voxel(Vector3i(0, 200, 0)), BEDROCK)
	world.max_height = 100
	await frames(3)
	expect_error("min_height is 200")


func test_changing_the_ore_leaves_strata_and_caves_alone():
	add_camera()
	var world = add_world({recipe = VoxelRecipe.create_default()})
	await settle(world)
	var runs = QuarryInspector.get_stage_runs(world)
	var coal = world.find_type(&"coal_ore")
	var count = func(): return world.get_voxels(Vector3i.ONE * -32, Vector3i.ONE * 64).count(coal)
	var before = count.call()
	world.recipe.stages[2].frequency = 20.0
	await expect_settles(world)
	expect(count.call() > 5 * before)
	expect_eq(QuarryInspector.get_stage_runs(world).slice(0, 2), runs.slice(0, 2))


func test_a_stratum_can_be_added_in_place():
	var world = add_flat_world()
	var stratum = VoxelStratum.new()
	stratum.height = -40.0
	stratum.thickness = 30.0
	expect_eq(world.get_voxel(Vector3i(0, -26, 0)), STONE)
	world.recipe.stages[0].strata.append(stratum)
	expect_eq(world.get_voxel(Vector3i(0, -26, 0)), world.find_type(&"sandstone"))
	stratum.type_name = &"brick"
	expect_eq(world.get_voxel(Vector3i(0, -26, 0)), BRICK)


func test_a_height_map_shapes_the_ground():
	for format in [Image.FORMAT_L8, Image.FORMAT_RGB8, Image.FORMAT_RH, Image.FORMAT_RGBAF]:
		var image = Image.create_empty(4, 2, true, format)
		image.fill_rect(Rect2i(2, 0, 2, 1), Color.WHITE)
		var world = add_flat_world()
		world.recipe.stages[0].height_map = image
		var places = [Vector3(0.5, 0, -0.5), Vector3(-0.5, 0, -0.5), Vector3(0.5, 0, 0.5)]
		expect_eq(places.map(func(at): return world.get_surface_point(at).y), [64.0, 0.0, 0.0])


func test_the_size_clips_around_the_centre_and_keeps_edits():
	add_camera()
	var world = add_flat_world({world_size = Vector2i(11, 0)})
	var row = func(): return world.get_voxels(Vector3i(-7, -1, 500), Vector3i(15, 1, 1))
	world.fill_box(AABB(Vector3(4, -1, 500), Vector3(9, 1, 1)), BRICK)
	expect_eq(Array(row.call()), [0, 0, 2, 2, 2, 2, 2, 2, 2, 2, 2, 6, 6, 0, 0])
	await expect_settles(world)
	expect_eq(world.get_stats().triangles, world.get_stats().meshes * 2)
	world.world_size = Vector2i(2, 2)
	await expect_settles(world)
	expect_eq([row.call().count(0), world.get_stats().meshes], [15, 4])
	world.world_size = Vector2i.ZERO
	expect_eq(Array(row.call()), [2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 6, 6, 2, 2])
	await expect_settles(world)


func test_a_scene_loads_on_a_thread():
	var path = "res://fixtures/busy.tscn"
	expect_eq(ResourceLoader.load_threaded_request(path, "", true), OK)
	while ResourceLoader.load_threaded_get_status(path) == ResourceLoader.THREAD_LOAD_IN_PROGRESS:
		await frames(1)
	var scene = ResourceLoader.load_threaded_get(path).instantiate()
	var world = scene.get_node("World")
	world.view_distance = 48.0
	world.far_distance = 128.0
	add_child(scene)
	await frames(5)
	scene.set_process(false)
	await expect_settles(world)
	expect_eq([world.seed, world.recipe.stages[1].tunnel_radius], [-9223372036854775807, 5.0])
	expect(world.get_stats().meshes > 0 and scene.get_node("Walker").world == world)
	expect_eq(scene.get_node("Statue").intersect_ray(Vector3.UP, Vector3.DOWN).type, 7)
	expect(scene.get_node("Flock").get_velocities()[0].length() > 0.0)


func test_a_recipe_survives_saving():
	var path = "user://recipe.tres"
	var recipe = VoxelRecipe.create_default()
	recipe.stages[0].hill_height = 80.0
	expect_eq(ResourceSaver.save(recipe, path), OK)
	var loaded = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	DirAccess.remove_absolute(path)
	expect_eq(_sample(add_world({recipe = loaded})), _sample(add_world({recipe = recipe})))


func _sample(world):
	return hash(world.get_voxels(Vector3i(-20, -96, -20), Vector3i(40, 256, 40)))
