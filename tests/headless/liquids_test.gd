extends "res://manual_case.gd"
## Tests the methods, types and signals of liquids, and the manual's examples of them.

const Liquids = preload("res://liquid_types.gd")
const WATER = Liquids.WATER
const LAVA = Liquids.LAVA
const PRESETS = "res://addons/quarry/presets/catalog.tres"


## Pours a source at (1, 1, 1), flowing water at (2, 1, 1), and a source into the ground.
class Spring:
	extends VoxelStageScript

	func _generate(chunk):
		var liquids = chunk.get_liquids()
		var levels = chunk.get_liquid_levels()
		for x in [1, 2]:
			liquids[x + 32 + 1024] = chunk.find_type(&"water")
			levels[x + 32 + 1024] = 8 if x == 1 else 3
		if chunk.from in [Vector3i.ZERO, Vector3i(0, -32, 0)]:
			chunk.set_liquids(liquids, levels)


class Reader:
	extends VoxelStageScript

	var saw_water = false

	func _generate(chunk):
		saw_water = saw_water or chunk.find_type(&"water") in chunk.get_liquids()


func test_a_source_spreads_beside_the_blocks_and_says_so():
	var world = _add_world()
	var heard = {blocks = 0, liquids = AABB()}
	world.set_voxel(Vector3i(2, 0, 0), Liquids.SLAB)
	world.voxels_changed.connect(func(_from, _size): heard.blocks += 1)
	world.liquids_changed.connect(
		func(from, size): heard.liquids = heard.liquids.merge(AABB(from, size))
	)
	expect_eq(world.set_liquid(Vector3i.ZERO, WATER), OK)
	await expect_settles(world)
	var cells = range(9).map(func(x): return Vector3i(x, 0, 0))
	expect_eq(cells.map(world.get_liquid_level), [8, 7, 6, 5, 4, 3, 2, 1, 0])
	expect_eq([0, 2, 8].map(func(x): return world.get_liquid(cells[x])), [WATER, WATER, 0])
	expect_eq([0, 2].map(func(x): return world.get_voxel(cells[x])), [0, Liquids.SLAB])
	expect_eq(heard, {blocks = 0, liquids = AABB(Vector3(-7, 0, -7), Vector3(15, 1, 15))})
	expect_eq(world.get_stats().flowed_cells, 112)
	var flow = world.sample_liquid(Vector3(-3.5, 0.1, 0.5)).flow
	expect(flow.x < 0.0 and flow.y == 0.0 and flow.z == 0.0, flow)


func test_lava_that_meets_water_becomes_the_block_that_it_names():
	var world = _add_world()
	world.set_liquid(Vector3i.ZERO, WATER)
	world.set_voxel(Vector3i.RIGHT, LAVA)
	await expect_settles(world)
	expect_eq([world.get_voxel(Vector3i.RIGHT), world.get_liquid(Vector3i.RIGHT)], [BRICK, 0])


func test_samples_and_rays_are_in_metres_in_both_styles():
	for case in [[VoxelWorld.STYLE_BLOCKY, 7.0 / 8.0], [VoxelWorld.STYLE_SMOOTH, 31.0 / 64.0]]:
		var world = _add_world({style = case[0], voxel_size = 0.5, position = Vector3.UP * 10.0})
		Liquids.dig_lake(world, Vector3i.ZERO, 8, 4)
		var surface = 10.0 + (case[1] - 1.0) * 0.5
		var under = Vector3(0.2, 8.5, 0.2)
		var over = under + Vector3.UP * 5.0
		expect_eq(
			world.sample_liquid(under),
			{"type": WATER, "depth": surface - 8.5, "flow": Vector3.ZERO}
		)
		expect_eq(world.sample_liquid(over), {})
		var hit = world.intersect_ray(over, under, VoxelWorld.RAY_LIQUIDS)
		expect_eq([hit.type, hit.position.y, hit.normal], [WATER, surface, Vector3.UP])
		expect_eq(world.intersect_ray(under, over), {})
		expect_eq(world.intersect_ray(under, under + Vector3.DOWN * 9.0).type, STONE)


