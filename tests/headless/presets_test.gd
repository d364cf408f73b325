extends "res://manual_case.gd"
## Tests the presets' worlds, their player and their daylight.

const FOLDER = "res://addons/quarry/presets/"
const BIOMES = {
	overworld =
	"badlands desert forest jungle meadow mountains ocean plains savanna snow swamp taiga",
	highlands = "meadow moor mountains pine_forest sea tundra woodland",
}
## A change to a preset changes these. Games rely on the cells that a released preset gives.
const HASHES = {
	overworld = "889f1cd046f45e8b339ad1ded103cd6a", highlands = "fe33771216111814d445b8341f125ede"
}
const BUILDINGS = ["village", "cottage", "longhouse", "chapel", "field", "lamp", "ruin"]


func test_each_preset_gives_its_pinned_cells():
	for preset in HASHES:
		var world = _add(preset)
		var context = HashingContext.new()
		context.start(HashingContext.HASH_MD5)
		for step in 12:
			var from = Vector3i(step * step * 37, -90, step * -211)
			context.update(world.get_voxels(from, Vector3i(32, 250, 32)).to_byte_array())
			var liquids = range(250).map(func(y): return world.get_liquid(from + Vector3i.UP * y))
			context.update(PackedByteArray(liquids))
			context.update(("%.2f" % world.get_surface_point(from).y).to_utf8_buffer())
		expect_eq(context.finish().hex_encode(), HASHES[preset])
		expect_eq(QuarryInspector.get_warnings(world), PackedStringArray())
		for type_name in [&"water", &"lava", &"torch"]:
			expect(world.find_type(type_name) > 0, type_name)


func test_every_biome_occurs_with_every_seed():
	for preset in BIOMES:
		for world_seed in 10:
			var world = _add(preset, {seed = world_seed})
			var names = {}
			for at in 1600:
				names[str(world.get_biome(Vector3(at % 40 - 20, 0, at / 40 - 20) * 150))] = true
			names.sort()
			expect_eq(" ".join(names.keys()), BIOMES[preset])
			world.free()


func test_no_building_floats_or_overlaps_another():
	var count = 0
	for world_seed in 6:
		var world = _add("overworld", {seed = world_seed})
		var boxes = []
		for stage in world.recipe.stages.filter(func(it): return it.resource_name in BUILDINGS):
			var size = Vector3(stage.prefab.get_size())
			var area = AABB(Vector3(-500, -100, -500), Vector3(1000, 300, 1000))
			for place in world.find_features(stage.resource_name, area):
				var box = place * AABB(-size * Vector3(0.5, 0, 0.5), size)
				expect(not boxes.any(func(it): return it.intersects(box.grow(-0.1))), place)
				boxes.append(box)
				expect(_is_borne(world, box), [world_seed, stage.resource_name, place])
		count += boxes.size()
		world.free()
	expect(count > 150, count)


func test_a_ruin_has_a_chest_and_a_saved_preset_opens_with_no_recipe():
	var world = _add("overworld", {save_path = path()})
	var area = AABB(Vector3(-200, -100, -200), Vector3(400, 300, 400))
	var ruins = world.find_features("ruin", area)
	var from = world.global_to_map(ruins[0].origin) - Vector3i(16, 0, 16)
	var cells = world.get_voxels(from, Vector3i(32, 64, 32))
	var chests = world.find_cell_data(from, Vector3i(32, 8, 32))
	var loot = world.get_cell_data(chests[0])
	expect(loot is Dictionary and not loot.is_empty(), loot)
	expect_eq(await outcome(world.save()), OK)
	var catalog = world.catalog
	world.free()
	world = add_world({catalog = catalog, save_path = path()})
	expect_eq(world.get_voxels(from, Vector3i(32, 64, 32)), cells)
	expect_eq(world.find_features("ruin", area), ruins)
	expect_eq(world.get_cell_data(chests[0]), loot)


func test_no_water_of_a_preset_moves_when_it_is_woken():
	var camera = add_camera()
	var size = Vector3i(64, 96, 64)
	for preset in HASHES:
		var world = _add(preset, {view_distance = 64.0})
		var woken = 0
		for step in 3000:
			var ground = world.get_surface_point(Vector3(step % 60 * 13, 0, step / 60 * 37))
			if woken == 6:
				break
			if ground.y < 1.0 or not world.sample_liquid(ground + Vector3.UP * 0.5):
				continue
			camera.position = ground
			await settle(world)
			var from = Vector3i(ground) - size / 2
			var region = world.export_region(from, size)
			world.clear_liquids(from, size)
			world.import_region(region)
			await settle(world)
			woken += 1
		expect_eq([woken, world.get_stats().flowed_cells], [6, 0])
		world.free()


