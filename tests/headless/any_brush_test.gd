extends "res://manual_case.gd"
## Tests `apply_brush` and bulk densities.

const LiquidTypes = preload("res://liquid_types.gd")
const FROM = Vector3i(-12, -12, -12)
const SIZE = Vector3i(24, 24, 24)
const TILTED = Transform3D(
	Basis(Vector3(1.2, 0.4, 0), Vector3(-0.3, 0.9, 0.2), Vector3(0.1, 0, -0.8)),
	Vector3(0.31, -0.27, 0.13)
)


func test_each_shape_takes_the_cells_whose_centres_are_inside():
	var wedge = [Vector3(-6, -3, -4), Vector3(6, -3, -4), Vector3(6, 3, -4)]
	wedge += wedge.map(func(it): return it + Vector3.BACK * 8.0) + [Vector3(3, -2, 0)]
	var in_box = func(it): return AABB(Vector3(-6, -3, -4), Vector3(12, 6, 8)).has_point(it)
	var cases = {
		_with(SphereShape3D.new(), {radius = 6.0}): func(it): return it.length() < 6.0,
		_with(BoxShape3D.new(), {size = Vector3(12, 6, 8)}): in_box,
		_with(BoxMesh.new(), {size = Vector3(12, 6, 8)}): in_box,
		_with(CapsuleShape3D.new(), {height = 14.0, radius = 3.0}):
		func(it): return it.distance_to(Vector3.UP * clampf(it.y, -4.0, 4.0)) < 3.0,
		_with(CylinderShape3D.new(), {radius = 5.0, height = 7.0}):
		func(it): return absf(it.y) < 3.5 and it.slide(Vector3.UP).length() < 5.0,
		_with(ConvexPolygonShape3D.new(), {points = wedge}):
		func(it): return in_box.call(it) and it.y < it.x / 2.0,
	}
	for outline in cases:
		var world = add_flat_world({recipe = VoxelRecipe.create_flat(-50)})
		var brush = _brush(outline, {mode = VoxelBrush.MODE_FILL, type = STONE})
		var added = world.apply_brush(brush, TILTED).added[STONE]
		var types = world.get_voxels(FROM, SIZE)
		var wrong = 0
		for at in types.size():
			var center = Vector3(FROM + Vector3i(at % 24, at / 576, at / 24 % 24)) + Vector3.ONE / 2
			wrong += int((types[at] != 0) != cases[outline].call(TILTED.affine_inverse() * center))
		# A mesh's corners are rounded to 1/256 of a cell.
		expect(added > 150 and wrong <= (5 if outline is Mesh else 0), [outline, added, wrong])
		brush.mode = VoxelBrush.MODE_CARVE
		expect_eq(world.apply_brush(brush, TILTED).removed, {STONE: added})
		world.free()


func test_a_sphere_and_a_box_do_what_the_released_brushes_do():
	var worlds = [add_flat_world(), add_flat_world()]
	var center = Vector3(0.3, -1.2, 0.7)
	worlds[0].carve_sphere(center, 5.0)
	worlds[0].fill_box(AABB(Vector3(-3, -3, -3), Vector3(5, 5, 5)), BRICK)
	worlds[0].smooth_sphere(center, 5.0)
	var ball = _brush(_with(SphereShape3D.new(), {radius = 5.0}))
	var box = _brush(BoxShape3D.new(), {mode = VoxelBrush.MODE_FILL, type = BRICK})
	worlds[1].apply_brush(ball, Transform3D(Basis(), center))
	worlds[1].apply_brush(box, Transform3D(Basis() * 5.0, Vector3.ONE * -0.5))
	ball.mode = VoxelBrush.MODE_SMOOTH
	worlds[1].apply_brush(ball, Transform3D(Basis(), center))
	expect_eq(worlds[1].export_region(FROM, SIZE), worlds[0].export_region(FROM, SIZE))


