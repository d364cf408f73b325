extends "res://manual_case.gd"
## Tests `find_path`. A real walker follows each path at 60 ticks a second.

const LiquidTypes = preload("res://liquid_types.gd")
const STYLES = [VoxelWorld.STYLE_BLOCKY, VoxelWorld.STYLE_SMOOTH]
const SPEED = 4.0


func test_a_walker_can_walk_each_path_over_a_landscape():
	var rng = RandomNumberGenerator.new()
	rng.seed = 1
	for style in STYLES:
		var world = add_world({style = style, seed = 20260911})
		var found = 0
		for case in 40:
			var from = Vector3(rng.randf_range(-300, 300), 0, rng.randf_range(-300, 300))
			var to = from + Vector3.FORWARD.rotated(Vector3.UP, rng.randf() * TAU) * 40.0
			var size = [Vector3(0.6, 1.8, 0.6), Vector3(1.4, 0.9, 1.4)][int(case % 4 == 0)]
			var ends = [from, to].map(func(it): return world.get_surface_point(it) + Vector3.UP * 3)
			var route = world.find_path(ends[0], ends[1], {size = size, max_cells = 3000})
			if route:
				found += 1
				expect(route[-1].slide(Vector3.UP).distance_to(to) < 1.5)
				await _expect_walks(world, route, size)
		expect(found >= 15, [style, found])


func test_a_walker_can_walk_each_path_over_cells_of_other_sizes():
	var rng = RandomNumberGenerator.new()
	rng.seed = 2
	for side in [0.25, 2.0]:
		var world = add_world({style = VoxelWorld.STYLE_SMOOTH, seed = 20260911, voxel_size = side})
		var found = 0
		for case in 30:
			var from = Vector3(rng.randf_range(-300, 300), 0, rng.randf_range(-300, 300)) * side
			var to = from + Vector3.FORWARD.rotated(Vector3.UP, rng.randf() * TAU) * 30.0 * side
			var ends = [from, to].map(func(it): return world.get_surface_point(it) + Vector3.UP)
			var route = world.find_path(ends[0], ends[1], {max_cells = 1500})
			if route:
				found += 1
				await _expect_walks(world, route)
		expect(found >= 8, [side, found])


func test_steps_slabs_drops_and_doors():
	var world = add_flat_world({catalog = LiquidTypes.catalog(), world_size = Vector2i(32, 32)})
	var ends = [Vector3(-5.5, 0, 0.5), Vector3(5.5, 0, 0.5)]
	var finds = func(options = {}): return world.find_path(ends[0], ends[1], options)
	world.fill_box(AABB(Vector3(0, 0, -16), Vector3(1, 1, 32)), BRICK)
	await _expect_walks(world, finds.call())
	expect(finds.call().size() <= 12 and finds.call({step_height = 0.6}).is_empty())
	world.set_voxel(Vector3i(-1, 0, 7), LiquidTypes.SLAB)
	await _expect_walks(world, finds.call({step_height = 0.6}), Vector3(0.6, 1.8, 0.6), 0.6)
	world.fill_box(AABB(Vector3(0, 0, -16), Vector3(1, 4, 32)), BRICK)
	expect(finds.call().is_empty())
	ends[0] = Vector3(0.5, 4, 0.5)
	expect(finds.call().is_empty())
	await _expect_walks(world, finds.call({max_drop = 4}))
	ends[0] = Vector3(-5.5, 0, 0.5)
	world.carve_box(AABB(Vector3(0, 0, -9), Vector3(1, 2, 1)))
	await _expect_walks(world, finds.call())
	expect(finds.call({size = Vector3(0.6, 2.1, 0.6)}).is_empty())
	expect(finds.call({size = Vector3(1.1, 1.0, 1.1)}).is_empty())


func test_ladders_and_water():
	var catalog = LiquidTypes.catalog()
	catalog.types.append(new_type(&"vine", {climbable = true, collidable = false}))
	var world = add_flat_world({catalog = catalog, world_size = Vector2i(32, 32)})
	var ends = [Vector3(-12.5, 0, 0.5), Vector3(12.5, 6, 0.5)]
	world.fill_box(AABB(Vector3(8, 0, -16), Vector3(8, 6, 32)), BRICK)
	world.fill_box(AABB(Vector3(7, 0, 4), Vector3(1, 6, 1)), world.find_type(&"vine"))
	await _expect_walks(world, world.find_path(ends[0], ends[1]))
	await _expect_walks(world, world.find_path(ends[1], ends[0]))
	expect(world.find_path(ends[0], ends[1], {can_climb = false}).is_empty())
	for type in [0, LiquidTypes.WATER]:
		world.fill_box(AABB(Vector3(-8, -5, -16), Vector3(8, 5, 32)), type)
	expect(world.find_path(ends[0], ends[1]).is_empty())
	await _expect_walks(world, world.find_path(ends[0], ends[1], {can_swim = true}))


