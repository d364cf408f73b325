extends OmniLight3D
## Comes on under cover, where it takes over from the daylight, so that tunnels show their shape.

const ENERGY: float = 2.2
## The share of the ambient light that is left under cover.
const GLOOM: float = 0.4
const FADE_SECONDS: float = 0.6
## Nothing further off than this counts as cover.
const COVER: float = 200.0

@export var world: VoxelWorld
@export var daylight: WorldEnvironment

var _share: float = 0.0

@onready var _ambient: float = daylight.environment.ambient_light_energy


func _process(delta: float) -> void:
	_share = move_toward(_share, 1.0 if _is_covered() else 0.0, delta / FADE_SECONDS)
	light_energy = ENERGY * _share
	visible = _share > 0.0
	daylight.environment.ambient_light_energy = _ambient * lerpf(1.0, GLOOM, _share)


func _is_covered() -> bool:
	var foliage: Array[int] = [world.find_type(&"leaves"), world.find_type(&"needles")]
	var hit: Dictionary = world.intersect_ray(global_position, global_position + Vector3.UP * COVER)
	return not hit.is_empty() and hit.type not in foliage
