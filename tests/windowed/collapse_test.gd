extends "res://windowed/screen.gd"
## How a collapse looks. It runs in each renderer.


func _differences(first, second):
	var count = 0
	for y in range(0, 240, 2):
		for x in range(0, 320, 2):
			count += int(absf(first.get_pixel(x, y).g - second.get_pixel(x, y).g) > 0.02)
	return count


## Glass would show a second copy. The cut is hidden from above, and the body is held still.
func test_a_piece_is_drawn_once_in_each_frame_as_it_was_and_its_pattern_moves_with_it():
	for style in [VoxelWorld.STYLE_BLOCKY, VoxelWorld.STYLE_SMOOTH]:
		var world = add_flat_world({style = style, view_distance = 32.0})
		world.fill_box(AABB(Vector3.ZERO, Vector3(1, 9, 1)), BRICK)
		world.fill_sphere(Vector3(0, 12, 0), 5.0, world.find_type(&"grass"))
		world.fill_box(AABB(Vector3(3, 12, -2), Vector3(4, 1, 4)), world.find_type(&"glass"))
		await settle(world)
		var before = await _screenshot()
		var bodies = []
		world.piece_detached.connect(func(body, _contents): bodies.append(body))
		world.piece_detached.connect(func(body, _contents): body.freeze = true)
		world.collapse_enabled = true
		world.set_voxel(Vector3i(0, 3, 0), 0)
		for frame in 60:
			expect(_differences(before, await _screenshot()) < 20, [style, frame])
			if bodies and world.is_settled():
				break
		expect_eq([bodies.size(), world.get_voxel(Vector3i(0, 12, 0))], [1, 0])
		var middle = Rect2i(140, 100, 40, 40)
		for node in [bodies[0], _camera]:
			node.global_position.x += 3.7
		await frames(1)
		var after = await _screenshot()
		var error = before.get_region(middle).compute_image_metrics(after.get_region(middle), true)
		expect(error.mean < 0.3, error)
		_camera.position.x = 0.0
		world.free()
