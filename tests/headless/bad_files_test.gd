extends "res://disk_case.gd"
## Tests unusable paths and damaged files.

const CELL = Vector3i(1, 2, 3)


func test_a_bad_path_is_one_failure_and_the_edits_wait_for_a_good_one():
	write(path("file"), [1])
	var rows = [
		[path(""), ERR_FILE_CANT_OPEN, "is a folder"],
		[path("file/world"), ERR_FILE_CANT_WRITE, "cannot be written"],
		[path("x".repeat(300)), ERR_FILE_CANT_WRITE, "cannot be written"],
		["world.quarry", ERR_FILE_CANT_OPEN, "must be absolute"],
		[path("file"), ERR_FILE_UNRECOGNIZED, "is not a Quarry world"],
	]
	for row in rows:
		var world = open({save_path = row[0], autosave_interval = 0.001})
		world.set_voxel(CELL, BRICK)
		expect_eq(await outcome(world.save()), row[1])
		await expect_failure(row[1], row[2])
		world.save_path = path()
		world.free()
		world = open()
		expect_eq(world.get_voxel(CELL), BRICK)
		world.free()
		DirAccess.remove_absolute(path())
	expect_eq([files(), FileAccess.get_file_as_bytes(path("file"))[0]], [["file"], 1])


func test_a_newer_or_cut_off_file_is_left_as_it_is():
	var whole = FileAccess.get_file_as_bytes("res://fixtures/format_1.quarry")
	var newer = whole.duplicate()
	newer[63] = 99
	var rows = [
		[newer, ERR_FILE_UNRECOGNIZED, "needs format 99"],
		[whole.slice(0, -5000), ERR_FILE_CORRUPT, "is cut off"],
	]
	add_camera()
	for row in rows:
		write(path(), row[0])
		var world = open()
		world.set_voxel(CELL, BRICK)
		await expect_settles(world)
		expect_eq(await outcome(world.save()), row[1])
		await expect_failure(row[1], row[2])
		world.free()
		expect(FileAccess.get_file_as_bytes(path()) == row[0])


func test_a_bad_checksum_is_one_failure_and_the_other_chunks_load():
	var world = open()
	world.fill_box(AABB(Vector3(0, 32, 0), Vector3(64, 32, 32)), BRICK)
	world.free()
	var bytes = FileAccess.get_file_as_bytes(path())
	# Corrupt the run-length type plane of one of the two chunks.
	bytes[bytes.hex_encode().find("0100050000000080000006") / 2 + 10] = STONE
	write(path(), bytes)
	world = open()
	expect_eq(world.get_voxels(Vector3i(31, 40, 0), Vector3i(2, 1, 1)).count(BRICK), 1)
	await expect_failure(ERR_FILE_CORRUPT, "has a bad checksum")


func test_a_second_world_or_game_is_refused_the_same_path():
	var first = open()
	first.set_voxel(CELL, STONE)
	var second = open()
	second.set_voxel(CELL, BRICK)
	await expect_failure(ERR_FILE_ALREADY_IN_USE, "is in use by another world")
	expect("is in use by another world" in play("quit"))
	first.free()
	expect_eq(await outcome(second.save()), ERR_FILE_ALREADY_IN_USE)
	second.save_path = path()
	expect_eq([second.get_voxel(CELL), await outcome(second.save())], [STONE, OK])


func test_a_missing_base_is_one_failure_and_nothing_is_saved_without_it():
	for base in [path("base"), "res://base.quarry"]:
		var world = open({base_path = base})
		world.set_voxel(CELL, BRICK)
		await expect_failure(ERR_FILE_NOT_FOUND, "does not exist")
		world.free()
		expect_eq(files(), [])


