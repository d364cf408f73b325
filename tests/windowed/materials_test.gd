extends "res://windowed/screen.gd"
## Maps, filters, animation and custom shaders, on a floor that fills the view. It runs in each
## renderer.

const FLOOR = AABB(Vector3(-8, -1, -8), Vector3(16, 1, 16))
const STYLES = [VoxelWorld.STYLE_BLOCKY, VoxelWorld.STYLE_SMOOTH]
const CATALOG = "res://addons/quarry/presets/catalog.tres"
const SHADER = "res://addons/quarry/shaders/terrain.gdshader"
const Manual = preload("res://manual_case.gd")


func test_pixel_art_is_sharp_beside_a_large_texture_that_keeps_its_resolution():
	var art = _glowing(&"art", {top_texture = _stripes(16)})
	var world = _add_floor([_glowing(&"photo", {top_texture = _stripes(2048)}), art])
	world.fill_box(AABB(Vector3(1, -1, -8), Vector3(7, 1, 16)), 3)
	await settle(world)
	_camera.near = 0.001
	# Each view is four texels high.
	for case in [[0.5, 16, 0.0, 0.05], [1.5, 2048, 0.3, 0.8]]:
		_camera.position = Vector3(case[0], 2.6 / case[1], 0.5)
		var row = await _middle_row()
		var blurred = row.filter(func(it): return it.r > 0.15 and it.r < 0.85).size()
		var reds = row.map(func(it): return it.r)
		expect(reds.min() < 0.1 and reds.max() > 0.9, [case, reds.min(), reds.max()])
		expect(blurred >= case[2] * row.size() and blurred <= case[3] * row.size(), [case, blurred])


func test_a_texture_repeats_over_its_size_across_chunks_and_on_slabs():
	var halves = {side_texture = _stripes(2), texture_size = 6.0}
	var world = _add_floor([_glowing(&"slab", halves.merged({shape = 1})), _glowing(&"a", halves)])
	world.fill_box(AABB(Vector3(-8, -1, 0), Vector3(16, 1, 8)), 3)
	_camera.position.y = 8.0
	await settle(world)
	for z in [-2.0, 2.0]:
		var reds = []
		for x in [-4.5, -1.5, 1.5, 4.5]:
			reds.append(roundi((await _color_at(Vector3(x, 0, z))).r))
		expect_eq(reds, [0, 1, 0, 1])


func test_a_strip_plays_its_frames_and_a_square_texture_stays_still():
	var strip = Image.create_empty(1, 3, false, Image.FORMAT_RGB8)
	for frame in 3:
		strip.set_pixel(0, frame, [Color.RED, Color.GREEN, Color.BLUE][frame])
	var type = _glowing(&"a", {texture_frames = 3, frame_time = 0.05})
	type.top_texture = ImageTexture.create_from_image(strip)
	var world = _add_floor([type])
	for style in STYLES:
		world.style = style
		await settle(world)
		var seen = {}
		var deadline = Time.get_ticks_msec() + 20_000
		while seen.size() < 3 and Time.get_ticks_msec() < deadline:
			var color = await _middle_color()
			seen[Vector3(color.r, color.g, color.b).snappedf(0.5)] = true
		expect(seen.has_all([Vector3.RIGHT, Vector3.UP, Vector3.BACK]), seen)
	type.top_texture = _plain(Color.YELLOW)
	for frame in 4:
		await frames(1)
		expect((await _middle_color()).g > 0.9)


func test_a_normal_map_and_an_orm_map_light_a_floor_and_a_wall_as_a_standard_material_does():
	var material = ORMMaterial3D.new()
	material.albedo_color = Color.GRAY
	material.normal_enabled = true
	material.normal_texture = _plain(Color(0.75, 0.7, 0.88))
	material.orm_texture = _plain(Color(1.0, 0.6, 0.3))
	var type = new_type(&"a", {color = Color.GRAY, orm_texture = material.orm_texture})
	type.normal_texture = material.normal_texture
	var world = _add_floor([type])
	world.light_enabled = true
	world.fill_box(AABB(Vector3(-8, 0, -8), Vector3(16, 8, 4)), 3)
	var quad = add_at(MeshInstance3D.new(), Vector3.ZERO)
	quad.mesh = QuadMesh.new()
	quad.material_override = material
	for style in STYLES:
		world.style = style
		await settle(world)
		for case in [[Vector3(0, 0, 2), -PI / 2.0], [Vector3(0, 4, -4), 0.0]]:
			quad.transform = Transform3D(Basis(Vector3.RIGHT, case[1]), case[0])
			_camera.transform = quad.transform.translated_local(Vector3.BACK)
			for to_sun in [Vector3(1, 0, 1), Vector3(0, -1, 1)]:
				_sun.basis = quad.basis * Basis.looking_at(-to_sun)
				var reds = []
				for shows_world in [true, false]:
					world.visible = shows_world
					quad.visible = not shows_world
					reds.append((await _middle_color()).r)
				expect(absf(reds[0] - reds[1]) < (0.12 if style else 0.04), [case, to_sun, reds])


