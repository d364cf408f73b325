extends "res://eval/landscape_driver.gd"
## Tests the landscape demo's controls with synthetic key presses and clicks.

const GOOD_SEEDS: Dictionary[String, int] = {
	" 42 ": 42,
	"+007": 7,
	"- 1 000": -1000,
	"\u22125\u00a0000": -5000,
	"9223372036854775807": 9223372036854775807,
	"-9223372036854775808": -9223372036854775807 - 1,
}
const BAD_SEEDS: Array[String] = ["", "-", "--1", "1-", "1.5", "1e3", "abc", "9223372036854775808"]


func _run() -> void:
	root.disable_3d = true
	open_demo()
	(demo.hud.get_node("%View") as HSlider).value = 64.0
	check("the slider sets the view", world.view_distance == 64.0)
	(demo.hud.get_node("%Far") as HSlider).value = 8192.0
	check("the other sets the horizon", world.far_distance == 8192.0 and demo.camera.far > 8192.0)
	demo.set_far_distance(0.0)
	_check_hour()
	_check_seeds()
	await _check_flying()
	await _check_tools()
	await _check_building()
	await _check_walking()
	await _check_release()
	demo.free()


func _check_hour() -> void:
	var sun: DirectionalLight3D = demo.get_node("Daylight/Sun")
	var by_day: float = sun.light_energy
	(demo.hud.get_node("%Hour") as HSlider).value = 0.0
	check("the time slider brings the night", sun.light_energy < by_day / 4.0)


func _check_seeds() -> void:
	var field: LineEdit = demo.hud.get_node("%Seed")
	var message: Label = demo.hud.get_node("%Message")
	for text: String in BAD_SEEDS:
		var before: int = world.seed
		field.text = text
		field.text_submitted.emit(text)
		check('"%s" gets a message' % text, message.visible and world.seed == before)
	for text: String in GOOD_SEEDS:
		field.text = text
		field.text_submitted.emit(text)
		check('"%s" is a seed' % text, not message.visible and world.seed == GOOD_SEEDS[text])


func _check_flying() -> void:
	var camera: Camera3D = demo.camera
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


func _check_tools() -> void:
	world.recipe = VoxelRecipe.create_flat(0)
	demo.camera.position = Vector3(0.5, 4.0, 0.5)
	demo.camera.rotation.x = -PI / 2.0
	var below: Vector3i = Vector3i.DOWN
	await _click(MOUSE_BUTTON_LEFT)
	check("a click captures, and does not dig", _is_captured() and world.get_damage(below) == 0.0)
	await _click(MOUSE_BUTTON_LEFT)
	check("the next one swings the pick", world.get_damage(below) > 0.0)
	check("a cube gets a box", demo.tools.highlight.mesh.get_surface_count() == 1)
	await _hold(KEY_T)
	await process_frame
	check("T switches the style", world.style == VoxelWorld.STYLE_SMOOTH)
	check("ground gets its triangles", demo.tools.highlight.mesh.get_surface_count() == 2)

	await _hold(KEY_2)
	_set_button(MOUSE_BUTTON_LEFT, true)
	await _wait_until(func() -> bool: return demo.tools.target().is_empty())
	_set_button(MOUSE_BUTTON_LEFT, false)
	var floor_height: float = world.get_surface_point(demo.camera.position).y
	check("the drill runs while held, to the end of its reach", absf(floor_height + 8.5) < 0.6)
	var air: int = world.get_voxels(Vector3i.ONE * -16, Vector3i(32, 16, 32)).count(0)
	await process_frame
	var count: Label = demo.hud.get_node("%Mined")
	check("all that it mined is counted", count.text.ends_with("\n%d m³ Stone" % air), count.text)

	demo.camera.position.x += 9.0
	await _hold(KEY_5)
	await _click(MOUSE_BUTTON_WHEEL_DOWN)
	await _click(MOUSE_BUTTON_LEFT)
	check("the wheel picks bricks", world.get_voxel(Vector3i(9, 0, 0)) == world.find_type(&"brick"))


