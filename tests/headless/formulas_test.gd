extends "res://disk_case.gd"
## Tests `VoxelStageFormula` against Godot's own resources, and in worlds that change and are saved.

const HILLS = """ground = 40 * hills(x, z) + 10 * rise(x / 64) + 9 * map(x / 8, z / 8) + lift
distance = max(y - ground, 24 * (caves(x, y, z) - 0.35))
type = "grass" if ground - y < 2 else "stone"
"""
const MARK = Vector3i(3, 150, 3)
## How many steps of a value from -1 to 1 `_expect_values` tells apart.
const STEPS = 4096.0


func test_every_kind_of_noise_has_godots_own_values():
	var rng = RandomNumberGenerator.new()
	rng.seed = 22
	for index in 6 * 4 * 4:
		var noise = FastNoiseLite.new()
		noise.noise_type = index % 6
		noise.fractal_type = index / 6 % 4
		noise.domain_warp_enabled = index >= 24
		noise.domain_warp_type = maxi(index / 24 - 1, 0)
		noise.domain_warp_fractal_type = rng.randi() % 3
		noise.domain_warp_fractal_octaves = 2
		noise.domain_warp_fractal_lacunarity = 1.7
		noise.domain_warp_amplitude = 9.0
		noise.domain_warp_frequency = 0.03
		noise.seed = rng.randi() - (1 << 31)
		noise.frequency = rng.randf_range(0.005, 0.05)
		noise.offset = Vector3(rng.randf(), rng.randf(), rng.randf()) * 50.0
		noise.fractal_octaves = 3
		noise.fractal_gain = rng.randf_range(0.3, 0.6)
		noise.fractal_lacunarity = rng.randf_range(1.5, 2.5)
		noise.fractal_weighted_strength = rng.randf()
		noise.fractal_ping_pong_strength = rng.randf_range(1.0, 3.0)
		noise.cellular_distance_function = rng.randi() % 4
		noise.cellular_return_type = index / 6 % 7
		noise.cellular_jitter = rng.randf()
		_expect_values(
			"f(7 * x, 5 * z)", noise, func(x, z): return noise.get_noise_2d(7 * x, 5 * z)
		)
		var in_space = func(x, z): return noise.get_noise_3d(7 * x, x - z, 5 * z)
		_expect_values("f(7 * x, x - z, 5 * z)", noise, in_space)


func test_a_curve_and_an_image_have_godots_own_values():
	var curve = Curve.new()
	curve.min_value = -1.0
	curve.min_domain = -4.0
	curve.max_domain = 9.0
	for point in [Vector3(-3, 0.2, 0.3), Vector3(1, -0.8, -0.1), Vector3(7, 0.9, 0.2)]:
		curve.add_point(Vector2(point.x, point.y), -point.z, point.z)
	_expect_values("f(x + z / 8 - 2)", curve, func(x, z): return curve.sample(x + z / 8 - 2))
	var image = Image.create_empty(8, 3, false, Image.FORMAT_RF)
	for index in 24:
		image.set_pixel(index % 8, index / 8, Color(sin(index), 0, 0))
	var pixel = func(x, z): return image.get_pixel(mini(x, 7), mini(z, 2)).r
	_expect_values("f(x, z)", image, pixel)
	_expect_values("f(x, z)", ImageTexture.create_from_image(image), pixel)


func test_the_seed_shifts_the_noise_and_threads_change_nothing():
	add_camera()
	var worlds = [{thread_count = 1}, {thread_count = 4}, {seed = 1}].map(
		func(it): return add_world(it.merged({recipe = _hills(), style = VoxelWorld.STYLE_SMOOTH}))
	)
	for world in worlds:
		await expect_settles(world)
	var hashes = worlds.map(QuarryInspector.hash_meshes)
	expect(hashes[0] == hashes[1] and hashes[0] != hashes[2], hashes)


