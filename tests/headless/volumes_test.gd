extends "res://test_case.gd"
## Tests a volume's shared data, raycasts, and generated lights and occluders.


func _generated_nodes(volume, type):
	return volume.find_children("*", type, false, false).filter(func(it): return it.visible)


func _cast_down(volume, x = 0.5):
	return volume.intersect_ray(Vector3(x, 99, 0.5), Vector3(x, -99, 0.5))


func _speckled(side):
	return new_model(Vector3i.ONE * side, func(cell): return 1 + (cell.x + cell.z) % 2)


func test_rays_and_carves_are_global():
	var volume = add_volume(
		new_model(Vector3i(4, 6, 2), func(cell): return 1 + cell.y), {voxel_size = 0.5}
	)
	volume.transform = Transform3D(
		Basis(Vector3.BACK, PI / 2.0).scaled(Vector3.ONE * 2.0), Vector3(10, 0, 0)
	)
	var ray = func(): return volume.intersect_ray(Vector3(-50, 0.5, 0.5), Vector3(50, 0.5, 0.5))
	var hit = ray.call()
	expect_near(hit.position, Vector3(4, 0.5, 0.5))
	expect_near(hit.normal, Vector3.LEFT)
	expect_eq(
		[hit.cell, hit.adjacent_cell, hit.type, hit.inside],
		[Vector3i(2, 5, 1), Vector3i(2, 6, 1), 6, false]
	)
	expect_eq(volume.carve_sphere(Vector3(4.5, 0.5, 0.5), 1.1), OK)
	expect_eq([ray.call().cell, volume.model.get_used_cells().size()], [Vector3i(2, 3, 1), 43])
	volume.carve_sphere(Vector3.ZERO, 1e300)
	expect_eq([ray.call(), volume.model.get_used_cells().size()], [{}, 0])


func test_volumes_share_a_texture_and_a_carve_uploads_little_and_leaves_the_rest_alone():
	var model = _speckled(64)
	var first = add_volume(model)
	var alone = QuarryInspector.get_atlas_stats()
	var second = add_volume(model)
	var before = QuarryInspector.get_atlas_stats()
	expect_eq(before.bytes - alone.bytes, 512)
	second.carve_sphere(Vector3(0, 64, 0), 3.0)
	await frames(1)
	var after = QuarryInspector.get_atlas_stats()
	expect(after.bytes - before.bytes < 8000 and alone.bytes > 250_000, [before, after])
	expect(after.uploaded_bytes - before.uploaded_bytes in [16384, 32768], [before, after])
	var third = add_at(second.duplicate(), Vector3.ZERO)
	third.carve_sphere(Vector3(0, 61, 0), 3.0)
	expect_eq(
		[first, second, third].map(func(it): return _cast_down(it).position.y), [64.0, 61.0, 58.0]
	)
	expect(first.model == model and _generated_nodes(third, "MeshInstance3D").size() == 1)
	for volume in [first, second, third]:
		remove_child(volume)
		volume.queue_free()
	expect_eq(QuarryInspector.get_atlas_stats().bytes, 0)


func test_lights_are_at_the_strongest_clusters_and_follow_edits():
	var indices = {0: 1, 1: 1, 5: 2, 9: 3}
	var model = new_model(Vector3i(10, 1, 1), func(cell): return indices.get(cell.x, 4))
	for index in [1, 2, 3]:
		model.set_color(index, [Color.RED, Color.GREEN, Color.BLUE][index - 1])
		model.set_kind(index, VoxelModel.KIND_EMISSIVE, [2.0, 4.0, 1.0][index - 1])
	var volume = add_volume(model, {max_lights = 2, light_energy = 0.5})
	var lights = _generated_nodes(volume, "OmniLight3D")
	expect_eq(lights.map(func(it): return it.light_color.to_html(false)), ["00ff00", "ff0000"])
	expect_eq(lights.map(func(it): return it.position), [Vector3(0.5, 0.5, 0), Vector3(-4, 0.5, 0)])
	expect_eq(lights[0].light_energy, 2.0)
	volume.carve_sphere(Vector3(0.5, 0.5, 0), 0.4)
	await frames(1)
	expect_eq(
		_generated_nodes(volume, "OmniLight3D").map(func(it): return it.position.x), [-4.0, 4.5]
	)
	volume.generate_lights = false
	await frames(1)
	expect_eq(_generated_nodes(volume, "OmniLight3D"), [])


