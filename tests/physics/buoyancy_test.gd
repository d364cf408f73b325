extends "res://physics/bodies.gd"
## Tests how liquids lift, slow and carry rigid bodies.

const Liquids = preload("res://liquid_types.gd")
## The height of a blocky lake's surface.
const SURFACE = -0.125


func test_a_body_floats_as_deep_as_its_mass_displaces_or_sinks():
	var world = _add_lake()
	Liquids.dig_lake(world, Vector3i(30, 0, 0), 10, 6, Liquids.LAVA)
	var raft = BoxShape3D.new()
	raft.size = Vector3(3, 1, 3)
	var cases = [
		[Vector3(-8, 2, 0), raft, 9 * 250.0, SURFACE + 0.25],
		[Vector3(0, -4, 0), raft, 9 * 750.0, SURFACE - 0.25],
		[Vector3(8, 2, 0), raft, 9 * 1500.0, -5.5],
		[Vector3(30, 2, 0), raft, 9 * 1500.0, SURFACE],
		[Vector3(0, 2, 8), SphereShape3D.new(), 1000.0 * PI / 12.0, SURFACE],
		[Vector3(0, 9, -8), BoxShape3D.new(), 1.0, SURFACE + 0.5],
	]
	var bodies = cases.map(func(case): return _add_body(case[0], case[1], case[2]))
	await ticks(900)
	for index in cases.size():
		expect_height(bodies[index], cases[index][3])
		expect(
			bodies[index].linear_velocity.length() < 0.05, [index, bodies[index].linear_velocity]
		)


func test_a_balloon_from_the_bed_is_not_flung_into_the_air():
	_add_lake()
	var balloon = _add_body(Vector3(0, -5, 0), BoxShape3D.new(), 1.0)
	var highest = -INF
	for tick in 300:
		await ticks(1)
		highest = maxf(highest, balloon.position.y)
	expect(highest > 0.0 and highest < 2.0, highest)


func test_a_plank_on_its_end_falls_flat():
	_add_lake()
	var shape = BoxShape3D.new()
	shape.size = Vector3(3, 0.4, 2)
	var plank = _add_body(Vector3.ZERO, shape, 1200.0)
	plank.rotation.z = 1.3
	await ticks(900)
	expect(absf(plank.basis.y.y) > 0.99, plank.basis)


func test_ballast_keeps_a_buoy_upright():
	_add_lake()
	var shape = BoxShape3D.new()
	shape.size = Vector3(1, 3, 1)
	var buoy = _add_body(Vector3.ZERO, shape, 1500.0)
	buoy.center_of_mass_mode = RigidBody3D.CENTER_OF_MASS_MODE_CUSTOM
	buoy.center_of_mass = Vector3.DOWN * 1.4
	buoy.rotation.z = 1.0
	await ticks(900)
	expect(buoy.basis.y.y > 0.99, buoy.basis)


func test_a_sunken_body_sleeps_and_rises_when_it_is_made_lighter():
	_add_lake()
	var chest = _add_body(Vector3(0, -5, 0), BoxShape3D.new(), 3000.0)
	await ticks(300)
	expect(chest.sleeping, "it is awake")
	chest.mass = 500.0
	await ticks(600)
	expect(chest.position.y > -1.0, chest.position)


func test_a_floating_body_falls_when_its_lake_is_drained():
	var world = _add_lake()
	var crate = _add_body(Vector3.ZERO, BoxShape3D.new(), 500.0)
	await ticks(600)
	world.clear_liquids(Vector3i(-20, -9, -20), Vector3i(40, 9, 40))
	await ticks(180)
	expect_height(crate, -5.5)


func test_a_stream_carries_a_crate_away_from_its_source():
	var world = _add_lake()
	world.catalog.types[Liquids.WATER - 1].flow_interval = 0.25
	world.set_voxel(Vector3i(0, 0, 30), Liquids.WATER)
	await settle(world)
	var shape = BoxShape3D.new()
	shape.size = Vector3.ONE * 0.4
	var crate = _add_body(Vector3(1.5, 0.8, 30.5), shape, 15.0)
	await ticks(240)
	expect(crate.position.x > 4.0, crate.position)


func test_nothing_floats_with_buoyancy_off():
	_add_lake().buoyancy_enabled = false
	var crate = _add_body(Vector3.ZERO, BoxShape3D.new(), 1.0)
	await ticks(180)
	expect_height(crate, -5.5)


func _add_lake():
	add_camera()
	var world = add_flat_world({catalog = Liquids.catalog()})
	Liquids.dig_lake(world, Vector3i.ZERO, 30, 6)
	return world


func _add_body(place, shape, mass):
	var body = add_crate(place, shape)
	body.mass = mass
	return body
