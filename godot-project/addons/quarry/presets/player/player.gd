extends VoxelWalker
## A first-person player who walks, swims and climbs. With no [member world], it takes the scene's
## first. WASD moves, Space jumps or goes up, Ctrl goes down, Shift runs, and Esc frees the mouse.

const Start = preload("start.gd")

const EYE_HEIGHT: float = 1.65
## The share of its height that a floating player has under water, and the least at which it swims.
const FLOATING: float = 0.75
const WADING: float = 0.5

## In metres a second.
@export var speed: float = 5.0
@export var run_speed: float = 9.0
@export var swim_speed: float = 3.5
@export var climb_speed: float = 3.0
@export var jump_speed: float = 8.0
@export var gravity: float = 22.0
## In radians for each pixel that the mouse moves.
@export var look_speed: float = 0.0025
## Whether it starts on the nearest dry ground, or where it was in a saved world.
@export var finds_start: bool = true
## Whether the keys move it. Turn this off while a menu is open.
@export var takes_keys: bool = true

var _start: Start

@onready var camera: Camera3D = $Camera


func _ready() -> void:
	if not world:
		world = get_viewport().find_children("*", "VoxelWorld", true, false).pop_front()
	if not world:
		push_error("The player needs a VoxelWorld in its scene.")
		process_mode = PROCESS_MODE_DISABLED
		return
	# With physics on its own thread, bodies can be asked about only in a physics tick.
	var has_physics_thread: bool = ProjectSettings.get_setting("physics/3d/run_on_separate_thread")
	set_process(not has_physics_thread)
	set_physics_process(has_physics_thread)
	camera.far = maxf(camera.far, world.far_distance * 1.1)
	if finds_start:
		_start = Start.new(self)
	Input.mouse_mode = Input.MOUSE_MODE_CAPTURED


func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed(&"ui_cancel"):
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	elif event is InputEventMouseButton and event.is_pressed():
		Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	elif event is InputEventMouseMotion and Input.mouse_mode == Input.MOUSE_MODE_CAPTURED:
		var turn: Vector2 = (event as InputEventMouseMotion).screen_relative * -look_speed
		rotate_y(turn.x)
		camera.rotation.x = clampf(camera.rotation.x + turn.y, -1.55, 1.55)


func _process(delta: float) -> void:
	_move(delta)


func _physics_process(delta: float) -> void:
	_move(delta)


func _move(delta: float) -> void:
	var keys := Vector3(_axis(KEY_A, KEY_D), _axis(KEY_CTRL, KEY_SPACE), _axis(KEY_W, KEY_S))
	keys *= float(takes_keys)
	if get_submersion() > WADING:
		_swim(keys, delta)
	else:
		_walk(keys, delta)
	var was_on_floor: bool = is_on_floor()
	var height: float = global_position.y
	move_and_slide()
	# The eyes catch up after a step.
	var lag: float = camera.position.y - EYE_HEIGHT
	if was_on_floor and is_on_floor():
		lag += height - global_position.y
	camera.position.y = EYE_HEIGHT + clampf(lag * exp(-14.0 * delta), -step_height, step_height)


func _walk(keys: Vector3, delta: float) -> void:
	var rise: float = velocity.y - gravity * delta
	if keys.y > 0.0 and is_on_floor():
		rise = jump_speed
	elif is_on_climbable():
		rise = keys.y * climb_speed
	var pace: float = run_speed if Input.is_physical_key_pressed(KEY_SHIFT) else speed
	velocity = (global_basis * keys.slide(Vector3.UP)).normalized() * pace + Vector3.UP * rise


## Swims where the camera looks, with the current. With no key held, it drifts up to the surface.
func _swim(keys: Vector3, delta: float) -> void:
	var stroke: Vector3 = camera.global_basis * keys.slide(Vector3.UP) + Vector3.UP * keys.y
	var lift: Vector3 = Vector3.UP * clampf((get_submersion() - FLOATING) * 6.0, -2.0, 1.2)
	var waist: Vector3 = global_position + Vector3.UP * size.y * WADING
	var current: Vector3 = world.sample_liquid(waist).get("flow", Vector3.ZERO)
	velocity = velocity.lerp(
		stroke.limit_length() * swim_speed + lift + current, 1.0 - exp(-4.0 * delta)
	)
	# A swimmer at the surface vaults onto a bank.
	var feet: Vector3 = global_position + Vector3.UP * 0.1
	var ahead: Vector3 = stroke.slide(Vector3.UP).normalized() * size.x
	var normal: Vector3 = world.intersect_ray(feet, feet + ahead).get("normal", Vector3.UP)
	if ahead and get_submersion() < 1.0 and normal.y < 0.7:
		velocity.y = jump_speed


func _axis(less: Key, more: Key) -> float:
	return float(Input.is_physical_key_pressed(more)) - float(Input.is_physical_key_pressed(less))
