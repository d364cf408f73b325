extends "res://physics/bodies.gd"
## Tests a volume's colliders.


func test_colliders_match_the_cells_after_edits_moves_and_scaling():
	seed(5)
	var volume = add_volume(
		new_model(Vector3i(70, 9, 40), func(cell): return int(cell.y < 3 + (cell.x + cell.z) % 6))
	)
	var places = [Transform3D.IDENTITY, Transform3D(Basis(Vector3.UP, 1.0), Vector3(3, 1, 2))]
	places.append(places[1].scaled_local(Vector3(-0.7, 1.5, 1.0)))
	for place in places:
		volume.transform = place
		volume.carve_sphere(Vector3(randf(), 0.5, randf()) * 10.0, 6.0)
		await ticks(3)
		var wrong = 0
		for ray in 200:
			var from = Vector3(randf_range(-25, 25), 50, randf_range(-25, 25))
			var solid = cast_down(from)
			var cell = volume.intersect_ray(from, from + Vector3.DOWN * 100.0)
			wrong += int(solid.get("position", from).distance_to(cell.get("position", from)) > 0.01)
			expect_eq(solid.get("collider", volume), volume)
		expect_eq(wrong, 0)


func test_collision_layer_and_generate_collision():
	var volume = add_volume(new_model(Vector3i.ONE * 2), {collision_layer = 2})
	await ticks(2)
	expect(cast_down(Vector3.UP * 9, 2) and not cast_down(Vector3.UP * 9, 1))
	volume.generate_collision = false
	await ticks(2)
	expect_eq([cast_down(Vector3.UP * 9), QuarryInspector.count_rids()], [{}, 0])


func test_a_sleeping_crate_falls_into_a_new_hole():
	var volume = add_volume(new_model(Vector3i(10, 4, 10)))
	var crate = add_crate(Vector3(0, 4.6, 0))
	await ticks(120)
	expect(crate.sleeping)
	expect_height(crate, 4.5)
	volume.carve_sphere(Vector3(0, 4, 0), 2.0)
	await ticks(120)
	expect_height(crate, 2.5)


func test_under_a_rigid_body_the_colliders_are_its_shapes():
	add_volume(new_model(Vector3i(20, 1, 20)))
	var body = add_at(RigidBody3D.new(), Vector3.UP * 3)
	var legs = func(cell): return int(cell.y > 3 or (cell.x % 7 == 0 and cell.z % 7 == 0))
	var table = add_volume(new_model(Vector3i(8, 6, 8), legs), {voxel_size = 0.25}, body)
	await ticks(150)
	expect_height(body, 1.0)
	expect_eq(cast_down(Vector3.UP * 9).collider, body)
	for x in [-0.875, 0.875]:
		for z in [-0.875, 0.875]:
			table.carve_sphere(body.to_global(Vector3(x, 0.5, z)), 0.45)
	await ticks(150)
	expect_height(body, 0.0)
	expect_eq(body.get_shape_owners().size(), 1)
	table.position.y = 2.0
	await frames(2)
	expect_near(
		body.shape_owner_get_transform(body.get_shape_owners()[0]).origin, Vector3.UP * 3.25
	)
	table.free()
	expect_eq(PhysicsServer3D.body_get_shape_count(body.get_rid()), 0)


func test_a_body_keeps_flying_while_it_gets_many_shapes_and_too_many_are_refused():
	var body = add_at(RigidBody3D.new(), Vector3.ZERO)
	body.gravity_scale = 0.0
	var volume = add_volume(new_model(Vector3i.ONE), {}, body)
	body.linear_velocity = Vector3.RIGHT * 10.0
	await ticks(3)
	var chequers = func(cell): return (cell.x + cell.y + cell.z) % 2
	var corner = func(cell): return chequers.call(cell) * int(cell == cell.mini(7))
	volume.model = new_model(Vector3i.ONE * 22, corner)
	await ticks(5)
	expect(
		body.linear_velocity.x > 9.5 and body.position.x > 1.0,
		[body.linear_velocity, body.position]
	)
	expect_eq(body.get_shape_owners().size(), 256)
	volume.model = new_model(Vector3i.ONE * 22, chequers)
	await ticks(2)
	expect_error("limit of 4096 boxes for a parent body")
	expect_eq(body.get_shape_owners().size(), 256)
	expect("4096 boxes" in QuarryInspector.get_volume_warnings(volume)[0])


func test_a_body_keeps_its_joint_through_a_large_change():
	var body = add_at(RigidBody3D.new(), Vector3.ZERO)
	var volume = add_volume(new_model(Vector3i.ONE), {voxel_size = 0.1}, body)
	add_at(PinJoint3D.new(), Vector3.UP * 2).node_a = body.get_path()
	await ticks(3)
	volume.model = new_model(Vector3i.ONE * 8, func(cell): return (cell.x + cell.y + cell.z) % 2)
	await ticks(60)
	expect_height(body, 0.0)


func test_a_volume_and_a_world_follow_their_viewport_out_of_a_space_that_is_freed():
	var viewport = SubViewport.new()
	var world_3d = World3D.new()
	viewport.world_3d = world_3d
	add_child(viewport)
	add_volume(new_model(Vector3i.ONE * 2), {}, viewport)
	add_at(VoxelAnchor.new(), Vector3.ZERO, viewport)
	var world = add_flat_world({}, viewport)
	await settle(world)
	expect_eq(cast_down(Vector3.UP * 9), {})
	viewport.world_3d = null
	# Godot logs an error of its own if a World3D is freed while its viewport is still leaving it.
	world_3d = null
	expect_eq(QuarryInspector.count_bodies(world), 0)
	await ticks(5)
	expect_near(cast_down(Vector3.UP * 9).position, Vector3.UP * 2)
	expect_eq(cast_down(Vector3(4, 9, 4)).collider, world)
