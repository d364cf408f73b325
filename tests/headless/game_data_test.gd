extends "res://disk_case.gd"
## Tests user data, cell data, the `saving` signal, the manual save mode, and save slots.

const CELL = Vector3i(1, 2, 3)


func _values():
	var typed: Array[Vector2i] = [Vector2i.ONE]
	var nested = {&"a": [1, 2.5, null, {Vector3i.ONE: ^"a/b"}], "石 🌍": PackedFloat64Array([0.1])}
	return [false, 0, "", [], {}, -(1 << 63), 0.1, Transform3D.FLIP_X, Color.RED, typed, nested]


func test_any_value_comes_back_from_the_file_with_its_type():
	var values = _values()
	var world = open()
	for index in values.size():
		expect_eq(world.set_user_data("key/%d" % index, values[index]), OK)
		expect_eq(world.set_cell_data(CELL * index * 7, values[index]), OK)
	world.set_user_data("gone", 1)
	await outcome(world.save())
	world.set_user_data("gone", null)
	world.free()
	world = open()
	for index in values.size():
		var bytes = var_to_bytes(values[index])
		expect_eq(var_to_bytes(world.get_user_data("key/%d" % index)), bytes)
		expect_eq(var_to_bytes(world.get_cell_data(CELL * index * 7)), bytes)
	expect_eq([world.get_user_data("gone"), world.get_user_data("gone", 7)], [null, 7])
	var everywhere = [Vector3i.MIN / 2, Vector3i.MAX]
	var cells = range(values.size()).map(func(index): return CELL * index * 7)
	expect_eq(Array(world.callv("find_cell_data", everywhere)), cells)
	expect_eq(Array(world.find_cell_data(CELL, CELL * 13)), [CELL * 7])


func test_objects_loops_and_huge_values_are_refused_and_change_nothing():
	var world = add_flat_world()
	var loop = []
	loop.append_array([loop, loop])
	var bomb = ["x".repeat(1000)]
	for level in 60:
		bomb = [bomb, bomb]
	var rows = [
		[self, "holds an Object"],
		[{[self]: 1}, "holds an Object"],
		[[free], "Callable"],
		[{a = ready}, "Signal"],
		[loop, "contains itself"],
		[bomb, "too large"],
		["x".repeat(17 << 20), "the limit"],
	]
	world.set_user_data("key", 1)
	world.set_cell_data(CELL, 1)
	for row in rows:
		expect_eq(world.set_user_data("key", row[0]), ERR_INVALID_PARAMETER)
		expect_error(row[1])
		expect_eq(world.set_cell_data(CELL, row[0]), ERR_INVALID_PARAMETER)
		expect_error(row[1])
	loop.clear()
	expect_eq(world.set_cell_data(Vector3i(0, 999, 0), 1), ERR_INVALID_PARAMETER)
	expect_error("outside the world")
	expect_eq([world.get_user_data("key"), world.get_cell_data(CELL)], [1, 1])


func test_cell_data_goes_with_its_type_and_comes_back_with_a_region():
	for style in [VoxelWorld.STYLE_BLOCKY, VoxelWorld.STYLE_SMOOTH]:
		var world = add_flat_world({style = style})
		var cell = Vector3i(0, -3, 0)
		world.set_cell_data(cell, {coal = 3})
		var region = world.export_region(cell - Vector3i.ONE, Vector3i.ONE * 3)
		expect_eq(world.strike(cell, 0.5).removed_data, {})
		world.set_voxel(cell, STONE, 200)
		expect_eq(world.strike(cell, 99.0).removed_data, {cell: {coal = 3}})
		expect_eq(world.get_cell_data(cell), null)
		world.import_region(region)
		world.import_region(region, Vector3i.RIGHT * 31)
		expect_eq(world.get_cell_data(cell + Vector3i.RIGHT * 31), {coal = 3})
		expect_eq(world.paint_sphere(Vector3(cell), 2.0, BRICK).removed_data, {cell: {coal = 3}})


func test_a_new_world_starts_without_the_last_ones_data_and_a_first_file_takes_it():
	var world = open({save_path = ""})
	world.set_user_data("gold", 1)
	world.seed = 5
	expect_eq(world.get_user_data("gold"), null)
	world.set_user_data("gold", 2)
	for row in [["a", 2], ["b", null], ["a", 2]]:
		world.save_path = path(row[0])
		expect_eq(world.get_user_data("gold"), row[1])


func _count_in(file):
	return VoxelWorld.read_save_info(file).user_data.get("count")


