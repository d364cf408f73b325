extends "res://disk_case.gd"
## Tests `save_path`, `save()`, `bake()`, and the properties of a world that has a file.

const Pillars = preload("res://fixtures/pillars.gd")
const CELL = Vector3i(1, 2, 3)


func test_a_last_edit_outlasts_each_way_of_ending():
	for ending in ["quit", "close", "change_scene", "save"]:
		var log = play(ending)
		expect("edited" in log and not "ERROR" in log and not "leak" in log, log)
		expect(ending == "save" or files() == ["world.quarry"], files())
		var world = open()
		expect_eq(world.get_voxels(-Vector3i.ONE, Vector3i.ONE * 34).count(BRICK), 34 * 34 * 34)
		world.free()
		DirAccess.remove_absolute(path())


func test_a_node_that_was_never_in_the_tree_saves_too():
	var world = VoxelWorld.new()
	world.save_path = path()
	world.seed = 9
	expect_eq(files(), [])
	world.set_voxel(CELL, BRICK)
	expect_eq(await outcome(world.save()), OK)
	world.set_voxel(-CELL, BRICK)
	var last = world.save()
	world.set_voxel(Vector3i.ZERO, BRICK)
	world.free()
	expect_eq(await outcome(last), OK)
	world = open()
	expect_eq([CELL, -CELL, Vector3i.ZERO].map(world.get_voxel), [BRICK, BRICK, BRICK])
	expect_eq(world.seed, 9)


func test_the_properties_show_the_file_and_setting_them_changes_nothing():
	var first = open({seed = -7, min_height = -20, max_height = 50, world_size = Vector2i(64, 0)})
	first.recipe.stages[0].base_height = 4.0
	first.recipe.stages[0].height_map = Image.create_empty(3, 2, false, Image.FORMAT_RF)
	first.set_voxel(CELL * 5, BRICK)
	first.free()
	var world = open({recipe = null, seed = 1})
	for round in 2:
		var shown = [world.seed, world.min_height, world.max_height, world.world_size]
		expect_eq(shown, [-7, -20, 50, Vector2i(64, 0)])
		expect_eq(world.get_voxel(CELL * 5), BRICK)
		expect_eq(world.get_surface_point(Vector3.ZERO).y, 4.0)
		expect_eq(world.recipe.stages[0].base_height, 4.0)
		expect_eq(world.recipe.stages[0].height_map.get_size(), Vector2i(3, 2))
		world.seed = 2
		world.min_height = -99
		world.max_height = 99
		world.recipe = VoxelRecipe.create_default()
		world.recipe.stages[0].base_height = 30.0


func test_a_world_is_enlarged_before_or_after_it_opens_and_never_shrinks_by_opening():
	var world = open({world_size = Vector2i(20, 20)})
	world.set_voxel(CELL, BRICK)
	world.world_size = Vector2i(20, 80)
	world.free()
	world = open({world_size = Vector2i(100, 10)})
	expect_eq(world.world_size, Vector2i(100, 80))
	expect_eq([CELL, Vector3i(49, -1, 39), Vector3i(50, -1, 0)].map(world.get_voxel), [BRICK, 2, 0])


func test_a_new_path_closes_the_old_file_and_only_a_world_without_one_brings_its_edits():
	add_camera()
	var world = open({save_path = ""})
	world.set_voxel(CELL, BRICK)
	for row in [["a", BRICK], ["b", 0], ["a", BRICK], ["", 0], ["b", 0]]:
		world.save_path = path(row[0]) if row[0] else ""
		expect_eq(world.get_voxel(CELL), row[1])
		await expect_settles(world)
	world.save_path = ""
	expect_eq(files(), ["a", "b"])


func test_a_path_that_is_replaced_at_once_still_gets_the_edits():
	var world = open({save_path = ""})
	world.set_voxel(CELL, BRICK)
	world.save_path = path()
	world.save_path = ""
	expect_eq([world.get_voxel(CELL), open().get_voxel(CELL)], [0, BRICK])


