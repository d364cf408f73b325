extends "res://test_case.gd"
## Tests streaming: anchors, loaded areas, and how soon edits are drawn.

const FAR = Vector3(5000, 0, 0)


func test_terrain_appears_around_the_camera():
	var world = add_at(VoxelWorld.new(), Vector3.ZERO)
	add_camera(FAR)
	expect_eq(world.is_settled(), false)
	await expect_settles(world)
	expect(is_ready_at(world, FAR + Vector3(0, 0, 255)))
	expect(not is_ready_at(world, FAR + Vector3(250, 0, 250)))
	expect(world.get_stats().triangles > 100_000)
	expect_eq(world.get_child_count(true), 0)


func test_a_hole_outlasts_a_journey():
	var world = add_flat_world()
	var camera = add_camera()
	world.carve_sphere(Vector3.ZERO, 5.0)
	await settle(world)
	var before = QuarryInspector.hash_meshes(world)
	camera.position.x += 10.0 * world.view_distance
	await settle(world)
	expect(not is_ready_at(world, Vector3.ZERO))
	camera.position.x = 0.0
	await expect_settles(world)
	expect_eq(world.get_voxel(Vector3i(0, -3, 0)), 0)
	expect_eq(QuarryInspector.hash_meshes(world), before)


func test_a_dig_passes_thousands_of_queued_chunks():
	await _expect_a_dig_to_pass({lod_distance = 0.0}, 5000)


func test_a_dig_passes_hundreds_of_queued_octants():
	await _expect_a_dig_to_pass({view_distance = 192.0}, 500)


func _expect_a_dig_to_pass(properties, queued):
	var world = add_world(properties.merged({thread_count = 1}))
	var feet = world.get_surface_point(Vector3.ZERO)
	add_camera(feet)
	await settle(world)
	world.view_distance = 1500.0
	await frames(2)
	var before = QuarryInspector.get_meshes(world)
	var chunk = Vector3i(((feet + Vector3.DOWN) / 32.0).floor()) * 32
	world.carve_sphere(feet, 2.5)
	expect(not is_ready_at(world, feet))
	await frames(3)
	expect(world.is_area_ready(AABB(feet, Vector3.ZERO).grow(4.0)))
	expect(QuarryInspector.get_meshes(world)[chunk] != before[chunk])
	expect(world.get_stats().queue_depth > queued)


func test_verify_sees_an_edit_that_is_not_shown_yet():
	var world = add_flat_world()
	add_camera()
	await settle(world)
	world.set_voxel(Vector3i(5, -1, 5), 0)
	world.set_voxel(Vector3i(5, 9, 5), BRICK)
	var faults = Array(world.verify()).map(func(line): return line.get_slice(" ", 0))
	expect_eq(faults, ["chunk", "chunk", "collider", "collider"])
	await expect_settles(world)


func test_a_checkerboard_has_long_indices():
	var world = add_flat_world()
	var is_solid = func(index): return (index + index / 32 + index / 1024) % 2
	world.set_voxels(Vector3i(0, 32, 0), Vector3i.ONE * 32, range(32768).map(is_solid))
	add_camera()
	await expect_settles(world)
	var mesh = QuarryInspector.get_meshes(world)[Vector3i(0, 32, 0)]
	var indices = RenderingServer.mesh_surface_get_arrays(mesh, 0)[Mesh.ARRAY_INDEX]
	expect_eq([indices.size(), indices[-1]], [16384 * 6 * 6, 16384 * 6 * 4 - 1])


func test_a_living_anchor_keeps_what_it_needs():
	for freed in 2:
		var world = add_flat_world()
		var anchors = [Vector3.ZERO, FAR].map(func(place): return add_at(VoxelAnchor.new(), place))
		await settle(world)
		expect(is_ready_at(world, Vector3.ZERO) and is_ready_at(world, FAR))
		var unloaded = []
		world.chunk_unloaded.connect(func(from): unloaded.append(from.x))
		anchors[1].position = Vector3.ZERO
		await settle(world)
		anchors[freed].free()
		await frames(2)
		await expect_settles(world)
		expect(unloaded.min() > 4000 and is_ready_at(world, Vector3.ZERO))
		anchors[1 - freed].free()
		world.free()


func test_an_anchor_has_its_own_distance_and_world():
	var world = add_flat_world()
	var anchor = add_at(VoxelAnchor.new(), Vector3.ZERO)
	var elsewhere = SubViewport.new()
	elsewhere.own_world_3d = true
	add_child(elsewhere)
	add_at(VoxelAnchor.new(), FAR, elsewhere)
	anchor.view_distance = 150.0
	await settle(world)
	expect(is_ready_at(world, Vector3(140, 0, 0)) and not is_ready_at(world, FAR))
	anchor.view_distance = 0.0
	await settle(world)
	expect_eq(world.get_stats().resident_chunks, 0)


func test_chunk_signals_pair_up():
	var world = add_flat_world()
	var camera = add_camera()
	var shown = {}
	var settles = []
	world.chunk_loaded.connect(func(from): expect(not shown.has(from) and shown.set(from, true)))
	world.chunk_unloaded.connect(func(from): expect(shown.erase(from)))
	world.settled.connect(func(): settles.append(shown.size() - world.get_stats().resident_chunks))
	await world.settled
	expect(shown.has(Vector3i(-32, -32, 0)))
	camera.position = FAR
	await world.settled
	world.seed = 1
	await world.settled
	await frames(5)
	expect_eq(settles, [0, 0, 0])


func test_stats_are_monitors_too():
	add_camera()
	var worlds = [add_flat_world(), add_world()]
	for world in worlds:
		await settle(world)
	var stats = worlds.map(func(world): return world.get_stats())
	for key in stats[0]:
		var total = stats[0][key] + stats[1][key]
		if key.ends_with("_msec"):
			total = max(stats[0][key], stats[1][key])
		expect_eq(Performance.get_custom_monitor("Quarry/" + key), total)
	expect_eq(stats[0].rids + stats[1].rids, QuarryInspector.count_rids())
	expect_eq(stats[0].triangles, stats[0].meshes * 2)
	worlds.map(func(world): world.free())
	expect(not Performance.has_custom_monitor("Quarry/meshes"))
