extends WorldEnvironment
## The sky, the sun and the fog. `--no-fog` and `--no-shadows` turn off the fog and the sun's
## shadows.

## Height fog covers everything below its height, at any distance, and would turn caves white. So it
## fades out as the camera descends this many metres into it.
const CLEARING_DEPTH: float = 12.0
## The Compatibility renderer adds a shadow-casting sun's light in sRGB, which is far brighter.
## Scaling its energy by this matches the other renderers.
const COMPATIBILITY_SUN: float = 0.23
## The greatest distance at which depth fog begins, in metres.
const MAX_FOG_BEGIN: float = 150.0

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
		var clearing: float = smoothstep(-CLEARING_DEPTH, 0.0, above)
		environment.fog_height_density = _valley_density * clearing


## Thickens the fog so that it hides where the terrain ends.
func fade_out_at(distance: float) -> void:
	environment.fog_depth_begin = minf(distance * 0.2, MAX_FOG_BEGIN)
	# Over long distances the fog builds up more linearly, which gives the hills depth.
	environment.fog_depth_curve = remap(clampf(distance, 512.0, 4096.0), 512.0, 4096.0, 3.0, 1.1)
	environment.fog_depth_end = distance
