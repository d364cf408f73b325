extends Camera3D
## A free camera. A click captures the mouse, and Esc or a right click releases it.

## Emitted on a left click while the mouse is captured.
signal fired

const LOOK_SPEED: float = 0.0025
const STEEPEST_PITCH: float = deg_to_rad(89.0)

## The flying speed, in metres per second.
@export var speed: float = 20.0
## The speed multiplier while Ctrl is held.
@export var boost: float = 4.0

## Whether the keys move the camera. If false it only turns, and another node may move it.
var is_flying: bool = true

var _has_fired: bool = false


func _unhandled_input(event: InputEvent) -> void:
	var click: InputEventMouseButton = event as InputEventMouseButton
	var motion: InputEventMouseMotion = event as InputEventMouseMotion
	if click and click.pressed:
		_on_click(click.button_index)
	elif motion and _is_captured():
		var turn: Vector2 = -motion.screen_relative * LOOK_SPEED
		rotation.y += turn.x
		rotation.x = clampf(rotation.x + turn.y, -STEEPEST_PITCH, STEEPEST_PITCH)
	elif event is InputEventKey and (event as InputEventKey).keycode == KEY_ESCAPE:
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE


func _process(delta: float) -> void:
	if is_flying:
		var keys: Vector3 = held_keys()
		var direction: Vector3 = basis * keys.slide(Vector3.UP) + Vector3.UP * keys.y
		position += direction.normalized() * speed * (boost if is_boosted() else 1.0) * delta


## Returns the movement input, from -1 to 1 on each axis: right, up and backwards.
func held_keys() -> Vector3:
	# Ignore movement keys while a text field has the focus.
	var focused: Control = get_viewport().gui_get_focus_owner()
	if focused is LineEdit or focused is TextEdit:
		return Vector3.ZERO
	return Vector3(_axis(KEY_A, KEY_D), _axis(KEY_SHIFT, KEY_SPACE), _axis(KEY_W, KEY_S))


func is_boosted() -> bool:
	return Input.is_physical_key_pressed(KEY_CTRL)


## Returns whether the click that last emitted [signal fired] is still held.
func is_firing() -> bool:
	return _has_fired and _is_captured() and Input.is_mouse_button_pressed(MOUSE_BUTTON_LEFT)


func _on_click(button: MouseButton) -> void:
	if button == MOUSE_BUTTON_RIGHT:
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	elif button == MOUSE_BUTTON_LEFT and _is_captured():
		_has_fired = true
		fired.emit()
	elif button == MOUSE_BUTTON_LEFT:
		_has_fired = false
		get_viewport().gui_release_focus()
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED


func _is_captured() -> bool:
	return Input.mouse_mode == Input.MOUSE_MODE_CAPTURED


func _axis(less: Key, more: Key) -> float:
	return float(Input.is_physical_key_pressed(more)) - float(Input.is_physical_key_pressed(less))
