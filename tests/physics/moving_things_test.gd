extends "res://physics/bodies.gd"
## Tests areas, crowds of bodies, worlds that move, and what the terrain's colliders are made of.


func test_an_area_that_moves_finds_the_ground_anywhere():
	var world = add_flat_world()
	var zone = add_at(with_shape(Area3D.new(), BoxShape3D.new()), Vector3(90, 0, 0))
	await ticks(3)
	expect_eq(world.get_stats().colliders, 0)
	zone.free()
	var shot = add_at(with_shape(Area3D.new(), SphereShape3D.new()), Vector3(500, 3, 0))
	var met = []
	shot.body_entered.connect(met.append)
	for tick in 60:
		await ticks(1)
		shot.position.y -= 0.1
	expect(world in met and shot.position.y < -2.9)


func test_a_crowd_that_spawns_far_apart_gets_its_ground_in_turn():
	var world = add_flat_world()
	var crates = range(200).map(func(it): return add_crate(Vector3(it * 70 + 4, 0.6, 4)))
	crates[-1].linear_velocity = Vector3.DOWN * 30.0
	await ticks(2)
	expect(world.get_stats().colliders < 200)
	await ticks(120)
	for crate in crates:
		expect_height(crate, 0.5)


func test_a_crowd_that_is_teleported_far_apart_gets_its_ground_in_turn():
	var world = add_flat_world()
	var crates = range(200).map(func(it): return add_crate(Vector3(it % 15 * 2, 3, it / 15 * 2)))
	await ticks(10)
	var colliders = world.get_stats().colliders
	for index in crates.size():
		crates[index].position = Vector3(index * 70 + 4, 0.6, 204)
	await ticks(2)
	expect(world.get_stats().colliders < colliders + 200)
	await ticks(120)
	for crate in crates:
		expect_height(crate, 0.5)


func test_a_sleeping_body_is_followed_again_once_it_is_thrown():
	add_flat_world()
	var crate = add_crate(Vector3(4, 0.6, 4))
	await ticks(120)
	expect(crate.sleeping)
	crate.linear_velocity = Vector3(60, 5, 0)
	await ticks(150)
	expect(crate.position.x > 60.0 and crate.position.y > 0.3, crate.position)


func test_what_stands_on_a_moving_world_rides_along():
	var world = add_flat_world()
	var walker = VoxelWalker.new()
	walker.world = world
	var riders = [add_character(Vector3(0, 1.1, 0)), add_at(walker, Vector3(4, 0.1, 0))]
	for tick in 100:
		await ticks(1)
		world.position.z += 0.05 if tick in range(30, 90) else 0.0
		walker.velocity = Vector3.DOWN
		walker.move_and_slide()
	for rider in riders:
		expect(absf(rider.position.z - 3.0) < 0.3, [rider, rider.position])


func test_a_character_that_shares_a_moving_parent_with_the_world_is_moved_once():
	var level = add_at(Node3D.new(), Vector3.ZERO)
	add_flat_world({}, level)
	var rider = add_character(Vector3(0, 1.1, 0))
	rider.reparent(level)
	for tick in 100:
		await ticks(1)
		level.position.z += 0.05 if tick in range(30, 90) else 0.0
	expect(absf(rider.position.z) < 0.3, rider.position)


func test_a_crowd_that_waits_for_its_ground_keeps_its_impulses():
	add_flat_world()
	var crates = range(60).map(func(index): return add_crate(Vector3(index * 60, 40, 0)))
	for crate in crates:
		crate.apply_central_impulse(Vector3.BACK * 10.0 * crate.mass)
	await ticks(60)
	for crate in crates:
		expect(crate.position.z > 7.0, crate.position)


func test_debris_follows_a_shift_of_the_origin():
	var level = add_at(Node3D.new(), Vector3.ZERO)
	var world = add_flat_world({collapse_enabled = true}, level)
	var pieces = []
	world.piece_detached.connect(func(body, _contents): pieces.append(body))
	world.fill_box(AABB(Vector3(4, 2, 4), Vector3.ONE * 2.0), BRICK)
	while pieces.is_empty():
		await ticks(1)
	await ticks(90)
	for shift in [Vector3(-4096, 0, -2048), Vector3(0, 10, 0)]:
		level.position += shift
		await ticks(30)
		expect(level.to_local(pieces[0].global_position).distance_to(Vector3(5, 1, 5)) < 0.3)


func test_a_ball_from_outside_is_kept_out_of_a_walled_world():
	add_flat_world({world_size = Vector2i(32, 32)})
	for speed in [8.0, 200.0]:
		var ball = add_crate(Vector3(-20, 30, 0), SphereShape3D.new())
		ball.linear_velocity.x = speed
		await ticks(60)
		expect(ball.position.x < -16.0, ball.position)


func test_a_physics_material_makes_the_ground_slippery_and_bouncy():
	var world = add_flat_world()
	var crate = add_crate(Vector3(0, 0.5, 0))
	await ticks(10)
	world.physics_material = PhysicsMaterial.new()
	world.physics_material.friction = 0.0
	crate.linear_velocity.x = 3.0
	await ticks(60)
	expect(crate.linear_velocity.x > 2.0, crate.linear_velocity)
	world.physics_material.bounce = 0.9
	var ball = add_crate(Vector3(0, 3, 9), SphereShape3D.new())
	await ticks(65)
	expect(ball.position.y > 1.2, ball.position)


func test_visible_collision_shapes_are_drawn_for_the_terrain():
	var world = add_flat_world({view_distance = 0.0})
	add_camera()
	await expect_settles(world)
	var rids = QuarryInspector.count_rids()
	get_tree().debug_collisions_hint = true
	await ticks(2)
	await expect_settles(world)
	expect_eq(QuarryInspector.count_rids(), rids + 2 * world.get_stats().colliders)
	get_tree().debug_collisions_hint = false


func test_with_no_camera_of_its_own_a_world_follows_those_of_a_split_screen():
	var world = add_flat_world()
	for x in [0, 900]:
		var viewport = SubViewport.new()
		add_child(viewport)
		add_at(Camera3D.new(), Vector3(x, 5, 0), viewport).make_current()
	await ticks(2)
	await expect_settles(world)
	expect(is_ready_at(world, Vector3.ZERO) and is_ready_at(world, Vector3.RIGHT * 900.0))


func test_the_colliders_of_a_checkerboard_come_over_several_frames():
	var world = add_flat_world()
	add_camera()
	await expect_settles(world)
	var before = world.get_stats().colliders
	var types = range(32768).map(func(it): return (it + it / 32 + it / 1024) % 2 * BRICK)
	world.set_voxels(Vector3i.ZERO, Vector3i.ONE * 32, types)
	var most = 0
	while not world.is_settled():
		await frames(1)
		most = maxi(most, world.get_stats().colliders - before)
		before = world.get_stats().colliders
	expect(most in range(1, 10), most)
	await expect_settles(world)
