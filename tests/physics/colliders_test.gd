extends "res://physics/bodies.gd"
## Tests where a world builds colliders, and how they behave.


func test_rays_and_contacts_report_the_world():
	for style in STYLES:
		add_camera()
		var world = add_flat_world({style = style})
		var ray = add_at(RayCast3D.new(), Vector3(9, 0.5, 9))
		var character = add_character(Vector3(0, 1.1, 0))
		var crate = add_crate(Vector3(4, 0.6, 0))
		crate.contact_monitor = true
		crate.can_sleep = false
		crate.max_contacts_reported = 4
		await expect_settles(world)
		await ticks(30)
		expect_eq(
			[ray.get_collider(), character.get_last_slide_collision().get_collider()],
			[world, world]
		)
		expect(crate.get_colliding_bodies() == [world])
		clear()


func test_a_ray_hits_in_the_first_tick_after_an_area_completes():
	for style in STYLES:
		var world = add_world({style = style, follow_camera = false})
		var ground = world.get_surface_point(Vector3(700.3, 0, -300.6))
		var box = AABB(ground, Vector3.ZERO).grow(20.0)
		var tasks = []
		for area in [box, box, AABB(Vector3(0, 150, 0), Vector3.ONE * 9.0)]:
			tasks.append(world.load_area(area))
			await tasks[-1].completed
			await ticks(1)
			expect(tasks[-1].error == OK and world.is_area_ready(area))
			expect_near(cast_down(ground + Vector3.UP * 9.0).position, ground)
		tasks.clear()
		await frames(30)
		expect_eq([world.get_stats().colliders, world.get_stats().rids], [0, 0])
		clear()


func test_physics_rays_agree_with_the_worlds_own_under_any_transform():
	for style in STYLES:
		var world = add_world({style = style, voxel_size = 0.5, collision_distance = 0.0})
		for transform in [
			Transform3D.IDENTITY,
			Transform3D(Basis.from_euler(Vector3(0.2, 1, 0)), Vector3(3, 4, 5)),
			Transform3D(Basis.from_scale(Vector3(-1, 2, 1)), Vector3.ZERO),
		]:
			world.transform = transform
			var middle = world.get_surface_point(Vector3.ZERO)
			world.carve_sphere(middle, 2.0)
			world.fill_sphere(middle + Vector3(3, 0, 0), 1.5, BRICK)
			var task = world.load_area(AABB(middle, Vector3.ZERO).grow(14.0))
			await task.completed
			await ticks(1)
			for turn in 50:
				var from = (
					middle + Vector3(sin(turn) * turn / 10.0, 12.0, cos(turn) * turn / 10.0 + 0.01)
				)
				var own = world.intersect_ray(from, from + Vector3.DOWN * 25.0)
				if not own.inside:
					expect(cast_down(from).position.distance_to(own.position) < 0.01, own)
		clear()


func test_a_far_character_has_a_floor_and_no_meshes():
	add_camera()
	var world = add_flat_world()
	await settle(world)
	var meshes = world.get_stats().meshes
	var character = add_character(Vector3(300, 2, 0))
	var ghost = add_character(Vector3(-300, 2, 0))
	ghost.collision_mask = 2
	await ticks(60)
	expect(character.is_on_floor() and world.get_stats().meshes == meshes)
	expect(cast_down(Vector3(303, 5, 0)) and not cast_down(Vector3(330, 5, 0)))
	expect(cast_down(Vector3(30, 5, 0)) and not cast_down(Vector3(60, 5, 0)))
	expect(not cast_down(Vector3(-298, 5, 0)))


func test_layers_visibility_and_the_tree():
	add_camera()
	var world = add_flat_world()
	await settle(world)
	world.hide()
	world.collision_layer = 4
	await ticks(2)
	expect(cast_down(Vector3.UP, 4) and not cast_down(Vector3.UP, 3))
	world.position.y = -3.0
	await ticks(2)
	expect_near(cast_down(Vector3.UP).position, Vector3.DOWN * 3.0)
	remove_child(world)
	expect(not cast_down(Vector3.UP))
	add_child(world)
	await expect_settles(world)
	expect(cast_down(Vector3.UP))
	world.recipe = VoxelRecipe.create_flat(-9)
	await expect_settles(world)
	expect_near(cast_down(Vector3.UP).position, Vector3.DOWN * 12.0)


