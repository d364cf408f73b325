extends Camera3D
## A free camera. A click captures the mouse, and Esc or a right click releases it.

## A left click while the mouse is captured.
signal fired

const LOOK_SPEED: float = 0.0025
const STEEPEST_PITCH: float = deg_to_rad(89.0)

## Metres a second.
@export var speed: float = 20.0
## Ctrl multiplies the speed by this.
@export var boost: float = 4.0

## If not, it only turns, and something else may carry it.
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


## From -1 to 1: to the right, up and backwards.
func held_keys() -> Vector3:
	# Keys belong to a text field while it is being typed in.
	if get_viewport().gui_get_focus_owner() is LineEdit:
		return Vector3.ZERO
	return Vector3(_axis(KEY_A, KEY_D), _axis(KEY_SHIFT, KEY_SPACE), _axis(KEY_W, KEY_S))


func is_boosted() -> bool:
	return Input.is_physical_key_pressed(KEY_CTRL)


## Whether the button that last fired is still held.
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
