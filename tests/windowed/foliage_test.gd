extends "res://windowed/screen.gd"
## How foliage reaches the screen. It runs in each renderer.


func test_a_standard_material_is_dark_in_a_cave_and_takes_a_lamps_colour():
	var catalog = VoxelCatalog.create_default()
	catalog.types.append(new_type(&"lamp", {light_range = 15, light_color = Color.GREEN}))
	var world = add_flat_world({catalog = catalog, light_enabled = true})
	var foliage = _add_boxes(world, Color.WHITE)
	var foot = foliage.get_instances(AABB(Vector3.ZERO, Vector3.ZERO).grow(6.0))[0].origin
	_camera.position = foot + Vector3.UP * 1.5
	await settle(world)
	var color = await _middle_color()
	expect(color.r > 0.9 and color.b > 0.9, color)
	world.fill_box(AABB(Vector3(-30, 4, -30), Vector3(60, 1, 60)), BRICK)
	await settle(world)
	expect((await _middle_color()).v < 0.05)
	world.set_voxel(world.global_to_map(foot + Vector3(1, 2.5, 0)), world.find_type(&"lamp"))
	await settle(world)
	color = await _middle_color()
	expect(color.g > 0.6 and color.r < 0.2, color)


func test_the_distant_mesh_takes_over_and_follows_its_material():
	var world = add_flat_world({far_distance = 1200.0})
	var foliage = _add_boxes(world, Color.RED)
	foliage.density = 0.002
	foliage.view_distance = 1100.0
	foliage.scale_range = Vector2.ONE * 12.0
	foliage.distant_mesh = _box(Color.GREEN)
	var foot = foliage.get_instances(AABB(Vector3.ZERO, Vector3.ZERO).grow(30.0))[0].origin
	for height in [20.0, 200.0]:
		_camera.position = foot + Vector3.UP * height
		await settle(world)
		var color = await _middle_color()
		expect(color.r > 0.8 if height < 100.0 else color.g > 0.8 and color.r < 0.3, color)
	world.light_enabled = true
	await settle(world)
	foliage.distant_mesh.material.albedo_color = Color.BLUE
	await frames(1)
	expect((await _middle_color()).g < 0.3)
	world.hide()
	expect_eq(await _sky_share(), 1.0)


func test_the_presets_grass_sways():
	var world = add_flat_world()
	var foliage = _add_boxes(world, Color.WHITE)
	_camera.position.y = 1.0
	foliage.density = 5.0
	foliage.view_distance = 16.0
	for is_grass in [false, true]:
		if is_grass:
			foliage.mesh = load("res://addons/quarry/presets/highlands/meshes/grass.res")
		await settle(world)
		var before = (await _screenshot()).get_data()
		await get_tree().create_timer(0.2).timeout
		expect_eq((await _screenshot()).get_data() != before, is_grass)


func _add_boxes(world, color):
	var foliage = VoxelFoliage.new()
	foliage.mesh = _box(color)
	foliage.density = 0.05
	world.add_child(foliage)
	return foliage


func _box(color):
	var mesh = BoxMesh.new()
	mesh.material = StandardMaterial3D.new()
	mesh.material.albedo_color = color
	return mesh
