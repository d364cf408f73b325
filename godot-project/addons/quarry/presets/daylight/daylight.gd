extends WorldEnvironment
## A sky, a sun, a moon and fog, with a day cycle. With no [member world], it takes the scene's
## first.

const SUN_COLOR: Color = Color(1.0, 0.95, 0.85)
const SUNSET_COLOR: Color = Color(1.0, 0.55, 0.3)
const MOON_COLOR: Color = Color(0.6, 0.7, 1.0)
## Each of these is the colour by night, and then by day.
const AMBIENT: Array[Color] = [Color(0.2, 0.25, 0.4), Color(0.76, 0.82, 0.96)]
const ZENITH: Array[Color] = [Color(0.01, 0.015, 0.05), Color(0.2, 0.44, 0.82)]
const HORIZON: Array[Color] = [Color(0.05, 0.07, 0.13), Color(0.7, 0.81, 0.92)]
const CLOUDS: Array[Color] = [Color(0.1, 0.12, 0.18), Color.WHITE]

## The fog ends where this world does, and clears in its caves.
@export var world: VoxelWorld
## The time of day. The sun rises at 6, and sets at 18.
@export_range(0.0, 24.0) var hour: float = 9.0:
	set(value):
		hour = value
		if is_node_ready():
			_show_hour()
## The seconds in a whole day. At 0, time stands still.
@export_range(0.0, 3600.0, 1.0, "or_greater") var day_length: float = 1200.0
@export var sun_energy: float = 1.25

var _cloud_drift: float = 0.0

@onready var _sun: DirectionalLight3D = $Sun
@onready var _sky: ShaderMaterial = environment.sky.sky_material
@onready var _renderer: String = RenderingServer.get_current_rendering_method()


func _ready() -> void:
	if not world:
		world = get_viewport().find_children("*", "VoxelWorld", true, false).pop_front()
	environment.ssao_enabled = _renderer == "forward_plus"
	_show_hour()


func _process(delta: float) -> void:
	if day_length > 0.0:
		_cloud_drift += 0.01 * delta
		hour = fposmod(hour + 24.0 * delta / day_length, 24.0)
	var camera: Camera3D = get_viewport().get_camera_3d()
	if world and camera:
		environment.fog_depth_end = maxf(world.view_distance, world.far_distance)
		environment.fog_depth_begin = minf(0.3 * environment.fog_depth_end, 120.0)
		# A cave would glow with fog.
		var is_outside: float = smoothstep(0.1, 0.6, world.get_sky_light(camera.global_position))
		environment.fog_density = move_toward(environment.fog_density, is_outside, 2.0 * delta)


func _show_hour() -> void:
	var angle: float = (hour - 6.0) / 24.0 * TAU
	var to_sun := Vector3(cos(angle), 0.85 * sin(angle), 0.53 * sin(angle)).normalized()
	var is_day: bool = to_sun.y >= 0.0
	var day: float = smoothstep(-0.22, 0.25, to_sun.y)
	var dusk: float = 1.0 - smoothstep(0.0, 0.3, absf(to_sun.y))
	# The moon stands opposite the sun.
	_sun.basis = Basis.looking_at(-to_sun if is_day else to_sun)
	_sun.light_color = SUN_COLOR.lerp(SUNSET_COLOR, dusk) if is_day else MOON_COLOR
	var energy: float = (
		sun_energy * smoothstep(0.0, 0.1, absf(to_sun.y)) * (1.0 if is_day else 0.14)
	)
	# The Compatibility renderer adds a shadow-casting sun's light in sRGB, which is far brighter.
	var is_added: bool = _renderer == "gl_compatibility" and _sun.shadow_enabled
	_sun.light_energy = energy * (0.23 if is_added else 1.0)

	var horizon: Color = HORIZON[0].lerp(HORIZON[1], day).lerp(SUNSET_COLOR, 0.6 * dusk * day)
	environment.ambient_light_color = AMBIENT[0].lerp(AMBIENT[1], day)
	environment.fog_light_color = horizon
	_sky.set_shader_parameter(&"to_sun", to_sun)
	_sky.set_shader_parameter(&"zenith", ZENITH[0].lerp(ZENITH[1], day))
	_sky.set_shader_parameter(&"horizon", horizon)
	_sky.set_shader_parameter(
		&"clouds", CLOUDS[0].lerp(CLOUDS[1], day).lerp(SUNSET_COLOR, dusk * day)
	)
	_sky.set_shader_parameter(&"drift", _cloud_drift)