func test_one_files_size_and_recipe_do_not_pass_to_the_next():
	var scripted = VoxelRecipe.create_flat(-10)
	scripted.stages.append(Pillars.new())
	var plain = open({save_path = path("large"), world_size = Vector2i(900, 900)})
	plain.get_voxel(CELL)
	plain.free()
	var world = open({save_path = path("small"), recipe = scripted, world_size = Vector2i(70, 70)})
	for row in [["small", 70, -7.0], ["large", 900, 0.0], ["small", 70, -7.0], ["large", 900, 0.0]]:
		world.save_path = path(row[0])
		expect_eq([world.world_size.x, world.get_surface_point(Vector3.ZERO).y], row.slice(1))
	world.world_size = Vector2i(20, 20)
	world.save_path = path("new")
	expect_eq([world.world_size.x, world.recipe], [20, scripted])
	expect_eq(open({save_path = path("large")}).world_size.x, 900)


func test_a_user_path_with_spaces_and_any_script_gets_its_folders():
	var folder = "user://quarry test %d" % OS.get_process_id()
	var file = folder + "/мир 世界 🌍/a b%20#?.quarry"
	var world = open({save_path = file})
	world.set_voxel(CELL, BRICK)
	world.free()
	world = open({save_path = "", base_path = file})
	expect_eq(world.get_voxel(CELL), BRICK)
	world.free()
	expect_eq([file, file.get_base_dir(), folder].map(DirAccess.remove_absolute), [OK, OK, OK])


func test_autosave_and_save_work_while_the_tree_is_paused():
	get_tree().paused = true
	var world = open({autosave_interval = 0.05})
	expect_eq(await outcome(world.save()), OK)
	world.set_voxel(CELL, BRICK)
	var found = 0
	while found != BRICK:
		await frames(10)
		var reader = open({save_path = "", base_path = path()})
		found = reader.get_voxel(CELL)
		reader.free()


func test_each_signals_handler_may_save():
	add_camera()
	var world = open()
	var tasks = []
	world.settled.connect(func(): tasks.append(world.save()))
	world.voxels_changed.connect(func(_from, _size): tasks.append(world.save()))
	world.set_voxel(CELL, BRICK)
	await world.settled
	while not tasks.all(func(task): return task.is_done()):
		await frames(1)
	expect_eq(tasks.map(func(task): return task.error), [OK, OK])


func test_types_go_by_name_and_a_lost_one_is_kept():
	var world = open({catalog = new_catalog([new_type(&"stone"), new_type(&"a"), new_type(&"b")])})
	world.set_voxels(CELL, Vector3i(2, 1, 1), [2, 3])
	world.free()
	add_camera()
	world = open({catalog = new_catalog([new_type(&"b"), new_type(&"bedrock")])})
	await expect_settles(world)
	expect(world.get_voxel(CELL) > 2 and world.find_type(&"a") == -1)
	world.set_voxel(CELL + Vector3i.UP, 1)
	world.catalog = new_catalog([new_type(&"a"), new_type(&"stone"), new_type(&"b")])
	for round in 2:
		var cells = [CELL, CELL + Vector3i.RIGHT, CELL + Vector3i.UP, Vector3i(999, -96, 0)]
		expect_eq(cells.map(world.get_voxel), [1, 3, 3, 2])
		var catalog = world.catalog
		world.free()
		world = open({catalog = catalog})


func test_scripts_come_from_the_node_and_what_they_made_stays():
	add_camera()
	var tops = []
	for height in [3, 6, 0]:
		var recipe = VoxelRecipe.create_flat(-10)
		if height:
			recipe.stages.append(Pillars.new())
			recipe.stages[1].height = height
		var world = open({recipe = recipe})
		await expect_settles(world)
		for x in [32, 3200 + 320 * height]:
			tops.append(world.get_surface_point(Vector3(x, 0, 0)).y)
		world.free()
	expect_eq(tops, [-7.0, -7.0, -7.0, -4.0, -7.0, -10.0])


