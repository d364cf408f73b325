extends "res://test_case.gd"
## Tests that each invalid argument logs one error that names it, and changes nothing.

const HERE = Vector3(0, -1, 0)
const NOWHERE = Vector3(0, NAN, 0)
const ONE = Vector3i.ONE


func test_brushes():
	var world = _add_world_that_must_not_change()
	for row in [
		["center", world.carve_sphere.bind(NOWHERE, 1.0)],
		["center", world.carve_sphere.bind(Vector3(3e38, 0, 0), 1.0)],
		["center", world.carve_sphere.bind(Vector3(0, 40000, 0), 1.0)],
		["radius", world.carve_sphere.bind(HERE, -1.0)],
		["radius", world.carve_sphere.bind(HERE, NAN)],
		["radius", world.carve_sphere.bind(HERE, INF)],
		["radius", world.carve_sphere.bind(HERE, 257.0)],
		["radius", world.carve_sphere.bind(HERE, 1e308)],
		["strength", world.carve_sphere.bind(HERE, 1.0, 1.1)],
		["strength is 1e300,", world.carve_sphere.bind(HERE, 1.0, 1e300)],
		["radius is -1e300,", world.carve_sphere.bind(HERE, -1e300)],
		["strength", world.fill_sphere.bind(HERE, 1.0, BRICK, NAN)],
		["type", world.fill_sphere.bind(HERE, 1.0, 65536 + BRICK)],
		["type", world.fill_box.bind(AABB(HERE, ONE), -1)],
		["from", world.carve_capsule.bind(NOWHERE, HERE, 1.0)],
		["to", world.carve_capsule.bind(HERE, NOWHERE, 1.0)],
		["radius", world.carve_capsule.bind(HERE, HERE, -1.0)],
		["is too large", world.carve_capsule.bind(HERE, Vector3(3e38, 0, 0), 1.0)],
		["strength", world.carve_capsule.bind(HERE, HERE, 1.0, -0.1)],
		["air", world.paint_sphere.bind(HERE, 1.0, 0)],
		["type", world.paint_sphere.bind(HERE, 1.0, 4000)],
		["radius", world.smooth_sphere.bind(HERE, 257.0)],
		["strength", world.smooth_sphere.bind(HERE, 1.0, 2.0)],
		["power", world.strike.bind(-ONE, -1.0)],
		["power", world.strike.bind(-ONE, NAN)],
		["cell", world.strike.bind(Vector3i.MIN)],
		["box.size", world.carve_box.bind(AABB(HERE, -ONE))],
		["box.size", world.carve_box.bind(AABB(HERE, Vector3.INF))],
		["box.position", world.carve_box.bind(AABB(NOWHERE, ONE))],
		["box is too large", world.carve_box.bind(AABB(HERE, ONE * 513))],
	]:
		var edit = row[1].call()
		expect_eq([edit.error, edit.removed, edit.size], [ERR_INVALID_PARAMETER, {}, ONE * 0])
		expect_error(row[0])


func test_writes():
	var world = _add_world_that_must_not_change()
	for row in [
		["type", world.set_voxel.bind(ONE, 4000)],
		["density", world.set_voxel.bind(ONE, BRICK, 256)],
		["density", world.set_voxel.bind(ONE, BRICK, -2)],
		["density", world.set_voxel.bind(ONE, 0, 200)],
		["cell", world.set_voxel.bind(Vector3i.MAX, BRICK)],
		["size", world.set_voxels.bind(ONE, Vector3i(-1, -1, 1), PackedInt32Array([BRICK]))],
		["size", world.set_voxels.bind(ONE, Vector3i.MAX, PackedInt32Array())],
		["from", world.set_voxels.bind(Vector3i.MIN, ONE, PackedInt32Array([BRICK]))],
		["types", world.set_voxels.bind(ONE, ONE * 2, PackedInt32Array([BRICK]))],
		["types", world.set_voxels.bind(ONE, Vector3i(2, 1, 1), PackedInt32Array([BRICK, -3]))],
	]:
		expect_eq(row[1].call(), ERR_INVALID_PARAMETER)
		expect_error(row[0])