func test_a_preset_alone_gets_a_sky_and_a_player_on_dry_ground():
	for case in [["overworld", 94], ["overworld", 2], ["highlands", 7], ["highlands", 10]]:
		var world = _add(case[0], {seed = case[1]}, true)
		var player = await _player_of(world)
		expect(get_viewport().get_camera_3d() == player.camera and get_world_3d().environment)
		await expect_soon(func(): return player.get_node("Hud/Cover").color.a == 0.0)
		expect(player.get_submersion() == 0.0 and player.can_fit(player.size), case)
		expect(world.get_sky_light(player.camera.global_position) == 1.0, case)
		world.free()


func test_a_scene_with_its_own_camera_and_sun_gets_neither():
	add_camera()
	add_child(DirectionalLight3D.new())
	var world = _add("overworld", {}, true)
	await frames(3)
	expect_eq(world.get_node("QuickStart").get_child_count(), 0)


func test_the_player_walks_digs_builds_climbs_and_swims():
	var world = _add("overworld", {recipe = VoxelRecipe.create_flat(0)}, true)
	var player = await _player_of(world)
	var hands = player.get_node("Camera/Hands")
	player.transform = Transform3D(Basis.IDENTITY, Vector3(0.5, 0, 0.5))
	player.camera.rotation.x = -0.6
	var target = hands.target()
	hands.build()
	expect_eq(world.get_voxel(target.adjacent_cell), world.find_type(&"planks"))
	for strike in 4:
		if world.get_voxel(target.adjacent_cell):
			hands.dig()
	expect_eq(world.get_voxel(target.adjacent_cell), 0)
	player.camera.rotation.x = -1.55
	hands.build()
	expect_eq(world.get_voxel(Vector3i.ZERO), 0)

	world.fill_box(AABB(Vector3(0, 0, 0), Vector3(1, 6, 1)), world.find_type(&"ladder"))
	await _hold(KEY_SPACE, func(): return player.position.y > 3.0)
	world.carve_box(AABB(Vector3(-9, -9, 3), Vector3(18, 9, 18)))
	world.fill_box(AABB(Vector3(-9, -9, 3), Vector3(18, 9, 18)), world.find_type(&"water"))
	player.camera.rotation.x = 0.0
	await _hold(KEY_S, func(): return player.position.z > 6.0)
	await _hold(KEY_CTRL, func(): return player.position.y < -4.0)
	expect(player.get_node("Hud/Underwater").visible)
	await expect_soon(func(): return player.camera.global_position.y > 0.0)


func test_the_player_builds_swings_and_digs_a_whole_door():
	var world = _add("overworld", {recipe = VoxelRecipe.create_flat(0)}, true)
	var player = await _player_of(world)
	var hands = player.get_node("Camera/Hands")
	var dug = []
	hands.dug.connect(func(item, _amount): dug.append(item))
	player.transform = Transform3D(Basis.IDENTITY, Vector3(0.5, 0, 0.5))
	player.camera.rotation.x = -0.6
	hands.blocks = [&"door_lower"] as Array[StringName]
	var foot = hands.target().adjacent_cell
	var halves = func():
		return [foot, foot + Vector3i.UP].map(world.get_voxel).map(world.get_type_name)
	hands.build()
	expect_eq(halves.call(), [&"door_lower", &"door_upper"])
	player.camera.rotation.x = 0.0
	hands.build()
	expect_eq(halves.call(), [&"door_lower_open", &"door_upper_open"])
	hands.Builder.new(world).swing_door(foot)
	for strike in 8:
		hands.dig()
	expect_eq([halves.call(), dug], [[&"", &""], [&"door_lower"]])


func test_the_player_keeps_its_block_in_hand_and_builds_no_unknown_one():
	var world = _add("overworld", {recipe = VoxelRecipe.create_flat(0)}, true)
	var player = await _player_of(world)
	var hands = player.get_node("Camera/Hands")
	var built = []
	hands.built.connect(built.append)
	player.transform = Transform3D(Basis.IDENTITY, Vector3(0.5, 0, 0.5))
	player.camera.rotation.x = -0.6
	hands.held = hands.blocks.find(&"brick")
	hands.blocks = [&"brick", &"mithril", &"glass"] as Array[StringName]
	hands.build()
	hands.held += 1
	hands.build()
	expect_eq(built, [&"brick"])


