extends "res://test_case.gd"
## Tests adding, removing, transforming and extending the world node.


func test_leaving_and_returning_keeps_edits_and_leaks_nothing():
	add_camera()
	var world = add_flat_world()
	await settle(world)
	var rids = QuarryInspector.count_rids()
	OS.low_processor_usage_mode_sleep_usec = 0
	for trip in 100:
		world.set_voxel(Vector3i(trip % 10, -1, trip / 10), 0)
		remove_child(world)
		await frames(60)
		expect(not QuarryInspector.is_drawn(world) and not world.is_settled())
		add_child(world)
		await frames(1)
	OS.low_processor_usage_mode_sleep_usec = 1000
	await expect_settles(world)
	expect(QuarryInspector.is_drawn(world))
	expect_eq(world.get_voxels(Vector3i.DOWN, Vector3i(10, 1, 10)).count(0), 100)
	expect_eq(QuarryInspector.count_rids(), rids)


func test_added_and_removed_in_one_frame():
	add_camera()
	var world = add_world()
	var nodes = [world, add_volume(new_model(Vector3i.ONE)), add_at(BoidFlock.new(), Vector3.ZERO)]
	nodes.map(remove_child)
	await frames(2)
	expect_eq(world.get_stats().jobs_started, 0)
	for node in nodes:
		node.free()


func test_it_works_before_it_is_in_the_tree():
	var parent = Node3D.new()
	parent.position.y = 10.0
	var world = add_flat_world({}, parent)
	expect_eq(world.carve_box(AABB(Vector3(0, 9, 0), Vector3.ONE)).removed, {STONE: 1.0})
	add_child(parent)
	await frames(2)
	expect_eq(world.get_voxel(Vector3i.DOWN), 0)


func test_odd_scales_work_or_warn():
	add_camera()
	var world = add_flat_world()
	for odd in [Vector3(2, 0.5, 1), Vector3.ZERO, Vector3(1, 0, 1), -Vector3.ONE]:
		world.transform = Transform3D(Basis.from_scale(odd), Vector3.ZERO)
		await frames(2)
		await expect_settles(world)
		expect("voxel_size" in QuarryInspector.get_warnings(world)[0])
		var edit = world.carve_sphere(Vector3(0, -9, 0) * odd, 3.0)
		if odd.y == 0.0:
			expect_error("voxel_size")
		else:
			expect(edit.error == OK and world.get_voxel(Vector3i(0, -9, 0)) == 0)
	world.transform = Transform3D(Basis(Vector3.UP, 1.0).scaled(Vector3.ONE * 2), Vector3.ONE)
	expect_eq(QuarryInspector.get_warnings(world), PackedStringArray())


func test_a_script_may_extend_it():
	var script = GDScript.new()
	script.source_code = "extends VoxelWorld\nfunc _enter_tree(): set_process(false)"
	script.reload()
	add_camera()
	var world = add_world({script = script})
	await expect_settles(world)
	expect(world.get_stats().meshes > 0)