func test_a_change_to_an_input_starts_a_new_world():
	var world = add_world({recipe = _hills()})
	var stage = world.recipe.stages[0]
	var inputs = stage.inputs
	var paint = func():
		inputs.map.fill(Color.WHITE)
		inputs.map.emit_changed()
	for change in [
		func(): inputs.hills.frequency = 0.03,
		func(): inputs.rise.set_point_value(0, 0.7),
		func(): stage.inputs.lift = -9,
		func(): stage.inputs.caves = FastNoiseLite.new(),
		func(): inputs.caves.seed = 3,
		paint,
		func(): stage.formula += "distance += 4",
	]:
		var before = _sample(world)
		world.set_voxel(MARK, BRICK)
		change.call()
		expect(_sample(world) != before)
		expect_eq(world.get_voxel(MARK), 0)
	expect_eq(_sample(add_world({recipe = world.recipe.duplicate(true)})), _sample(world))


func test_a_mistake_is_one_error_and_keeps_the_world():
	var world = add_world({recipe = _recipe("distance = y - 3")})
	var stage = world.recipe.stages[0]
	world.set_voxel(MARK, BRICK)
	var broken = FastNoiseLite.new()
	broken.frequency = NAN
	for row in [
		["a = 1\r\ndistance = y - 2,5", {}, "line 2, column 17"],
		["distance = y - hils(x, z)", {hills = FastNoiseLite.new()}, 'column 16: "hils" is not'],
		["distance = f(x)", {f = FastNoiseLite.new()}, "f() takes 2 or 3 arguments"],
		["distance = " + "(".repeat(5000), {}, "line 1"],
		["", {}, "sets neither distance nor type"],
		["distance = y", {f = broken}, 'the input "f"'],
		["distance = y", {f = null}, '"f" is empty'],
		["distance = y", {f = "5"}, '"f" is of type String'],
		["distance = y", {f = NAN}, '"f" is nan'],
		["distance = y", {f = Gradient.new()}, "of class Gradient"],
		["distance = y", {f = Image.new()}, "width is 0"],
		["distance = y", {3: 1.0}, "keys must be names"],
	]:
		stage.formula = row[0]
		stage.inputs = row[1]
		expect(row[2] in stage.get_error(), stage.get_error())
		await frames(3)
		expect_error(row[2])
		expect_eq(world.get_voxel(MARK), BRICK)
	stage.inputs = {}
	stage.formula = 'distance = y\ntype = "mithril"'
	await frames(3)
	expect_error('line 2, column 8: the catalog has no type "mithril"')
	stage.formula = "distance = y - 3"
	expect_eq([stage.get_error(), world.get_voxel(MARK)], ["", BRICK])


func test_text_as_people_type_it_gives_the_same_cells():
	var expected = _sample(add_world({recipe = _hills()}))
	for text in [
		HILLS.replace("\n", "\r\n"),
		"\t" + HILLS.replace(" ", "\t"),
		HILLS.replace("-", "\u2212").replace(" ", "\u00a0"),
		"# Hills\n\n" + HILLS.replace("\n", "  # é\n").replace('"', "'"),
	]:
		var recipe = _hills()
		recipe.stages[0].formula = text
		expect(_sample(add_world({recipe = recipe})) == expected, text)


func test_it_starts_from_what_earlier_stages_left():
	var recipe = VoxelRecipe.create_flat(0)
	recipe.stages.append_array(_recipe("distance = max(distance, 4 - length(x, y, z))").stages)
	recipe.stages.append_array(_recipe('type = "brick" if x > 9 and y > -1 else type').stages)
	var world = add_world({recipe = recipe})
	var cells = [Vector3i(0, -4, 0), Vector3i(0, -5, 0), Vector3i(9, -1, 0), Vector3i(9, 0, 0)]
	expect_eq(cells.map(world.get_voxel), [0, STONE, BRICK, 0])


func test_a_saved_world_has_its_formula_and_inputs_as_data():
	var world = open({recipe = _hills(), seed = 9})
	world.set_voxel(MARK, BRICK)
	var expected = _sample(world)
	world.free()
	world = open()
	expect(_sample(world) == expected and world.get_voxel(MARK) == BRICK)
	var stage = world.recipe.stages[0]
	expect_eq([stage.formula, stage.inputs.lift, stage.inputs.caves.seed], [HILLS, 2.0, 5])
	expect(_sample(add_world({recipe = world.recipe, seed = 9})) == expected)
	expect_eq(ResourceSaver.save(world.recipe, path("recipe.tres")), OK)
	expect(_sample(add_world({recipe = load(path("recipe.tres")), seed = 9})) == expected)