func test_the_higher_type_shows_where_two_meet():
	var red = _glowing(&"red", {emission = Color.RED})
	var green = _glowing(&"green", {emission = Color.GREEN})
	var world = _add_floor([red, green], VoxelWorld.STYLE_SMOOTH)
	world.fill_box(AABB(Vector3(0, -1, -8), Vector3(8, 1, 16)), 3)
	await settle(world)
	for is_red_higher in [true, false]:
		red.height_texture = _plain(Color.WHITE if is_red_higher else Color.BLACK)
		green.height_texture = _plain(Color.BLACK if is_red_higher else Color.WHITE)
		await frames(1)
		var image = await _screenshot()
		var reds = 0
		for step in 50:
			var color = image.get_pixelv(
				_camera.unproject_position(Vector3(0, 0, step * 0.1 - 2.5))
			)
			reds += int(color.r > color.g)
		expect(reds > 40 if is_red_higher else reds < 10, reds)


func test_a_steep_bank_of_grass_is_all_dirt():
	var world = add_flat_world({style = VoxelWorld.STYLE_SMOOTH})
	world.fill_sphere(Vector3(0, 8, 0), 6.0, world.find_type(&"grass"))
	_camera.transform = Transform3D(Basis.IDENTITY, Vector3(0, 8, 12))
	_sun.rotation.x = 0.0
	await settle(world)
	for step in 10:
		var color = await _color_at(Vector3(0, 7.5 + 0.13 * step, 6))
		expect(color.r > color.g, color)
	var top = await _color_at(Vector3(0, 8, 0) + Vector3(0, 0.7, 0.71) * 6.0)
	expect(top.g > top.r, top)


func test_thin_cutout_frames_keep_their_coverage_from_afar():
	var frame = Image.create_empty(16, 16, false, Image.FORMAT_RGBA8)
	frame.fill(Color.WHITE)
	frame.fill_rect(Rect2i(1, 1, 14, 14), Color(1, 1, 1, 0))
	var pane = _glowing(&"pane", {transparency = VoxelType.TRANSPARENCY_CUTOUT})
	pane.top_texture = ImageTexture.create_from_image(frame)
	var world = _add_floor([pane])
	world.fill_box(AABB(Vector3(-24, -1, -24), Vector3(48, 1, 48)), 3)
	_camera.projection = Camera3D.PROJECTION_ORTHOGONAL
	await settle(world)
	for pixels in [15.3, 7.3, 3.7, 2.3]:
		_camera.size = get_viewport().size.y / pixels
		var image = await _screenshot()
		var share = 0.0
		for at in 3600:
			share += image.get_pixelv(image.get_size() / 2 + Vector2i(at % 60 - 30, at / 60 - 30)).r
		expect(share / 3600.0 > 0.13 and share / 3600.0 < 0.4, [pixels, share / 3600.0])


func test_a_distant_field_of_a_high_id_has_its_own_colour():
	var types = [new_type(&"bedrock")]
	for id in range(2, 12_002):
		types.append(_glowing(str(id), {emission = Color.GREEN if id == 12_000 else Color.RED}))
	var world = add_flat_world({catalog = new_catalog(types), far_distance = 512.0})
	world.recipe.stages[0].rock_type = &"12000"
	_camera.position.y = 45.0
	_camera.rotation.x = -0.17
	for style in STYLES:
		world.style = style
		await settle(world)
		var row = await _middle_row()
		row = row.slice(row.size() / 4, -row.size() / 4)
		expect_eq(row.filter(func(it): return it.g < 0.9 or it.r > 0.1).size(), 0)


func test_a_copy_of_the_built_in_shader_draws_the_same_as_any_material():
	var catalog = load(CATALOG)
	var world = add_flat_world({catalog = catalog, style = 1, light_enabled = true})
	for at in 4:
		var type = world.find_type([&"brick", &"glass", &"leaves", &"torch"][at])
		world.set_voxel(Vector3i(at - 2, 0, 0), type)
	_camera.position.y = 4.0
	await settle(world)
	var built_in = (await _screenshot()).get_data()
	var copy = _material(FileAccess.get_file_as_string(SHADER))
	for property in ["material_override", "ground_material", "cube_material"]:
		world.set(property, copy)
		await frames(1)
		expect((await _screenshot()).get_data() == built_in, property)
		world.set(property, null)
	expect_eq(copy.get_shader_parameter(&"quarry_palette"), null)