func test_a_mesh_works_with_holes_overlaps_flipped_faces_and_two_sides():
	var whole = _with(SphereMesh.new(), {radius = 9.0, height = 18.0}).get_faces()
	var damaged = {holes = [], flipped = [], two_sided = [], overlapping = Array(whole)}
	for at in range(0, whole.size(), 3):
		var face = [whole[at], whole[at + 1], whole[at + 2]]
		var back = [face[0], face[2], face[1]]
		damaged.holes.append_array(face if face[0].y > -7.0 and at % 150 else [])
		damaged.flipped.append_array(back if at % 90 == 0 else face)
		damaged.two_sided.append_array(face + back)
		damaged.overlapping.append_array(face.map(func(it): return it * 0.5 + Vector3.ONE))
	var exact = add_flat_world({recipe = VoxelRecipe.create_flat(50)})
	var volume = exact.carve_sphere(Vector3.ZERO, 9.0).removed[STONE]
	for kind in damaged:
		var world = add_flat_world({recipe = VoxelRecipe.create_flat(50)})
		var shape = ConcavePolygonShape3D.new()
		shape.set_faces(damaged[kind])
		var removed = world.apply_brush(_brush(shape), Transform3D()).removed[STONE]
		expect(
			absf(removed / volume - 1.0) < (0.06 if kind == "holes" else 0.02),
			[kind, removed, volume]
		)
		for y in range(8, 12):
			var cell = Vector3i(1, y, 2)
			expect(absi(world.get_density(cell) - exact.get_density(cell)) < 4, [kind, y])


func test_a_weak_brush_digs_as_much_at_any_frame_rate():
	for rate in [30, 60, 144, 240]:
		var world = add_flat_world()
		var brush = _brush(SphereShape3D.new(), {strength = 0.3 / rate})
		for frame in rate:
			world.apply_brush(brush, Transform3D(Basis() * 8.0, Vector3.DOWN * 10.0))
		var dug = 255 - world.get_density(Vector3i(0, -10, 0))
		expect(absf(dug - 76.5) < 2.0, [rate, dug])


func test_falloff_toughness_and_filters_decide_each_cells_share():
	var world = add_flat_world({recipe = VoxelRecipe.create_flat(50)})
	var toughness = VoxelCatalog.create_default().types[STONE - 1].toughness
	var place = Transform3D(Basis() * 16.0, Vector3.ONE / 2.0)
	for outline in [SphereShape3D.new(), SphereMesh.new()]:
		world.fill_box(AABB(FROM, SIZE), STONE)
		world.apply_brush(_brush(outline, {strength = 0.4, falloff = 1.0}), place)
		var dug = [0, 4, 8].map(func(x): return 255 - world.get_density(Vector3i(x, 0, 0)))
		expect(dug[0] > 90 and dug[1] in range(20, 62) and dug[2] <= 1, dug)
	world.fill_box(AABB(FROM, SIZE), STONE)
	world.apply_brush(_brush(SphereShape3D.new(), {strength = 0.4, use_toughness = true}), place)
	expect(toughness > 1 and absf(255 - world.get_density(Vector3i.ZERO) - 102.0 / toughness) < 1.0)

	world.set_voxels(Vector3i.ZERO, Vector3i(3, 1, 1), [0, BRICK, 3])
	var types_after = func(properties):
		world.set_voxels(Vector3i.ZERO, Vector3i(3, 1, 1), [0, BRICK, 3])
		world.apply_brush(_brush(SphereShape3D.new(), properties), place)
		return Array(world.get_voxels(Vector3i.ZERO, Vector3i(3, 1, 1)))
	var fill = {mode = VoxelBrush.MODE_FILL, type = STONE}
	expect_eq(types_after.call(fill.merged({keep_types = [BRICK]})), [STONE, BRICK, STONE])
	expect_eq(types_after.call(fill.merged({only_types = [3]})), [0, BRICK, STONE])
	expect_eq(types_after.call(fill.merged({only_types = [0]})), [STONE, BRICK, 3])
	expect_eq(types_after.call({only_types = [3]}), [0, BRICK, 0])
	var paint = _brush(
		SphereShape3D.new(), {mode = VoxelBrush.MODE_PAINT, type = 4, strength = 0.25}
	)
	var painted = world.apply_brush(paint, place).added[4]
	expect(absf(painted / 2109.0 - 0.25) < 0.04, painted)


