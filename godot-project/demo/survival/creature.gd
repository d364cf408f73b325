extends VoxelWalker
## A creature that chases the nearest player. The server moves it, and clients only show it.

const Survivor = preload("survivor.gd")

const SPEED: float = 3.5
const SIGHT: float = 48.0
const REACH: float = 1.8
const PATH_OPTIONS: Dictionary = {can_swim = true, max_cells = 2000, allow_partial = true}

var _health: int = 4
var _path: PackedVector3Array


func _ready() -> void:
	world = $"../../World"
	set_physics_process(multiplayer.is_server())
	$Think.paused = not multiplayer.is_server()


func _physics_process(delta: float) -> void:
	var way: Vector3 = (_path[0] - position).slide(Vector3.UP) if _path else Vector3.ZERO
	var rise: float = 2.0 if get_submersion() > 0.5 else velocity.y - 20.0 * delta
	velocity = (way / delta).limit_length(SPEED) + Vector3.UP * rise
	move_and_slide()
	if way.length() > 0.05:
		rotation.y = lerp_angle(rotation.y, atan2(-way.x, -way.z), 10.0 * delta)
	elif _path:
		_path.remove_at(0)


## Returns the box that a blow must hit, which is a little larger than the creature.
func get_box() -> AABB:
	return AABB(position - size * Vector3(0.5, 0.0, 0.5), size).grow(0.2)


func hurt(direction: Vector3) -> void:
	_path = [position + direction * 2.0]  # It backs away until it next thinks.
	_health -= 1
	if _health == 0:
		vanish()


func vanish() -> void:
	$Fade.play(&"vanish")  # The animation stops the creature thinking, and then frees it.


func _on_think() -> void:
	var prey: Survivor = $"../../Roster".get_child(0)
	for other: Survivor in $"../../Roster".get_children():
		if position.distance_to(other.position) < position.distance_to(prey.position):
			prey = other
	var gap: Vector3 = prey.position - position
	var waist: Vector3 = position + Vector3.UP
	var wall: Dictionary = world.intersect_ray(waist, waist + gap, VoxelWorld.RAY_COLLIDABLE_ONLY)
	if gap.length() > SIGHT:
		vanish()
	elif gap.length() < REACH and not wall:
		_path.clear()
		prey.hurt(2.0)
	else:
		_path = world.find_path(position, prey.position, PATH_OPTIONS).slice(1)
