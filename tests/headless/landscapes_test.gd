extends "res://manual_case.gd"
## Tests biomes, water, roads and structures through the engine, with the manual's examples.

const AROUND = AABB(Vector3(-400, -100, -400), Vector3(800, 300, 800))


## Makes the first cell of the chunks at y = 96 brick in the desert, and glass elsewhere.
class Marker:
	extends VoxelStageScript

	func _get_height_range():
		return Vector2i(96, 97)

	func _generate(chunk):
		var types = chunk.get_types()
		types[0] = chunk.find_type(&"brick" if chunk.get_biome(0, 0) == &"desert" else &"glass")
		chunk.set_types(types)


func test_the_manuals_landscape_has_its_biomes_and_a_sea():
	var world = _add_landscape()
	var ocean = _place_in(world, &"ocean")
	expect_eq(world.get_liquid(ocean + Vector3i.DOWN), world.find_type(&"water"))
	expect_eq(world.get_liquid(ocean), 0)
	var desert = world.get_surface_point(_place_in(world, &"desert"))
	expect_eq(world.get_voxel(desert + Vector3.DOWN * 0.5), world.find_type(&"sand"))
	add_camera(Vector3(ocean))
	await expect_settles(world)
	expect_eq(add_flat_world().get_biome(Vector3.ZERO), &"")


func test_a_script_reads_biomes_and_a_change_to_one_is_followed():
	var world = _add_landscape()
	world.recipe.stages.append(Marker.new())
	var desert = _place_in(world, &"desert") + Vector3i.UP * 96
	expect_eq(world.get_voxel(desert), world.find_type(&"brick"))
	world.recipe.stages[0].biomes[1].biome_name = &"dunes"
	expect_eq(
		[world.get_biome(desert), world.get_voxel(desert)], [&"dunes", world.find_type(&"glass")]
	)


func test_the_manuals_road_follows_its_curve_when_that_moves():
	var world = _add_landscape()
	add_game(example("docs/landscapes.md", "func add_road")).add_road(world)
	var curve = world.recipe.stages.back().curve
	for height in [20.0, 40.0]:
		curve.set_point_position(1, Vector3(200, height, 120))
		for share in [0.1, 0.5, 0.9]:
			var surface = world.get_surface_point(curve.sample(0, share))
			expect(absf(surface.y - curve.sample(0, share).y) < 0.7, [height, surface])
			expect_eq(world.get_voxel(surface + Vector3.DOWN * 0.5), world.find_type(&"gravel"))


func test_the_manuals_huts_are_found_in_a_turned_and_scaled_world():
	var world = _add_landscape()
	var hut = load("res://addons/quarry/presets/overworld/cottage.tres")
	add_game(example("docs/structures.md", "func add_huts")).add_huts(world, hut)
	var game = add_game(example("docs/structures.md", "func nearest_hut"))
	var nearest = game.nearest_hut(world, Vector3.ZERO)
	expect_eq(world.get_voxel(nearest + Vector3.UP * 0.5), world.find_type(&"planks"))
	world.voxel_size = 0.5
	world.rotation.y = 0.7
	expect_near(game.nearest_hut(world, Vector3.ZERO), world.basis * nearest * 0.5)


func test_old_land_keeps_its_biomes_after_an_upgrade():
	var world = _add_landscape()
	var latest = VoxelRecipe.create_flat(0)
	world.save_path = path()
	var plains = _place_in(world, &"plains")
	add_camera(Vector3(plains))
	await expect_settles(world)
	expect_eq(world.upgrade_recipe(latest), OK)
	expect_eq([plains, Vector3i(9000, 0, 0)].map(world.get_biome), [&"plains", &""])


func test_a_mistake_gets_one_error_and_keeps_the_world():
	var world = _add_landscape()
	var biome = world.get_biome(Vector3.ZERO)
	var stages = world.recipe.stages
	for case in [
		[stages[0], "biomes", [], "biomes is empty"],
		[stages[0].biomes[1], "humidity", 7.0, 'biome "desert"'],
		[stages[2], "type_name", &"stone", "no such liquid"],
		[stages[3], "biomes", ["planes"], '"planes"'],
		[stages[3], "near_stage", &"well", "near_stage"],
	]:
		var good = case[0].get(case[1])
		good = good.duplicate() if good is Array else good
		case[0].set(case[1], case[2])
		expect_eq(world.get_biome(Vector3.ZERO), biome)
		expect_error(case[3])
		case[0].set(case[1], good)
	expect_eq(world.find_features("castle", AROUND), [] as Array[Transform3D])
	expect_error("no scatter stage")
	stages[3].resource_name = "tree"
	world.find_features("tree", AROUND.grow(1e6))
	expect_error("Search a smaller one")
	stages[3].type_name = &"timber"
	world.get_biome(Vector3.ZERO)
	expect_error("timber")
	world.find_features("tree", AROUND)
	expect_error("does not use that stage")


func _add_landscape():
	var world = add_world()
	add_game(example("docs/landscapes.md", "func make_landscape")).make_landscape(world)
	return world


## Returns the first cell of a chunk at y = 0 that is well inside a biome.
func _place_in(world, biome):
	for x in range(0, 100_000, 32):
		var around = [
			Vector3(-150, 0, 0),
			Vector3.ZERO,
			Vector3(150, 0, 0),
			Vector3(0, 0, 150),
			Vector3(0, 0, -150)
		]
		if around.all(func(it): return world.get_biome(it + Vector3.RIGHT * x) == biome):
			return Vector3i(x, 0, 0)
	return null
