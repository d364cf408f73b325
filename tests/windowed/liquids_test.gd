extends "res://windowed/screen.gd"
## How liquids are drawn.

const Liquids = preload("res://liquid_types.gd")


func test_water_gets_bluer_with_depth_in_both_styles_with_light_or_without():
	for case in [[VoxelWorld.STYLE_BLOCKY, false], [VoxelWorld.STYLE_SMOOTH, true]]:
		var world = _add_world({style = case[0], light_enabled = case[1]})
		Liquids.dig_lake(world, Vector3i(-5, 0, 0), 6, 1)
		Liquids.dig_lake(world, Vector3i(5, 0, 0), 8, 8)
		await expect_settles(world)
		var reds = []
		for x in [0.0, -5.0, 4.0]:
			var color = await _color_at(Vector3(x, 0, 0))
			reds.append(color.r / color.b)
		expect(reds[0] > reds[1] + 0.1 and reds[1] > reds[2] + 0.1, [case, reds])
		world.free()


func test_the_surface_shows_from_below():
	var world = _add_world()
	Liquids.dig_lake(world, Vector3i.ZERO, 40, 6)
	_camera.position.y = -3.0
	_camera.rotation.x = PI / 2.0
	await expect_settles(world)
	expect_eq(await _sky_share(), 0.0)
	expect((await _middle_color()).r > 0.5, "the sky does not show through")


func test_lava_glows_in_the_dark():
	var world = _add_world()
	_sun.hide()
	Liquids.dig_lake(world, Vector3i.ZERO, 8, 1, Liquids.LAVA)
	await expect_settles(world)
	var color = await _middle_color()
	expect(color.r > 0.3 and color.b < 0.1, color)


func test_a_sea_has_one_colour_on_both_sides_of_the_hand_over():
	var world = _add_world({view_distance = 20.0, far_distance = 200.0})
	Liquids.dig_lake(world, Vector3i.ZERO, 200, 12)
	_camera.projection = Camera3D.PROJECTION_ORTHOGONAL
	_camera.size = 180.0
	_sun.light_specular = 0.0
	await expect_settles(world)
	var image = await _screenshot()
	var colors = range(-80, 80).map(
		func(z): return image.get_pixelv(_camera.unproject_position(Vector3(9, 0, z)))
	)
	for color in colors:
		var change = color - colors[0]
		expect(Vector3(change.r, change.g, change.b).length() < 0.08, [color, colors[0]])
	expect(colors[0].b > 2.0 * colors[0].r and world.get_stats().far_meshes > 0, colors[0])


func _add_world(properties = {}):
	return add_flat_world(properties.merged({catalog = Liquids.catalog()}))