func test_bad_arguments_and_types_get_one_error_and_change_nothing():
	var world = _add_world()
	world.set_liquid(Vector3i.ZERO, WATER)
	for case in [
		[STONE, 8, "KIND_LIQUID"], [999, 8, "type"], [LAVA, 0, "level"], [LAVA, 9, "level"]
	]:
		expect_eq(world.set_liquid(Vector3i.ZERO, case[0], case[1]), ERR_INVALID_PARAMETER)
		expect_error(case[2])
	world.paint_sphere(Vector3.ZERO, 3.0, WATER)
	expect_error("liquid")
	var lava = world.catalog.types[LAVA - 1]
	for case in [
		["reactions", {WATER: BRICK}, "names"],
		["flow_range", 8, "flow_range"],
		["flow_interval", NAN, "flow_interval"],
		["liquid_density", -1.0, "liquid_density"],
	]:
		var old = lava.get(case[0])
		lava.set(case[0], case[1])
		expect_eq(world.get_liquid(Vector3i.ZERO), WATER)
		expect_error(case[2])
		lava.set(case[0], old)


func test_a_reaction_that_names_no_such_types_is_warned_of_and_ignored():
	for case in [
		[{watre = "brick"}, '"watre"'],
		[{water = "lava"}, "a solid type"],
		[{lava = "brick"}, "another"]
	]:
		var catalog = Liquids.catalog()
		catalog.types[LAVA - 1].reactions = case[0]
		var world = _add_world({catalog = catalog})
		world.set_voxels(Vector3i.ZERO, Vector3i(2, 1, 1), [WATER, LAVA])
		await expect_settles(world)
		expect_warnings([case[1]])
		expect_eq(world.get_liquid(Vector3i.RIGHT), LAVA)


func test_clearing_dries_a_box_and_leaves_its_blocks():
	var world = _add_world()
	Liquids.dig_lake(world, Vector3i.ZERO, 80, 40)
	world.set_voxel(Vector3i(0, -3, 0), Liquids.SLAB)
	expect_eq(world.clear_liquids(Vector3i(-40, -39, -40), Vector3i(80, 90, 79)), OK)
	var cells = [
		Vector3i(0, -3, 0), Vector3i(39, -39, 38), Vector3i(0, -40, 0), Vector3i(0, -3, 39)
	]
	expect_eq(cells.map(world.get_liquid), [0, 0, WATER, WATER])
	expect_eq(world.get_voxel(cells[0]), Liquids.SLAB)


func test_regions_and_prefabs_carry_liquid_by_its_name():
	var world = _add_world()
	var size = Vector3i(4, 2, 3)
	var dry = world.export_region(Vector3i.ZERO, size)
	world.set_liquid(Vector3i(3, 0, 0), LAVA, 5)
	var other = add_flat_world({catalog = load(PRESETS)})
	other.import_region(world.export_region(Vector3i.ZERO, size))
	expect_eq(other.get_liquid(Vector3i(3, 0, 0)), other.find_type(&"lava"))
	other.paste_prefab(world.copy_prefab(Vector3i.ZERO, size), Vector3i(10, 0, 0), 10)
	expect_eq(other.get_liquid_level(Vector3i(10, 0, 2)), 5)
	world.import_region(dry)
	expect_eq(world.get_liquid(Vector3i(3, 0, 0)), 0)


func test_a_save_keeps_liquid_under_a_new_id_and_autosave_ends_when_it_rests():
	add_camera()
	var world = open({catalog = Liquids.catalog(), autosave_interval = 0.01})
	var saves = []
	world.saving.connect(func(): saves.append(true))
	world.set_liquid(Vector3i(0, 5, 0), WATER)
	await expect_settles(world)
	await outcome(world.save())
	await frames(5)
	saves.clear()
	await get_tree().create_timer(0.2).timeout
	expect_eq(saves, [])
	world.free()
	var reordered = Liquids.catalog()
	reordered.types.reverse()
	world = open({catalog = reordered})
	expect_eq(
		[world.get_liquid(Vector3i(3, 0, 0)), world.get_liquid_level(Vector3i(3, 0, 0))], [3, 4]
	)


