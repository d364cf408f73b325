extends "res://eval/driver.gd"
## Plays the blocky demo with made-up key presses and clicks.

const Demo = preload("res://demo/blocky/blocky.gd")
const DEMO: PackedScene = preload("res://demo/blocky/blocky.tscn")

const GOOD_SEEDS: Dictionary[String, int] = {
	" 42 ": 42,
	"+007": 7,
	"- 1 000": -1000,
	"\u22125\u00a0000": -5000,
	"9223372036854775807": 9223372036854775807,
	"-9223372036854775808": -9223372036854775807 - 1,
}
const BAD_SEEDS: Array[String] = ["", "-", "--1", "1-", "1.5", "1e3", "abc", "9223372036854775808"]

var _demo: Demo


func _run() -> void:
	root.disable_3d = true
	_demo = DEMO.instantiate()
	root.add_child(_demo)
	(_demo.get_node("Hud").get_node("%View") as HSlider).value = 64.0
	check("the slider sets the view", _demo.world.view_distance == 64.0)
	_check_seeds()
	await _check_flying()
	await _check_mouse()
	_demo.free()


func _check_seeds() -> void:
	var field: LineEdit = _demo.get_node("Hud").get_node("%Seed")
	var message: Label = _demo.get_node("Hud").get_node("%Message")
	for text: String in BAD_SEEDS:
		var before: int = _demo.world.seed
		field.text = text
		field.text_submitted.emit(text)
		check('"%s" gets a message' % text, message.visible and _demo.world.seed == before)
	for text: String in GOOD_SEEDS:
		field.text = text
		field.text_submitted.emit(text)
		check('"%s" is a seed' % text, not message.visible and _demo.world.seed == GOOD_SEEDS[text])


func _check_flying() -> void:
	var camera: Camera3D = _demo.camera
	var directions: Dictionary[Key, Vector3] = {
		KEY_W: -camera.basis.z,
		KEY_S: camera.basis.z,
		KEY_A: -camera.basis.x,
		KEY_D: camera.basis.x,
		KEY_SPACE: Vector3.UP,
		KEY_SHIFT: Vector3.DOWN,
	}
	for key: Key in directions:
		var velocity: Vector3 = await _hold(key)
		check("%s flies" % OS.get_keycode_string(key), velocity.dot(directions[key]) > 19.0)
	_press(KEY_CTRL, true)
	check("Ctrl boosts", (await _hold(KEY_W)).length() > 60.0)
	_press(KEY_CTRL, false)


func _check_mouse() -> void:
	var digs: Array[Vector3i] = []
	_demo.world.voxels_changed.connect(
		func(from: Vector3i, _size: Vector3i) -> void: digs.append(from)
	)
	var ground: Vector3 = _demo.world.get_surface_point(_demo.camera.position)
	_demo.camera.position = ground + Vector3.UP * 11.0
	_demo.camera.rotation.x = -PI / 2.0
	await _click(MOUSE_BUTTON_LEFT)
	check("a click captures, and does not dig", _is_captured() and digs.is_empty())
	await _click(MOUSE_BUTTON_LEFT)
	check("the next one digs", digs.size() == 1)
	await _click(MOUSE_BUTTON_LEFT)
	check("the floor of that hole is out of reach", digs.size() == 1)
	await _click(MOUSE_BUTTON_RIGHT)
	check("a right click releases", not _is_captured())
	await _click(MOUSE_BUTTON_LEFT)
	await _hold(KEY_ESCAPE)
	check("Esc releases", not _is_captured())


## Holds a key for one frame, and returns the camera's velocity.
func _hold(key: Key) -> Vector3:
	var start: Vector3 = _demo.camera.position
	var delta: float = _demo.get_process_delta_time()
	_press(key, true)
	await process_frame
	_press(key, false)
	return (_demo.camera.position - start) / delta


func _press(key: Key, is_down: bool) -> void:
	var event: InputEventKey = InputEventKey.new()
	event.keycode = key
	event.physical_keycode = key
	event.pressed = is_down
	Input.parse_input_event(event)
	Input.flush_buffered_events()


func _click(button: MouseButton) -> void:
	for is_down: bool in [true, false]:
		var event: InputEventMouseButton = InputEventMouseButton.new()
		event.button_index = button
		event.position = root.size / 2.0
		event.pressed = is_down
		Input.parse_input_event(event)
		await process_frame


func _is_captured() -> bool:
	return Input.mouse_mode == Input.MOUSE_MODE_CAPTURED
