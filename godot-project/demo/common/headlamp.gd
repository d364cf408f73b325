extends OmniLight3D
## A lamp that fades in under cover and dims the ambient light, so that tunnels show their shape.

const ENERGY: float = 2.2
## The fraction of the ambient light that remains under cover.
const COVERED_AMBIENT: float = 0.4
const FADE_SECONDS: float = 0.6
## The greatest height above the lamp, in metres, at which terrain counts as cover.
const MAX_COVER_HEIGHT: float = 200.0

@export var world: VoxelWorld
@export var daylight: WorldEnvironment

var _blend: float = 0.0

@onready var _ambient: float = daylight.environment.ambient_light_energy


func _process(delta: float) -> void:
	_blend = move_toward(_blend, 1.0 if _is_covered() else 0.0, delta / FADE_SECONDS)
	light_energy = ENERGY * _blend
	visible = _blend > 0.0
	daylight.environment.ambient_light_energy = _ambient * lerpf(1.0, COVERED_AMBIENT, _blend)


func _is_covered() -> bool:
	var foliage: Array[int] = [world.find_type(&"leaves"), world.find_type(&"needles")]
	var hit: Dictionary = world.intersect_ray(
		global_position, global_position + Vector3.UP * MAX_COVER_HEIGHT
	)
	return not hit.is_empty() and hit.type not in foliage
