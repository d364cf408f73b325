extends "res://windowed/screen.gd"
## How a flock reaches the screen. It runs in each renderer.


## One large white box that flies along x, far from its node.
func _add_lone_bird():
	var flock = BoidFlock.new()
	flock.settings = FlockSettings.new()
	flock.settings.size = Vector3.ONE * 900.0
	flock.mesh = BoxMesh.new()
	flock.mesh.size = Vector3.ONE * 3.0
	flock.material_override = StandardMaterial3D.new()
	flock.material_override.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	flock.set_state([Vector3(300, 0, 0)], [Vector3.RIGHT * 4.0])
	return add_at(flock, Vector3(-308, 0, 5))


func test_birds_glide_from_their_first_frame_with_physics_interpolation_at_ten_ticks():
	Engine.physics_ticks_per_second = 10
	get_tree().physics_interpolation = true
	_camera.physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	var flock = _add_lone_bird()
	var last = -INF
	for frame in 12:
		var image = await _screenshot()
		var floats = QuarryInspector.get_transforms(flock)
		var place = flock.position + Vector3(floats[3], floats[7], floats[11])
		expect(image.get_pixelv(_camera.unproject_position(place)).g > 0.9, [frame, place])
		expect(place.x > last)
		last = place.x
	get_tree().physics_interpolation = false
	Engine.physics_ticks_per_second = 60


func test_it_is_drawn_only_while_it_is_visible_in_the_tree_and_has_birds():
	var flock = _add_lone_bird()
	flock.running = false
	var changes = [
		[flock.hide, flock.show],
		[remove_child.bind(flock), add_child.bind(flock)],
		[flock.set_count.bind(0), flock.set_state.bind([Vector3(308, 0, 0)], [Vector3.ONE])],
	]
	for pair in changes:
		for shows in 2:
			pair[shows].call()
			await frames(1)
			expect_eq(await _sky_share() < 1.0, shows == 1)


func test_the_buffer_reads_back_and_the_box_covers_the_volume_and_the_mesh():
	var flock = add_at(BoidFlock.new(), Vector3.ZERO)
	var multimesh = QuarryInspector.get_multimesh(flock)
	for count in [5000, 300]:
		flock.count = count
		await frames(2)
		expect(await _sky_share() < 1.0)
		expect(
			RenderingServer.multimesh_get_buffer(multimesh) == QuarryInspector.get_transforms(flock)
		)
	flock.mesh = BoxMesh.new()
	flock.mesh.size = Vector3(2, 2, 20)
	await frames(2)
	var volume = AABB(Vector3(-30, -15, -30), Vector3(60, 30, 60))
	expect(RenderingServer.multimesh_get_custom_aabb(multimesh).encloses(volume.grow(10.0)))
