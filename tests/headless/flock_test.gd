extends "res://test_case.gd"
## Tests BoidFlock in the scene tree.


func _add_flock(properties = {}, parent = self):
	var flock = BoidFlock.new()
	var all = properties.merged({count = 200, running = false})
	for key in all:
		flock.set(key, all[key])
	parent.add_child(flock)
	return flock


func _fly(flock, steps):
	for step in steps:
		flock.step()


func _drawn_positions(flock):
	var floats = RenderingServer.multimesh_get_buffer(QuarryInspector.get_multimesh(flock))
	var origins = PackedVector3Array()
	for at in range(0, floats.size(), 12):
		origins.append(Vector3(floats[at + 3], floats[at + 7], floats[at + 11]))
	return origins


func test_a_seed_decides_the_flight_in_any_order_of_properties_and_on_any_threads():
	var settings = FlockSettings.new()
	settings.size = Vector3(90, 20, 90)
	var flocks = [
		_add_flock({seed = -5, settings = settings, count = 4200, thread_count = 1}),
		_add_flock({count = 4200, thread_count = 2, settings = settings, seed = -5}),
		_add_flock({seed = 6, settings = settings, count = 4200}),
	]
	flocks.map(_fly.bind(20))
	expect(flocks[0].get_positions() == flocks[1].get_positions())
	expect(flocks[0].get_positions() != flocks[2].get_positions())
	expect(_drawn_positions(flocks[0]) == flocks[0].get_positions())
	flocks[2].seed = -5
	_fly(flocks[2], 20)
	expect(flocks[0].get_velocities() == flocks[2].get_velocities())
	var stats = flocks[0].get_stats()
	expect(stats.count == 4200 and stats.mean_neighbors > 1.0 and stats.step_usec > 0, stats)


func test_shrinking_to_zero_regrowing_and_freeing_log_nothing():
	var predator = add_at(Node3D.new(), Vector3.ONE)
	var world = add_flat_world()
	var flock = _add_flock({running = true, predator = predator, world = world})
	for count in [0, 3000, 1, 0, 70]:
		flock.count = count
		await frames(3)
		expect_eq([flock.get_stats().count, flock.get_positions().size()], [count, count])
		expect(count == 0 or _drawn_positions(flock).size() == count)
	predator.free()
	world.free()
	await frames(3)
	expect(flock.predator == null and flock.world == null)
	remove_child(flock)
	flock.step()
	add_child(flock)
	await frames(2)
	flock.free()
	expect_eq(QuarryInspector.count_rids(), 0)


func test_it_follows_real_time_smoothly_and_stays_still_while_paused():
	var flock = _add_flock({running = true, settings = FlockSettings.new()})
	flock.settings.size = Vector3.ONE * 1000.0
	flock.set_state([Vector3.ZERO], [Vector3.RIGHT * 6.0])
	await frames(2)
	for frame in 30:
		var before = _drawn_positions(flock)[0]
		var seconds = get_process_delta_time()
		await frames(1)
		expect_near(_drawn_positions(flock)[0] - before, Vector3.RIGHT * 6.0 * minf(seconds, 0.1))
	get_tree().paused = true
	flock.process_mode = PROCESS_MODE_PAUSABLE
	var still = _drawn_positions(flock)
	await frames(10)
	expect_eq(_drawn_positions(flock), still)
	flock.set_state([Vector3.UP * 400.0], [Vector3.RIGHT])
	await frames(2)
	get_tree().paused = false
	expect_eq(_drawn_positions(flock), flock.get_positions())


func test_birds_are_drawn_all_over_a_large_volume_before_their_first_step():
	var flock = _add_flock({running = true, settings = FlockSettings.new(), count = 0})
	flock.settings.size = Vector3.ONE * 1000.0
	flock.count = 50
	Engine.time_scale = 0.001
	await frames(3)
	Engine.time_scale = 1.0
	expect(_drawn_positions(flock)[0].distance_to(flock.get_positions()[0]) < 0.2)


func test_a_predator_repels_wherever_the_flock_is():
	var flock = _add_flock()
	flock.transform = Transform3D(Basis(Vector3.UP, PI / 2.0), Vector3(500, 0, 0))
	flock.predator = add_at(Node3D.new(), flock.to_global(Vector3(0, 0, 2)))
	flock.set_state([Vector3.ZERO], [Vector3.RIGHT * 6.0])
	flock.step()
	expect_near(flock.get_velocities()[0], Vector3(6, 0, -20.0 / 60.0))


func test_birds_that_are_herded_against_a_cliff_and_buried_get_out():
	var world = add_flat_world({voxel_size = 0.5})
	world.position = Vector3(3, -9, 1)
	world.fill_box(AABB(Vector3(10, -20, -40), Vector3(30, 50, 80)), STONE)
	var flock = _add_flock({world = world, predator = add_at(Node3D.new(), Vector3(-14, 0, 0))})
	flock.settings = FlockSettings.new()
	flock.settings.predator_radius = 40.0
	var count_buried = func():
		var cells = Array(flock.get_positions()).map(world.global_to_map)
		return cells.size() - cells.map(world.get_voxel).count(0)
	expect(count_buried.call() > 20)
	_fly(flock, 240)
	expect_eq(count_buried.call(), 0)
	world.fill_sphere(flock.get_positions()[0], 12.0, BRICK)
	expect(count_buried.call() > 5)
	for step in 60:
		flock.step()
		expect_eq(count_buried.call(), 0)


func test_bad_input_logs_one_error_and_changes_nothing():
	var flock = _add_flock({settings = FlockSettings.new()})
	var before = flock.get_positions()
	for row in [
		[flock, "count", -1],
		[flock, "count", 1_000_001],
		[flock, "thread_count", 257],
		[flock.settings, "size", Vector3(1, NAN, 1)],
		[flock.settings, "size", Vector3(1, 1, 2e6)],
		[flock.settings, "perception_radius", -1.0],
		[flock.settings, "predator_radius", INF],
		[flock.settings, "max_speed", 10_001.0],
		[flock.settings, "separation_weight", 1e300],
	]:
		var old = row[0].get(row[1])
		row[0].set(row[1], row[2])
		expect_error(row[1])
		expect_eq(row[0].get(row[1]), old)
	expect_eq(flock.set_state([Vector3.ONE], []), ERR_INVALID_PARAMETER)
	expect_error("1 positions and 0 velocities")
	expect_eq(flock.set_state([Vector3.INF], [Vector3.ONE]), ERR_INVALID_PARAMETER)
	expect_error("positions")
	flock.predator = add_at(Node3D.new(), Vector3.UP * 2e7)
	for step in 3:
		flock.predator.position.y += 1e6
		flock.step()
	expect_error("predator")
	expect_eq(flock.get_positions(), before)
	flock.predator = null
	flock.step()
	expect(flock.get_positions() != before)
