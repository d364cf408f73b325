extends MeshInstance3D
## A hawk that is away, follows the mouse over the ground, or patrols.

## It is given while it hunts, and null while it does not.
signal changed(predator: Node3D)

enum Mode { OFF, MOUSE, PATROL }

const SIZE: float = 5.0
## How high it flies over the point that the mouse is on.
const HOVER: float = 9.0

## It patrols this one's volume.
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
	var place: Vector3 = _goal
	if mode == Mode.PATROL:
		var loop: Vector3 = Vector3(sin(_clock * 0.4), 0.6 * sin(_clock * 0.55), sin(_clock * 0.8))
		place = flock.position + loop * flock.settings.size * 0.36
	var way: Vector3 = (place - position) * (1.0 - exp(-8.0 * delta))
	if way.slide(Vector3.UP).length() > 0.001:
		basis = Basis.looking_at(way).scaled(Vector3.ONE * SIZE)
	position += way
