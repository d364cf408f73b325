extends "res://windowed/screen.gd"
## How shapes and turned blocks are drawn.

const Shapes = preload("res://shape_types.gd")

const CELL = Vector3i(0, 20, 0)
const CENTER = Vector3(0.5, 20.5, 0.5)


## The reference is the type's mesh on an ordinary node, which the engine turns.
func test_textures_turn_with_their_block():
	var world = _add_world()
	var reference = add_at(MeshInstance3D.new(), CENTER)
	_look_from(Vector3(1, 0.9, 1.2))
	for type_name in [&"brick", &"stairs", &"mesh"]:
		var type = Shapes.type_of(world, type_name)
		for face in ["top", "side", "bottom", "front"]:
			type.set(face + "_texture", _quarters(face.length() + int(face == "front") * 4))
		reference.mesh = world.get_type_mesh(world.find_type(type_name))
		for orientation in range(24) if type_name == &"brick" else [0, 5, 19]:
			world.set_voxel(CELL, world.find_type(type_name), -1, orientation)
			await settle(world)
			reference.basis = Shapes.basis_of(orientation)
			reference.visible = false
			world.visible = true
			var drawn = await _small_screenshot()
			reference.visible = true
			world.visible = false
			var differing = _share_differing(drawn, await _small_screenshot(), 0.3)
			# The two filter their edges differently. Each face fills over 5% of the picture.
			expect(differing < 0.025, [type_name, orientation, differing])


func test_cracks_show_only_on_what_is_drawn():
	var world = _add_world()
	_look_from(Vector3(0.3, 0.2, 1.2))
	for type_name in [&"cross", &"pane", &"slab"]:
		var type = Shapes.type_of(world, type_name)
		var image = Image.create_empty(2, 2, false, Image.FORMAT_RGBA8)
		image.fill_rect(Rect2i(0, 1, 2, 1), Color.GREEN)
		type.side_texture = ImageTexture.create_from_image(image)
		type.transparency = VoxelType.TRANSPARENCY_CUTOUT
		type.toughness = 5
		world.set_voxel(CELL, world.find_type(type_name))
		await settle(world)
		var sky = await _sky_share()
		var whole = await _small_screenshot()
		world.strike(CELL, 4.0)
		await frames(2)
		expect(_share_differing(whole, await _small_screenshot(), 0.1) > 0.0, type_name)
		expect(absf(await _sky_share() - sky) < 0.0005, type_name)


func test_no_sky_shows_around_shapes_in_smooth_ground_or_in_lod_rings():
	for properties in [{style = VoxelWorld.STYLE_SMOOTH}, {lod_distance = 8.0}]:
		var world = add_world(
			properties.merged({catalog = Shapes.catalog(), view_distance = 128.0})
		)
		var random = RandomNumberGenerator.new()
		random.seed = 1
		for block in 600:
			var spot = Vector3(random.randf_range(70, 110), 0, random.randf_range(-20, 20))
			var cell = (
				world.global_to_map(world.get_surface_point(spot)) - Vector3i.UP * (block % 2)
			)
			world.set_voxel(cell, world.find_type(Shapes.SHAPES.keys()[block % 9]), -1, block % 24)
		var anchor = add_at(VoxelAnchor.new(), Vector3.ZERO)
		world.follow_camera = false
		_camera.position = world.get_surface_point(Vector3(90, 0, 0)) + Vector3.UP * 16.0
		await expect_settles(world)
		expect_eq(await _sky_share(), 0.0)
		world.free()
		anchor.free()


## Adds a world whose ground is out of sight, under flat white light.
func _add_world():
	_sun.hide()
	_camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	_camera.environment.ambient_light_color = Color.WHITE
	_camera.far = 5.0
	var world = add_flat_world({catalog = Shapes.catalog(), view_distance = 8.0})
	Shapes.type_of(world, &"brick").color = Color.WHITE
	return world


func _look_from(offset):
	_camera.look_at_from_position(CENTER + offset, CENTER)


## Returns a texture of four colours, which differ for each `first`.
func _quarters(first):
	var image = Image.create_empty(16, 16, false, Image.FORMAT_RGB8)
	for index in 4:
		var bits = (first + index) % 8
		var color = Color(bits & 1, bits >> 1 & 1, bits >> 2)
		image.fill_rect(Rect2i(Vector2i(index % 2, index / 2) * 8, Vector2i(8, 8)), color)
	return ImageTexture.create_from_image(image)


func _small_screenshot():
	await frames(1)
	var image = await _screenshot()
	image.resize(96, 64, Image.INTERPOLATE_NEAREST)
	return image


func _share_differing(a, b, tolerance):
	var count = 0
	for y in a.get_height():
		for x in a.get_width():
			var change = a.get_pixel(x, y) - b.get_pixel(x, y)
			count += int(Vector3(change.r, change.g, change.b).length() > tolerance)
	return float(count) / a.get_width() / a.get_height()