func test_occluders_stay_inside_opaque_cells():
	var model = new_model(
		Vector3i(12, 12, 4), func(cell): return 2 if cell.x > 7 and cell.y > 3 else 1
	)
	model.set_kind(2, VoxelModel.KIND_GLASS)
	var volume = add_volume(model, {generate_occluders = true})
	for radius in [0.0, 3.0]:
		volume.carve_sphere(Vector3(-2, 6, 0), radius)
		await frames(1)
		var points = _generated_nodes(volume, "OccluderInstance3D")[0].occluder.vertices
		var held = 0
		for first in range(0, points.size(), 24):
			var box = Array(points.slice(first, first + 24)).reduce(
				func(all, it): return all.expand(it), AABB(points[first], Vector3.ZERO)
			)
			for cell in model.get_used_cells():
				if box.intersects(AABB(cell, Vector3.ONE)):
					held += 1
					expect_eq(volume.model.get_voxel(cell), 1)
		expect(held > 300, held)
	volume.generate_occluders = false
	await frames(1)
	expect_eq(_generated_nodes(volume, "OccluderInstance3D"), [])


func test_it_warns_of_a_missing_model_and_a_wrong_texture():
	var volume = add_volume(null)
	expect("no model" in QuarryInspector.get_volume_warnings(volume)[0])
	expect_eq([_cast_down(volume), volume.carve_sphere(Vector3.ZERO, 1.0)], [{}, OK])
	volume.model = _speckled(2)
	expect_eq(QuarryInspector.get_volume_warnings(volume), PackedStringArray())
	volume.albedo_textures = Cubemap.new()
	volume.orm_textures = Texture2DArray.new()
	await frames(1)
	var warnings = QuarryInspector.get_volume_warnings(volume)
	expect(
		(
			"albedo_textures is a cubemap" in warnings[0]
			and "orm_textures has no layers" in warnings[1]
		)
	)


func test_bad_values_are_refused_and_no_scale_is_no_error():
	var volume = add_volume(_speckled(2))
	var calls = {
		"voxel_size is 0": volume.set.bind("voxel_size", 0.0),
		"max_lights is -1": volume.set.bind("max_lights", -1),
		"light_energy is NaN": volume.set.bind("light_energy", NAN),
		"radius is -1": volume.carve_sphere.bind(Vector3.ZERO, -1.0),
		"center is": volume.carve_sphere.bind(Vector3.INF, 1.0),
		"to is": volume.intersect_ray.bind(Vector3.ZERO, Vector3.INF),
	}
	for cause in calls:
		calls[cause].call()
		expect_error(cause)
	for size in [1e-6, 1.0]:
		volume.scale = Vector3.ONE * size
		await frames(2)
		expect_eq(_generated_nodes(volume, "MeshInstance3D")[0].mesh != null, size == 1.0)
	expect_eq(_cast_down(volume).position.y, 2.0)


func test_a_saved_scene_has_nothing_generated_and_a_volume_can_come_and_go():
	var model = _speckled(2)
	model.set_kind(2, VoxelModel.KIND_EMISSIVE)
	var volume = add_volume(model, {generate_occluders = true})
	var scene = PackedScene.new()
	scene.pack(volume)
	expect_eq([scene.get_state().get_node_count(), volume.get_child_count()], [1, 0])
	for turn in 3:
		remove_child(volume)
		model.set_voxel(Vector3i.ZERO, turn % 2)
		add_child(volume)
		_generated_nodes(volume, "OmniLight3D")[0].free()
		volume.light_energy = turn + 2
		await frames(1)
		expect_eq(volume.get_child_count(true), 3)
