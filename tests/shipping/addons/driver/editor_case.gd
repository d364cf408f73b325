@tool
extends Node
## Base class for editor tests: synthetic mouse and keyboard input, and screenshots. A failed check
## logs an error.

const TIMEOUT_MSEC = 60_000


func set_up():
	# Draw only on demand, since a software renderer would take most of the time.
	RenderingServer.render_loop_enabled = false
	var settings = EditorInterface.get_editor_settings()
	settings.set("interface/editor/unfocused_low_processor_mode_sleep_usec", 1000)
	settings.set("run/window_placement/game_embed_mode", -1)
	await frames(5)
	await until("the first scan ends", func(): return not _is_importing())
	EditorInterface.open_scene_from_path("res://level.tscn")
	EditorInterface.set_main_screen_editor("3D")
	await frames(3)


func check(what, passed, detail = ""):
	if passed:
		print("ok      editor: ", what)
	else:
		await screenshot("failure")
		push_error("%s: %s" % [what, detail])


func until(what, condition):
	var deadline = Time.get_ticks_msec() + TIMEOUT_MSEC
	while not condition.call() and Time.get_ticks_msec() < deadline:
		await frames(1)
	if not condition.call():
		await check(what, false, "it timed out")


func frames(count):
	for frame in count:
		await get_tree().process_frame


func settle(world):
	await frames(2)
	await until("the preview settles", world.is_settled)
	if world.verify():
		await check("the preview shows its cells", false, world.verify())


func level():
	return EditorInterface.get_edited_scene_root()


func add(node, node_name):
	node.name = node_name
	level().add_child(node)
	node.owner = level()
	return node


func select(node):
	EditorInterface.get_selection().clear()
	EditorInterface.get_selection().add_node(node)
	await frames(3)


func camera():
	return EditorInterface.get_editor_viewport_3d().get_camera_3d()


func look(from, to):
	camera().look_at_from_position(from, to)
	await frames(2)


## Returns the window position of a point in the scene.
func pixel_of(point):
	return camera().get_viewport().get_parent().global_position + camera().unproject_position(point)


## Returns the toolbar's first control of a class, or the first that also has `text` if that is
## given.
func control(type, text = ""):
	var toolbar = EditorInterface.get_base_control().find_child("QuarryToolbar", true, false)
	var all = toolbar.find_children("*", type, true, false)
	return all.filter(func(it): return text == "" or it.text == text).pop_front()


func click_button(text):
	await drag([control("Button", text).get_global_rect().get_center()])


func hover(pixel, buttons = 0):
	var motion = InputEventMouseMotion.new()
	motion.position = pixel
	motion.button_mask = buttons
	Input.parse_input_event(motion)
	await frames(1)


func drag(pixels, with_shift = false):
	await hover(pixels[0])
	for is_down in [true, false]:
		var click = InputEventMouseButton.new()
		click.button_index = MOUSE_BUTTON_LEFT
		click.button_mask = MOUSE_BUTTON_MASK_LEFT if is_down else 0
		click.pressed = is_down
		click.shift_pressed = with_shift
		click.position = pixels[0 if is_down else -1]
		Input.parse_input_event(click)
		await frames(1)
		for pixel in pixels.slice(1) if is_down else []:
			await hover(pixel, MOUSE_BUTTON_MASK_LEFT)
	await frames(1)


func press(key, with_control = false, with_shift = false):
	tap(key, with_control, with_shift)
	await frames(2)


func tap(key, with_control, with_shift):
	for is_down in [true, false]:
		var event = InputEventKey.new()
		event.keycode = key
		event.physical_keycode = key
		event.pressed = is_down
		event.command_or_control_autoremap = with_control
		event.shift_pressed = with_shift
		Input.parse_input_event(event)


## Saves the scene and waits. The editor's progress dialog runs frames of its own meanwhile.
func save():
	var saved = []
	get_parent().scene_saved.connect(saved.append, CONNECT_ONE_SHOT | CONNECT_DEFERRED)
	await press(KEY_S, true)
	await until("the scene is saved", func(): return saved and not _is_importing())
	await frames(5)


## Draws a frame, and returns the 3D viewport's image.
func viewport_image():
	RenderingServer.force_draw()
	return camera().get_viewport().get_texture().get_image()


func screenshot(title):
	await frames(2)
	RenderingServer.force_draw()
	var image = get_viewport().get_texture().get_image()
	image.save_png(OS.get_environment("QUARRY_PICTURES").path_join(title + ".png"))


func _is_importing():
	var dialogs = get_tree().root.find_children("*", "ProgressDialog", true, false)
	var is_busy = dialogs.any(func(dialog): return dialog.visible)
	return is_busy or EditorInterface.get_resource_filesystem().is_scanning()
