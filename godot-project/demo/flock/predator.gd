extends MeshInstance3D
## A hawk that is disabled, follows the mouse over the ground, or patrols.

## Emitted when [member mode] is set, with this node while it is active and null otherwise.
signal changed(predator: Node3D)

enum Mode { OFF, MOUSE, PATROL }

const SIZE: float = 5.0
## The hawk's height above the point under the mouse, in metres.
const HOVER: float = 9.0

## The flock whose volume the hawk patrols.
@export var flock: BoidFlock

var mode: Mode = Mode.OFF:
	set(value):
		mode = value
		visible = mode != Mode.OFF
		changed.emit(self if visible else null)

var _clock: float = 0.0
var _goal: Vector3 = Vector3.UP * HOVER


func _ready() -> void:
	mesh = QuarryInspector.create_bird()


func _unhandled_input(event: InputEvent) -> void:
	var mouse: InputEventMouse = event as InputEventMouse
	if mouse:
		var camera: Camera3D = get_viewport().get_camera_3d()
		var ray: Vector3 = camera.project_ray_normal(mouse.position)
		var hit: Variant = Plane.PLANE_XZ.intersects_ray(camera.global_position, ray)
		if hit is Vector3:
			var ground: Vector3 = hit
			var half: Vector3 = flock.settings.size / 2.0
			_goal = ground.clamp(-half, half) + Vector3.UP * HOVER


func _process(delta: float) -> void:
	_clock += delta
	var target: Vector3 = _goal
	if mode == Mode.PATROL:
		var loop: Vector3 = Vector3(sin(_clock * 0.4), 0.6 * sin(_clock * 0.55), sin(_clock * 0.8))
		target = flock.position + loop * flock.settings.size * 0.36
	var motion: Vector3 = (target - position) * (1.0 - exp(-8.0 * delta))
	if motion.slide(Vector3.UP).length() > 0.001:
		basis = Basis.looking_at(motion).scaled(Vector3.ONE * SIZE)
	position += motion