func test_generated_liquid_lies_still_until_an_edit_wakes_it():
	var world = _add_world()
	world.recipe.stages.append(Spring.new())
	await expect_settles(world)
	var cells = [Vector3i(1, 1, 1), Vector3i(2, 1, 1), Vector3i(1, 0, 1), Vector3i(1, -31, 1)]
	expect_eq(cells.map(world.get_liquid_level), [8, 3, 0, 0])
	world.set_voxel(Vector3i(1, 0, 1), BRICK)
	await expect_settles(world)
	expect_eq(cells.map(world.get_liquid_level), [8, 7, 0, 0])


func test_a_formula_that_names_a_liquid_makes_sources():
	var world = _add_world()
	var stage = VoxelStageFormula.new()
	stage.formula = 'type = "water" if y > -3 and x > 0 else type'
	world.recipe.stages.append(stage)
	var reader = Reader.new()
	world.recipe.stages.append(reader)
	var cells = [Vector3i(5, -1, 0), Vector3i(5, -5, 0), Vector3i(-5, -1, 0)]
	expect_eq(cells.map(world.get_liquid), [WATER, 0, 0])
	expect_eq(cells.map(world.get_voxel), [0, STONE, STONE])
	expect(reader.saw_water, "a later stage saw no water")


func test_water_dims_the_sky_and_lava_is_a_lamp():
	var world = _add_world()
	Liquids.dig_lake(world, Vector3i.ZERO, 40, 20)
	expect_eq(
		[-0.5, -5.5, -19.5].map(
			func(y): return roundi(15.0 * world.get_sky_light(Vector3(0, y, 0)))
		),
		[14, 9, 0]
	)
	world.set_liquid(Vector3i(40, 0, 0), LAVA)
	expect_eq(roundi(15.0 * world.get_block_light(Vector3(40.5, 2.5, 0.5)).v), 10)


func test_the_manuals_pond_is_scooped_and_swum_in():
	var world = add_flat_world()
	add_camera()
	add_game(example("docs/liquids.md", "make_pond")).make_pond(world, Vector3.ZERO)
	await expect_settles(world)
	var water = world.find_type(&"water")
	expect_eq(
		[-1, -2, -6].map(func(y): return world.get_liquid(Vector3i(0, y, 0))), [0, water, water]
	)
	var bucket = add_game(example("docs/liquids.md", "scoop"))
	expect_eq(bucket.scoop(world, Vector3(0.5, 9, 0.5), Vector3(0.5, -9, 0.5)), water)
	expect_eq(world.get_liquid(Vector3i(0, -2, 0)), 0)
	expect_eq(bucket.scoop(world, Vector3(20, 9, 0), Vector3(20, -9, 0)), 0)

	var swimmer = compile(example("docs/liquids.md", "get_submersion")).new()
	swimmer.world = world
	add_at(swimmer, Vector3(2, -4, 0))
	expect_eq(swimmer.get_submersion(), 1.0)
	await expect_soon(func(): return absf(swimmer.get_submersion() - 0.75) < 0.05)


func test_the_manuals_acid_makes_clay():
	var catalog = new_catalog(load(PRESETS).types.duplicate())
	add_game(example("docs/liquids.md", "add_acid")).add_acid(catalog)
	var world = _add_world({catalog = catalog})
	world.set_voxels(Vector3i.ZERO, Vector3i(2, 1, 1), [&"acid", &"water"].map(world.find_type))
	await expect_soon(func(): return world.get_voxel(Vector3i.ZERO) == world.find_type(&"clay"))


func _add_world(properties = {}):
	add_camera()
	return add_flat_world(properties.merged({catalog = Liquids.catalog()}))
