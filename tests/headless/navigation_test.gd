extends "res://manual_case.gd"
## Tests `VoxelNavigation`, and the terrain's part in Godot's own bake.

const STYLES = [VoxelWorld.STYLE_BLOCKY, VoxelWorld.STYLE_SMOOTH]


func test_a_path_goes_through_a_new_doorway_wherever_that_is():
	add_camera()
	for style in STYLES:
		var world = add_flat_world({style = style, world_size = Vector2i(64, 64)})
		var navigation = _add_navigation(world)
		var updates = []
		navigation.updated.connect(updates.append)
		for z in [-17, -1, 0, 5, 16]:
			world.fill_box(AABB(Vector3(0, 0, -32), Vector3(1, 5, 64)), BRICK)
			await expect_soon(navigation.is_settled)
			expect(not _reaches(Vector3(-9, 0, 3), Vector3(9, 0, 3)))
			updates.clear()
			world.set_voxels(Vector3i(0, 0, z), Vector3i(1, 2, 1), [0, 0])
			expect(not navigation.is_settled())
			await expect_soon(navigation.is_settled)
			expect(_reaches(Vector3(-9, 0, 3), Vector3(9, 0, 3)), [style, z])
			await frames(1)
			expect(updates.any(func(it): return it.has_point(Vector3(0.5, 0.5, z + 0.5))))
		world.free()


func test_tiles_join_over_a_landscape_that_is_moved_and_turned():
	var rng = RandomNumberGenerator.new()
	rng.seed = 3
	for style in STYLES:
		var transform = Transform3D(Basis(Vector3.UP, 0.6), Vector3(1000, 50, -300))
		var world = add_world({style = style, seed = 20260911, transform = transform})
		world.add_child(VoxelAnchor.new())
		await expect_soon(_add_navigation(world).is_settled)
		var counts = {walkable = 0, reached = 0}
		for case in 30:
			var ends = [0, 1].map(func(_end): return _random_ground(world, rng))
			var route = Array(world.find_path(ends[0], ends[1], {max_drop = 1.0, max_cells = 2000}))
			if route and route.all(func(it): return world.to_local(it).length() < 90.0):
				counts.walkable += 1
				counts.reached += int(_reaches(route[0], route[-1]))
		expect(counts.walkable > 8 and counts.reached >= 0.8 * counts.walkable, [style, counts])
		expect_warnings([])
		world.free()


func test_the_engine_joins_every_edge_of_hundreds_of_tiles():
	var world = add_world({seed = 20260911, view_distance = 0.0, collision_enabled = false})
	world.add_child(VoxelAnchor.new())
	var navigation = _add_navigation(world)
	navigation.distance = 203.0
	await expect_soon(navigation.is_settled)
	expect_warnings([])


func test_tiles_join_in_a_world_that_is_turned_by_quarters():
	add_camera()
	for quarters in [1, 2]:
		var rotation = Vector3.UP * quarters * PI / 2.0
		var world = add_flat_world({world_size = Vector2i(64, 64), rotation = rotation})
		await expect_soon(_add_navigation(world).is_settled)
		for side in [-16, 0, 16]:
			for along in [-24, -8, 8, 24]:
				for turn in [Basis.IDENTITY, Basis(Vector3.UP, PI / 2.0)]:
					var ends = [-1, 1].map(func(it): return turn * Vector3(side + it, 0, along))
					expect(_path_length(ends[0], ends[1]) < 3.0, [quarters, ends])
		world.free()


func test_paths_go_round_a_fence():
	add_camera()
	var catalog = load("res://addons/quarry/presets/catalog.tres")
	var world = add_flat_world({world_size = Vector2i(32, 32), catalog = catalog})
	for z in range(-6, 6):
		world.set_voxel(Vector3i(3, 0, z), world.find_type(&"fence"))
	await expect_soon(_add_navigation(world).is_settled)
	expect(_reaches(Vector3.ZERO, Vector3(7, 0, 0)))
	expect(_path_length(Vector3.ZERO, Vector3(7, 0, 0)) > 12.0)


func test_the_manuals_creature_follows_into_a_fresh_tunnel_far_from_any_camera():
	var world = add_flat_world()
	var navigation = _add_navigation(world)
	var start = Vector3(500, 0, 500)
	var goal = start + Vector3(24, -8, 0)
	var target = add_at(Node3D.new(), goal)
	# Some fall into the tunnel as it is dug, and the last has finished, straight over the goal.
	var add = func(x): return _add_creature(world, start + Vector3.RIGHT * x, target)
	var creatures = [0, 1, 2, 10, 13, 24].map(add)
	await expect_soon(navigation.is_settled)
	world.carve_capsule(start + Vector3(3, 1, 0), goal + Vector3.UP * 1.6, 1.9)
	Engine.time_scale = 3.0
	var has_arrived = func(it): return it.position.distance_to(goal) < 2.0
	await expect_soon(func(): return creatures.all(has_arrived))
	Engine.time_scale = 1.0


