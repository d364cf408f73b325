extends "res://windowed/screen.gd"
## How voxel light is drawn.

const CATALOG = "res://addons/quarry/presets/catalog.tres"
const STYLES = [VoxelWorld.STYLE_BLOCKY, VoxelWorld.STYLE_SMOOTH]
## The greatest channel that counts as black.
const BLACK = 2.5 / 255.0


func test_a_sealed_room_is_black_wherever_the_sun_is_and_an_omni_light_still_works():
	for case in [[STYLES[0], -40, 0], [STYLES[1], -40, 48], [STYLES[0], -100, 0]]:
		var world = _add_world({style = case[0], world_size = Vector2i.ONE * case[2]})
		world.carve_box(AABB(Vector3(-8, case[1], -8), Vector3(16, 6, 16)))
		_camera.transform = Transform3D(Basis(), Vector3(0, case[1] + 3, 6))
		await expect_settles(world)
		for degrees in [55, 15, -20]:
			_sun.rotation_degrees = Vector3(-degrees, 30, 0)
			expect(await _brightest() < BLACK, [case, degrees])
		var omni = add_at(OmniLight3D.new(), _camera.position + Vector3.FORWARD * 12.0)
		expect((await _middle_color()).v > 0.1, case)
		omni.free()
		world.light_enabled = false
		await settle(world)
		expect((await _middle_color()).v > 0.1, case)
		world.free()


func test_open_ground_looks_as_it_does_with_no_voxel_light():
	for style in STYLES:
		var world = _add_world({style = style, light_enabled = false})
		world.set_voxel(Vector3i(3, 0, 3), world.find_type(&"glass"))
		world.set_voxel(Vector3i(-3, 0, 3), world.find_type(&"roof"))
		_camera.position.y = 8.0
		var places = [Vector3(0.5, 0, 0.5), Vector3(3.5, 1, 3.5), Vector3(-2.5, 0.5, 3.5)]
		var colors = []
		for is_lit in [false, true]:
			world.light_enabled = is_lit
			await settle(world)
			for place in places:
				colors.append(await _color_at(place))
		for index in places.size():
			var change = colors[index] - colors[index + places.size()]
			expect(Vector3(change.r, change.g, change.b).length() < 0.03, [style, index, change])
		world.free()


func test_a_roof_darkens_all_of_a_deep_shaft_and_opening_it_lights_it():
	var world = _add_world({min_height = -256, view_distance = 24.0})
	world.carve_box(AABB(Vector3(-3, -200, -3), Vector3(6, 200, 6)))
	_camera.position.y = -190.0
	for roof in [0, world.find_type(&"brick"), 0]:
		var types = PackedInt32Array()
		types.resize(36)
		types.fill(roof)
		world.set_voxels(Vector3i(-3, -1, -3), Vector3i(6, 1, 6), types)
		await expect_settles(world)
		expect(await _brightest() < BLACK if roof else (await _middle_color()).v > 0.2, roof)


func test_a_lamp_at_a_corner_of_eight_chunks_leaves_no_seam_and_no_stale_light():
	for style in STYLES:
		var world = _add_world({style = style})
		world.catalog = _white_catalog()
		world.carve_box(AABB(Vector3(-12, -34, -12), Vector3(24, 14, 24)))
		world.set_voxel(Vector3i(0, -32, 0), world.find_type(&"torch"))
		_camera.position.y = -22.0
		await expect_settles(world)
		for along in [Vector3(0, -34, 4), Vector3(0, -34, -5), Vector3(3, -34, 0)]:
			var across = Vector3(absf(signf(along.z)), 0, signf(along.x)) * 0.06
			var sides = [await _color_at(along + across), await _color_at(along - across)]
			expect(sides[0].r > 0.2 and sides[0].r > sides[0].b, sides)
			expect(absf(sides[0].r - sides[1].r) < 0.06, [style, along, sides])
		world.set_voxel(Vector3i(0, -32, 0), 0)
		await frames(3)
		expect(await _brightest() < BLACK, style)
		world.free()


func test_no_light_leaks_through_a_wall_of_one_cell_and_no_pixel_sparkles():
	for case in [[0, &"stone"], [1, &"stone"], [1, &"brick"]]:
		var world = _add_world({style = STYLES[case[0]]})
		var cells = PackedInt32Array()
		for index in 13 * 12 * 4:
			cells.append(world.find_type(case[1]) if index % 13 == 6 else 0)
		# One cell of ground keeps the sky out, and another the lamp.
		world.set_voxels(Vector3i(-6, -5, -6), Vector3i(13, 4, 12), cells)
		world.set_voxel(Vector3i(1, -4, 0), world.find_type(&"blue_lamp"))
		world.set_voxel(Vector3i(-1, -5, 1), world.find_type(&"plank_stairs"))
		await expect_settles(world)
		for msaa in [Viewport.MSAA_4X, Viewport.MSAA_DISABLED]:
			get_viewport().msaa_3d = msaa
			for target in [Vector3(0, -3, 0), Vector3(-1, -1, -5), Vector3(0, -5, 4)]:
				_camera.look_at_from_position(Vector3(-4.3, -3.1, 1.2), target)
				expect(await _brightest() < BLACK, [case, msaa, target])
		_camera.look_at_from_position(Vector3(4, -3, 3), Vector3(2, -5, 0))
		expect((await _middle_color()).b > 0.2, case)
		world.free()


