extends Node3D
## The landscape demo: fly or walk over a world in either style, dig and build. `--plain` draws it
## with a StandardMaterial3D, and `--no-fog` and `--no-shadows` turn those off.

const Daylight = preload("res://addons/quarry/presets/daylight/daylight.gd")
const Spawn = preload("res://addons/quarry/presets/player/spawn.gd")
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
@onready var daylight: Daylight = $Daylight
@onready var _flock: BoidFlock = $Flock


func _ready() -> void:
	var flags: PackedStringArray = OS.get_cmdline_user_args()
	if flags.has("--plain"):
		var plain: StandardMaterial3D = StandardMaterial3D.new()
		plain.albedo_color = Color(0.6, 0.6, 0.58)
		world.material_override = plain
	daylight.environment.fog_enabled = not flags.has("--no-fog")
	(daylight.get_node("Sun") as Light3D).shadow_enabled = not flags.has("--no-shadows")
	# Setting the hour fits the sun's energy to that.
	daylight.hour = daylight.hour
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


## Makes the camera's far plane end where the terrain does.
func _fit_horizon() -> void:
	var horizon: float = maxf(world.view_distance, world.far_distance)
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
	_set_in_menu(menu.visible)


func _set_in_menu(is_in_menu: bool) -> void:
	hud.visible = not is_in_menu
	tools.process_mode = PROCESS_MODE_DISABLED if is_in_menu else PROCESS_MODE_INHERIT
	camera.set_process(not is_in_menu)


func _stand_on_surface() -> void:
	camera.transform = Spawn.find(world, Vector3.ZERO).translated(Vector3.UP * EYE_HEIGHT)


func _lift_camera() -> void:
	camera.position = world.get_surface_point(camera.position) + Vector3.UP * START_HEIGHT
	_place_flock()


## Moves the flock over the land in front of the camera.
func _place_flock() -> void:
	var ahead: Vector3 = camera.position - camera.basis.z * FLOCK_DISTANCE
	_flock.position = world.get_surface_point(ahead) + Vector3.UP * _flock.settings.size.y * 0.7
