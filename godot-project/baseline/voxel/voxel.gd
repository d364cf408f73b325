extends Node3D
## The baseline demo: fly over the GDScript world and dig in it.

const Daylight = preload("res://demo/common/daylight.gd")
const ScriptWorld = preload("res://baseline/voxel/script_world.gd")

const REACH: float = 64.0
const DIG_RADIUS: float = 2.5
const START_HEIGHT: float = 30.0
const STATS: String = """All in GDScript
%d fps
%d chunks, %d queued"""

@onready var world: ScriptWorld = $World
@onready var camera: Camera3D = $Camera
@onready var _stats: Label = %Stats


func _ready() -> void:
	($Daylight as Daylight).fade_out_at(world.view_distance)
	camera.position.y = world.generator.height_at(0, 0) + START_HEIGHT


func _process(_delta: float) -> void:
	var stats: Dictionary = world.get_stats()
	_stats.text = STATS % [Engine.get_frames_per_second(), stats.resident_chunks, stats.queue_depth]
	(%Crosshair as Control).visible = Input.mouse_mode == Input.MOUSE_MODE_CAPTURED


func dig() -> void:
	var hit: Variant = world.cast(camera.position, -camera.basis.z, REACH)
	if hit is Vector3i:
		var cell: Vector3i = hit
		world.carve_sphere(cell, DIG_RADIUS)