func test_queries():
	var world = _add_world_that_must_not_change()
	for row in [
		["size", world.get_voxels.bind(ONE, -ONE), PackedInt32Array()],
		["size", world.get_voxels.bind(ONE, ONE * 257), PackedInt32Array()],
		["position", world.global_to_map.bind(NOWHERE), Vector3i.ZERO],
		["position", world.get_surface_point.bind(NOWHERE), Vector3.ZERO],
		["from", world.intersect_ray.bind(NOWHERE, HERE), {}],
		["to is", world.intersect_ray.bind(HERE, Vector3.INF), {}],
		["box.size", world.get_faces.bind(AABB(HERE, -ONE)), PackedVector3Array()],
		["box is too large", world.get_faces.bind(AABB(HERE, ONE * 999)), PackedVector3Array()],
		["box", world.is_area_ready.bind(AABB(NOWHERE, ONE)), false],
		["box", world.is_area_ready.bind(AABB(Vector3(1e12, 0, 0), ONE)), false],
		["position", world.global_to_map.bind(Vector3(1e30, 0, 0)), Vector3i.ZERO],
		["height", func(): return VoxelRecipe.create_flat(1 << 40), null],
	]:
		expect(row[1].call() == row[2], row[0])
		expect_error(row[0])


func test_empty_and_huge_boxes_return_at_once():
	var world = _add_world_that_must_not_change()
	var sheet = Vector3i(0, 0x7FFFFFFF, 0x7FFFFFFF)
	expect_eq(world.get_voxels(ONE, sheet), PackedInt32Array())
	expect_eq(world.set_voxels(ONE, sheet, []), OK)
	expect_eq(world.carve_sphere(HERE, 0.0).error, OK)
	expect_eq(world.is_area_ready(AABB(Vector3.ONE * -1e30, Vector3.ONE * 3e30)), false)


func test_areas():
	var world = _add_world_that_must_not_change()
	for box in [AABB(NOWHERE, ONE), AABB(HERE, -ONE), AABB(HERE, Vector3(1e8, 1, 1))]:
		var task = world.load_area(box)
		expect_error("box")
		await task.completed
		expect_eq(task.error, ERR_INVALID_PARAMETER)


func test_properties_keep_their_old_values():
	var world = add_flat_world()
	var anchor = add_at(VoxelAnchor.new(), HERE)
	for row in [
		[world, "voxel_size", [0.0, -1.0, NAN, INF, 1e-30]],
		[world, "view_distance", [-1.0, NAN, INF, 2049.0]],
		[world, "min_height", [-32769, 1 << 32]],
		[world, "max_height", [32769]],
		[world, "world_size", [Vector2i(-1, 0), Vector2i.MAX]],
		[world, "thread_count", [-1, 100000]],
		[world, "frame_budget_ms", [-1.0, NAN]],
		[anchor, "view_distance", [-2.0, NAN]],
	]:
		for value in row[2]:
			var old = row[0].get(row[1])
			row[0].set(row[1], value)
			expect_error(row[1])
			expect_eq(row[0].get(row[1]), old)


func test_a_view_past_the_limit_is_reported_once():
	var world = add_flat_world({view_distance = 1e9})
	add_camera()
	await frames(5)
	expect_error("view_distance")
	expect("view_distance" in QuarryInspector.get_warnings(world)[0])
	world.view_distance = 32.0
	await expect_settles(world)


func _add_world_that_must_not_change():
	var world = add_flat_world()
	world.voxels_changed.connect(func(from, _size): failures.append("cells changed at %s" % from))
	return world


func test_a_long_thin_box_is_refused_by_its_chunks():
	var world = add_flat_world()
	var size = Vector3i(1 << 22, 1, 1)
	var types = PackedInt32Array()
	types.resize(size.x)
	var region = add_flat_world({world_size = Vector2i(8, 8)}).export_region(Vector3i.ZERO, size)
	for call in [
		world.fill_box.bind(AABB(Vector3.ZERO, size), BRICK),
		world.carve_capsule.bind(Vector3.ZERO, Vector3(size), 0.5),
		world.get_faces.bind(AABB(Vector3.ZERO, size)),
		world.get_voxels.bind(Vector3i.ZERO, size),
		world.set_voxels.bind(Vector3i.ZERO, size, types),
		world.export_region.bind(Vector3i.ZERO, size),
		world.import_region.bind(region),
		world.paste_model.bind(VoxelModel.create(Vector3i(1 << 21, 1, 1)), Vector3i.ONE),
	]:
		call.call()
		expect_error("chunks, and the limit is 65536")
	expect_eq(world.get_stats().cell_bytes, 0)
