extends VoxelWalker
## A walker that carries the camera while it is not flying. Space jumps, and Ctrl runs. On a
## ladder or in water, Space goes up and Shift goes down.

const FlyCamera = preload("res://demo/common/fly_camera.gd")

const EYE_HEIGHT: float = 1.65
const SPEED: float = 5.0
const RUN_SPEED: float = 9.0
const JUMP_SPEED: float = 8.0
const CLIMB_SPEED: float = 3.0
const SWIM_SPEED: float = 3.5
## The share of its height that a floating player has under water, and the least at which it swims.
const FLOATING: float = 0.75
const WADING: float = 0.5
## The exponential rate at which a swimmer comes to its new velocity, per second.
const WATER_DRAG: float = 4.0
const GRAVITY: float = 22.0
## The exponential rate at which the camera catches up after a step, per second.
const EASING: float = 14.0

@export var camera: FlyCamera

## Where this node last put the camera. A camera that is anywhere else has flown or been teleported.
var _last_camera_position: Vector3 = Vector3.INF


func _process(delta: float) -> void:
	if camera.is_flying or not camera.is_processing():
		_last_camera_position = Vector3.INF
		return
	if camera.position != _last_camera_position:
		position = camera.position + Vector3.DOWN * EYE_HEIGHT
		velocity = Vector3.ZERO
	var keys: Vector3 = camera.held_keys()
	var ahead: Vector3 = keys.slide(Vector3.UP).rotated(Vector3.UP, camera.rotation.y).normalized()
	var jumps: bool = keys.y > 0.0 and is_on_floor()
	var rise: float = JUMP_SPEED if jumps else velocity.y - GRAVITY * delta
	if is_on_climbable() and not jumps:
		rise = keys.y * CLIMB_SPEED
	var submersion: float = get_submersion()
	if submersion > WADING:
		_swim(keys, submersion, delta)
	else:
		velocity = ahead * (RUN_SPEED if camera.is_boosted() else SPEED) + Vector3.UP * rise

	var lag: float = camera.position.y - position.y - EYE_HEIGHT
	var was_on_floor: bool = is_on_floor()
	var before: float = position.y
	move_and_slide()
	if was_on_floor and is_on_floor():
		lag += before - position.y
	lag = clampf(lag * exp(-EASING * delta), -step_height, step_height)
	camera.position = position + Vector3.UP * (EYE_HEIGHT + lag)
	_last_camera_position = camera.position


## Swims where the camera looks, with the current. With no key held, it drifts up to the surface.
func _swim(keys: Vector3, submersion: float, delta: float) -> void:
	var stroke: Vector3 = camera.basis * keys.slide(Vector3.UP) + Vector3.UP * keys.y
	var lift: Vector3 = Vector3.UP * clampf((submersion - FLOATING) * 6.0, -2.0, 1.2)
	var waist: Vector3 = position + Vector3.UP * size.y * WADING
	var current: Vector3 = world.sample_liquid(waist).get("flow", Vector3.ZERO)
	var wanted: Vector3 = stroke.limit_length() * SWIM_SPEED + lift + current
	velocity = velocity.lerp(wanted, 1.0 - exp(-WATER_DRAG * delta))
	# A swimmer at the surface vaults onto a bank.
	var feet: Vector3 = position + Vector3.UP * 0.1
	var ahead: Vector3 = stroke.slide(Vector3.UP).normalized() * size.x
	var normal: Vector3 = world.intersect_ray(feet, feet + ahead).get("normal", Vector3.UP)
	if ahead and submersion < 1.0 and normal.y < 0.7:
		velocity.y = JUMP_SPEED