func test_a_saved_world_keeps_its_rock_and_a_curve_with_a_step():
	var step = Curve.new()
	for height in [0.0, 1.0]:
		step.add_point(Vector2(0.5, height), 0, 0, Curve.TANGENT_LINEAR, Curve.TANGENT_LINEAR)
	var types = ["bedrock", "rock", "stone"].map(new_type)
	var recipe = _recipe("distance = y", {unused = step})
	var world = open({recipe = recipe, catalog = new_catalog(types.slice(0, 2))})
	world.set_voxel(MARK, 1)
	world.free()
	world = open({catalog = new_catalog(types)})
	expect_eq([MARK, Vector3i(99, -9, 0)].map(world.get_voxel), [1, 2])


func test_tall_noise_is_within_half_a_cell_of_godots():
	var noise = FastNoiseLite.new()
	noise.fractal_octaves = 1
	noise.frequency = 0.02
	for height in [250, 4000, 30000]:
		var properties = {min_height = -32768, max_height = 32768}
		properties.recipe = _recipe("distance = y - %d * f(x, z)" % height, {f = noise})
		var world = add_world(properties)
		for x in 40:
			var top = Vector3i(x, roundi(height * noise.get_noise_2d(x + 0.5, 1.5)), 1)
			expect_eq(
				[-2, 1].map(func(y): return world.get_voxel(top + Vector3i.UP * y)), [STONE, 0]
			)


func test_distant_terrain_is_drawn_with_and_without_bedrock():
	add_camera(Vector3(0, 60, 0))
	for has_bedrock in [true, false]:
		var properties = {bedrock_enabled = has_bedrock, far_distance = 256.0}
		var text = "distance = length(x - 150, y - 20, z) - 30"
		var world = add_world(properties.merged({recipe = _recipe(text)}))
		await expect_settles(world)
		var stats = world.get_stats()
		expect(stats.far_meshes > (8 if has_bedrock else 0), stats)
		expect(has_bedrock or stats.far_meshes <= 8 and stats.meshes == stats.far_meshes, stats)


## Expects an expression of x, z and the input `f` to have the values of a function, at 16 places.
## Each value is read as the height of a boundary between two types.
func _expect_values(expression, input, reference):
	var text = 'distance = -9\ntype = "brick" if y < %d * %s else "stone"' % [STEPS / 2, expression]
	var properties = {min_height = -32768, max_height = 32768, follow_camera = false}
	var world = add_world(properties.merged({recipe = _recipe(text, {f = input})}))
	var misses = []
	for index in 16:
		var cell = Vector3i(index % 4 * 3, 0, index / 4 * 2)
		cell.y = roundi(reference.call(cell.x + 0.5, cell.z + 0.5) * STEPS / 2)
		var types = [-2, 1].map(func(y): return world.get_voxel(cell + Vector3i.UP * y))
		if types != [BRICK, STONE]:
			misses.append(cell)
	expect(misses.is_empty(), "%s of %s at %s" % [expression, var_to_str(input), misses])
	world.free()


func _recipe(text, inputs = {}):
	var stage = VoxelStageFormula.new()
	stage.formula = text
	stage.inputs = inputs
	var recipe = VoxelRecipe.new()
	recipe.stages = [stage]
	return recipe


func _hills():
	var caves = FastNoiseLite.new()
	caves.seed = 5
	caves.noise_type = FastNoiseLite.TYPE_PERLIN
	caves.domain_warp_enabled = true
	caves.domain_warp_amplitude = 4.0
	caves.domain_warp_fractal_octaves = 1
	var rise = Curve.new()
	rise.add_point(Vector2(0.1, 0.2), 0.0, 3.0)
	rise.add_point(Vector2(0.8, 0.9))
	var map = Image.create_empty(3, 2, false, Image.FORMAT_L8)
	map.set_pixel(1, 1, Color.GRAY)
	var inputs = {hills = FastNoiseLite.new(), caves = caves, rise = rise, map = map, lift = 2}
	return _recipe(HILLS, inputs)


func _sample(world):
	return hash(world.export_region(Vector3i(-8, -32, -8), Vector3i(48, 96, 32)))
