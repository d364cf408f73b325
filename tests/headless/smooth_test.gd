extends "res://test_case.gd"
## Tests the smooth style: its meshes, raycasts and digging.

const SMOOTH = {style = VoxelWorld.STYLE_SMOOTH}
const DIRT = 3


func test_the_style_changes_on_a_live_world_and_keeps_its_edits():
	add_camera(Vector3(0, 30, 0))
	var world = add_world()
	var hashes = []
	world.carve_sphere(world.get_surface_point(Vector3.ZERO), 6.0)
	for style in [VoxelWorld.STYLE_BLOCKY, VoxelWorld.STYLE_SMOOTH, VoxelWorld.STYLE_BLOCKY]:
		world.style = style
		expect(not world.is_settled())
		await expect_settles(world)
		expect_eq(QuarryInspector.get_ground_meshes(world).is_empty(), style == 0)
		expect_eq(world.get_stats().rids, QuarryInspector.count_rids())
		hashes.append(QuarryInspector.hash_meshes(world))
	expect(hashes[0] == hashes[2] and hashes[0] != hashes[1])
	world.style = 2
	expect_error("style is 2")
	expect_eq(world.style, VoxelWorld.STYLE_BLOCKY)


func test_digging_leaves_the_construction_mesh_alone():
	add_camera()
	var world = add_flat_world(SMOOTH)
	world.set_voxel(Vector3i(9, -1, 9), BRICK)
	await expect_settles(world)
	var meshes = func():
		var layers = [QuarryInspector.get_ground_meshes(world), QuarryInspector.get_meshes(world)]
		return layers.map(func(layer): return layer[Vector3i(0, -32, 0)])
	var before = meshes.call()
	world.carve_sphere(Vector3(12, 0, 9), 1.5)
	await expect_settles(world)
	var dug = meshes.call()
	expect(dug[0] != before[0] and dug[1] == before[1])
	world.set_voxel(Vector3i(8, -1, 9), BRICK)
	await expect_settles(world)
	expect(meshes.call()[0] != dug[0] and meshes.call()[1] != dug[1])


func test_a_ray_hits_the_round_surface_under_any_transform():
	var parent = add_at(Node3D.new(), Vector3(3, 40, -7))
	parent.rotation = Vector3(0.3, 1.0, -0.2)
	var world = add_flat_world(SMOOTH.merged({voxel_size = 0.25}), parent)
	var center = parent.to_global(Vector3(0, 8, 0))
	world.fill_sphere(center, 2.0, DIRT)
	for turn in 40:
		var outwards = Vector3(sin(turn), cos(turn * 2.0), cos(turn * 3.0)).normalized()
		var hit = world.intersect_ray(center + outwards * 4.0, center)
		expect(hit.position.distance_to(center + outwards * 2.0) < 0.01, hit)
		expect(hit.normal.dot(outwards) > 0.99 and not hit.inside, hit)
		expect_eq([world.get_voxel(hit.cell), world.get_voxel(hit.adjacent_cell)], [hit.type, 0])
		hit = world.intersect_ray(center + outwards * 1.98, center + outwards * 4.0)
		expect(hit.inside and hit.cell == hit.adjacent_cell and hit.type == DIRT, hit)


func test_the_surface_point_and_the_faces_are_on_the_marched_ground():
	var world = add_flat_world(SMOOTH)
	world.carve_sphere(Vector3.ZERO, 5.0)
	expect(absf(world.get_surface_point(Vector3(3, 9, 0)).y + 4.0) < 0.1)
	var faces = world.get_faces(AABB(Vector3(-1, -6, -1), Vector3(2, 2, 2)))
	expect_eq(faces.size(), 3 * 2 * 9)
	for first in range(0, faces.size(), 3):
		var plane = Plane(faces[first], faces[first + 1], faces[first + 2])
		expect(absf(faces[first].length() - 5.0) < 0.05 and plane.normal.y > 0.8)
	world.style = VoxelWorld.STYLE_BLOCKY
	expect_eq(world.get_faces(AABB(Vector3(20, -1, 20), Vector3.ONE)).size(), 6)


func test_whole_number_shapes_have_sound_normals_and_triangles():
	add_camera()
	var world = add_flat_world(SMOOTH)
	world.fill_sphere(Vector3(0.5, 0.5, 0.5), 5.0, DIRT)
	world.carve_sphere(Vector3(8, 0, 0), 3.0)
	world.fill_box(AABB(Vector3(-9.5, -0.5, 0.5), Vector3(4, 4, 4)), STONE)
	await expect_settles(world)
	var faces = world.get_faces(AABB(Vector3.ONE * -12.0, Vector3.ONE * 24.0))
	var areas = range(0, faces.size(), 3).map(
		func(at): return (faces[at + 1] - faces[at]).cross(faces[at + 2] - faces[at]).length()
	)
	expect(areas.size() > 1000 and areas.min() > 0.0)
	for mesh in QuarryInspector.get_ground_meshes(world).values():
		var normals = RenderingServer.mesh_surface_get_arrays(mesh, 0)[Mesh.ARRAY_NORMAL]
		expect(Array(normals).all(func(normal): return absf(normal.length() - 1.0) < 0.001))


func test_a_weak_brush_tunnels_into_deep_rock():
	var world = add_world(SMOOTH)
	var heading = Vector3(0.4, -0.9, 0.2).normalized()
	var eye = world.get_surface_point(Vector3(5, 0, 5)) + Vector3.UP
	var start = eye
	var faults = []
	for tick in 2000:
		var hit = world.intersect_ray(eye, eye + heading * 200.0)
		eye = hit.position - heading * 0.5
		var cells = _cells_around(world.global_to_map(hit.position), 4 if tick % 20 == 0 else 1)
		var before = cells.map(world.get_density)
		var edit = world.carve_sphere(hit.position, 1.3, 0.008)
		if hit.inside or edit.added or edit.size == Vector3i.ZERO:
			faults.append([tick, hit])
		for at in cells.size():
			var change = world.get_density(cells[at]) - before[at]
			var is_beyond = world.map_to_global(cells[at]).distance_to(hit.position) > 3.3
			if change > 0 or change < -2 or (is_beyond and change != 0):
				faults.append([tick, cells[at], change])
	expect_eq(faults, [])
	expect(start.y - eye.y > 25.0, eye - start)


func test_digging_and_refilling_makes_no_free_ore():
	var world = add_flat_world(SMOOTH)
	var gold = world.find_type(&"gold_ore")
	var held = {STONE: 0.0, gold: 0.0}
	for turn in 100:
		var spot = Vector3(0.3, -1.2, 0.1) + Vector3(sin(turn), cos(turn), 0.0) * 0.4
		var strength = [1.0, 0.3, 0.05][turn % 3]
		for edit in [
			world.carve_sphere(spot, 2.5, strength),
			world.fill_sphere(spot, 2.5, gold, strength),
			world.smooth_sphere(spot, 3.0, strength),
			world.strike(world.global_to_map(spot), 10.0),
		]:
			for type in held:
				held[type] += edit.removed.get(type, 0.0) - edit.added.get(type, 0.0)
	var cells = world.get_voxels(Vector3i.ONE * -8, Vector3i.ONE * 16)
	expect(cells.count(gold) > 0)
	expect_eq(held, {STONE: 2048.0 - cells.count(STONE), gold: -float(cells.count(gold))})


func _cells_around(middle, reach):
	var side = 2 * reach + 1
	var offset = func(at): return Vector3i(at % side, at / side % side, at / side / side)
	return range(side ** 3).map(func(at): return middle + offset.call(at) - Vector3i.ONE * reach)