func test_the_player_is_stopped_by_a_tree_and_fells_it():
	var world = _add("highlands", {recipe = VoxelRecipe.create_flat(0)}, true)
	for foliage in world.find_children("*", "VoxelFoliage", false):
		foliage.biomes = []
	var oaks = world.get_node("Oaks")
	oaks.ground_types = []
	oaks.coverage = 1.0
	var player = await _player_of(world)
	var foot = oaks.get_instances(AABB(Vector3.ZERO, Vector3.ZERO).grow(20.0))[0].origin
	player.transform = Transform3D(Basis.IDENTITY, foot + Vector3.BACK * 2.0)
	await expect_settles(world)
	press_key(KEY_W)
	await get_tree().create_timer(0.8).timeout
	press_key(KEY_W, false)
	expect(player.position.z - foot.z > 0.5 and player.position.z - foot.z < 1.0, player.position)
	for strike in 5:
		expect_eq(oaks.get_instances(AABB(foot, Vector3.ZERO)).size(), 1)
		player.get_node("Camera/Hands").dig()
	expect_eq(oaks.get_instances(AABB(foot, Vector3.ZERO)).size(), 0)


func test_the_player_swims_out_over_a_beach():
	var world = _add("overworld", {recipe = VoxelRecipe.create_flat(0)}, true)
	var player = await _player_of(world)
	for depth in range(1, 5):
		var step = AABB(Vector3(-5, -depth, 2 * depth), Vector3(10, 1, 20 - 2 * depth))
		world.carve_box(step)
		world.fill_box(step, world.find_type(&"water"))
	player.transform = Transform3D(Basis.IDENTITY, Vector3(0.5, -1.4, 9))
	await _hold(KEY_W, func(): return player.position.z < 2.5)
	press_key(KEY_SPACE)
	await _hold(KEY_W, func(): return player.position.z < 0.0)
	press_key(KEY_SPACE, false)


func test_the_player_goes_on_from_where_it_was():
	var left = Vector3.INF
	for visit in 2:
		var world = _add("highlands", {save_path = path()}, true)
		var player = await _player_of(world)
		expect(visit == 0 or player.position.distance_to(left) < 0.5, [player.position, left])
		left = world.get_surface_point(player.position + Vector3.RIGHT * 3.0)
		player.position = left
		world.free()


func test_the_day_passes():
	var daylight = load(FOLDER + "daylight.tscn").instantiate()
	add_child(daylight)
	var sun = daylight.get_node("Sun")
	var by_day = sun.light_energy
	daylight.day_length = 2.0
	await expect_soon(func(): return daylight.hour > 19.0)
	expect(sun.light_energy < by_day / 4.0 and sun.basis.z.y > 0.0)


func test_the_manual_copies_a_preset_without_its_villages():
	var world = (
		add_game(example("docs/presets.md", "without_villages")).add_world_without_villages()
	)
	var area = AABB(Vector3.ZERO, Vector3.ZERO).grow(300.0)
	expect(not world.find_features("ruin", area).is_empty())
	world.find_features("village", area)
	expect_error("no scatter stage")
	expect(not _add("overworld").find_features("village", area).is_empty())


func _add(preset, properties = {}, has_quick_start = false):
	var world = load(FOLDER + preset + ".tscn").instantiate()
	if not has_quick_start:
		world.get_node("QuickStart").free()
	var all = properties.merged({view_distance = 32.0, far_distance = 0.0})
	for key in all:
		world.set(key, all[key])
	add_child(world)
	return world


func _player_of(world):
	await frames(2)
	var player = world.get_node("QuickStart/Player")
	await expect_soon(player.is_on_floor)
	await expect_settles(world)
	return player


func _hold(key, is_done):
	press_key(key)
	await expect_soon(is_done)
	press_key(key, false)


## Returns whether every built block of a box's lowest layer has another under it.
func _is_borne(world, box):
	var size = Vector3i(box.size.round()) * Vector3i(1, 0, 1) + Vector3i.UP
	var floors = world.get_voxels(box.position.round(), size)
	var under = world.get_voxels(box.position.round() + Vector3.DOWN, size)
	var is_built = func(id):
		return id and world.catalog.types[id - 1].kind == VoxelType.KIND_CONSTRUCTION
	var built = range(floors.size()).filter(func(at): return is_built.call(floors[at]))
	return built and built.all(func(at): return under[at] != 0)
