extends "res://physics/bodies.gd"
## Tests that no body falls or tunnels through the terrain.

const SLOW_STAGE = """extends VoxelStageScript
func _generate(_chunk):
	OS.delay_msec(20)
"""


## A body that calls back into the world whenever it is moved.
class ReentrantBody:
	extends RigidBody3D

	var world

	func _notification(what):
		if what == NOTIFICATION_LOCAL_TRANSFORM_CHANGED:
			world.get_voxel(Vector3i.ZERO)


func test_it_runs_under_the_engine_that_was_asked_for():
	expect_eq(
		ProjectSettings.get_setting_with_override("physics/3d/physics_engine") == "Jolt Physics",
		is_jolt
	)


func test_200_bodies_far_apart_land_before_anything_has_loaded():
	for style in STYLES:
		var random = RandomNumberGenerator.new()
		random.seed = 6
		var world = add_world({style = style, seed = 6})
		var bodies = []
		for count in 200:
			var place = Vector3(random.randf_range(-700, 700), 0, random.randf_range(-700, 700))
			var add = add_character if count % 2 else add_crate
			bodies.append(add.call(Vector3(place.x, random.randf_range(161, 200), place.z)))
		var lowest = {}
		for second in 14:
			await ticks(60)
			for body in bodies:
				if world.intersect_ray(body.position, body.position):
					lowest[body] = lowest.get(body, 0) + 1
		# A body that has just hit the ground may be inside it for a tick.
		expect(lowest.values().all(func(count): return count < 2), lowest)
		var is_down = func(body):
			var box = AABB(body.position - Vector3.ONE * 1.5, Vector3.ONE * 3.0)
			return world.get_faces(box).size() > 0
		expect_eq(bodies.filter(is_down).size(), 200)
		expect_eq(world.get_stats().meshes, 0)
		clear()


func test_a_slow_generator_drops_nobody():
	var script = GDScript.new()
	script.source_code = SLOW_STAGE
	script.reload()
	for style in STYLES:
		var recipe = VoxelRecipe.create_flat(0)
		recipe.stages.append(script.new())
		var bodies = [add_crate(Vector3(0, 1.5, 0)), add_character(Vector3(3, 2, 0))]
		add_camera()
		add_world({recipe = recipe, style = style, view_distance = 256.0})
		await ticks(90)
		expect_height(bodies[0], 0.5)
		expect_height(bodies[1], 1.0)
		expect(bodies[1].is_on_floor())
		clear()


func test_no_speed_size_or_teleport_gets_through():
	for style in STYLES:
		add_flat_world({style = style})
		var pebble = SphereShape3D.new()
		pebble.radius = 0.05
		var bodies = [add_crate(Vector3(0, 40, 0)), add_crate(Vector3(99, 9, 0), pebble)]
		bodies.append_array([add_character(Vector3(0, 30, 99)), add_crate(Vector3(-99, 20, 0))])
		await ticks(2)
		bodies[0].apply_central_impulse(Vector3.DOWN * 450.0)
		bodies[1].linear_velocity.y = -60.0
		bodies[2].velocity.y = -2000.0
		bodies[3].position = Vector3(5000, 0.6, 5000)
		bodies[3].linear_velocity.y = -20.0
		await ticks(120)
		for at in 4:
			expect_height(bodies[at], [0.5, 0.05, 1.0, 0.5][at])
		clear()


func test_thin_turned_and_spinning_shapes_all_land():
	for style in STYLES:
		var world = add_flat_world({style = style})
		var random = RandomNumberGenerator.new()
		random.seed = 3
		var turn = func(): return Vector3(random.randf(), random.randf(), random.randf()) * TAU
		var colliders = []
		for at in 120:
			var shape = BoxShape3D.new()
			shape.size = [Vector3(1, 0.1, 0.3), Vector3(2, 0.05, 1), Vector3.ONE * 0.1][at % 3]
			var body = add_crate(
				Vector3(at % 12 * 9, random.randf_range(5, 40), at / 12 * 9), shape
			)
			colliders.append(body.get_child(0))
			body.rotation = turn.call()
			colliders[-1].rotation = turn.call() * (at % 2)
			if at % 3 == 2:
				colliders[-1].position.x = 1.0
				body.angular_velocity = turn.call() * 4.0
			body.set_notify_local_transform(true)
			body.set_script(ReentrantBody)
			body.world = world
		await ticks(420)
		var heights = colliders.map(func(collider): return collider.global_position.y)
		expect(heights.min() > -0.03 and heights.max() < 1.2, [heights.min(), heights.max()])
		clear()


