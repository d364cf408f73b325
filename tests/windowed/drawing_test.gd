extends "res://windowed/screen.gd"
## What reaches the screen, against a magenta sky. It runs in each renderer.


func test_ground_has_its_palette_colour_or_the_override():
	var world = add_flat_world()
	world.fill_box(AABB(Vector3(-8, -1, -8), Vector3(16, 1, 16)), world.find_type(&"grass"))
	await expect_settles(world)
	var color = await _middle_color()
	expect(color.g > 0.4 and color.g > color.r * 1.2 and color.r > color.b, color)
	world.material_override = StandardMaterial3D.new()
	world.material_override.albedo_color = Color.BLUE
	color = await _middle_color()
	expect(color.b > 0.8 and color.g < 0.3, color)


func test_digging_at_a_corner_of_eight_chunks_leaves_no_gap():
	var world = add_flat_world()
	_camera.position.y = 12.0
	await settle(world)
	for frame in 40:
		var spot = Vector3(sin(frame), 0.0, cos(frame)) * 2.0
		if frame % 2:
			world.carve_sphere(spot, 4.0)
		else:
			world.fill_sphere(spot, 3.5, BRICK)
		await frames(1)
		expect_eq(await _sky_share(), 0.0)
		expect(world.get_stats().accepted_revision >= frame - 1, "more than two edits behind")
	await frames(3)
	expect(world.is_settled())


func test_a_hidden_parent_hides_late_chunks_tiles_and_debris_too():
	var parent = add_at(Node3D.new(), Vector3.ZERO)
	var world = add_flat_world({far_distance = 300.0, collapse_enabled = true}, parent)
	await world.chunk_loaded
	parent.hide()
	_camera.position.x += 64.0
	world.fill_sphere(Vector3(64, 8, 0), 3.0, STONE)
	await settle(world)
	expect(world.get_child_count() == 1 and world.get_stats().far_meshes > 0)
	expect_eq(await _sky_share(), 1.0)
	parent.show()
	expect_eq(await _sky_share(), 0.0)


func test_nothing_is_drawn_outside_the_tree():
	var world = add_flat_world()
	await settle(world)
	remove_child(world)
	expect_eq(await _sky_share(), 1.0)
	add_child(world)
	expect_eq(await _sky_share(), 0.0)


func test_chunks_follow_the_node():
	var world = add_flat_world({follow_camera = false})
	var task = world.load_area(AABB(Vector3(1, -1, 1), Vector3.ONE))
	await task.completed
	expect(absf(await _sky_share() - 0.75) < 0.02)
	world.position = Vector3(-32, 0, -32)
	world.voxel_size = 2.0
	expect_eq(await _sky_share(), 0.0)
	world.position.x = 32.0
	world.scale.x = -1.0
	expect_eq(await _sky_share(), 0.0)


func test_terrain_is_still_under_physics_interpolation():
	get_tree().physics_interpolation = true
	Engine.physics_ticks_per_second = 10
	physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_ON
	_camera.physics_interpolation_mode = Node.PHYSICS_INTERPOLATION_MODE_OFF
	_camera.position = Vector3(300, 24, 300)
	var world = add_flat_world()
	world.fill_sphere(Vector3(300, 0, 300), 8.0, BRICK)
	await settle(world)
	var first = (await _screenshot()).get_data()
	for tick in 3:
		await get_tree().physics_frame
		expect((await _screenshot()).get_data() == first)
	expect_eq(await _sky_share(), 0.0)
	get_tree().physics_interpolation = false
	Engine.physics_ticks_per_second = 60


func test_five_thousand_meshes_and_a_thousand_volumes_at_default_settings():
	var world = add_flat_world({view_distance = 1300.0, min_height = -32, max_height = 0})
	world.lod_distance = 0.0
	world.frame_budget_ms = 50.0
	_camera.position.y = 800.0
	var model = new_model(Vector3i.ONE)
	for at in 1000:
		add_volume(model, {position = Vector3(at % 40, 0, at / 40) * 2.0})
	await expect_settles(world)
	expect(world.get_stats().meshes > 5000)
	expect_eq(await _sky_share(), 0.0)
