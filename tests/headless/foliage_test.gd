extends "res://manual_case.gd"
## Tests VoxelFoliage through its properties, methods and signal.

const STYLES = [VoxelWorld.STYLE_BLOCKY, VoxelWorld.STYLE_SMOOTH]
const MEADOW = AABB(Vector3(-8, -50, -8), Vector3(16, 100, 16))


func test_the_seed_and_the_name_give_the_pinned_places():
	# Saves name removed instances by their cells and numbers, so these must never change.
	var foliage = _plant(add_world({seed = 5}), {density = 0.3, coverage = 0.5, patch_size = 12.0})
	var feet = _feet(foliage, MEADOW).map(func(it): return it.snappedf(0.001))
	feet.sort()
	expect_eq([feet.size(), str(feet).md5_text()], [64, "f5725eb74028793b350ff8f7b004e68b"])
	foliage.name = "Other"
	expect(not _feet(foliage, MEADOW).any(func(it): return it.snappedf(0.001) in feet))


func test_instances_are_in_metres_under_any_transform_and_cell_size():
	for style in STYLES:
		var turned = Transform3D(Basis(Vector3.UP, 0.7), Vector3(3, 2, 1))
		var world = add_flat_world({style = style, voxel_size = 0.5, transform = turned})
		var foliage = _plant(world, {density = 2.0, scale_range = Vector2(3, 3)})
		foliage.position.y = 9.0
		var found = foliage.get_instances(MEADOW)
		expect(absi(found.size() - 512) < 30, found.size())
		for instance in found.slice(0, 40):
			expect(absf(instance.origin.y - 2.0) < 0.01 and MEADOW.has_point(instance.origin))
			expect_near(instance.basis.get_scale(), Vector3.ONE * 3.0)
		foliage.height_range = Vector2(0.5, 9.0)
		expect_eq(foliage.get_instances(MEADOW).size(), 0)
		world.free()


func test_the_multimeshes_hold_the_listed_instances_until_the_node_goes():
	add_camera()
	var world = add_world({style = VoxelWorld.STYLE_SMOOTH})
	await settle(world)
	var rids = QuarryInspector.count_rids()
	var foliage = _plant(world, {density = 0.5, align_to_ground = 1.0})
	expect(not world.is_settled())
	await expect_settles(world)
	var drawn = []
	var corners = QuarryInspector.get_multimeshes(world, foliage)
	for multimesh in corners:
		var floats = RenderingServer.multimesh_get_buffer(multimesh)
		for at in range(0, floats.size(), 20):
			var column = func(x):
				return Vector3(floats[at + x], floats[at + x + 4], floats[at + x + 8])
			var instance = Transform3D(
				column.call(0), column.call(1), column.call(2), column.call(3)
			)
			drawn.append(instance.translated(corners[multimesh]))
	drawn = drawn.filter(func(it): return MEADOW.has_point(it.origin))
	var listed = foliage.get_instances(MEADOW)
	expect(listed.size() > 100 and drawn.size() == listed.size(), [drawn.size(), listed.size()])
	expect(listed.all(func(it): return drawn.any(it.is_equal_approx)))
	remove_child(world)
	foliage.hide()
	add_child(world)
	await settle(world)
	expect_eq(world.get_stats().foliage_instances, 0)
	foliage.show()
	await settle(world)
	expect(world.get_stats().foliage_instances > 1000)
	foliage.free()
	expect_eq([QuarryInspector.count_rids(), world.get_stats().foliage_meshes], [rids, 0])


func test_the_manuals_grass_loses_only_the_tufts_on_a_dug_cell_also_after_a_save():
	var game = add_game(example("docs/foliage.md", "add_grass"))
	var world = add_flat_world({save_path = path()})
	var turf = world.find_type(&"grass")
	world.fill_box(AABB(Vector3(-8, -1, -8), Vector3(16, 1, 16)), turf)
	var grass = game.add_grass(world)
	var removed = []
	grass.instance_removed.connect(func(it): removed.append(it.origin))
	var before = _feet(grass, MEADOW)
	world.set_voxel(Vector3i(2, -1, 3), 0)
	await frames(2)
	var on_cell = before.filter(func(it): return it.floor() == Vector3(2, 0, 3))
	expect(on_cell.size() == 5 and removed == on_cell, removed)
	world.set_voxel(Vector3i(2, -1, 3), turf)
	expect_eq(grass.remove_instances(AABB(before[0], Vector3.ZERO)), 1)
	expect_eq(removed.back(), before[0])
	world.free()

	grass = game.add_grass(add_world({save_path = path()}))
	expect_eq(_feet(grass, MEADOW), before.filter(func(it): return it not in removed))
	grass.restore_instances(MEADOW)
	expect_eq(_feet(grass, MEADOW), before)


