extends Node3D
## The landscape demo: fly or walk over a world in either style, dig and build. `--plain` draws it
## with a StandardMaterial3D.

const DayCycle = preload("res://demo/common/day_cycle.gd")
const Daylight = preload("res://demo/common/daylight.gd")
const Hud = preload("res://demo/common/hud.gd")
const Tools = preload("res://demo/common/tools/tools.gd")
const WorldMenu = preload("res://demo/common/world_menu.gd")

## The camera starts this far above the ground.
const START_HEIGHT: float = 36.0
const EYE_HEIGHT: float = 1.7
const FLOCK_DISTANCE: float = 50.0
const MIN_CAMERA_RANGE: float = 2000.0

@onready var world: VoxelWorld = $VoxelWorld
@onready var camera: Camera3D = $Camera
@onready var tools: Tools = $Tools
@onready var hud: Hud = $Hud
@onready var menu: WorldMenu = $WorldMenu
@onready var day_cycle: DayCycle = $DayCycle
@onready var _flock: BoidFlock = $Flock
@onready var _daylight: Daylight = $Daylight


func _ready() -> void:
	if OS.get_cmdline_user_args().has("--plain"):
		var plain: StandardMaterial3D = StandardMaterial3D.new()
		plain.albedo_color = Color(0.6, 0.6, 0.58)
		world.material_override = plain
	# Water mirrors the sky.
	_daylight.environment.reflected_light_source = Environment.REFLECTION_SOURCE_SKY
	_fit_horizon()
	_start()


## Shows the scene's first view.
func _start() -> void:
	_lift_camera()
	if get_tree().current_scene == self:
		menu.open()


## Starts a new world, even from the same seed.
func generate(world_seed: int) -> void:
	world.seed = world_seed
	world.recipe = world.recipe.duplicate() if world.recipe else VoxelRecipe.create_default()
	tools.reset()
	_lift_camera()


func set_view_distance(metres: float) -> void:
	world.view_distance = metres
	_fit_horizon()


func set_far_distance(metres: float) -> void:
	world.far_distance = metres
	_fit_horizon()


## Makes the fog and the camera's far plane end where the terrain does.
func _fit_horizon() -> void:
	var horizon: float = maxf(world.view_distance, world.far_distance)
	_daylight.fade_out_at(horizon)
	camera.far = maxf(horizon * 1.1, MIN_CAMERA_RANGE)


func _on_entered(view: Variant) -> void:
	if view is Transform3D:
		camera.transform = view
	else:
		_stand_on_surface()
	_place_flock()


func _on_backdrop_changed() -> void:
	camera.transform = Transform3D.IDENTITY
	tools.reset()
	_lift_camera()


func _on_menu_toggled() -> void:
	hud.visible = not menu.visible
	tools.process_mode = PROCESS_MODE_DISABLED if menu.visible else PROCESS_MODE_INHERIT
	camera.set_process(not menu.visible)


## Puts the camera on open ground near the origin, facing the lowest land around for the best view.
func _stand_on_surface() -> void:
	var soils: Array[int] = [world.find_type(&"grass"), world.find_type(&"sand")]
	var ground: Vector3
	for step: int in 64:
		ground = world.get_surface_point(Vector3.FORWARD.rotated(Vector3.UP, step) * step)
		if world.get_voxel(world.global_to_map(ground + Vector3.DOWN * 0.5)) in soils:
			break
	var best: Vector3 = Vector3.ZERO
	var lowest: float = INF
	for turn: int in 12:
		var ahead: Vector3 = Vector3.FORWARD.rotated(Vector3.UP, turn * TAU / 12.0)
		var steepest: float = -INF
		for distance: float in [3.0, 6.0, 10.0, 16.0, 24.0, 40.0]:
			var rise: float = world.get_surface_point(ground + ahead * distance).y - ground.y
			steepest = maxf(steepest, (rise - EYE_HEIGHT) / distance)
		if steepest < lowest:
			lowest = steepest
			best = ahead
	camera.transform = Transform3D(Basis.looking_at(best), ground + Vector3.UP * EYE_HEIGHT)


func _lift_camera() -> void:
	camera.position = world.get_surface_point(camera.position) + Vector3.UP * START_HEIGHT
	_place_flock()


## Moves the flock over the land in front of the camera.
func _place_flock() -> void:
	var ahead: Vector3 = camera.position - camera.basis.z * FLOCK_DISTANCE
	_flock.position = world.get_surface_point(ahead) + Vector3.UP * _flock.settings.size.y * 0.7
