extends WorldEnvironment
## The sky, the sun and the fog. `--no-fog` and `--no-shadows` turn those off.

## Valley fog lies on all that is low, near or not. So it clears as the camera sinks this far
## into it, or caves would be white.
const CLEARING_DEPTH: float = 12.0
## Compatibility adds the light of a sun with shadows in sRGB, which is far brighter. This share of
## its energy matches the other renderers.
const COMPATIBILITY_SUN: float = 0.23
## The haze begins no further away than this.
const CLEAR_AIR: float = 150.0

@onready var _sun: DirectionalLight3D = $Sun
@onready var _valley_density: float = environment.fog_height_density


func _ready() -> void:
	var flags: PackedStringArray = OS.get_cmdline_user_args()
	environment.fog_enabled = not flags.has("--no-fog")
	environment.ssao_enabled = RenderingServer.get_current_rendering_method() == "forward_plus"
	_sun.shadow_enabled = not flags.has("--no-shadows")
	if _sun.shadow_enabled and RenderingServer.get_current_rendering_method() == "gl_compatibility":
		_sun.light_energy *= COMPATIBILITY_SUN


func _process(_delta: float) -> void:
	var camera: Camera3D = get_viewport().get_camera_3d()
	if camera:
		var above: float = camera.global_position.y - environment.fog_height
		environment.fog_height_density = _valley_density * smoothstep(-CLEARING_DEPTH, 0.0, above)


## Thickens the fog so that it hides where the terrain ends.
func fade_out_at(distance: float) -> void:
	environment.fog_depth_begin = minf(distance * 0.2, CLEAR_AIR)
	# Over a long way the haze builds up evenly, which gives the hills their depth.
	environment.fog_depth_curve = remap(clampf(distance, 512.0, 4096.0), 512.0, 4096.0, 3.0, 1.1)
	environment.fog_depth_end = distance
