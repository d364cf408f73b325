extends CanvasLayer
## Turns clicks, but not drags, into rays, and shows the scene's controls.

## Emitted on a click, with the ends of a ray from the camera through the clicked pixel.
signal clicked(from: Vector3, to: Vector3)

## A press that moves further than this, in pixels, is a drag.
const DRAG_THRESHOLD: float = 6.0
const REACH: float = 400.0

@export var help: String

var _moved: float = 0.0


func _ready() -> void:
	(%Help as Label).text = help + "    Drag: orbit    Wheel: zoom"


func _unhandled_input(event: InputEvent) -> void:
	var click: InputEventMouseButton = event as InputEventMouseButton
	var motion: InputEventMouseMotion = event as InputEventMouseMotion
	if motion:
		_moved += motion.screen_relative.length()
	elif click and click.button_index == MOUSE_BUTTON_LEFT:
		if not click.pressed and _moved <= DRAG_THRESHOLD:
			var camera: Camera3D = get_viewport().get_camera_3d()
			var from: Vector3 = camera.project_ray_origin(click.position)
			clicked.emit(from, from + camera.project_ray_normal(click.position) * REACH)
		_moved = 0.0
