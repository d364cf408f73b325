extends "res://test_case.gd"
## Tests `VoxelWorld.intersect_ray`.


func test_a_hit_describes_the_face():
	var hit = add_flat_world().intersect_ray(Vector3(-0.5, 4, 70.25), Vector3(-0.5, -4, 70.25))
	var expected = {
		"position": Vector3(-0.5, 0, 70.25),
		"normal": Vector3.UP,
		"cell": Vector3i(-1, -1, 70),
		"adjacent_cell": Vector3i(-1, 0, 70),
		"type": STONE,
		"inside": false,
	}
	expect_eq(hit, expected)


func test_zero_and_negative_zero_components():
	var world = add_flat_world()
	var start = Vector3i(0, 20, 0)
	for axis in [Vector3.RIGHT, Vector3.UP, Vector3.BACK]:
		for direction in [axis, -axis]:
			world.set_voxel(start + Vector3i(direction * 5), BRICK)
			var hit = world.intersect_ray(Vector3(start), Vector3(start) + direction * 9)
			expect_eq([hit.cell, hit.normal], [start + Vector3i(direction * 5), -direction])


func test_rays_that_go_nowhere_miss():
	var world = add_flat_world()
	var eye = Vector3(0.5, 3, 0.5)
	for to in [eye, eye + Vector3.DOWN * 2.9, Vector3(1, 3e38, 1), Vector3(3e38, 3, -3e38)]:
		expect_eq(world.intersect_ray(eye, to), {})
	expect_eq(world.intersect_ray(Vector3.ONE * 3e38, Vector3.ONE * -3e38), {})


func test_a_ray_ends_after_8192_cells():
	var world = add_flat_world()
	expect_eq(world.intersect_ray(Vector3(0, 8191, 0), Vector3.DOWN * 1e30).get("type"), STONE)
	expect_eq(world.intersect_ray(Vector3(0, 8193, 0), Vector3.DOWN * 1e30), {})


func test_from_inside_no_other_cell_is_offered():
	var world = add_flat_world()
	var eye = Vector3(0.5, -0.5, 0.5)
	for to in [eye, eye + Vector3.UP * 9]:
		var hit = world.intersect_ray(eye, to)
		expect_eq([hit.inside, hit.position, hit.normal], [true, eye, Vector3.ZERO])
		expect_eq([hit.cell, hit.adjacent_cell], [Vector3i(0, -1, 0), Vector3i(0, -1, 0)])