func test_planks_that_are_hurled_at_rough_ground_come_to_rest():
	for style in STYLES:
		var world = add_world({style = style, seed = 3})
		var shape = BoxShape3D.new()
		shape.size = Vector3(1, 0.1, 0.3)
		var planks = []
		for at in 120:
			var ground = world.get_surface_point(Vector3(at % 12, 0, at / 12) * 12.0)
			planks.append(add_crate(ground + Vector3.UP * 8.0, shape))
			planks[-1].rotation = Vector3(at, at * 2, at * 3)
			planks[-1].linear_velocity = Vector3(sin(at) * 30.0, -15.0, cos(at * 5) * 30.0)
		await ticks(900)
		var speeds = planks.map(func(plank): return plank.linear_velocity.length())
		expect(speeds.max() < 15.0, speeds.max())
		clear()


func test_a_bullet_that_has_no_velocity_hits():
	for style in STYLES:
		add_flat_world({style = style})
		var shape = SphereShape3D.new()
		shape.radius = 0.05
		for at in 12:
			var bullet = add_at(
				with_shape(CharacterBody3D.new(), shape), Vector3(at * 40, 30 + at, 0)
			)
			for tick in 9:
				await ticks(1)
				bullet.move_and_collide(Vector3.DOWN * 400.0 / 60.0)
			expect(absf(bullet.position.y) < 0.2, bullet.position)
		clear()


func test_a_teleport_into_a_cave_is_left_alone():
	var world = add_flat_world()
	world.carve_box(AABB(Vector3(-3, -12, -3), Vector3(6, 6, 6)))
	var crate = add_crate(Vector3(0, 0.6, 0))
	await ticks(20)
	crate.position.y = -10.0
	await ticks(90)
	expect_height(crate, -11.5)


func test_a_sleeping_crate_falls_when_its_ground_goes():
	for style in STYLES:
		for is_tracked in [true, false]:
			var world = add_flat_world({style = style, track_bodies = is_tracked})
			add_at(VoxelAnchor.new(), Vector3.ZERO).view_distance = 0.0
			var crate = add_crate(Vector3(0, 0.55, 0))
			await ticks(120)
			expect(crate.sleeping)
			world.carve_box(AABB(Vector3(-4, -5, -4), Vector3(8, 9, 8)))
			await ticks(120)
			expect_height(crate, -4.5)
			world.collision_enabled = false
			await ticks(60)
			expect(crate.position.y < -6.0 and world.get_stats().colliders == 0)
			clear()


func test_ground_that_is_built_under_a_falling_body_is_there_for_its_next_step():
	add_camera()
	var world = add_flat_world({frame_budget_ms = 0.0})
	await settle(world)
	var crate = add_crate(Vector3(0, 20.6, 0))
	crate.linear_velocity.y = -10.0
	await ticks(1)
	world.fill_box(AABB(Vector3(-60, 0, -60), Vector3(120, 20, 120)), BRICK)
	await ticks(60)
	expect_height(crate, 20.5)


func test_the_edge_of_a_world_is_a_wall():
	for style in STYLES:
		add_flat_world({style = style, world_size = Vector2i(40, 40)})
		var crates = [add_crate(Vector3(0, 1, 0)), add_crate(Vector3(0, 300, 0))]
		var character = add_character(Vector3(5, 1, 5))
		crates[0].linear_velocity = Vector3(200, 0, 30)
		crates[1].linear_velocity = Vector3(-20, 0, -35)
		for tick in 200:
			character.velocity.z = 12.0
			await ticks(1)
		for body in crates + [character]:
			expect(Vector2(body.position.x, body.position.z).abs()[int(body != crates[0])] < 19.6)
			expect(body.position.y > 0.0, body.position)
		expect(character.position.z > 19.4)
		clear()
