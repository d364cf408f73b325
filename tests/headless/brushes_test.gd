extends "res://test_case.gd"
## Tests the carve, fill and paint brushes.


func test_a_sphere_takes_the_cells_whose_centres_it_holds():
	var world = add_flat_world()
	var center = Vector3(31.2, -20.7, -0.4)
	var edit = world.carve_sphere(center, 4.3)
	var inside = 0
	for index in 16 * 16 * 16:
		var cell = Vector3i(index % 16, index / 256, index / 16 % 16) + Vector3i(23, -29, -8)
		var is_inside = world.map_to_global(cell).distance_to(center) <= 4.3
		expect_eq(world.get_voxel(cell), 0 if is_inside else STONE)
		inside += int(is_inside)
	expect_eq([edit.error, edit.removed, edit.added], [OK, {STONE: float(inside)}, {}])
	expect_eq(world.fill_sphere(center, 4.3, BRICK).added, {BRICK: float(inside)})


func test_a_capsule_takes_what_spheres_along_it_would():
	var worlds = [add_flat_world(), add_flat_world()]
	var ends = [Vector3(-4.2, -3.1, 0.3), Vector3(5.3, -8.4, 2.2)]
	var removed = worlds[0].carve_capsule(ends[0], ends[1], 2.1).removed[STONE]
	for step in 401:
		removed -= worlds[1].carve_sphere(ends[0].lerp(ends[1], step / 400.0), 2.1).removed.get(
			2, 0
		)
	var cells = worlds.map(func(it): return it.get_voxels(Vector3i.ONE * -12, Vector3i.ONE * 24))
	expect(removed == 0.0 and cells[0] == cells[1])


func test_paint_changes_types_and_no_density():
	var world = add_flat_world()
	var edit = world.paint_sphere(Vector3.ZERO, 1.0, BRICK)
	expect_eq([edit.removed, edit.added], [{STONE: 4.0}, {BRICK: 4.0}])
	expect_eq([world.get_density(Vector3i.DOWN), world.get_voxel(Vector3i.ZERO)], [160, 0])


func test_yield_is_in_cubic_metres():
	var world = add_flat_world({voxel_size = 0.5})
	var box = AABB(Vector3(-1, -1, -1), Vector3(2, 3, 2))
	var edit = world.fill_box(box, BRICK)
	expect_eq([edit.removed, edit.added], [{STONE: 4.0}, {BRICK: 12.0}])
	expect_eq(world.carve_box(box).removed, {BRICK: 12.0})
	edit = world.carve_box(box)
	expect_eq([edit.error, edit.size, edit.removed], [OK, Vector3i.ZERO, {}])


func test_a_box_leaves_out_centres_on_its_far_faces():
	var world = add_flat_world()
	var cell = Vector3i(3, -5, -7)
	expect_eq(world.carve_box(AABB(world.map_to_global(cell), Vector3.ONE)).removed, {STONE: 1.0})
	expect_eq(world.get_voxel(cell), 0)


func test_strength_limits_each_change():
	var world = add_flat_world()
	var densities = []
	for stroke in 3:
		world.carve_sphere(Vector3(0.5, -9.5, 0.5), 3.0, 0.2)
		densities.append(world.get_density(Vector3i(0, -10, 0)))
	expect_eq(densities, [204, 153, 102])


func test_a_shape_moved_by_whole_chunks_is_identical():
	var world = add_flat_world()
	var shapes = []
	for corner in [Vector3i(64, 64, 64), Vector3i(-96, 32, -32)]:
		world.fill_sphere(Vector3(corner) + Vector3(0.25, -0.5, 1), 6.5, BRICK)
		shapes.append(world.get_voxels(corner - Vector3i.ONE * 8, Vector3i.ONE * 16))
	expect(shapes[0].count(BRICK) > 1000)
	expect_eq(shapes[1], shapes[0])


func test_a_hole_is_at_the_hit_under_a_moved_and_rotated_parent():
	var parent = add_at(Node3D.new(), Vector3(100, -7, 33))
	parent.rotation = Vector3(0.3, 1.1, -0.2)
	var world = add_flat_world({voxel_size = 0.25}, parent)
	var up = parent.basis.y
	var ground = parent.to_global(Vector3(3.1, 0, -2.1))
	var hit = world.intersect_ray(ground + up * 5.0, ground - up * 5.0)
	expect_near(hit.position, ground)
	expect_near(hit.normal, up)
	var volume = world.carve_sphere(hit.position, 2.0).removed[STONE]
	expect(absf(volume / (2.0 / 3.0 * PI * 8.0) - 1.0) < 0.03, volume)
	expect_near(world.intersect_ray(ground, ground - up * 5.0).position, ground - up * 2.0)


func test_edits_in_ready_apply_whole_and_in_order():
	add_camera()
	var world = VoxelWorld.new()
	world.recipe = VoxelRecipe.create_flat(0)
	world.view_distance = 48.0
	var dig = func():
		world.fill_box(AABB(Vector3(0, 0, 0), Vector3(2048, 1, 1)), BRICK)
		world.carve_box(AABB(Vector3(1, 0, 0), Vector3(2046, 1, 1)))
	world.ready.connect(dig)
	add_child(world)
	await expect_settles(world)
	var row = world.get_voxels(Vector3i.ZERO, Vector3i(2048, 1, 1))
	expect_eq([row[0], row[-1], row.count(0)], [BRICK, BRICK, 2046])


func test_the_signal_covers_what_changed():
	var world = add_flat_world()
	var boxes = []
	world.voxels_changed.connect(func(from, size): boxes.append([from, size]))
	world.set_voxel(Vector3i(-1, 5, 2), BRICK)
	world.set_voxel(Vector3i(-1, 5, 2), BRICK)
	var edit = world.carve_sphere(Vector3(0, -9, 0), 2.0)
	expect_eq(boxes, [[Vector3i(-1, 5, 2), Vector3i.ONE], [edit.from, edit.size]])
	expect(AABB(edit.from, edit.size).encloses(AABB(Vector3(-2, -11, -2), Vector3.ONE * 4)))
