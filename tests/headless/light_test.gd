extends "res://manual_case.gd"
## Tests the light queries, the types' light properties, and the examples of `docs/light.md`.

const CATALOG = "res://addons/quarry/presets/catalog.tres"
const ROOM = AABB(Vector3(-20, -40, -20), Vector3(40, 6, 40))
const LAMP = Vector3i(0, -38, 0)


class Island:
	extends VoxelStageScript

	var heights = Vector2i(640, 672)
	var calls = 0

	func _get_height_range():
		return heights

	func _generate(chunk):
		calls += 1
		var types = chunk.get_types()
		types.fill(2)
		chunk.set_types(types)


func test_a_script_stage_runs_only_at_its_heights_and_shades_a_tall_world():
	var recipe = VoxelRecipe.create_flat(0)
	var island = Island.new()
	recipe.stages.append(island)
	var world = add_world({recipe = recipe, max_height = 32768})
	expect_eq([0, 672].map(func(y): return world.get_sky_light(Vector3.UP * y)), [0.0, 1.0])
	expect_eq(island.calls, 9)
	island.heights = Vector2i(1, 0)
	island.emit_changed()
	world.get_voxel(Vector3i.ZERO)
	expect_error("_get_height_range")


func test_queries_work_in_metres_loaded_or_not_and_with_light_off():
	for properties in [{light_enabled = true}, {}, {voxel_size = 0.5, position = Vector3(7, 3, 0)}]:
		var world = _add_room(properties)
		var at = func(offset): return world.map_to_global(LAMP + offset)
		expect_eq(world.get_sky_light(at.call(Vector3i(5000, 50, 0))), 1.0)
		expect_eq(world.get_sky_light(at.call(Vector3i.ZERO)), 0.0)
		world.set_voxel(LAMP, world.find_type(&"lamp"))
		expect_eq(_levels(world, LAMP), Vector3i(10, 5, 0))
		expect_eq(_levels(world, LAMP + Vector3i(2, 1, -1)), Vector3i(6, 1, 0))
		for y in range(-34, 0):
			world.set_voxel(Vector3i(4, y, 0), 0)
		expect(is_equal_approx(world.get_sky_light(at.call(Vector3i(1, 0, 0))), 12.0 / 15.0))


func test_changing_a_type_relights_without_generating_again():
	add_camera(Vector3(LAMP))
	var world = _add_room({light_enabled = true, view_distance = 32.0})
	world.set_voxel(LAMP, world.find_type(&"lamp"))
	await expect_settles(world)
	var runs = QuarryInspector.get_stage_runs(world)
	var lamp = world.catalog.types[-1]
	for change in [[lamp, "light_range", 15], [lamp, "light_color", Color.BLUE]]:
		change[0].set(change[1], change[2])
		expect(not world.is_settled(), change)
		await expect_settles(world)
	expect_eq(_levels(world, LAMP + Vector3i.RIGHT), Vector3i(0, 0, 14))
	for change in [["style", VoxelWorld.STYLE_SMOOTH], ["light_enabled", false]]:
		world.set(change[0], change[1])
		expect(not world.is_settled(), change)
		await expect_settles(world)
	expect_eq(QuarryInspector.get_stage_runs(world), runs)


func test_blended_glass_tints_block_light_and_leaves_end_direct_sky():
	var world = add_flat_world({catalog = load(CATALOG)})
	for cell in [[0, &"lantern"], [1, &"red_glass"], [2, &"air"]]:
		world.set_voxel(Vector3i(cell[0], -9, 0), maxi(world.find_type(cell[1]), 0))
	expect_eq(_levels(world, Vector3i(2, -9, 0)), Vector3i(11, 2, 1))
	for case in [[&"glass", 15], [&"plank_slab", 15], [&"leaves", 14]]:
		world.set_voxel(Vector3i(0, 9, 0), world.find_type(case[0]))
		expect_eq(roundi(15.0 * world.get_sky_light(Vector3(0.5, 0.5, 0.5))), case[1])


func test_light_is_the_same_after_saving_and_reopening():
	var file = path("lit.quarry")
	var world = _add_room({save_path = file, max_height = 4096})
	world.set_voxel(LAMP, world.find_type(&"lamp"))
	world.fill_box(AABB(Vector3(-20, 3000, -20), Vector3(40, 1, 40)), world.find_type(&"brick"))
	var catalog = world.catalog
	world.free()
	world = add_world({save_path = file, catalog = catalog})
	expect_eq(_levels(world, LAMP), Vector3i(10, 5, 0))
	expect_eq(world.get_sky_light(Vector3(0, 5, 0)), 0.0)


func test_bad_values_get_one_error_each():
	var world = _add_room()
	expect_eq(world.get_sky_light(Vector3(NAN, 0, 0)), 0.0)
	expect_error("position")
	expect_eq(world.get_block_light(Vector3.INF).v, 0.0)
	expect_error("position")
	expect_eq(world.get_sky_light(Vector3(1e30, -1e30, 0)), 1.0)
	for case in [["light_range", 16, 0], ["light_color", Color(NAN, 0, 0), Color.WHITE]]:
		world.catalog.types[-1].set(case[0], case[1])
		world.get_sky_light(Vector3.ZERO)
		expect_error(case[0])
		world.catalog.types[-1].set(case[0], case[2])


func test_the_manuals_lamp_lights_its_surroundings():
	var world = add_flat_world()
	add_game(example("docs/light.md", "light_range")).add_lamp(world)
	expect(world.light_enabled)
	expect_eq(_levels(world, Vector3i(1, 60, 0)), Vector3i(11, 7, 3))


func test_the_manuals_monsters_spawn_only_in_the_dark():
	var world = _add_room()
	world.set_voxel(LAMP, world.find_type(&"lamp"))
	var game = add_game(example("docs/light.md", "is_dark"), {world = world})
	var places = [Vector3(LAMP) + Vector3.RIGHT, Vector3(15, -38, 0), Vector3.UP]
	expect_eq(places.map(game.is_dark.bind(1.0)), [false, true, false])
	expect(game.is_dark(Vector3.UP, 0.1))


func test_the_manuals_character_and_fog_follow_the_light():
	var world = _add_room()
	world.set_voxel(LAMP, world.find_type(&"lamp"))
	var body = compile(example("docs/light.md", "lit_body")).new()
	body.world = world
	add_at(body, Vector3(LAMP) + Vector3(1.5, 0.5, 0.5))
	var fog = compile(example("docs/light.md", "fog_density")).new()
	fog.world = world
	fog.environment = Environment.new()
	add_camera(Vector3(LAMP))
	add_child(fog)
	await expect_soon(func(): return fog.environment.fog_density < 0.001)
	expect_eq(body.material_override.get_shader_parameter(&"sky_light"), 0.0)
	expect(is_equal_approx(body.material_override.get_shader_parameter(&"block_light").x, 0.6))


## Adds a world with a sealed room, and a last type that shines.
func _add_room(properties = {}):
	var catalog = VoxelCatalog.create_default()
	catalog.types.append(new_type(&"lamp", {light_range = 10, light_color = Color(0.8, 0.4, 0)}))
	var world = add_flat_world(properties.merged({catalog = catalog}))
	var air = PackedInt32Array()
	air.resize(int(ROOM.get_volume()))
	world.set_voxels(ROOM.position, ROOM.size, air)
	return world


func _levels(world, cell):
	var light = world.get_block_light(world.map_to_global(cell)) * 15.0
	return Vector3i(Vector3(light.r, light.g, light.b).round())