func test_no_pixel_sparkles_in_a_natural_cave_under_a_bright_sky():
	for style in STYLES:
		var world = add_world({style = style, light_enabled = true, view_distance = 64.0})
		_light_scene()
		var eye = world.get_surface_point(Vector3.ZERO) + Vector3.DOWN * 40.0
		world.fill_sphere(eye, 24.0, world.find_type(&"stone"))
		for offset in [Vector3.ZERO, Vector3(9, 3, 2), Vector3(-4, 6, -9)]:
			world.carve_sphere(eye + offset, 8.0)
		_camera.position = eye
		await settle(world)
		for turn in 12:
			get_viewport().msaa_3d = Viewport.MSAA_4X if turn < 6 else Viewport.MSAA_DISABLED
			_camera.rotation = Vector3(0.4 * (turn % 4), turn * 1.1, 0)
			expect(await _brightest() < BLACK, [style, turn])
		world.free()


func test_a_dig_never_flashes_black():
	var world = _add_world()
	_camera.position.y = 8.0
	await settle(world)
	for depth in 4:
		world.carve_box(AABB(Vector3(-2, -1 - depth, -2), Vector3(4, 1, 4)))
		for frame in 2:
			expect((await _middle_color()).v > 0.2, [depth, frame])


func test_a_coarse_level_has_the_light_of_full_detail():
	var world = _add_world({follow_camera = false, lod_distance = 0.0})
	world.catalog = _white_catalog()
	add_at(VoxelAnchor.new(), Vector3(-90, 0, 16)).view_distance = 160.0
	world.carve_box(AABB(Vector3(4, -12, 4), Vector3(56, 8, 24)))
	world.carve_box(AABB(Vector3(4, -4, 4), Vector3(8, 4, 24)))
	world.set_voxel(Vector3i(54, -12, 16), world.find_type(&"red_lamp"))
	var colors = []
	for lod_distance in [0.0, 64.0, 16.0]:
		world.lod_distance = lod_distance
		await frames(1)
		await expect_settles(world)
		for x in [8.5, 17.5, 33.5, 51.5]:
			_camera.position = Vector3(x, -6, 17.5)
			colors.append(await _middle_color())
	for index in range(4, colors.size()):
		expect(absf(colors[index].r - colors[index % 4].r) < 0.2, [index, colors])
	expect(
		colors[-4].r > 0.5 and colors[-2].v < BLACK and colors[-1].r > 2.0 * colors[-1].b, colors
	)


func test_debris_has_the_light_of_where_it_is():
	var world = _add_world({collapse_enabled = true})
	world.carve_box(AABB(Vector3(-8, -40, -8), Vector3(16, 12, 16)))
	await settle(world)
	_camera.position.y = -29.0
	world.fill_box(AABB(Vector3(-1, -36, -1), Vector3(2, 2, 2)), world.find_type(&"brick"))
	var body = (await world.piece_detached)[0]
	body.freeze = true
	await settle(world)
	expect(await _brightest() < BLACK)
	world.set_voxel(Vector3i(0, -40, 0), world.find_type(&"torch"))
	await frames(2)
	expect((await _middle_color()).r > 0.2)
	body.global_position.y = 3.0
	_camera.position.y = 9.0
	await frames(2)
	var color = await _middle_color()
	expect(color.r > 0.3 and color.r > 1.3 * color.b, color)


func test_a_custom_shader_can_use_the_light_include():
	var world = _add_world()
	world.material_override = ShaderMaterial.new()
	world.material_override.shader = Shader.new()
	var page = preload("res://manual_case.gd").new()
	world.material_override.shader.code = page.example("docs/light.md", "unpack_light")
	page.free()
	world.carve_box(AABB(Vector3(-8, -40, -8), Vector3(16, 12, 16)))
	await settle(world)
	expect((await _middle_color()).v > 0.3)
	_camera.position.y = -30.0
	expect(await _brightest() < BLACK)
	world.light_enabled = false
	await settle(world)
	expect((await _middle_color()).v > 0.3)


func _add_world(properties = {}):
	_light_scene()
	var usual = {light_enabled = true, catalog = load(CATALOG), view_distance = 64.0}
	return add_flat_world(properties.merged(usual).merged({min_height = -128}))


## Turns on every light that a cave must keep out. The sun casts no shadow, so only voxel light can.
func _light_scene():
	_camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	_camera.environment.ambient_light_color = Color(0.5, 0.5, 0.5)
	_camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_BG


## Returns the presets' catalog with stone that has no texture.
func _white_catalog():
	var catalog = load(CATALOG).duplicate()
	catalog.types = catalog.types.duplicate()
	catalog.types[1] = new_type(&"stone")
	return catalog


## Returns the greatest channel of any pixel.
func _brightest():
	await frames(1)
	var image = await _screenshot()
	image.convert(Image.FORMAT_RGB8)
	var black = Image.create_empty(image.get_width(), image.get_height(), false, image.get_format())
	return image.compute_image_metrics(black, false).max / 255.0