func test_a_walker_can_walk_each_path_through_a_clutter_of_shapes_and_ladders():
	var rng = RandomNumberGenerator.new()
	rng.seed = 1
	var catalog = load("res://addons/quarry/presets/catalog.tres")
	var world = add_flat_world({catalog = catalog, world_size = Vector2i(32, 32)})
	var types = [1, 1, 1]
	for type in catalog.types.filter(func(it): return it):
		var title = str(type.type_name)
		if ["stair", "slab", "door", "fence", "ladder"].any(func(it): return it in title):
			types.append(world.find_type(title))
	var column = func(): return Vector3i(rng.randi_range(-15, 14), 0, rng.randi_range(-15, 14))
	for block in 1500:
		var cell = column.call() + Vector3i.UP * rng.randi_range(0, 3)
		world.set_voxel(cell, types[rng.randi() % types.size()], -1, [0, 10, 16, 22][block % 4])
	var found = 0
	for case in 60:
		var above = Vector3(0.5, 5, 0.5)
		var route = world.find_path(Vector3(column.call()) + above, Vector3(column.call()) + above)
		if route.size() > 1:
			found += 1
			await _expect_walks(world, route)
	expect(found > 40, found)


func test_an_unreachable_goal_ends_the_search_and_bad_options_are_named():
	var world = add_flat_world()
	world.carve_box(AABB(Vector3(0, -9, 0), Vector3.ONE * 3))
	expect(world.find_path(Vector3.ZERO, Vector3(1.5, -9, 1.5)).is_empty())
	expect(world.find_path(Vector3.ZERO, Vector3.RIGHT * 50, {max_cells = 40}).is_empty())
	expect(world.find_path(Vector3.ZERO, Vector3.DOWN * 40).is_empty())
	expect(world.find_path(Vector3.ZERO, Vector3.ONE * 3e38).is_empty())
	for options in [{swim = true}, {size = 2}, {max_drop = NAN}, {max_cells = 0}]:
		expect(world.find_path(Vector3.ZERO, Vector3.ONE, options).is_empty())
		expect_error(str(options.keys()[0]))


func test_a_partial_path_ends_as_near_as_the_walker_gets():
	var world = add_flat_world()
	world.fill_box(AABB(Vector3(10, 0, -2), Vector3(5, 4, 5)), BRICK)
	world.carve_box(AABB(Vector3(11, 0, -1), Vector3(3, 3, 3)))
	var start = Vector3(0.5, 0, 0.5)
	# One goal is in the closed room, and the other in its wall.
	for goal in [Vector3(11.5, 0, 0.5), Vector3(10.5, 0.5, 0.5)]:
		var route = world.find_path(start, goal, {allow_partial = true, max_cells = 500})
		expect(route[-1].distance_to(Vector3(9.5, 0, 0.5)) < 0.01, route)
		await _expect_walks(world, route)
	var far = world.find_path(start, Vector3(-500, 0, 0.5), {allow_partial = true, max_cells = 40})
	expect(far[-1].x < -30.0 and far[-1].x > -45.0, far)
	var near = [start, Vector3(5, 0, 5)]
	expect_eq(
		world.callv("find_path", near + [{allow_partial = true}]), world.callv("find_path", near)
	)


func _expect_walks(world, route, size = Vector3(0.6, 1.8, 0.6), step_height = 1.0):
	expect(route.size() > 1, "there is no path")
	var walker = compile(example("docs/navigation.md", "func go_to(")).new()
	walker.world = world
	walker.size = size
	walker.step_height = step_height
	add_at(walker, route[0] if route else Vector3.ZERO)
	walker.set_physics_process(false)
	walker.path = route.duplicate()
	await get_tree().physics_frame
	for tick in route.size() * 60:
		if walker.path:
			walker._physics_process(1.0 / 60.0)
	expect(walker.path.is_empty(), [world.style, size, walker.position, walker.path.slice(0, 2)])
	walker.free()
