extends Node
## Sets the sun, the moon, the sky and the ambient light by the time of day, and clears the fog
## under ground. Voxel light scales all of these, so no hour needs a new mesh.

const Daylight = preload("res://demo/common/daylight.gd")

## The hour that the daylight scene shows by itself.
const AFTERNOON: float = 15.0
const NOON_ELEVATION_DEGREES: float = 45.0
const SUNSET_COLOR: Color = Color(1.0, 0.55, 0.3)
const MOON_COLOR: Color = Color(0.6, 0.7, 1.0)
const MOON_SHARE: float = 0.12
const NIGHT_AMBIENT: Color = Color(0.16, 0.2, 0.34)
const NIGHT_ZENITH: Color = Color(0.01, 0.015, 0.05)
const NIGHT_HORIZON: Color = Color(0.04, 0.055, 0.11)
const FADE_SECONDS: float = 0.6

@export var world: VoxelWorld
@export var daylight: Daylight

## From 0 to 24. The sun rises at 6, and sets at 18.
var hour: float = AFTERNOON:
	set(value):
		hour = value
		_show_hour()

@onready var _sun: DirectionalLight3D = daylight.get_node("Sun")
@onready var _environment: Environment = daylight.environment
@onready var _sky: ProceduralSkyMaterial = _environment.sky.sky_material
@onready var _day_sun: Color = _sun.light_color
@onready var _day_energy: float = _sun.light_energy
@onready var _day_ambient: Color = _environment.ambient_light_color
@onready var _day_zenith: Color = _sky.sky_top_color
@onready var _day_horizon: Color = _sky.sky_horizon_color


## Puts the sky back as it was, since other scenes share it.
func _exit_tree() -> void:
	hour = AFTERNOON


func _process(delta: float) -> void:
	var camera: Camera3D = get_viewport().get_camera_3d()
	if camera:
		var wanted: float = smoothstep(0.55, 0.85, world.get_sky_light(camera.global_position))
		daylight.fog_share = move_toward(daylight.fog_share, wanted, delta / FADE_SECONDS)


func _show_hour() -> void:
	var height: float = sin((hour - 6.0) / 12.0 * PI)
	var is_day: bool = height >= 0.0
	var day: float = smoothstep(-0.25, 0.3, height)
	var dusk: float = 1.0 - smoothstep(0.0, 0.35, absf(height))
	# The moon stands opposite the sun.
	var azimuth: float = (AFTERNOON - hour) * 15.0 + (0.0 if is_day else 180.0)
	_sun.rotation_degrees = Vector3(-absf(height) * NOON_ELEVATION_DEGREES, azimuth, 0.0)
	_sun.light_color = _day_sun.lerp(SUNSET_COLOR, dusk) if is_day else MOON_COLOR
	var risen: float = smoothstep(0.0, 0.12, absf(height))
	_sun.light_energy = _day_energy * risen * (1.0 if is_day else MOON_SHARE)
	_environment.ambient_light_color = NIGHT_AMBIENT.lerp(_day_ambient, day)
	var horizon: Color = NIGHT_HORIZON.lerp(_day_horizon, day).lerp(SUNSET_COLOR, 0.45 * dusk * day)
	_sky.sky_top_color = NIGHT_ZENITH.lerp(_day_zenith, day)
	_sky.sky_horizon_color = horizon
	_sky.ground_horizon_color = horizon
	_sky.ground_bottom_color = horizon
	_environment.fog_light_color = horizon
