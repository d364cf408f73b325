extends "res://test_case.gd"
## Tests reading and writing cells, and converting coordinates.


func test_defaults():
	var world = add_at(VoxelWorld.new(), Vector3.ZERO)
	var defaults = {
		seed = 0,
		recipe = null,
		catalog = null,
		voxel_size = 1.0,
		world_size = Vector2i.ZERO,
		min_height = -96,
		max_height = 160,
		follow_camera = true,
		view_distance = 256.0,
		material_override = null,
		thread_count = 0,
		frame_budget_ms = 2.0,
		style = VoxelWorld.STYLE_BLOCKY,
		lod_distance = 128.0,
		far_distance = 0.0,
		cave_culling = true,
		collision_enabled = true,
		collision_layer = 1,
		collision_mask = 1,
		collision_distance = 32.0,
		track_bodies = true,
		collapse_enabled = false,
		max_debris = 128,
		save_path = "",
		autosave_interval = 5.0,
		base_path = "",
		memory_limit_mb = 1024,
	}
	for key in defaults:
		expect_eq(world.get(key), defaults[key])
	expect_eq(VoxelWorld.CHUNK_SIZE, 32)
	expect_eq(add_at(VoxelAnchor.new(), Vector3.ZERO).view_distance, -1.0)


func test_types_have_names():
	var world = add_world()
	var names = [&"air", &"bedrock", &"stone", &"dirt", &"grass", &"sand", &"brick", &"planks"]
	expect_eq(names.map(world.find_type), range(8))
	expect_eq(world.find_type(&"cheese"), -1)


func test_coordinates_floor():
	var world = add_flat_world()
	var floors = {-0.000001: -1, -0.5: -1, -1.0: -1, -32.0: -32, -32.001: -33, -0.0: 0}
	for metres in floors:
		var cell = Vector3i.ONE * floors[metres]
		expect_eq(world.global_to_map(Vector3.ONE * metres), cell)
		expect_eq(world.map_to_global(cell), Vector3(cell) + Vector3.ONE * 0.5)
		expect_eq(world.set_voxel(cell, BRICK), OK)
		expect_eq(world.get_voxel(cell), BRICK)
		expect_eq(world.get_voxel(cell + Vector3i.LEFT), STONE if cell.y < 0 else 0)


func test_density_decides_what_is_solid():
	var world = add_flat_world()
	var cell = Vector3i(0, 9, 0)
	for row in [[BRICK, -1, BRICK, 255], [BRICK, 128, BRICK, 128], [BRICK, 127, 0, 127]]:
		world.set_voxel(cell, row[0], row[1])
		expect_eq([world.get_voxel(cell), world.get_density(cell)], row.slice(2))
	world.set_voxel(cell, 0)
	expect_eq(world.get_density(cell), 0)
	expect_eq(
		[-3, -1, 0, 2].map(func(y): return world.get_density(Vector3i(5, y, 5))), [255, 160, 96, 0]
	)


func test_bulk_order_is_x_then_z_then_y():
	var world = add_flat_world()
	var from = Vector3i(-34, -2, 30)
	var size = Vector3i(5, 4, 3)
	var types = PackedInt32Array(range(60).map(func(index): return index % 7))
	expect_eq(world.set_voxels(from, size, types), OK)
	expect_eq(world.get_voxels(from, size), types)
	for index in 60:
		expect_eq(world.get_voxel(from + Vector3i(index % 5, index / 15, index / 5 % 3)), index % 7)


func test_outside_the_world_is_air_and_bedrock_stays():
	var world = add_flat_world({min_height = -4, max_height = 2})
	world.fill_box(AABB(Vector3(0, -6, 0), Vector3(1, 10, 1)), BRICK)
	world.carve_box(AABB(Vector3(0, -6, 0), Vector3(1, 4, 1)))
	expect_eq(world.set_voxel(Vector3i(0, -4, 0), 0), OK)
	var column = world.get_voxels(Vector3i(0, -6, 0), Vector3i(1, 10, 1))
	expect_eq(column, PackedInt32Array([0, 0, BEDROCK, 0, BRICK, BRICK, BRICK, BRICK, 0, 0]))
	for cell in [Vector3i.MAX, Vector3i.MIN, Vector3i(1 << 28, -1, 0)]:
		expect_eq(world.get_voxel(cell), 0)
		expect_eq(world.get_voxels(cell, Vector3i(2, 1, 1)), PackedInt32Array([0, 0]))
	expect_eq(world.get_voxel(Vector3i((1 << 28) - 1, -1, -(1 << 28))), STONE)


func test_surface_point_is_on_top_of_the_column():
	var world = add_flat_world({voxel_size = 0.5, position = Vector3(0, 3, 0)})
	expect_near(world.get_surface_point(Vector3(7.3, -500, 9000)), Vector3(7.3, 3, 9000))
	world.set_voxel(Vector3i(14, 40, 0), BRICK)
	expect_near(world.get_surface_point(Vector3(7.3, 0, 0.1)), Vector3(7.3, 23.5, 0.1))


func test_calls_work_from_another_thread():
	var world = add_flat_world({position = Vector3(0, 8, 0)})
	var threads = []
	world.voxels_changed.connect(func(_from, _size): threads.append(OS.get_thread_caller_id()))
	var thread = Thread.new()
	thread.start(func(): return world.carve_box(AABB(Vector3(0, 7, 0), Vector3.ONE)).removed)
	expect_eq(thread.wait_to_finish(), {STONE: 1.0})
	await frames(2)
	expect_eq(threads, [OS.get_main_thread_id()])


func test_calls_from_several_threads_are_serialised():
	var world = add_flat_world()
	var build = func(z):
		for x in 3000:
			var cell = world.global_to_map(Vector3(x, 1, z))
			world.set_voxel(cell, world.find_type(&"brick") + world.get_stats().colliders)
	var threads = [Thread.new(), Thread.new()]
	for z in 2:
		threads[z].start(build.bind(z))
	build.call(2)
	threads.map(func(thread): thread.wait_to_finish())
	expect_eq(world.get_voxels(Vector3i.UP, Vector3i(3000, 1, 3)).count(BRICK), 9000)
