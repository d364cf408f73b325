extends "res://eval/driver.gd"
## Opens the flock scene from the start menu, drives it with synthetic input, and takes screenshots.

const FlockScene = preload("res://demo/flock/flock.gd")
const FlockPanel = preload("res://demo/flock/panel.gd")

var _scene: FlockScene
var _panel: FlockPanel


func _run() -> void:
	change_scene_to_file("res://demo/start/start.tscn")
	await scene_changed
	await save_picture("start")
	for button: Button in current_scene.get_node("%Scenes").find_children(
		"*", "Button", false, false
	):
		if button.text == "Flock":
			button.pressed.emit()
	await scene_changed
	_scene = current_scene
	_panel = _scene.get_node("Panel")
	check("it starts with 5,000 birds", _scene.get_stats().count == 5000)
	_fly(420)
	await save_picture("flock")
	_check_camera()
	await _check_predator()
	await _check_sliders()
	await _check_languages()
	(_scene.get_node("BackButton/Button") as Button).pressed.emit()
	await scene_changed
	check("the menu button leads back", current_scene.name == "Start")


func _fly(steps: int) -> void:
	for step: int in steps:
		_scene.flock.step()


func _move_mouse(to: Vector2, buttons: MouseButtonMask, by: Vector2) -> void:
	var motion: InputEventMouseMotion = InputEventMouseMotion.new()
	motion.position = to
	motion.screen_relative = by
	motion.button_mask = buttons
	root.push_input(motion)


func _check_camera() -> void:
	var camera: Camera3D = _scene.get_node("Camera")
	var before: Transform3D = camera.transform
	_move_mouse(Vector2(700, 500), MOUSE_BUTTON_MASK_LEFT, Vector2(90, 20))
	check("a left drag orbits", camera.position.distance_to(before.origin) > 5.0)
	var wheel: InputEventMouseButton = InputEventMouseButton.new()
	wheel.position = Vector2(700, 500)
	wheel.button_index = MOUSE_BUTTON_WHEEL_UP
	wheel.pressed = true
	before = camera.transform
	root.push_input(wheel)
	check("the wheel zooms", (before.affine_inverse() * camera.position).z < -1.0)


func _choose(list: String, index: int) -> void:
	var button: OptionButton = _scene.get_node(list)
	button.select(index)
	button.item_selected.emit(index)


func _check_predator() -> void:
	var hawk: Node3D = _scene.get_node("Predator")
	_choose("%PredatorMode", 1)
	_move_mouse(root.get_camera_3d().unproject_position(Vector3(6, 0, -4)), 0, Vector2.ZERO)
	await create_timer(1.0).timeout
	var place: Vector3 = hawk.position.slide(Vector3.UP)
	check("the hawk follows the mouse", place.distance_to(Vector3(6, 0, -4)) < 1.0, place)
	_fly(120)
	var near: Array = Array(_scene.flock.get_positions()).filter(
		func(bird: Vector3) -> bool:
			return _scene.flock.to_global(bird).distance_to(hawk.position) < 5.0
	)
	check("the birds keep away from it", hawk.visible and near.is_empty(), near.size())
	await save_picture("hawk")
	_choose("%PredatorMode", 2)
	await create_timer(0.5).timeout
	check(
		"it patrols",
		hawk.position.y > 0.0 and hawk.position.slide(Vector3.UP).distance_to(place) > 1.0
	)
	_choose("%PredatorMode", 0)
	check("it goes away", not hawk.visible and _scene.flock.predator == null)


func _check_sliders() -> void:
	var saved: FlockSettings = load("res://demo/flock/settings.tres")
	var before: float = saved.cohesion_weight
	_panel.sliders.cohesion_weight.value = 5.0
	check("a slider sets its rule", _scene.flock.settings.cohesion_weight == 5.0)
	check("the saved settings stay as they were", saved.cohesion_weight == before)
	_panel.sliders.count.value = 900.0
	check("a new count waits", _scene.get_stats().count == 5000)
	await create_timer(0.5).timeout
	check("and then it is set", _scene.get_stats().count == 900)


func _check_languages() -> void:
	var birds: PackedVector3Array = _scene.flock.get_positions().slice(0, 500)
	_choose("%Language", 1)
	check("GDScript takes over 500 birds", _scene.script_flock.positions == birds)
	await save_picture("gdscript")
	var is_alone: bool = _scene.flock.get_positions() == birds and not _scene.flock.visible
	check("only it runs", is_alone and _scene.script_flock.positions != birds)
	_choose("%Language", 0)
	check(
		"Rust takes them all back",
		_scene.get_stats().count == 900 and not _scene.script_flock.running
	)