func test_unnamed_nodes_differ_from_each_other_and_not_between_runs():
	var runs = []
	for run in 2:
		var world = add_flat_world()
		for kind in 2:
			var foliage = VoxelFoliage.new()
			world.add_child(foliage)
			runs.append(_feet(foliage, MEADOW))
		world.get_child(0).free()
		world.add_child(VoxelFoliage.new())
		world.get_child(0).cast_shadow = 0
		expect(_feet(world.get_child(0), MEADOW) == runs[-1])
		expect(_feet(world.get_child(1), MEADOW) == runs[-2])
		world.free()
	expect(runs[0] == runs[2] and runs[1] == runs[3] and runs[0] != runs[1])


func test_biomes_and_water_keep_it_away():
	var world = load("res://addons/quarry/presets/highlands.tscn").instantiate()
	var foliage = _plant(world, {density = 0.002, biomes = ["moor", "sea"], min_sky_light = 1.0})
	var seen = {}
	for foot in _feet(foliage, AABB(Vector3(-600, -30, -600), Vector3(1200, 120, 1200))):
		seen[world.get_biome(foot)] = true
		expect(world.sample_liquid(foot + Vector3.UP).is_empty(), foot)
	expect(&"moor" in seen and seen.keys().all(func(it): return it in [&"moor", &"sea"]), seen)
	world.free()


func test_scenes_come_and_go_with_the_camera():
	var camera = add_camera()
	var world = add_flat_world({voxel_size = 0.5})
	var foliage = _plant(world, {mesh = null, scene = _scene_of(Marker3D.new()), density = 0.05})
	foliage.lod_distance = 16.0
	foliage.position = Vector3(5, 5, 5)
	for x in [0.0, 500.0]:
		camera.position.x = x
		await settle(world)
		await frames(1)
		var feet = foliage.get_children().map(func(it): return it.global_position)
		var near = _feet(foliage, AABB(camera.position, Vector3.ZERO).grow(11.0))
		expect(near.size() > 10 and near.all(func(it): return feet.any(it.is_equal_approx)))
		expect(feet.all(func(it): return it.distance_to(camera.position) < 42.0))
	var count = foliage.get_child_count()
	var first = foliage.get_child(0)
	var second = foliage.get_child(1)
	expect_eq(foliage.remove_instances(AABB(first.global_position, Vector3.ZERO).grow(0.01)), 1)
	await settle(world)
	await frames(1)
	expect(not is_instance_valid(first) and is_instance_valid(second))
	foliage.scene = _scene_of(Path3D.new())
	await settle(world)
	await frames(1)
	expect_eq(foliage.get_child_count(), count - 1)
	expect(foliage.get_children().all(func(it): return it is Path3D))
	var copy = foliage.duplicate()
	copy.density = 0.0
	world.add_child(copy)
	await frames(2)
	expect_eq(copy.get_child_count(), 0)


func test_a_handler_may_dig_on_or_free_the_node():
	var world = add_flat_world()
	var foliage = _plant(world, {density = 3.0})
	var calls = []
	foliage.instance_removed.connect(
		func(instance):
			calls.append(instance)
			world.carve_sphere(instance.origin + Vector3.RIGHT * 2.0, 1.0)
			if calls.size() == 20:
				foliage.queue_free()
	)
	world.set_voxel(Vector3i(0, -1, 0), 0)
	var id = foliage.get_instance_id()
	await expect_soon(func(): return not is_instance_id_valid(id))
	await expect_settles(world)


func test_each_mistake_gets_one_warning_or_error():
	var world = add_flat_world()
	var foliage = _plant(world, {mesh = null, density = 1000.0, view_distance = 10.0})
	foliage.ground_types = ["stone", "gras"]
	foliage.biomes = ["moor"]
	await frames(3)
	expect_warnings(["no mesh", "density is 1000", '"gras"', 'no biome "moor"'])
	foliage.biomes = []
	expect_eq(foliage.get_instances(AABB(Vector3.DOWN, Vector3(1, 2, 1))).size(), 255)
	foliage.view_distance = 500.0
	await frames(3)
	expect_warnings(["view_distance is 500"])
	foliage.density = NAN
	expect_error("density")
	foliage.scale_range = Vector2(0, 1)
	expect_error("scale_range.x")
	foliage.get_instances(AABB(Vector3.ONE * -1e30, Vector3.ONE * 2e30))
	expect_error("box covers")
	foliage.get_collider_instance(RID(), 0)
	expect_error("none of this node's colliders")
	foliage.reparent(self)
	foliage.remove_instances(MEADOW)
	expect_error("its parent is no VoxelWorld")


func _plant(world, properties):
	var foliage = VoxelFoliage.new()
	foliage.name = "Plants"
	foliage.mesh = BoxMesh.new()
	for key in properties:
		foliage.set(key, properties[key])
	world.add_child(foliage)
	return foliage


func _feet(foliage, box):
	return Array(foliage.get_instances(box)).map(func(it): return it.origin)


func _scene_of(root):
	var scene = PackedScene.new()
	scene.pack(root)
	root.free()
	return scene
