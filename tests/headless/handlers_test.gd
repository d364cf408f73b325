extends "res://disk_case.gd"
## Tests that signal handlers may call back into the world.

const MARK = Vector3i(0, -50, 0)


func test_a_handler_may_do_anything():
	var camera = add_camera()
	var other_parent = add_at(Node3D.new(), Vector3.ZERO)
	var names = ClassDB.class_get_signal_list(&"VoxelWorld", true).map(func(it): return it.name)
	for signal_name in names + ["completed"]:
		var file = path(signal_name)
		var catalog = VoxelCatalog.create_default()
		catalog.types[BRICK - 1].random_ticks = true
		catalog.types.append(new_type(&"water", {kind = VoxelType.KIND_LIQUID, flow_range = 0}))
		var world = open({save_path = file, collapse_enabled = true, catalog = catalog})
		world.random_tick_interval = 0.01 if signal_name == "cells_ticked" else 0.0
		var seen = []
		var handler = func(_first = null, _second = null):
			world.set_voxel(MARK, BRICK)
			world.save_path = file
			world.save()
			world.reparent(other_parent)
			world.view_distance = 16.0
			world.verify()
			seen.append([world.get_voxel(MARK), world.get_stats().is_empty()])
			world.queue_free()
		var emitter = world.save() if signal_name == "completed" else world
		emitter.connect(signal_name, handler, CONNECT_ONE_SHOT)
		if signal_name == "storage_failed":
			world.save_path = path("")
			expect_error("is a folder")
		while is_instance_valid(world):
			# This cell has no support, so it triggers `piece_detached`.
			world.set_voxel(Vector3i(1, 50, 0), BRICK)
			world.set_voxel(Vector3i(camera.position), BRICK)
			if signal_name == "liquids_changed":
				world.set_liquid.call_deferred(Vector3i.ZERO, catalog.types.size())
			await _wait_until_settled_or_freed(world)
			camera.position.x += 500.0
		expect_eq(seen, [[BRICK, false]])
		expect_eq(open({save_path = file, view_distance = 0.0}).get_voxel(MARK), BRICK)


func _wait_until_settled_or_freed(world):
	await frames(1)
	while is_instance_valid(world) and not world.is_settled():
		await frames(1)


func test_a_handler_that_always_edits_does_not_recurse():
	var world = add_flat_world()
	var extend = func(from, _size): world.set_voxel(from + Vector3i.RIGHT, BRICK)
	world.voxels_changed.connect(extend)
	world.set_voxel(Vector3i.ZERO, BRICK)
	await frames(10)
	var bricks = world.get_voxels(Vector3i.ZERO, Vector3i(100, 1, 1)).count(BRICK)
	expect(bricks >= 10 and bricks <= 13, bricks)


func test_an_awaited_signal_may_be_followed_by_free():
	add_camera()
	var world = add_flat_world()
	await world.chunk_loaded
	remove_child(world)
	world.queue_free()
	await frames(2)
	expect(not is_instance_valid(world))
