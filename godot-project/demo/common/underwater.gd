extends ColorRect
## Tints the view, and shortens it with fog, while the camera is in a liquid.

## How far one can see through a liquid whose colour has an alpha of a half, in metres.
const VISIBILITY: float = 70.0
## The depth in metres over which a liquid loses most of its light.
const DIMMING_DEPTH: float = 25.0

@export var world: VoxelWorld
@export var camera: Camera3D
@export var daylight: WorldEnvironment

@onready var _submerged: Environment = daylight.environment.duplicate()


func _ready() -> void:
	var filter: CanvasItemMaterial = CanvasItemMaterial.new()
	filter.blend_mode = CanvasItemMaterial.BLEND_MODE_MUL
	material = filter
	_submerged.fog_enabled = true
	_submerged.fog_height_density = 0.0
	_submerged.fog_depth_begin = 0.0
	_submerged.fog_depth_curve = 1.0
	_submerged.fog_sky_affect = 0.6


func _process(_delta: float) -> void:
	var sample: Dictionary = world.sample_liquid(camera.global_position)
	visible = not sample.is_empty() and sample.type <= world.catalog.types.size()
	camera.environment = _submerged if visible else null
	if visible:
		var liquid: VoxelType = world.catalog.types[sample.type - 1]
		var ambient: Color = daylight.environment.ambient_light_color
		var lit: Color = liquid.color.lightened(0.15) * ambient * exp(-sample.depth / DIMMING_DEPTH)
		color = Color(liquid.color.lightened(0.6), 1.0)
		_submerged.ambient_light_color = ambient
		_submerged.fog_light_color = Color(lit + liquid.emission, 1.0)
		_submerged.fog_depth_end = maxf(2.0 * VISIBILITY * (1.0 - liquid.color.a), 1.0)