func test_the_manuals_plot_is_level_and_its_ramp_slopes():
	var world = add_world({style = VoxelWorld.STYLE_SMOOTH})
	var game = add_game(example("docs/brushes.md", "func level_plot("), {world = world})
	var center = world.get_surface_point(Vector3(40, 0, 40))
	game.level_plot(center)
	for offset in [Vector3.ZERO, Vector3(4, 0, 3), Vector3(-5, 0, -2)]:
		var hit = world.intersect_ray(
			center + offset + Vector3.UP * 3, center + offset + Vector3.DOWN
		)
		expect(hit.position.distance_to(center + offset) < 0.02, hit)
	var top = center + Vector3(30, 40, 0)
	game.build_ramp(top, top + Vector3(20, 8, 0))
	expect(absf(world.get_surface_point(top + Vector3.RIGHT * 10).y - top.y - 4.0) < 0.1)


func test_the_manuals_drill_spares_bricks():
	var world = add_flat_world()
	var game = add_game(example("docs/brushes.md", "func drill("), {world = world})
	world.set_voxel(Vector3i(0, -5, 0), BRICK)
	for frame in 300:
		game.drill(Vector3(0.5, -4.5, 0.5), 1.0 / 60.0)
	expect_eq(Array(world.get_voxels(Vector3i(0, -5, 0), Vector3i(2, 1, 1))), [BRICK, 0])


func test_a_fill_pours_a_liquid():
	var world = add_flat_world({catalog = LiquidTypes.catalog()})
	var brush = _brush(BoxShape3D.new(), {mode = VoxelBrush.MODE_FILL, type = LiquidTypes.WATER})
	world.apply_brush(brush, Transform3D(Basis() * 4.0, Vector3.ZERO))
	expect(world.sample_liquid(Vector3.ONE).size() > 0 and world.get_voxel(-Vector3i.ONE) == STONE)
	expect(world.sample_liquid(Vector3.ONE * 2.5).is_empty())


func test_densities_are_read_and_written_in_bulk():
	var world = add_flat_world()
	world.set_voxel(Vector3i(1, -1, 0), BRICK)
	var box = [Vector3i(0, -1, 0), Vector3i(2, 2, 1)]
	var densities = PackedByteArray([90, 200, 140, 7])
	expect_eq(world.set_densities(box[0], box[1], densities), OK)
	expect_eq(world.get_densities(box[0], box[1]), densities)
	expect_eq([world.get_density(Vector3i.ZERO), world.get_voxel(Vector3i(1, -1, 0))], [140, BRICK])
	expect_eq(Array(world.get_voxels(box[0], box[1])), [0, BRICK, STONE, 0])
	expect_eq(world.set_densities(box[0], box[1], [1]), ERR_INVALID_PARAMETER)
	expect_error("densities has 1 entries")


func test_a_bad_brush_changes_nothing():
	var world = add_flat_world()
	var flat = _with(ConvexPolygonShape3D.new(), {points = [Vector3.ZERO, Vector3.ONE, Vector3.UP]})
	var cases = [
		[null, Basis(), "brush is null"],
		[VoxelBrush.new(), Basis(), "no shape and no mesh"],
		[_brush(WorldBoundaryShape3D.new()), Basis(), "has no inside"],
		[_brush(flat), Basis(), "has no volume"],
		[_brush(ArrayMesh.new()), Basis(), "has no volume"],
		[_brush(BoxMesh.new()), Basis() * 1000.0, "too large"],
		[_brush(BoxShape3D.new()), Basis() * 1000.0, "too large"],
		[_brush(BoxShape3D.new()), Basis() * 0.0, "scale of zero"],
		[_brush(BoxShape3D.new(), {mode = VoxelBrush.MODE_FILL}), Basis(), "brush.type is 0"],
		[_brush(BoxShape3D.new(), {keep_types = [-1]}), Basis(), "keep_types"],
	]
	for case in cases:
		expect_eq(world.apply_brush(case[0], Transform3D(case[1])).error, ERR_INVALID_PARAMETER)
		expect_error(case[2])
	expect_eq(world.get_voxel(Vector3i.DOWN), STONE)


func _brush(outline, properties = {}):
	return _with(
		VoxelBrush.new(), properties.merged({"mesh" if outline is Mesh else "shape": outline})
	)


func _with(object, properties):
	for key in properties:
		object.set(key, properties[key])
	return object