func test_a_type_that_is_not_collidable_has_no_collider():
	for style in STYLES:
		var catalog = VoxelCatalog.create_default()
		add_camera()
		var world = add_flat_world({style = style, catalog = catalog})
		world.fill_box(AABB(Vector3(-3, 4, -3), Vector3(6, 2, 6)), BRICK)
		world.fill_box(AABB(Vector3(-3, 9, -3), Vector3(6, 3, 6)), world.find_type(&"snow"))
		for case in [["stone", 12.0], ["snow", 6.0], ["brick", 0.0]]:
			catalog.types[world.find_type(case[0]) - 1].collidable = case[0] == "stone"
			await expect_settles(world)
			var fall = world.move_box(AABB(Vector3(0, 20, 0), Vector3.ONE), Vector3.DOWN * 30.0)
			expect(absf(cast_down(Vector3(0.3, 20, 0.2)).position.y - case[1]) < 0.02, case)
			expect(absf(fall.motion.y + 20.0 - case[1]) < 0.02, fall)
		expect(world.intersect_ray(Vector3.UP * 20.0, Vector3.ZERO).position.y > 11.0)
		clear()


## GodotPhysics snags rigid bodies on the internal edges of any triangle mesh, so only the character
## is tested under it.
func test_frictionless_bodies_cross_20_chunk_borders_with_no_stop_or_hop():
	for style in STYLES:
		add_flat_world({style = style})
		var bodies = [add_character(Vector3(-330, 1.5, 0))]
		for shape in [BoxShape3D.new(), CapsuleShape3D.new()] if is_jolt else []:
			var body = add_crate(Vector3(-330, 1.5, bodies.size() * 5.3), shape)
			body.physics_material_override = PhysicsMaterial.new()
			body.physics_material_override.friction = 0.0
			body.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
			body.lock_rotation = shape is CapsuleShape3D
			bodies.append(body)
		await ticks(90)
		var rests = bodies.map(func(body): return body.position.y)
		for body in bodies:
			body.set(
				"velocity" if body is CharacterBody3D else "linear_velocity", Vector3.RIGHT * 11.0
			)
		var hop = 0.0
		for tick in 3700:
			await ticks(1)
			for at in bodies.size():
				hop = maxf(hop, absf(bodies[at].position.y - rests[at]))
		expect(hop < 0.035, hop)
		expect(
			bodies.all(func(body): return body.position.x > 335.0),
			bodies.map(func(it): return it.position)
		)
		clear()


func test_a_shot_is_found_and_its_crater_is_whole_at_the_loaded_edge():
	add_camera(Vector3(0, 5, 0))
	var world = add_flat_world()
	await settle(world)
	var shot = Vector3(0, 5, 0)
	var step = Vector3(1, -0.1, 0).normalized() * 300.0 / 60.0
	var hit = {}
	while not hit:
		hit = world.intersect_ray(shot, shot + step)
		shot += step
		await ticks(1)
	expect_near(hit.position, Vector3(50, 0, 0))
	world.carve_sphere(hit.position, 50.0)
	var crates = [10, 50, 90].map(func(x): return add_crate(Vector3(x, 0, 0)))
	await ticks(240)
	expect(crates.all(func(it): return absf(it.position.distance_to(hit.position) - 49.0) < 2.0))
	await expect_settles(world)


func test_four_anchors_and_500_bodies_stay_far_under_jolts_limit():
	var world = add_world({frame_budget_ms = 20.0})
	for at in 4:
		add_at(VoxelAnchor.new(), Vector3(at * 500, 0, 0)).view_distance = 0.0
	for at in 500:
		add_crate(world.get_surface_point(Vector3(at % 25, 0, at / 25) * 50.0) + Vector3.UP * 2.0)
	await expect_settles(world)
	await ticks(30)
	var bodies = QuarryInspector.count_bodies(world)
	expect(bodies > 500 and bodies < 2500, bodies)