func _check_building() -> void:
	demo.camera.position.x += 3.0
	await _hold(KEY_Q)
	await _click(MOUSE_BUTTON_LEFT)
	var door: Array[Vector3i] = demo.tools.builder.door_at(Vector3i(12, 0, 0))
	check("Q turns to the page with the door, which is two cells high", door.size() == 2)
	var turns: int = demo.tools.builder.YAWS.find(world.get_orientation(Vector3i(12, 0, 0)))
	demo.camera.position += Vector3.FORWARD.rotated(Vector3.UP, turns * PI / 2.0) * 0.45
	await _hold(KEY_E)
	check("E opens it", demo.tools.builder.name_at(Vector3i(12, 0, 0)) == &"door_lower_open")

	demo.camera.position = Vector3(15.5, 4.0, 0.5)
	var chest: Vector3i = Vector3i(15, 0, 0)
	var mined: Dictionary = demo.tools.mined.duplicate()
	await _hold(KEY_9)
	await _click(MOUSE_BUTTON_LEFT)
	await _hold(KEY_E)
	check("E fills a chest", world.get_cell_data(chest) == mined and demo.tools.mined.is_empty())
	demo.tools.selected = 0
	for swing: int in 4:
		demo.tools.use()
	check("a broken chest gives it back", demo.tools.mined == mined.merged({&"chest": 1.0}))

	demo.tools.builder.put(chest, &"wheat_1")
	world.random_tick_interval = 0.02
	var is_ripe: Callable = func() -> bool: return demo.tools.builder.name_at(chest) == &"wheat_4"
	await _wait_until(is_ripe)
	check("wheat ripens", is_ripe.call())


func _check_walking() -> void:
	var walker: VoxelWalker = demo.get_node("PlayerWalker")
	demo.camera.transform = Transform3D(Basis.IDENTITY, Vector3(40.0, 4.0, 0.0))
	await _hold(KEY_F)
	await _wait_until(walker.is_on_floor)
	check("F lands on foot", absf(demo.camera.position.y - 1.65) < 0.05, demo.camera.position)
	var velocity: Vector3 = await _hold(KEY_W)
	check("W walks", velocity.distance_to(Vector3.FORWARD * 5.0) < 1.0, velocity)
	check("Space jumps", (await _hold(KEY_SPACE)).y > 5.0 and not walker.is_on_floor())
	await _hold(KEY_C)
	var crate: RigidBody3D = demo.tools.crates.get_child(0)
	await _wait_until(crate.is_sleeping)
	check("C throws a crate, which lands", absf(crate.position.y - 0.4) < 0.05, crate.position)


func _wait_until(is_done: Callable) -> void:
	var deadline: int = Time.get_ticks_msec() + SETTLE_TIMEOUT_MSEC
	while not is_done.call() and Time.get_ticks_msec() < deadline:
		await process_frame


func _check_release() -> void:
	await _click(MOUSE_BUTTON_RIGHT)
	check("a right click releases", not _is_captured())
	await _click(MOUSE_BUTTON_LEFT)
	await _hold(KEY_ESCAPE)
	check("Esc releases", not _is_captured())


## Holds a key for one frame, and returns the camera's velocity.
func _hold(key: Key) -> Vector3:
	var start: Vector3 = demo.camera.position
	var delta: float = demo.get_process_delta_time()
	_press(key, true)
	await process_frame
	_press(key, false)
	return (demo.camera.position - start) / delta


func _press(key: Key, is_down: bool) -> void:
	var event: InputEventKey = InputEventKey.new()
	event.keycode = key
	event.physical_keycode = key
	event.pressed = is_down
	Input.parse_input_event(event)
	Input.flush_buffered_events()


func _click(button: MouseButton) -> void:
	_set_button(button, true)
	_set_button(button, false)
	await process_frame


func _set_button(button: MouseButton, is_down: bool) -> void:
	var event: InputEventMouseButton = InputEventMouseButton.new()
	event.button_index = button
	event.position = root.size / 2.0
	event.pressed = is_down
	Input.parse_input_event(event)
	Input.flush_buffered_events()


func _is_captured() -> bool:
	return Input.mouse_mode == Input.MOUSE_MODE_CAPTURED
