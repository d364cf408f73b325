extends "res://manual_case.gd"
## Runs each example in the README and docs/, except the tutorial's.

const ABOVE = Vector3(0.5, 5, 0.5)


func test_the_readme_digs_where_a_ray_hits():
	var world = add_flat_world()
	var game = add_game(example("README.md", "func dig("), {}, {Overworld = world})
	game.dig(ABOVE, ABOVE + Vector3.UP)
	expect_eq(world.get_voxel(Vector3i(0, -1, 0)), STONE)
	game.dig(ABOVE, ABOVE + Vector3.DOWN * 9)
	expect_eq(world.get_surface_point(ABOVE).y, -2.0)


func test_a_teleport_waits_for_the_ground():
	var world = add_flat_world()
	var player = add_at(Node3D.new(), ABOVE)
	var game = add_game(example("docs/world.md", "teleport"), {world = world, player = player})
	game.teleport(Vector3(5000, 70, 0))
	expect_eq(player.position, ABOVE)
	await expect_soon(func(): return player.position == Vector3(5000, 0, 0))
	await frames(3)
	expect(is_ready_at(world, player.position))


func test_the_drill_fills_an_inventory_while_the_button_is_down():
	var world = add_flat_world({style = VoxelWorld.STYLE_SMOOTH})
	var camera = add_camera(ABOVE)
	camera.rotation.x = -PI / 2
	var members = {world = world, camera = camera, inventory = {}}
	var game = add_game(example("docs/digging.md", "inventory"), members)
	var box = [Vector3i(-8, -8, -8), Vector3i(16, 8, 16)]
	var before = world.callv("export_region", box)
	game._physics_process(0.0)
	expect_eq(world.callv("export_region", box), before)
	press_button(MOUSE_BUTTON_LEFT)
	await expect_soon(func(): return game.inventory.get(STONE, 0.0) > 1.0)
	press_button(MOUSE_BUTTON_LEFT, false)
	expect_eq(game.inventory, {STONE: float(world.callv("get_voxels", box).count(0))})


func test_the_camera_reaches_a_horizon_that_is_drawn():
	var world = add_flat_world({world_size = Vector2i(512, 512)})
	var camera = add_camera()
	var code = as_ready(example("docs/distance.md", "far_distance"))
	add_game(code, {world = world, camera = camera})
	await expect_soon(func(): return world.get_stats().far_meshes > 0)
	expect(camera.far > world.far_distance and world.far_distance > 4000.0)


func test_the_walker_falls_walks_and_jumps():
	var walker = compile(example("docs/collision.md", "ui_accept")).new()
	walker.world = add_flat_world()
	add_at(walker, Vector3.UP * 0.1)
	await expect_soon(walker.is_on_floor)
	press_key(KEY_RIGHT)
	await expect_soon(func(): return walker.position.x > 0.5)
	press_key(KEY_RIGHT, false)
	expect_near(walker.position * Vector3(0, 1, 1), Vector3.ZERO)
	press_key(KEY_SPACE)
	await expect_soon(func(): return walker.position.y > 1.0)
	press_key(KEY_SPACE, false)


func test_a_baked_path_goes_round_a_wall():
	var world = add_flat_world()
	world.fill_box(AABB(Vector3(-1, 0, -4), Vector3(2, 4, 8)), BRICK)
	var region = add_at(NavigationRegion3D.new(), Vector3(100, 20, 0))
	var game = add_game(example("docs/navigation.md", "func bake("))
	game.bake(world, region, AABB(Vector3.ONE * -8.0, Vector3.ONE * 16.0))
	var map = region.get_navigation_map()
	var route = func():
		if NavigationServer3D.map_get_iteration_id(map) == 0:
			return []
		return Array(
			NavigationServer3D.map_get_path(map, Vector3.LEFT * 4, Vector3.RIGHT * 4, true)
		)
	await expect_soon(func(): return route.call().any(func(point): return point.x > 3.9))
	expect(route.call().any(func(point): return absf(point.z) > 4.0), route.call())


func test_what_falls_joins_a_group_unless_it_is_a_crumb():
	var world = add_flat_world()
	world.fill_box(AABB(Vector3.ZERO, Vector3(1, 8, 1)), BRICK)
	world.fill_box(AABB(Vector3.RIGHT * 4, Vector3(1, 2, 1)), BRICK)
	add_game(example("docs/collapse.md", "piece_detached"), {world = world})
	world.carve_box(AABB(Vector3.ZERO, Vector3(5, 1, 1)))
	await expect_soon(func(): return world.get_voxels(Vector3i.UP, Vector3i(5, 1, 1)).count(0) == 5)
	var debris = get_tree().get_nodes_in_group(&"debris")
	expect_eq(debris.map(func(body): return body.mass), [7000.0])


