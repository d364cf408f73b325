extends "res://manual_case.gd"
## Tests falling blocks, random ticks and ladders through the API.

const PRESETS = "res://addons/quarry/presets/catalog.tres"
const HIGH = Vector3i(3, 5, 3)
const LOW = Vector3i(3, 0, 3)


func test_sand_is_seen_to_fall_and_replaces_grass():
	add_camera()
	var world = add_flat_world({catalog = load(PRESETS)})
	var sand = world.find_type(&"sand")
	var heights = {}
	world.set_voxel(LOW, world.find_type(&"tall_grass"))
	world.voxels_changed.connect(func(_from, _size): heights[_column(world).find(sand)] = true)
	world.set_voxel(HIGH, sand)
	await expect_soon(func(): return world.get_voxel(LOW) == sand)
	await expect_settles(world)
	expect_eq(heights.keys(), [5, 4, 3, 2, 1, 0])
	expect_eq(_column(world), PackedInt32Array([sand, 0, 0, 0, 0, 0]))


func test_sand_waits_out_of_range_in_a_pause_and_in_a_save():
	var camera = add_camera(Vector3(40, 5, 0))
	var world = open({catalog = load(PRESETS), simulation_distance = 20.0})
	var sand = world.find_type(&"sand")
	world.set_voxel(HIGH, sand)
	await expect_settles(world)
	await get_tree().create_timer(0.2).timeout
	world.free()
	camera.position.x = 10.0
	world = open({catalog = load(PRESETS), process_mode = PROCESS_MODE_DISABLED})
	await get_tree().create_timer(0.2).timeout
	await expect_settles(world)
	expect_eq(world.get_voxel(HIGH), sand)
	world.process_mode = PROCESS_MODE_INHERIT
	await expect_soon(func(): return world.get_voxel(LOW) == sand)


func test_ticks_come_in_one_signal_for_each_type_and_only_in_range():
	add_camera(Vector3.ZERO)
	var world = add_flat_world({catalog = load(PRESETS), simulation_distance = 20.0})
	var young = world.find_type(&"wheat_1")
	var older = world.find_type(&"wheat_2")
	for x in [1, 2, 30]:
		world.set_voxel(Vector3i(x, 0, 0), young)
	world.set_voxel(LOW, older)
	world.random_tick_interval = 0.0
	var batches = []
	world.cells_ticked.connect(func(type, cells): batches.append([type, Array(cells)]))
	await expect_settles(world)
	expect_eq(batches, [])
	world.random_tick_interval = 1e-9
	await expect_soon(func(): return batches.size() > 20)
	expect_eq(batches.slice(-2), [[young, [Vector3i(1, 0, 0), Vector3i(2, 0, 0)]], [older, [LOW]]])


func test_a_walker_climbs_a_ladder_and_hangs_on():
	var world = add_flat_world({catalog = load(PRESETS)})
	world.fill_box(AABB(Vector3(-2, 0, -1), Vector3(5, 30, 1)), BRICK)
	world.fill_box(AABB(Vector3.ZERO, Vector3(1, 30, 1)), world.find_type(&"ladder"))
	var walker = add_at(VoxelWalker.new(), Vector3(0.5, 0, 1.5))
	walker.world = world
	await _walk(walker, -6.0, 40)
	var height = walker.position.y
	expect(walker.is_on_climbable() and height > 1.0, walker.position)
	await _walk(walker, 0.0, 15)
	expect(absf(walker.position.y - height) < 0.1, [height, walker.position])
	await _walk(walker, 6.0, 50)
	expect(walker.is_on_floor() and not walker.is_on_climbable())


func test_a_walker_with_no_way_out_nearby_stays_in_its_crawlway():
	var world = add_flat_world()
	world.carve_box(AABB(Vector3(-20, -20, 0), Vector3(40, 1, 1)))
	var walker = add_at(VoxelWalker.new(), Vector3(0.5, -20, 0.5))
	walker.world = world
	walker.max_escape_distance = 1.0
	expect(walker.can_fit(Vector3(0.6, 0.9, 0.6)) and not walker.can_fit(walker.size))
	await _walk(walker, 0.0, 5)
	expect(walker.position.distance_to(Vector3(0.5, -20, 0.5)) < 0.1, walker.position)
	walker.max_escape_distance = INF
	await _walk(walker, 0.0, 5)
	expect(absf(walker.position.y) < 0.1, walker.position)


func _column(world):
	return world.get_voxels(LOW, Vector3i(1, 6, 1))


func _walk(walker, speed, ticks):
	for tick in ticks:
		await get_tree().physics_frame
		walker.velocity = Vector3(0, walker.velocity.y - 20.0 / 60.0, speed)
		walker.move_and_slide()
