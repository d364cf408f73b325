extends CanvasLayer
## A click carves a volume, and R gives it its first model back.

## A press that moves further than this, in pixels, is a drag.
const CLICK_SLACK: float = 6.0

@export var volume: VoxelVolume
## In metres.
@export var radius: float = 0.4
## What else the scene's keys do.
@export var more_help: String

var _moved: float = 0.0

@onready var _whole: VoxelModel = volume.model


func _ready() -> void:
	(%Help as Label).text += more_help


func _unhandled_input(event: InputEvent) -> void:
	var click: InputEventMouseButton = event as InputEventMouseButton
	var motion: InputEventMouseMotion = event as InputEventMouseMotion
	var key: InputEventKey = event as InputEventKey
	if motion:
		_moved += motion.screen_relative.length()
	elif click and click.button_index == MOUSE_BUTTON_LEFT:
		if not click.pressed and _moved <= CLICK_SLACK:
			_carve(click.position)
		_moved = 0.0
	elif key and key.pressed and key.physical_keycode == KEY_R:
		volume.model = _whole


func _carve(pixel: Vector2) -> void:
	var camera: Camera3D = get_viewport().get_camera_3d()
	var from: Vector3 = camera.project_ray_origin(pixel)
	var hit: Dictionary = volume.intersect_ray(
		from, from + camera.project_ray_normal(pixel) * 100.0
	)
	if hit:
		volume.carve_sphere(hit.position, radius)