func test_paths_follow_a_world_that_has_jumped_once_it_is_settled():
	add_camera()
	var world = add_flat_world({world_size = Vector2i(32, 32)})
	var navigation = _add_navigation(world)
	await expect_soon(navigation.is_settled)
	for height in [5.0, -3.0]:
		world.position.y = height
		expect(not navigation.is_settled())
		await expect_soon(navigation.is_settled)
		expect(_reaches(Vector3(-9, height, 3), Vector3(9, height, 3)))
	for frame in 40:
		world.position.x += 0.2
		await frames(1)
	expect(navigation.is_settled(), "a world on a journey is settled")


func test_the_manuals_creature_turns_through_doorways():
	# The second pair of doorways lies on the sides of tiles.
	for doors in [[Vector3i(1, 0, 3), Vector3i(4, 0, -2)], [Vector3i(0, 0, 0), Vector3i(3, 0, -1)]]:
		var world = add_flat_world({world_size = Vector2i(32, 32)})
		var navigation = _add_navigation(world)
		for door in doors:
			world.fill_box(AABB(Vector3(door.x, 0, -16), Vector3(1, 4, 32)), BRICK)
			world.set_voxels(door, Vector3i(1, 2, 1), [0, 0])
		var goal = add_at(Node3D.new(), Vector3(5.5, 0, 5))
		var starts = [Vector3(-0.5, 0, -5), Vector3(-0.5, 0, 7), Vector3(-6, 0, 0)]
		var creatures = starts.map(func(it): return _add_creature(world, it, goal))
		await expect_soon(navigation.is_settled)
		var has_arrived = func(it): return it.position.distance_to(goal.position) < 2.0
		await expect_soon(func(): return creatures.all(has_arrived))
		for node in creatures + [world]:
			node.free()


func test_the_manuals_creature_climbs_steps_that_its_path_runs_high_above():
	var world = add_flat_world({world_size = Vector2i(64, 64)})
	var navigation = _add_navigation(world)
	for level in 6:
		var half = 8.0 - level
		world.fill_box(AABB(Vector3(-half, level, -half), Vector3(half * 2, 1, half * 2)), BRICK)
	var top = add_at(Node3D.new(), Vector3(0, 6, 0))
	var creatures = []
	for index in 12:
		var start = Vector3(14, 0, 0).rotated(Vector3.UP, index * 0.5)
		creatures.append(_add_creature(world, start, top))
	await expect_soon(navigation.is_settled)
	await expect_soon(func(): return creatures.all(func(it): return it.position.y > 5.9))


func test_a_template_is_followed_and_tiles_go_with_their_viewer():
	var camera = add_camera()
	var world = add_flat_world()
	var navigation = _add_navigation(world)
	world.fill_box(AABB(Vector3(4, 0, -2), Vector3(6, 1, 6)), BRICK)
	await expect_soon(navigation.is_settled)
	expect(_reaches(Vector3.ZERO, Vector3(7, 1, 1)))
	navigation.navigation_mesh = NavigationMesh.new()
	await expect_soon(navigation.is_settled)
	expect(not _reaches(Vector3.ZERO, Vector3(7, 1, 1)))
	var count = NavigationServer3D.map_get_regions(get_world_3d().navigation_map).size()
	camera.position.x = 3200.0
	await expect_soon(navigation.is_settled)
	expect(_reaches(Vector3(3200, 0, 0), Vector3(3230, 0, 20)))
	expect_eq(NavigationServer3D.map_get_regions(get_world_3d().navigation_map).size(), count)


func test_godots_own_bake_finds_the_terrain_under_a_region_anywhere():
	for size in [Vector2i(32, 32), Vector2i.ZERO]:
		var region = add_at(NavigationRegion3D.new(), Vector3(200, 30, 0))
		region.navigation_mesh = NavigationMesh.new()
		if not size:
			region.navigation_mesh.filter_baking_aabb = AABB(Vector3.ONE * -8.0, Vector3.ONE * 16.0)
		add_flat_world({world_size = size}, region)
		region.bake_navigation_mesh(false)
		var vertices = Array(region.navigation_mesh.vertices)
		expect(vertices and vertices.all(func(it): return absf(it.y) < 1.0 and it.length() < 24.0))
		region.free()


func _add_navigation(world):
	var navigation = VoxelNavigation.new()
	world.add_child(navigation)
	return navigation


func _add_creature(world, start, target):
	var creature = compile(example("docs/navigation.md", "NavigationAgent3D")).new()
	creature.world = world
	creature.target = target
	creature.add_child(NavigationAgent3D.new(), true)
	return add_at(creature, start)


func _random_ground(world, rng):
	var place = world.to_global(Vector3(rng.randf_range(-35, 35), 0, rng.randf_range(-35, 35)))
	return world.get_surface_point(place) + Vector3.UP


func _path_length(from, to):
	var path = NavigationServer3D.map_get_path(get_world_3d().navigation_map, from, to, true)
	var length = path[-1].distance_to(to) * 2.0
	for index in path.size() - 1:
		length += path[index].distance_to(path[index + 1])
	return length


func _reaches(from, to):
	var query = NavigationPathQueryParameters3D.new()
	var result = NavigationPathQueryResult3D.new()
	query.map = get_world_3d().navigation_map
	query.start_position = from
	query.target_position = to
	query.path_search_max_polygons = 0
	NavigationServer3D.query_path(query, result)
	return result.path.size() > 1 and result.path[-1].distance_to(to) < 1.0
