extends Camera3D
## An orbit camera. A left drag turns it around [member target], and the wheel zooms.

const TURN_SPEED: float = 0.005
const ZOOM_STEP: float = 1.1

@export var target: Vector3
@export var distance: float = 60.0
## The minimum and maximum pitch, in radians, which keep the camera above the ground.
@export var pitches: Vector2 = Vector2(-1.5, 0.08)
## The minimum and maximum of [member distance].
@export var distances: Vector2 = Vector2(6.0, 160.0)


func _ready() -> void:
	_place()


func _unhandled_input(event: InputEvent) -> void:
	var click: InputEventMouseButton = event as InputEventMouseButton
	var motion: InputEventMouseMotion = event as InputEventMouseMotion
	if motion and motion.button_mask & MOUSE_BUTTON_MASK_LEFT:
		rotation.y -= motion.screen_relative.x * TURN_SPEED
		rotation.x = clampf(
			rotation.x - motion.screen_relative.y * TURN_SPEED, pitches.x, pitches.y
		)
	elif click and click.pressed and click.button_index == MOUSE_BUTTON_WHEEL_UP:
		distance = maxf(distance / ZOOM_STEP, distances.x)
	elif click and click.pressed and click.button_index == MOUSE_BUTTON_WHEEL_DOWN:
		distance = minf(distance * ZOOM_STEP, distances.y)
	_place()


func _place() -> void:
	position = target + basis.z * distance
