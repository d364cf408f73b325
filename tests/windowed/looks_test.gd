extends "res://windowed/screen.gd"
## Colours, textures, emission and transparency, on a floor of 16 x 16 cells that fills the view.

const FLOOR = AABB(Vector3(-8, -1, -8), Vector3(16, 1, 16))
const QUARTERS = [Color.RED, Color.GREEN, Color.BLUE, Color.WHITE]


func test_a_texture_of_any_size_and_format_tiles_upright():
	_camera.position = Vector3(0, 1.3, 0)
	var world = _add_floor([new_type(&"a", {top_texture = _quarters(64, Image.FORMAT_RGBA8)})])
	world.catalog.types.append(new_type(&"b", {side_texture = _quarters(6, Image.FORMAT_RGBF)}))
	world.fill_box(AABB(Vector3(0, -1, -8), Vector3(8, 1, 16)), world.find_type(&"b"))
	await settle(world)
	for corner in [Vector3(-1, 0, -1), Vector3(-1, 0, 0), Vector3.ZERO]:
		await _expect_quarters(corner, Vector3.RIGHT, Vector3.BACK)
	world.set_voxel(Vector3i(0, 0, 0), world.find_type(&"b"))
	await settle(world)
	for outwards in [Vector3.BACK, Vector3.RIGHT, Vector3.FORWARD, Vector3.LEFT]:
		var face = Vector3.ONE * 0.5 + outwards * 0.5
		var right = Vector3.UP.cross(outwards)
		_camera.look_at_from_position(face + outwards, face)
		await _expect_quarters(face + (Vector3.UP - right) * 0.5, right, Vector3.DOWN)


func test_a_saved_type_that_the_catalog_has_lost_is_drawn_in_chequers():
	_camera.environment.background_color = Color.BLUE
	var folder = DirAccess.create_temp("quarry")
	var world = _add_floor([new_type(&"a", {color = Color.GREEN})])
	world.save_path = folder.get_current_dir().path_join("world.quarry")
	await settle(world)
	world.catalog.types.pop_back()
	await frames(1)
	await expect_settles(world)
	expect_eq(_pure(await _color_at(Vector3(0.25, 0, 0.25))), Color.MAGENTA)
	expect_eq(_pure(await _color_at(Vector3(0.75, 0, 0.25))), Color.BLACK)
	world.free()


func test_a_region_of_a_compressed_atlas():
	var image = _quarters(64, Image.FORMAT_RGB8).get_image()
	image.compress(Image.COMPRESS_S3TC)
	var part = AtlasTexture.new()
	part.atlas = ImageTexture.create_from_image(image)
	part.region = Rect2(32, 0, 32, 32)
	await settle(_add_floor([new_type(&"a", {top_texture = part})]))
	expect_eq(_pure(await _middle_color()), Color.GREEN)


func test_4096_types_keep_their_own_textures_near_and_far():
	var types = []
	for index in 4094:
		var image = Image.create_empty(8, 8, false, Image.FORMAT_RGB8)
		image.fill(Color.GREEN if index == 4093 else Color.RED)
		types.append(new_type(str(index), {top_texture = ImageTexture.create_from_image(image)}))
	var world = _add_floor(types)
	await expect_settles(world)
	for height in [1.0, 900.0]:
		world.follow_camera = false
		var task = world.load_area(FLOOR)
		await task.completed
		_camera.position.y = height
		var color = await _middle_color()
		expect(color.g > 0.8 and color.r < 0.2, color)


func test_looks_can_change_with_no_remeshing():
	var type = new_type(&"a", {color = Color.RED})
	var world = _add_floor([type])
	await settle(world)
	var jobs = world.get_stats().jobs_started
	expect_eq(_pure(await _middle_color()), Color.RED)
	type.color = Color.WHITE
	type.top_texture = ImageTexture.new()
	await frames(1)
	expect_eq(_pure(await _middle_color()), Color.WHITE)
	var image = Image.create_empty(2, 2, false, Image.FORMAT_RGB8)
	image.fill(Color.BLUE)
	type.top_texture.set_image(image)
	await frames(1)
	expect_eq(_pure(await _middle_color()), Color.BLUE)
	expect_eq(world.get_stats().jobs_started, jobs)


func test_emission_shows_in_the_dark():
	_sun.hide()
	var type = new_type(&"lamp")
	await settle(_add_floor([type]))
	expect_eq(_pure(await _middle_color()), Color.BLACK)
	type.emission = Color.YELLOW
	await frames(1)
	expect_eq(_pure(await _middle_color()), Color.YELLOW)


func test_cutout_has_holes_and_blended_tints():
	var image = Image.create_empty(2, 1, false, Image.FORMAT_RGBA8)
	image.set_pixel(0, 0, Color.RED)
	var type = new_type(&"pane", {top_texture = ImageTexture.create_from_image(image)})
	type.transparency = VoxelType.TRANSPARENCY_CUTOUT
	var world = _add_floor([type])
	_camera.position.y = 1.0
	await settle(world)
	expect_eq(_pure(await _color_at(Vector3(0.25, 0, 0))), Color.RED)
	expect_eq(_pure(await _color_at(Vector3(0.75, 0, 0))), Color.BLUE)
	type.transparency = VoxelType.TRANSPARENCY_BLENDED
	type.color.a = 0.5
	await expect_settles(world)
	var color = await _color_at(Vector3(0.25, 0, 0))
	expect(color.r > 0.35 and color.b > 0.35 and color.g < 0.3, color)


## Blue stone, under a floor of the last of these types.
func _add_floor(types):
	var first = [new_type(&"bedrock"), new_type(&"stone", {color = Color.BLUE})]
	var world = add_flat_world({catalog = new_catalog(first + types)})
	world.fill_box(FLOOR, 2 + types.size())
	_camera.position.y = 4.0
	return world


func _quarters(side, format):
	var image = Image.create_empty(side, side, false, format)
	for index in 4:
		var corner = Vector2i(index % 2, index / 2) * side / 2
		image.fill_rect(Rect2i(corner, Vector2i.ONE * side / 2), QUARTERS[index])
	return ImageTexture.create_from_image(image)


func _expect_quarters(top_left, right, down):
	_sun.global_basis = _camera.global_basis
	for index in 4:
		var place = top_left + right * (0.25 + index % 2 * 0.5) + down * (0.25 + index / 2 * 0.5)
		expect_eq(_pure(await _color_at(place)), QUARTERS[index])


func _pure(color):
	return Color(float(color.r > 0.45), float(color.g > 0.45), float(color.b > 0.45))