func test_edits_that_cannot_be_saved_keep_the_world_from_being_replaced():
	var recipe = VoxelRecipe.create_default()
	recipe.stages.append(load("res://fixtures/pillars.gd").new())
	var world = open({recipe = recipe})
	world.set_voxel(-CELL, BRICK)
	world.free()
	# The node has neither the file's script nor its types.
	world = open({catalog = new_catalog(range(6).map(func(id): return new_type(str(id))))})
	DirAccess.remove_absolute(path())
	world.set_voxel(CELL, BRICK)
	expect_eq(await outcome(world.save()), ERR_FILE_CANT_WRITE)
	await expect_failure(ERR_FILE_CANT_WRITE, "moved or deleted")
	world.save_path = ""
	expect_error("edits are not saved")
	expect_eq(world.save_path, path())
	world.save_path = path("rescued")
	world.free()
	world = open({save_path = path("rescued"), catalog = null})
	var last = VoxelCatalog.create_default().types.size()
	expect(world.get_voxel(CELL) > last and world.get_voxel(-CELL) == BRICK)


func test_a_new_seed_while_the_path_is_refused_is_the_world_that_gets_saved():
	write(path("file"), [1])
	var world = open({save_path = path("file/world")})
	world.set_voxel(CELL, BRICK)
	await expect_failure(ERR_FILE_CANT_WRITE, "cannot be written")
	DirAccess.remove_absolute(path("file"))
	world.seed = 5
	world.set_voxel(-CELL, BRICK)
	world.free()
	world = open({save_path = path("file/world")})
	expect_eq([world.seed, world.get_voxel(CELL), world.get_voxel(-CELL)], [5, 0, BRICK])


func test_a_handler_of_the_failure_may_move_the_save_and_free_the_world():
	var world = open({save_path = path("")})
	var move_save = func(_error, _message):
		world.save_path = path()
		world.queue_free()
	world.storage_failed.connect(move_save)
	world.set_voxel(CELL, BRICK)
	await expect_failure(ERR_FILE_CANT_OPEN, "is a folder")
	expect_eq(open().get_voxel(CELL), BRICK)


func test_no_file_is_made_for_a_recipe_with_an_error():
	var world = open({recipe = VoxelRecipe.new(), seed = 4})
	await frames(2)
	expect_error("no enabled stages")
	expect(await outcome(world.save()) != OK and not FileAccess.file_exists(path()))
	expect_error("no file is made")
	world.recipe = VoxelRecipe.create_flat(7)
	world.free()
	expect_eq(open().get_surface_point(Vector3.ZERO).y, 7.0)


func test_saving_and_baking_say_what_they_need():
	var world = add_flat_world()
	expect_eq(await outcome(world.save()), ERR_UNCONFIGURED)
	expect_error("no save_path")
	expect_eq(await outcome(open().bake()), ERR_UNCONFIGURED)
	expect_error("world_size is unbounded")
	for row in [["autosave_interval", NAN], ["autosave_interval", -1], ["memory_limit_mb", 0]]:
		world.set(row[0], row[1])
		expect_error(row[0])
	expect_eq([world.autosave_interval, world.memory_limit_mb], [5.0, 1024])


func test_a_save_under_res_gets_a_node_warning():
	var world = VoxelWorld.new()
	world.save_path = "res://world.quarry"
	expect("an exported game cannot write" in QuarryInspector.get_warnings(world)[0])
	world.free()


func test_on_linux_a_full_disk_is_one_error_and_the_next_save_has_the_edits():
	var output = []
	var game = [
		OS.get_executable_path(), "--headless", "--path", ProjectSettings.globalize_path("res://")
	]
	# Ignore SIGXFSZ, which would otherwise kill a process that exceeds its file size limit.
	write(path("run.sh"), 'trap "" XFSZ; exec "$@"'.to_utf8_buffer())
	OS.execute(
		"sh",
		[path("run.sh")] + game + ["--script", "res://fixtures/full_disk.gd", "--", path()],
		output,
		true
	)
	var lines = Array(output[0].split("\n"))
	var events = lines.filter(func(it): return it.begins_with("save ") or it.begins_with("signal "))
	expect_eq(
		events, ["signal %d" % ERR_FILE_CANT_WRITE, "save %d" % ERR_FILE_CANT_WRITE, "save 0"]
	)
	expect_eq(output[0].count("ERROR: Voxel"), 1)
	expect_eq(open().get_voxels(Vector3i(0, -40, 0), Vector3i(600, 1, 600)).count(0), 360_000)