func test_saving_comes_before_every_kind_of_save():
	var world = open({autosave_interval = 0.0})
	var count = [0]
	var on_saving = func():
		count[0] += 1
		world.set_user_data("count", count[0])
		world.set_voxel(CELL * count[0], BRICK)
	world.saving.connect(on_saving)
	var saved = func(): return _count_in(path())
	expect_eq([await outcome(world.save()), saved.call()], [OK, 1])
	var thread = Thread.new()
	thread.start(world.save)
	expect_eq([await outcome(thread.wait_to_finish()), saved.call()], [OK, 2])
	expect_eq([await outcome(world.save_copy(path("copy"))), _count_in(path("copy"))], [OK, 3])
	world.autosave_interval = 0.01
	while saved.call() != 4:
		await frames(1)
	await frames(30)
	world.save_path = ""
	expect_eq(saved.call(), 5)
	world.save_path = path()
	world.get_voxel(CELL)
	remove_child(world)
	expect_eq(saved.call(), 6)
	world.set_voxel(-CELL, BRICK)
	world.free()
	expect_eq([saved.call(), count[0], open().get_voxel(CELL * 7)], [7, 7, BRICK])


func test_no_save_begins_within_a_script_that_fills_the_memory():
	var world = open({recipe = null, memory_limit_mb = 1, autosave_interval = 0.0})
	await outcome(world.save())
	var placed = [0]
	world.saving.connect(func(): world.set_user_data("placed", placed[0]))
	var before = FileAccess.get_md5(path())
	for index in 200:
		world.set_voxel(Vector3i(index * 32, -40, 0), BRICK)
		placed[0] += 1
	expect_eq(FileAccess.get_md5(path()), before)
	while VoxelWorld.read_save_info(path()).user_data.is_empty():
		await frames(1)
	expect_eq(VoxelWorld.read_save_info(path()).user_data, {"placed": 200})


func test_a_handler_of_saving_may_save_or_change_the_path():
	var world = open()
	var tasks = []
	world.saving.connect(func(): tasks.append(world.save()), CONNECT_ONE_SHOT)
	world.set_voxel(CELL, BRICK)
	expect_eq([await outcome(world.save()), tasks.size()], [OK, 1])
	world.saving.connect(func(): world.save_path = path("other"))
	expect_eq(await outcome(world.save()), OK)
	world.free()
	expect_eq([open().get_voxel(CELL), files().has("other")], [BRICK, true])


func test_a_handler_of_saving_leaves_the_next_worlds_size_to_the_next_world():
	var world = open({world_size = Vector2i(900, 900)})
	world.saving.connect(func(): world.set_user_data("gold", 1))
	world.get_voxel(CELL)
	world.world_size = Vector2i(64, 64)
	world.save_path = path("small")
	await outcome(world.save())
	var size_of = func(file): return VoxelWorld.read_save_info(file).world_size.x
	expect_eq([path(), path("small")].map(size_of), [900, 64])


func test_the_manual_mode_keeps_only_what_was_saved_however_the_world_ends():
	add_camera()
	var world = open({save_mode = VoxelWorld.SAVE_MANUAL, autosave_interval = 0.001})
	world.set_voxel(CELL, BRICK)
	await expect_settles(world)
	expect(not FileAccess.file_exists(path()))
	expect_eq(await outcome(world.save()), OK)
	var saved = FileAccess.get_md5(path())
	for round in 2:
		world.set_voxel(CELL, 0)
		world.set_user_data("gold", 1)
		await frames(20)
		remove_child(world)
		add_child(world)
		expect_eq(world.get_voxel(CELL), 0)
		world.save_path = ""
		world.save_path = path()
		expect_eq([world.get_voxel(CELL), world.get_user_data("gold")], [BRICK, null])
	world.set_voxel(CELL, 0)
	world.free()
	expect_eq([FileAccess.get_md5(path()), files()], [saved, ["world.quarry"]])
	expect_warnings([])


func test_slots_are_listed_copied_and_deleted():
	var world = open({seed = -5, world_size = Vector2i(0, 96)})
	world.set_voxel(-CELL, BRICK)
	world.set_user_data("name", "Home")
	expect_eq(await outcome(world.save_copy(path("slots/copy"))), OK)
	var info = VoxelWorld.read_save_info(path("slots/copy"))
	expect(absf(info.saved_at - Time.get_unix_time_from_system()) < 60.0, info)
	info.erase("saved_at")
	expect_eq(info, {"seed": -5, "world_size": Vector2i(0, 96), "user_data": {"name": "Home"}})
	var copy = open({save_path = path("slots/copy")})
	expect_eq(Array(copy.get_edited_chunks()), [Vector3i.ONE * -32])
	expect_eq(await outcome(world.save_copy(path("slots/copy"))), ERR_FILE_ALREADY_IN_USE)
	await expect_failure(ERR_FILE_ALREADY_IN_USE, "is in use")
	expect_eq(VoxelWorld.delete_save(path("slots/copy")), ERR_FILE_ALREADY_IN_USE)
	expect_error("is in use")
	copy.free()
	expect_eq(VoxelWorld.delete_save(path("slots/copy")), OK)
	expect_eq(
		[
			VoxelWorld.read_save_info(path("slots/copy")),
			Array(DirAccess.get_files_at(path("slots")))
		],
		[{}, []]
	)
	write(path("diary"), [1])
	expect_eq(VoxelWorld.read_save_info(path("diary")), {})
	expect_error("is not a Quarry world")