func test_a_bake_reports_progress_and_can_be_cancelled_and_resumed():
	var world = open({recipe = null, world_size = Vector2i(700, 700), thread_count = 2})
	var task = world.bake()
	while task.progress == 0.0:
		await frames(1)
	task.cancel()
	expect_eq(await outcome(task), ERR_SKIP)
	task = world.bake()
	await frames(2)
	world.free()
	expect_eq(await outcome(task), ERR_UNAVAILABLE)
	world = open()
	task = world.bake()
	expect_eq([await outcome(task), task.progress], [OK, 1.0])
	world.free()
	add_camera(Vector3(340, 0, -340))
	world = open()
	await expect_settles(world)
	expect_eq(QuarryInspector.get_stage_runs(world).count(0), 8)


func test_edits_past_the_memory_limit_last_with_no_file():
	var world = add_world({memory_limit_mb = 1})
	for index in 300:
		world.set_voxel(Vector3i(index * 32, -40, 0), BRICK)
	expect(world.get_stats().cell_bytes < 1_500_000, world.get_stats())
	expect(
		range(300).all(func(index): return world.get_voxel(Vector3i(index * 32, -40, 0)) == BRICK)
	)


func test_a_base_in_a_pack_lies_under_the_players_edits():
	var packer = PCKPacker.new()
	packer.pck_start(path("game.pck"))
	packer.add_file("res://packed/island.quarry", "res://fixtures/format_1.quarry")
	packer.flush()
	ProjectSettings.load_resource_pack(path("game.pck"))
	var cells = [Vector3i(-75, 109, 49), Vector3i(-74, 109, 49), Vector3i(0, 70, 0)]
	var world = open({save_path = "", base_path = "res://packed/island.quarry"})
	expect_eq([world.seed, world.world_size], [-8123456789012345678, Vector2i(150, 100)])
	world.set_voxel(cells[1], BRICK)
	world.save_path = path()
	world.free()
	var catalog = VoxelCatalog.create_default()
	catalog.types.append_array([new_type(&"slag"), new_type(&"mármol")])
	world = open({base_path = "res://packed/island.quarry", catalog = catalog})
	expect_eq(cells.map(world.get_voxel), [&"glass", &"brick", &"mármol"].map(world.find_type))
	expect_eq(world.get_density(cells[0]), 200)


func test_on_linux_the_copy_of_a_packed_base_has_no_name_that_a_kill_could_leave():
	var packer = PCKPacker.new()
	packer.pck_start(path("game.pck"))
	packer.add_file("res://packed/cave.quarry", "res://fixtures/format_1.quarry")
	packer.flush()
	ProjectSettings.load_resource_pack(path("game.pck"))
	var abandoned = OS.get_temp_dir().path_join("quarry-base-%d" % OS.get_process_id())
	OS.execute("touch", ["-d", "yesterday", abandoned])
	var copies = func():
		var names = Array(DirAccess.get_files_at(OS.get_temp_dir()))
		return names.filter(func(file): return file.begins_with("quarry-base-"))
	expect(abandoned.get_file() in copies.call())
	var world = open({base_path = "res://packed/cave.quarry"})
	expect_eq([world.get_density(Vector3i(-75, 109, 49)), copies.call()], [200, []])


func test_the_editor_neither_locks_nor_writes_a_save():
	var world = open()
	expect_eq(await outcome(world.save()), OK)
	var log = play("quit", ["--editor"])
	expect("edited" in log and not "ERROR: Voxel" in log, log)
	world.free()
	expect("edited" in play("quit", ["--editor"]))
	expect_eq(open().get_voxel(CELL), 0)


func test_a_developer_hears_when_an_old_save_hides_the_scenes_seed():
	var is_warned = func(number, flags):
		var scene = [
			"[gd_scene format=3]",
			'[node name="Main" type="Node3D"]',
			'[node name="World" type="VoxelWorld" parent="."]',
			'seed = %d\nsave_path = "%s"' % [number, path()]
		]
		write(path("main.tscn"), "\n".join(scene).to_utf8_buffer())
		return "keeps its own seed" in run_godot(flags + [path("main.tscn"), "--quit-after", "3"])
	expect(not is_warned.call(1, ["--debug"]), "a new file")
	expect(not is_warned.call(1, ["--debug"]), "the same seed")
	expect(is_warned.call(2, ["--debug"]), "another seed")
	expect(not is_warned.call(2, []), "a player")
