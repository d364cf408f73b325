extends "res://test_case.gd"
## Tests `move_box`, `VoxelWalker` and navigation baking.

const STYLES = [VoxelWorld.STYLE_BLOCKY, VoxelWorld.STYLE_SMOOTH]
const NOWHERE = Vector3(0, NAN, 0)


func test_a_box_slides_along_what_stops_it():
	var world = add_flat_world({collision_enabled = false, voxel_size = 0.5})
	world.position = Vector3(2000, 10, 0)
	world.rotation.y = PI / 2.0
	world.fill_box(AABB(Vector3(2004, 10, -9), Vector3(1, 5, 18)), BRICK)
	var box = AABB(Vector3(2000, 12, 0), Vector3(1, 2, 0.5))
	var step = Vector3(0.1, 0.2, 0.3)
	expect_eq(
		world.move_box(box, step), {"motion": step, "normal": Vector3.ZERO, "collided": false}
	)
	var result = world.move_box(box, Vector3(9, -3, 2))
	expect_near(result.motion, Vector3(3, -2, 2))
	expect_near(result.normal, Vector3.LEFT)
	for push in 200:
		box.position += world.move_box(box, Vector3(0.37, -0.21, 0.01)).motion
	expect(box.position.distance_to(Vector3(2003, 10, 2)) < 0.01, box)


func test_a_walker_climbs_a_step_and_jumps_in_a_moved_world():
	for style in STYLES:
		var world = add_flat_world({style = style, position = Vector3(50, -20, 9)})
		world.rotation.y = 0.7
		world.set_voxels(Vector3i(3, 0, -2), Vector3i(9, 1, 4), _filled(36, BRICK))
		var walker = _add_walker(world, world.position + Vector3.UP)
		await _walk(walker, Vector3.ZERO, 30)
		expect(walker.is_on_floor() and walker.velocity == Vector3.ZERO)
		expect_near(walker.get_floor_normal(), Vector3.UP)
		await _walk(walker, world.basis.x * 8.0, 45)
		expect_near(world.to_local(walker.position), Vector3(6, 1, 0))
		walker.velocity.y = 6.0
		await _walk(walker, Vector3.ZERO, 5)
		expect(not walker.is_on_floor() and walker.position.y > -18.8)
		expect_eq([walker.get_floor_normal(), world.get_stats().colliders], [Vector3.ZERO, 0])


func test_a_walker_gets_out_of_new_ground_and_a_new_world():
	for style in STYLES:
		var world = add_flat_world({style = style})
		var walker = _add_walker(world, Vector3.ZERO)
		await _walk(walker, Vector3.ZERO, 3)
		world.fill_box(AABB(Vector3(-9, 0, -9), Vector3(18, 6, 18)), STONE)
		await _walk(walker, Vector3.ZERO, 3)
		expect(walker.is_on_floor() and absf(walker.position.y - 6.0) < 0.02, walker.position)
		world.recipe = VoxelRecipe.create_flat(40)
		await _walk(walker, Vector3.ZERO, 3)
		expect(walker.is_on_floor() and absf(walker.position.y - 40.0) < 0.02, walker.position)


func test_moving_the_origin_between_two_moves_moves_nobody():
	var world = add_flat_world()
	var walkers = [_add_walker(world, Vector3.ZERO), _add_walker(world, Vector3.RIGHT)]
	await _walk(walkers[1], Vector3.ZERO, 2)
	walkers[0].move_and_slide()
	position.y = -50.0
	walkers[1].move_and_slide()
	expect_near(walkers[1].position, Vector3.RIGHT)


func test_bad_input_is_one_error_and_moves_nothing():
	var world = add_flat_world()
	var unit = AABB(Vector3.ZERO, Vector3.ONE)
	for row in [
		["motion", unit, NOWHERE],
		["box.position", AABB(NOWHERE, Vector3.ONE), Vector3.ONE],
		["box is too large", unit.grow(64.0), Vector3.ONE],
	]:
		expect_eq(world.move_box(row[1], row[2]), {})
		expect_error(row[0])
	var walker = _add_walker(world, Vector3.UP)
	for row in [
		[walker, "size", Vector3.ZERO],
		[walker, "step_height", -1.0],
		[walker, "floor_max_angle", 45.0],
		[world, "collision_distance", NAN]
	]:
		var before = row[0].get(row[1])
		row[0].set(row[1], row[2])
		expect_error(row[1])
		expect_eq(row[0].get(row[1]), before)
	walker.velocity = NOWHERE
	expect(not walker.move_and_slide())
	expect_error("velocity")
	world.free()
	await _walk(walker, Vector3.ZERO, 3)
	expect_error("world is not set")
	expect(walker.position == Vector3.UP and walker.world == null)


## Follows the navigation example in `docs/collision.md`.
func test_faces_bake_into_a_navigation_mesh_that_goes_round_a_wall():
	for style in STYLES:
		var world = add_flat_world({style = style})
		world.fill_box(AABB(Vector3(-1, 0, -8), Vector3(2, 4, 16)), BRICK)
		var box = AABB(Vector3.ONE * -16.0, Vector3.ONE * 32.0)
		var source = NavigationMeshSourceGeometryData3D.new()
		source.add_faces(world.get_faces(box), Transform3D.IDENTITY)
		var mesh = NavigationMesh.new()
		mesh.filter_baking_aabb = box
		mesh.agent_max_climb = 1.0
		NavigationServer3D.bake_from_source_geometry_data(mesh, source)
		var region = add_at(NavigationRegion3D.new(), Vector3.ZERO)
		region.navigation_mesh = mesh
		var path = []
		while path.is_empty() or path[-1].x < 5.0:
			await get_tree().physics_frame
			var map = region.get_navigation_map()
			if NavigationServer3D.map_get_iteration_id(map) > 0:
				path = Array(
					NavigationServer3D.map_get_path(map, Vector3.LEFT * 6, Vector3.RIGHT * 6, true)
				)
		expect(path.any(func(point): return absf(point.z) > 8.0), path)
		expect(path.all(func(point): return point.y < 1.0), path)
		region.free()
		await frames(20)


func _add_walker(world, place):
	var walker = add_at(VoxelWalker.new(), place)
	walker.world = world
	return walker


func _walk(walker, horizontal_velocity, ticks):
	for tick in ticks:
		await get_tree().physics_frame
		walker.velocity = horizontal_velocity + Vector3.UP * (walker.velocity.y - 20.0 / 60.0)
		walker.move_and_slide()


func _filled(count, type):
	var types = PackedInt32Array()
	types.resize(count)
	types.fill(type)
	return types
