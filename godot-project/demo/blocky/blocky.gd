extends Node3D
## Fly over a blocky world, and dig it. `--plain` draws it with a StandardMaterial3D.

const Daylight = preload("res://demo/common/daylight.gd")

const REACH: float = 12.0
const DIG_RADIUS: float = 2.5
## The camera starts this far above the ground.
const START_HEIGHT: float = 36.0

@onready var world: VoxelWorld = $VoxelWorld
@onready var camera: Camera3D = $Camera
@onready var _daylight: Daylight = $Daylight


func _ready() -> void:
	if OS.get_cmdline_user_args().has("--plain"):
		var plain: StandardMaterial3D = StandardMaterial3D.new()
		plain.albedo_color = Color(0.6, 0.6, 0.58)
		world.material_override = plain
	set_view_distance(world.view_distance)
	_lift_camera()


## Carves a sphere at the first cell in front of the camera, if one is within reach.
func dig() -> void:
	var eye: Vector3 = camera.global_position
	var hit: Dictionary = world.intersect_ray(eye, eye - camera.global_basis.z * REACH)
	if hit:
		var cell: Vector3i = hit.cell
		world.carve_sphere(world.map_to_global(cell), DIG_RADIUS)


## Starts a new world, even from the same seed.
func generate(world_seed: int) -> void:
	world.seed = world_seed
	world.recipe = world.recipe.duplicate() if world.recipe else VoxelRecipe.create_default()
	_lift_camera()


func set_view_distance(metres: float) -> void:
	world.view_distance = metres
	_daylight.fade_out_at(metres)


func _lift_camera() -> void:
	camera.position = world.get_surface_point(camera.position) + Vector3.UP * START_HEIGHT
