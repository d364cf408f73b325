extends "res://eval/landscape_driver.gd"
## Tests the demo's world menu, in a temporary folder. With `--out`, saves screenshots.

var _folder: DirAccess = DirAccess.create_temp("quarry")


func _run() -> void:
	root.disable_3d = true
	_start()
	await _screenshot("first")
	await _create("1.5", "256")
	check("a bad seed gets a message", _control("Message").visible and _files().is_empty())
	await _check_cancelling()
	await _create("42", "256")
	check("a new world has its seed and size", world.seed == 42 and world.world_size.x == 256)
	var height: float = demo.camera.position.y - world.get_surface_point(demo.camera.position).y
	check("a new player is on the surface", not demo.menu.visible and height > 1 and height < 2)
	await _screenshot("arrival")
	demo.camera.rotation.x = -1.0
	var view: Transform3D = demo.camera.transform
	var cell: Vector3i = world.global_to_map(view.origin + Vector3.UP * 3.0)
	world.set_voxel(cell, world.find_type(&"brick"))
	(demo.hud.get_node("%Worlds") as Button).pressed.emit()
	await _create("7", "Endless")
	check("an endless one is saved too", world.seed == 7 and _files().has("World 2.quarry"))

	demo.free()
	var letter: String = _folder.get_current_dir().path_join("Letter.quarry")
	FileAccess.open(letter, FileAccess.WRITE).store_string("Dear diary")
	_start()
	await _press_in_row("Letter", "Continue")
	check("a bad file gets a message", demo.menu.visible and _control("Message").visible)
	await _screenshot("worlds")
	await _press_in_row("World 1", "Continue")
	check("a world goes on with its edits", world.get_voxel(cell) == world.find_type(&"brick"))
	check("and with its size", world.world_size.x == 256)
	check("where the player was", demo.camera.transform.is_equal_approx(view))
	await _check_deleting()
	demo.free()


func _check_cancelling() -> void:
	_create("1", "4096")
	while (_control("Progress") as ProgressBar).value < 0.05:
		await process_frame
	await _screenshot("baking", false)
	(_control("Cancel") as Button).pressed.emit()
	await _wait_for_menu()
	check("a cancelled world leaves nothing", demo.menu.visible and _files().is_empty(), _files())


func _check_deleting() -> void:
	demo.menu.open()
	await _press_in_row("World 1", "Delete")
	check("deleting asks first", _files().has("World 1.quarry"))
	for title: String in ["World 1", "World 2", "World 2", "Letter", "Letter"]:
		await _press_in_row(title, "Delete")
	check("and then leaves only what is no world", Array(_files()) == ["Letter.quarry"], _files())


func _start() -> void:
	open_demo()
	demo.set_view_distance(256.0 if option("out") else 64.0)
	demo.set_far_distance(1024.0 if option("out") else 0.0)
	demo.menu.folder = _folder.get_current_dir()
	demo.menu.open()


func _control(name: String) -> Control:
	return demo.menu.get_node("%" + name)


func _files() -> PackedStringArray:
	return _folder.get_files()


func _create(seed_text: String, size: String) -> void:
	(_control("Seed") as LineEdit).text = seed_text
	var sizes: OptionButton = _control("Size")
	for index: int in sizes.item_count:
		if sizes.get_item_text(index).begins_with(size):
			sizes.select(index)
	(_control("Create") as Button).pressed.emit()
	await _wait_for_menu()


func _press_in_row(title: String, button: String) -> void:
	for row: Node in _control("Rows").get_children():
		if (row.get_node("Text/Title") as Label).text == title:
			(row.get_node(button) as Button).pressed.emit()
	await _wait_for_menu()


func _wait_for_menu() -> void:
	await process_frame
	while _control("Waiting").visible:
		await process_frame


func _screenshot(title: String, settles: bool = true) -> void:
	if option("out"):
		if settles:
			await settle(world)
		root.disable_3d = false
		for frame: int in 2:
			await RenderingServer.frame_post_draw
		root.get_texture().get_image().save_png(output_path("menu_%s.png" % title))
		root.disable_3d = true
