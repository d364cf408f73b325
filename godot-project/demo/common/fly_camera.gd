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
	# Keys belong to a text field while it is being typed in.
	if get_viewport().gui_get_focus_owner() is LineEdit:
		return
	var direction: Vector3 = basis.x * _axis(KEY_A, KEY_D) + basis.z * _axis(KEY_W, KEY_S)
	direction.y += _axis(KEY_SHIFT, KEY_SPACE)
	var factor: float = boost if Input.is_physical_key_pressed(KEY_CTRL) else 1.0
	position += direction.normalized() * speed * factor * delta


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
