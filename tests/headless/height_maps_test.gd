extends "res://disk_case.gd"
## Tests height map files, splat maps and erosion.

const SIDE = 33


func test_each_format_gives_its_heights():
	var image = _slope(func(x): return x / 32.0)
	var words = PackedByteArray()
	for index in SIDE * SIDE:
		words.append_array(
			PackedInt32Array([index % SIDE * 65535 / 32]).to_byte_array().slice(0, 2)
		)
	image.save_exr(path("map.exr"), true)
	image.convert(Image.FORMAT_R8)
	image.save_png(path("Map é.PNG"))
	write(path("map.raw"), words)
	write(path("map.r16"), words)
	for file in ["map.exr", "Map é.PNG", "map.raw", "map.r16"]:
		_expect_heights(_add_mapped({height_map_file = path(file)}), func(x): return 2.0 * x)


func test_sixteen_bits_make_no_terraces():
	# One step of 8 bits would be 16 cells, and this ground rises by a sixteenth in each cell.
	var words = PackedByteArray()
	for index in SIDE * SIDE:
		words.append_array([index % SIDE, 0])
	write(path("map.r16"), words)
	var world = _add_mapped({height_map_file = path("map.r16"), height_map_height = 4096.0})
	_expect_heights(world, func(x): return x / 16.0, 0.03)


func test_floats_in_metres_keep_their_heights():
	var image = _slope(func(x): return x - 24.0)
	image.save_exr(path("metres.exr"), true)
	for source in [{height_map = image}, {height_map_file = path("metres.exr")}]:
		_expect_heights(
			_add_mapped(source.merged({height_map_height = 1.0})), func(x): return x - 24.0
		)


func test_ground_that_passes_max_height_is_one_warning():
	add_camera()
	var world = _add_mapped({height_map = _slope(func(x): return x)})
	await expect_settles(world)
	expect_warnings(["rises past max_height, 160"])
	expect("max_height" in QuarryInspector.get_warnings(world)[0])
	world.recipe.stages[0].height_map_height = 1.0
	await expect_settles(world)
	expect_warnings([])
	expect_eq(QuarryInspector.get_warnings(world), PackedStringArray())


func test_a_file_that_is_no_height_map_is_one_error_and_keeps_the_world():
	var colored = Image.create_empty(4, 4, false, Image.FORMAT_RGB8)
	colored.fill(Color.ORANGE)
	colored.save_png(path("colored.png"))
	colored.save_jpg(path("map.jpg"))
	write(path("cut.png"), colored.save_png_to_buffer().slice(0, 40))
	write(path("oblong.r16"), PackedByteArray(range(60)))
	write(path("empty.raw"), PackedByteArray())
	var world = add_flat_world()
	world.set_voxel(Vector3i.ONE, BRICK)
	for row in [
		[path("colored.png"), "is in colour"],
		[path("map.jpg"), "is not a .png"],
		[path("cut.png"), "cannot be read as a PNG"],
		[path("oblong.r16"), "no square"],
		[path("empty.raw"), "0 bytes"],
		[path("absent.png"), "does not exist"],
		["uid://bbbbbbbb", "does not exist"],
	]:
		world.recipe.stages[0].height_map_file = row[0]
		await frames(3)
		expect_error(row[1])
		expect_eq(world.get_voxel(Vector3i.ONE), BRICK)


func test_a_splat_map_paints_the_surface_and_a_save_needs_neither_file():
	_slope(func(x): return x / 3.0 - 4.0).save_exr(path("map.exr"), true)
	var splat = Image.create_empty(4, 1, false, Image.FORMAT_RGB8)
	for x in 3:
		splat.set_pixel(x, 0, [Color.RED, Color.GREEN, Color.BLUE][x])
	var world = _add_mapped(
		{
			height_map_file = path("map.exr"),
			height_map_height = 1.0,
			splat_map = ImageTexture.create_from_image(splat),
			splat_types = ["sand", "", "snow"],
			topsoil_type = &"grass",
			soil_depth = 3.0,
			erosion = 0.05,
		}
	)
	world.save_path = path()
	var names = [-13, -4, 4, 13].map(func(x): return _surface_type(world, x))
	expect_eq(names, [&"sand", &"grass", &"snow", &"grass"])
	var box = [Vector3i(-24, -16, -8), Vector3i(48, 32, 16)]
	var expected = world.callv("export_region", box)
	world.free()
	DirAccess.remove_absolute(path("map.exr"))
	world = open()
	expect(world.callv("export_region", box) == expected)
	expect(add_world({recipe = world.recipe}).callv("export_region", box) == expected)


## Returns a square image of floats, each a function of its x.
func _slope(value_at):
	var image = Image.create_empty(SIDE, SIDE, false, Image.FORMAT_RF)
	for x in SIDE:
		image.fill_rect(Rect2i(x, 0, 1, SIDE), Color(value_at.call(x), 0, 0))
	return image


func _add_mapped(settings):
	var recipe = VoxelRecipe.create_flat(0)
	for key in settings:
		recipe.stages[0].set(key, settings[key])
	return add_world({recipe = recipe, style = VoxelWorld.STYLE_SMOOTH})


func _expect_heights(world, height_at, tolerance = 0.25):
	for x in range(4, 30, 5):
		var height = world.get_surface_point(Vector3(x - 16, 0, 0.5)).y
		expect(absf(height - height_at.call(x)) < tolerance, "%s at pixel %d" % [height, x])


func _surface_type(world, x):
	var point = world.get_surface_point(Vector3(x + 0.5, 0, 0.5)) + Vector3.DOWN * 0.5
	var id = world.get_voxel(world.global_to_map(point))
	return VoxelCatalog.create_default().types[id - 1].type_name
