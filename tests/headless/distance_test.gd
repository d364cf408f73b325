extends "res://disk_case.gd"
## Tests LOD and distant terrain, as far as is possible without rendering.

const TOWER = AABB(Vector3(-300, 0, 200), Vector3(1, 90, 1))


func test_lod_takes_triangles_and_leaves_cells_rays_and_colliders_alone():
	var camera = add_camera(Vector3(0, 40, 0))
	var world = add_world(
		{view_distance = 256.0, lod_distance = 0.0, collision_distance = 0.0, cave_culling = false}
	)
	var ground = world.get_surface_point(Vector3(200.5, 0, 8.5))
	add_at(VoxelAnchor.new(), ground).view_distance = 0.0
	await expect_settles(world)
	var triangles = world.get_stats().triangles
	var hashes = [QuarryInspector.hash_meshes(world)]
	world.lod_distance = 20.0
	world.collision_distance = 8.0
	expect(not world.is_settled())
	await expect_settles(world)
	expect(world.get_stats().triangles < triangles * 0.5, [world.get_stats().triangles, triangles])
	expect_near(world.intersect_ray(ground + Vector3.UP, ground + Vector3.DOWN).position, ground)
	await get_tree().physics_frame
	var query = PhysicsRayQueryParameters3D.create(ground + Vector3.UP, ground + Vector3.DOWN)
	expect_near(get_world_3d().direct_space_state.intersect_ray(query).position, ground)

	camera.position.x = 1.0
	world.lod_distance = 1e300
	await expect_settles(world)
	expect_eq([QuarryInspector.hash_meshes(world)], hashes)


func test_distant_terrain_comes_and_goes_and_leaves_near_chunks_alone():
	add_camera()
	var world = add_world({collision_enabled = false})
	await expect_settles(world)
	var before = world.get_stats()
	world.far_distance = 500.0
	expect(not world.is_settled())
	await expect_settles(world)
	var stats = world.get_stats()
	expect(stats.far_meshes > 30 and stats.far_triangles > 60_000, stats)
	expect_eq(stats.triangles, before.triangles + stats.far_triangles)
	expect_eq(stats.rids, before.rids + 2 * stats.far_meshes)
	expect_eq(stats.jobs_started, before.jobs_started)

	world.fill_box(TOWER, BRICK)
	expect(not world.is_settled() and world.verify().size() == 1, world.verify())
	await expect_settles(world)
	world.style = VoxelWorld.STYLE_SMOOTH
	await expect_settles(world)
	world.style = VoxelWorld.STYLE_BLOCKY
	world.far_distance = 0.0
	await expect_settles(world)
	expect_eq(world.get_stats().rids, before.rids)


func test_sealed_caves_cost_no_triangles():
	add_camera()
	var world = add_flat_world({far_distance = 400.0})
	await settle(world)
	var triangles = world.get_stats().far_triangles
	world.carve_sphere(Vector3(256, -45, 0), 40.0)
	await expect_settles(world)
	expect_eq(world.get_stats().far_triangles, triangles)


func test_a_saved_horizon_needs_no_generator():
	add_camera(Vector3(0, 2000, 0))
	var properties = {save_path = path(), far_distance = 400.0, collision_enabled = false}
	var world = add_world(properties)
	world.fill_box(TOWER, BRICK)
	await settle(world)
	var triangles = world.get_stats().far_triangles
	world.free()
	world = add_world(properties)
	await settle(world)
	expect_eq(world.get_stats().far_triangles, triangles)
	expect_eq(QuarryInspector.get_stage_runs(world)[0], 0)


func test_distances_are_metres_and_a_bad_one_changes_nothing():
	add_camera()
	var world = add_flat_world({voxel_size = 0.25, view_distance = 8.0, far_distance = 100.0})
	for row in [["far_distance", [-1.0, NAN, INF, 16_385.0]], ["lod_distance", [-1.0, NAN]]]:
		for value in row[1]:
			world.set(row[0], value)
			expect_error(row[0])
	expect_eq([world.far_distance, world.lod_distance], [100.0, 128.0])
	await expect_settles(world)
	var corners = QuarryInspector.get_far_meshes(world).keys().map(func(corner): return corner.x)
	expect(corners.min() <= -400 and corners.min() >= -768, corners.min())


func test_the_largest_distance_in_the_tallest_world_at_the_limit_can_be_left_at_once():
	add_camera(Vector3(268_435_000, 10, -268_435_000))
	var world = add_flat_world({far_distance = 65_536.0, min_height = -32768, max_height = 32768})
	await frames(60)
	expect(world.get_stats().far_meshes > 20, world.get_stats())
	world.free()
	expect_eq([QuarryInspector.count_rids(), QuarryInspector.count_threads()], [0, 0])