func test_a_shot_carves_a_volume():
	var volume = add_volume(new_model(Vector3i.ONE * 9), {voxel_size = 0.1})
	var game = add_game(example("docs/models.md", "func shoot("))
	game.shoot(volume, Vector3.UP, Vector3.UP * 2)
	expect_eq(volume.model.get_used_cells().size(), 729)
	game.shoot(volume, Vector3.UP, Vector3.DOWN)
	expect_near(volume.intersect_ray(Vector3.UP, Vector3.DOWN).position, Vector3.UP * 0.6)


func test_the_sampler_compiles_and_is_the_one_that_the_windowed_tests_draw():
	var shader = Shader.new()
	shader.code = example("docs/models.md", "VOXEL_CELL")
	expect("height" in shader.get_shader_uniform_list().map(func(it): return it.name))
	expect_eq(shader.code, page("tests/fixtures/sliced.gdshader"))


func test_a_hut_is_pasted_turned_and_in_its_types():
	var world = add_flat_world()
	var hut = new_model(Vector3i(2, 1, 1), func(cell): return 1 + cell.x)
	add_game(example("docs/models.md", "paste_model")).build(world, hut, Vector3i.ONE)
	var expected = PackedInt32Array([BRICK, 0, world.find_type(&"planks"), 0])
	expect_eq(world.get_voxels(Vector3i.ONE, Vector3i(2, 1, 2)), expected)


func test_birds_flee_the_hawk_and_leave_the_ground():
	var world = add_flat_world()
	var flock = BoidFlock.new()
	flock.running = false
	var hawk = add_at(Node3D.new(), Vector3(0, 7, 1))
	var nodes = {BoidFlock = flock, Hawk = hawk, VoxelWorld = world}
	add_game(example("docs/flock.md", "predator"), {}, nodes)
	flock.set_state([Vector3(0, 7, 0), Vector3(15, -3, 0)], [Vector3.LEFT * 4, Vector3.LEFT * 4])
	flock.step()
	expect(flock.get_velocities()[0].z < 0.0, flock.get_velocities())
	expect(flock.get_positions()[1].y >= 0.0, flock.get_positions())


func test_the_saved_catalog_and_recipe_make_the_built_in_world():
	add_game(as_ready(example("docs/your-world.md", "ResourceSaver")))
	var world = add_world(
		{catalog = load(path("catalog.tres")), recipe = load(path("recipe.tres"))}
	)
	var box = [Vector3i(0, -64, 0), Vector3i(32, 128, 32)]
	expect(world.catalog != null and world.recipe != null)
	expect(world.callv("get_voxels", box) == add_world().callv("get_voxels", box))


func test_new_blocks_can_be_placed_and_broken():
	var world = add_world()
	_add_blocks(world)
	var cell = Vector3i(0, 60, 0)
	var crate = world.find_type(&"crate")
	expect(world.catalog.types[crate - 1].side_texture != null)
	for strike in 3:
		expect_eq(world.get_voxel(cell), crate)
		world.strike(cell)
	expect_eq(world.get_voxel(cell), 0)


func test_a_new_ore_is_found_only_deep_down():
	var world = add_world()
	_add_blocks(world)
	add_game(example("docs/your-world.md", "add_ore")).add_ore(world)
	var crystal = world.find_type(&"crystal")
	expect(world.get_voxels(Vector3i(0, -96, 0), Vector3i.ONE * 64).count(crystal) > 20)
	expect_eq(world.get_voxels(Vector3i(0, -32, 0), Vector3i.ONE * 64).count(crystal), 0)


func test_cells_are_carried_over_by_their_types_names():
	var world = add_flat_world()
	var game = add_game(example("docs/voxel-tools.md", "func carry("))
	var old = {Vector3i(5, -4, 7): 1, Vector3i(4, -2, 8): 9, Vector3i(4, -3, 6): 5}
	var read = func(cell): return old.get(cell, 0)
	var box = [Vector3i(4, -4, 6), Vector3i(2, 3, 4)]
	expect_eq(game.carry(world, box[0], box[1], read, {1: &"brick", 9: &"stone"}), OK)
	expect_eq(old.keys().map(world.get_voxel), [BRICK, STONE, 0])
	expect_eq(world.callv("get_voxels", box).count(0), 22)


func _add_blocks(world):
	var texture = ImageTexture.create_from_image(Image.create_empty(4, 4, false, Image.FORMAT_RGB8))
	texture.take_over_path(path("crate.png"))
	add_game(example("docs/your-world.md", "add_blocks")).add_blocks(world)
