extends ColorRect
## Tints the view, and shortens it with fog, while the camera is in a liquid.

## How far one can see through a liquid whose colour has an alpha of a half, in metres.
const VISIBILITY: float = 70.0
## The depth in metres over which a liquid loses most of its light.
const DIMMING_DEPTH: float = 25.0

@export var walker: VoxelWalker
@export var camera: Camera3D


func _ready() -> void:
	var filter := CanvasItemMaterial.new()
	filter.blend_mode = CanvasItemMaterial.BLEND_MODE_MUL
	material = filter


func _process(_delta: float) -> void:
	var world: VoxelWorld = walker.world
	var sample: Dictionary = world.sample_liquid(camera.global_position)
	var above: Environment = camera.get_world_3d().environment
	var is_under: bool = sample and world.catalog and sample.type <= world.catalog.types.size()
	if is_under != visible:
		visible = is_under
		camera.environment = above.duplicate() if is_under and above else null
	if not is_under:
		return
	var liquid: VoxelType = world.catalog.types[sample.type - 1]
	color = Color(liquid.color.lightened(0.6), 1.0)
	var fog: Environment = camera.environment
	if fog and above:
		var light: Color = above.ambient_light_color * exp(-sample.depth / DIMMING_DEPTH)
		fog.ambient_light_color = above.ambient_light_color
		fog.fog_enabled = true
		fog.fog_mode = Environment.FOG_MODE_DEPTH
		fog.fog_light_color = Color(liquid.color.lightened(0.15) * light + liquid.emission, 1.0)
		fog.fog_density = 1.0
		fog.fog_height_density = 0.0
		fog.fog_sky_affect = 0.6
		fog.fog_depth_begin = 0.0
		fog.fog_depth_curve = 1.0
		fog.fog_depth_end = maxf(2.0 * VISIBILITY * (1.0 - liquid.color.a), 1.0)
