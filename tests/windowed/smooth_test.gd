extends "res://windowed/screen.gd"
## How smooth ground and cracks reach the screen. It runs in each renderer.

const SMOOTH = {style = VoxelWorld.STYLE_SMOOTH}


func test_types_blend_by_their_whole_ids_in_both_modes():
	var types = VoxelCatalog.create_default().types
	for filler in 300:
		types.append(new_type("filler %d" % filler))
	for color in [Color.RED, Color.GREEN, Color.BLUE]:
		types.append(new_type(str(color), {color = Color.BLACK, emission = color}))
	var world = add_flat_world(SMOOTH.merged({catalog = new_catalog(types)}))
	_sun.hide()
	_camera.position.y = 1.0
	var corners = [Vector3(-8, -1, -8), Vector3(0, -1, -8), Vector3(-8, -1, 0)]
	for at in 3:
		world.fill_box(AABB(corners[at], Vector3(16, 1, 16)), types.size() - 2 + at)
	await expect_settles(world)
	for is_cheap in [false, true]:
		world.two_type_blending = is_cheap
		await frames(1)
		var image = await _screenshot()
		var counts = [0, 0, 0, 0]
		for y in image.get_height():
			for x in image.get_width():
				var color = image.get_pixel(x, y)
				counts[int(color.r > 0.1) + int(color.g > 0.1) + int(color.b > 0.1)] += 1
		expect(counts[0] == 0 and counts[1] > counts[2] and counts[2] > 0, counts)
		expect_eq(counts[3] == 0, is_cheap)
		for at in 3:
			var spot = [Vector3(-0.6, 0, -0.6), Vector3(0.6, 0, -0.6), Vector3(0, 0, 0.6)][at]
			var color = await _color_at(spot)
			expect(color[at] > 0.9 and color.r + color.g + color.b < 1.1, color)


func test_a_plain_material_lights_the_ground_as_it_does_a_sphere():
	var world = add_flat_world(SMOOTH.merged({material_override = StandardMaterial3D.new()}))
	var center = Vector3(0, 8, 0)
	_camera.position.y = 20.0
	world.fill_sphere(center, 6.0, STONE)
	await settle(world)
	var spots = [Vector3(3, 5, 0), Vector3(-3, 5, 1), Vector3(0, 5, 3), Vector3(1, 5, -3)]
	var ours = []
	for spot in spots:
		ours.append(await _color_at(center + spot))
	world.hide()
	var ball = add_at(MeshInstance3D.new(), center)
	ball.mesh = SphereMesh.new()
	ball.scale = Vector3.ONE * 12.0
	ball.material_override = world.material_override
	for at in spots.size():
		var color = await _color_at(center + spots[at])
		expect(absf(color.r - ours[at].r) < 0.03, [color, ours[at]])


func test_digging_and_building_at_a_corner_of_eight_chunks_leaves_no_gap():
	var world = add_flat_world(SMOOTH)
	_camera.position.y = 12.0
	await settle(world)
	for frame in 24:
		var spot = Vector3(sin(frame), 0.0, cos(frame)) * 2.0
		world.fill_sphere(spot, 4.0 - frame % 3, [0, BRICK, STONE][frame % 3])
		await frames(1)
		expect_eq(await _sky_share(), 0.0)


func test_cracks_grow_in_four_stages_on_their_own_cell():
	var world = add_flat_world({material_override = StandardMaterial3D.new()})
	_camera.position = Vector3(-32, 1.0, 7.5)
	await settle(world)
	var darkness = []
	for strike in 5:
		await expect_settles(world)
		var image = await _screenshot()
		var halves = [0, 0]
		for y in image.get_height():
			for x in image.get_width():
				halves[x * 2 / image.get_width()] += int(image.get_pixel(x, y).r < 0.55)
		expect_eq(halves[1], 0)
		darkness.append(halves[0])
		world.strike(Vector3i(-33, -1, 7), 1.2)
	expect(
		darkness[0] == 0 and range(4).all(func(at): return darkness[at] < darkness[at + 1]),
		darkness
	)