func test_each_kind_of_surface_takes_its_own_material():
	var catalog = load(CATALOG)
	var world = add_flat_world({catalog = catalog, style = 1, far_distance = 400.0})
	world.fill_box(AABB(Vector3(-8, 0, -2), Vector3(4, 1, 4)), world.find_type(&"brick"))
	world.carve_box(AABB(Vector3(4, -2, -2), Vector3(4, 2, 4)))
	world.fill_box(AABB(Vector3(4, -2, -2), Vector3(4, 2, 4)), world.find_type(&"water"))
	_camera.transform = Transform3D(Basis(Vector3.RIGHT, -0.4), Vector3(0, 16, 20))
	await settle(world)
	var spots = {
		cube_material = Vector3(-6, 1, 0),
		ground_material = Vector3.ZERO,
		liquid_material = Vector3(6, 0, 0),
		far_material = Vector3(0, 0, -200)
	}
	var red = StandardMaterial3D.new()
	red.albedo_color = Color.RED
	for property in spots:
		world.set(property, red)
		await frames(1)
		for other in spots:
			var color = await _color_at(spots[other])
			expect_eq([other, color.r > 2.0 * color.g + 0.2], [other, other == property])
		world.set(property, null)


func test_the_manuals_ring_and_rain_follow_their_parameters():
	var manual = Manual.new()
	var blocks = manual.blocks("docs/materials.md").filter(func(it): return it.language == "glsl")
	manual.free()
	var world = _add_floor([new_type(&"a", {color = Color.GRAY})], VoxelWorld.STYLE_SMOOTH)
	world.material_override = _material(blocks[0].code)
	_sun.rotation.x = -0.6
	await settle(world)
	var wet = await _middle_color()
	world.material_override.set_shader_parameter(&"wetness", 0.0)
	expect((await _middle_color()).r > wet.r + 0.08)
	world.material_override.shader.code = blocks[1].code
	await frames(1)
	for radius in [1.0, 2.0]:
		world.material_override.set_shader_parameter(&"radius", radius)
		expect_eq((await _color_at(Vector3(2, 0, 0))).g > 0.9, radius == 2.0)


func test_layers_shadows_and_crack_textures_can_be_set():
	var world = _add_floor([new_type(&"a")])
	world.fill_box(AABB(Vector3(-2, 3, -2), Vector3(4, 1, 4)), 3)
	_camera.position = Vector3(0.5, 2, 0.5)
	_sun.rotation.x = -PI / 2.0
	_sun.shadow_enabled = true
	await settle(world)
	expect((await _middle_color()).g < 0.1)
	world.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	expect((await _middle_color()).g > 0.9)
	world.crack_textures = [_plain(Color(0, 0, 0, 0)), _plain(Color.BLACK)]
	for is_black in [false, true]:
		world.strike(Vector3i.DOWN, 1.5)
		await settle(world)
		expect_eq((await _middle_color()).g < 0.1, is_black)
	_camera.cull_mask = 1
	world.layers = 2
	expect_eq(await _sky_share(), 1.0)


func test_the_presets_sun_is_as_bright_in_every_renderer():
	var world = _add_floor([new_type(&"a", {color = Color(0.5, 0.5, 0.5)})])
	var daylight = load("res://addons/quarry/presets/daylight.tscn").instantiate()
	daylight.day_length = 0.0
	add_child(daylight)
	_camera.environment = null
	_sun.hide()
	await settle(world)
	await frames(3)
	# In linear light, the albedo of 0.21 gets 0.43 from the sky and 0.72 from the sun.
	var color = await _middle_color()
	expect(absf(color.g - 0.535) < 0.05, color)


func _add_floor(types, style = VoxelWorld.STYLE_BLOCKY):
	var first = [new_type(&"bedrock"), new_type(&"stone", {color = Color.BLUE})]
	var world = add_flat_world({catalog = new_catalog(first + types), style = style})
	world.color_variation = 0.0
	world.fill_box(FLOOR, 2 + types.size())
	_camera.position.y = 4.0
	return world


## Returns a type that shows its textures with no light.
func _glowing(type_name, properties):
	return new_type(type_name, properties.merged({color = Color.BLACK, emission = Color.WHITE}))


func _plain(color):
	var image = Image.create_empty(4, 4, false, Image.FORMAT_RGBA8)
	image.fill(color)
	return ImageTexture.create_from_image(image)


## Returns a texture whose columns are black and white in turn.
func _stripes(side):
	var image = Image.create_empty(side, side, false, Image.FORMAT_RGB8)
	for x in range(1, side, 2):
		image.fill_rect(Rect2i(x, 0, 1, side), Color.WHITE)
	return ImageTexture.create_from_image(image)


func _material(code):
	var material = ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = code
	return material


func _middle_row():
	var image = await _screenshot()
	return range(image.get_width()).map(func(x): return image.get_pixel(x, image.get_height() / 2))
