extends "res://physics/bodies.gd"
## Tests worlds that are open below, or at their sides.


func test_without_walls_bodies_and_walkers_leave_by_the_edge():
	for style in STYLES:
		add_camera()
		var world = add_flat_world({style = style, world_size = Vector2i(16, 16)})
		for has_walls in [true, false, true]:
			world.set_voxel(Vector3i.ONE, BRICK)
			world.edge_walls = has_walls
			await expect_settles(world)
			var crate = add_crate(Vector3(6, 3, 0))
			crate.linear_velocity.x = 8.0
			var walker = VoxelWalker.new()
			walker.world = world
			add_at(walker, Vector3(0, 0.1, 6))
			for tick in 30:
				await ticks(1)
				walker.velocity = Vector3(0, -2, 8)
				walker.move_and_slide()
			var box = world.move_box(AABB(Vector3(-6, 1, 0), Vector3.ONE), Vector3.LEFT * 9.0)
			expect_eq([crate.position.x < 8.0, walker.position.z < 8.0], [has_walls, has_walls])
			expect_eq([box.collided, world.get_voxel(Vector3i.ONE)], [has_walls, BRICK])
			crate.free()
			walker.free()
		clear()


func test_without_bedrock_a_crate_falls_through_a_hole_in_the_lowest_layer():
	for style in STYLES:
		add_camera()
		var world = add_flat_world({style = style, min_height = -4, bedrock_enabled = false})
		expect_eq([-5, -4].map(func(y): return world.get_voxel(Vector3i(0, y, 0))), [0, STONE])
		world.carve_sphere(Vector3(0, -2, 0), 5.0)
		await expect_settles(world)
		var crates = [add_crate(Vector3(0, 1, 0)), add_crate(Vector3(9, 1, 0))]
		await ticks(120)
		expect(crates[0].position.y < -12.0, crates[0].position)
		expect_height(crates[1], 0.5)
		expect_near(
			world.intersect_ray(Vector3(9.5, -20, 0.5), Vector3(9.5, 9, 0.5)).position,
			Vector3(9.5, -4, 0.5)
		)
		clear()


func test_an_island_floats_and_a_rock_that_is_cut_from_it_falls():
	var stage = VoxelStageFormula.new()
	stage.formula = "distance = min(length(x, y, z) - 12, length(x - 16, y, z) - 5)"
	var world = add_world({recipe = VoxelRecipe.new(), bedrock_enabled = false})
	world.recipe.stages.append(stage)
	world.collapse_enabled = true
	world.carve_sphere(Vector3(0, 12, 0), 2.0)
	await expect_settles(world)
	expect_eq([0, 18].map(func(x): return world.get_voxel(Vector3i(x, 0, 0))), [STONE, STONE])
	world.carve_box(AABB(Vector3(10, -9, -9), Vector3(3, 18, 18)))
	await expect_settles(world)
	expect_eq([0, 18].map(func(x): return world.get_voxel(Vector3i(x, 0, 0))), [STONE, 0])
