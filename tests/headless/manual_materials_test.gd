extends "res://manual_case.gd"
## Runs the examples of the manual's pages on materials and foliage that need no screen.


func test_a_cliff_gets_its_maps():
	var world = add_flat_world({catalog = VoxelCatalog.create_default()})
	var game = add_game(example("docs/materials.md", "add_cliff"))
	game.add_cliff(world, "res://addons/quarry/presets/highlands/textures/")
	expect(world.catalog.types[world.find_type(&"cliff") - 1].height_texture != null)
	await frames(2)
	world.catalog.types.back().texture_frames = 0
	await frames(2)
	expect_error("texture_frames")


func test_a_tree_is_chopped():
	add_camera()
	var world = add_flat_world()
	var trees = VoxelFoliage.new()
	trees.mesh = BoxMesh.new()
	trees.collision_shape = BoxShape3D.new()
	trees.density = 0.05
	world.add_child(trees)
	await settle(world)
	await get_tree().physics_frame
	var area = AABB(Vector3.ZERO, Vector3.ZERO).grow(8.0)
	var before = trees.get_instances(area)
	var foot = before[0].origin
	add_game(example("docs/foliage.md", "func chop")).chop(foot + Vector3.UP * 3.0, foot)
	expect_eq(trees.get_instances(area), before.slice(1))


func test_the_shaders_have_under_15_lines_and_compile_for_every_surface():
	add_camera()
	var world = add_flat_world(
		{catalog = load("res://addons/quarry/presets/highlands/catalog.tres")}
	)
	world.style = VoxelWorld.STYLE_SMOOTH
	world.light_enabled = true
	world.far_distance = 128.0
	var wetness = example("docs/materials.md", "wetness")
	var scanner = example("docs/materials.md", "radius")
	for code in [wetness, scanner]:
		expect(code.count("\n") < 15)
		world.material_override = ShaderMaterial.new()
		world.material_override.shader = Shader.new()
		world.material_override.shader.code = code
		await frames(1)
		await expect_settles(world)
