extends "res://eval/soak/action_group.gd"
## Actions on a flock and its settings.

const FLOCK: Dictionary = {
	count = [[0, 1, 17, 200], Invalid.INTEGERS],
	seed = [[0, -1, 7, 0x7FFFFFFFFFFFFFFF], []],
	running = BOOLEANS,
	thread_count = [[0, 1, 3], Invalid.INTEGERS],
}
const RADII: Array = [[0.0, 1e-20, 3.0, 10.0, 1e6], Invalid.AMOUNTS]
const RATES: Array = [[0.0, 1e-20, 2.0, 8.0, 20.0, 1e4], Invalid.AMOUNTS]
const SETTINGS: Dictionary = {
	size =
	[
		[Vector3(60, 30, 60), Vector3(20, 0, 5), Vector3.ZERO, Vector3.ONE * 1e6],
		Invalid.POSITIONS,
	],
	perception_radius = RADII,
	predator_radius = RADII,
	separation_weight = RATES,
	alignment_weight = RATES,
	cohesion_weight = RATES,
	predator_weight = RATES,
	min_speed = RATES,
	max_speed = RATES,
	max_acceleration = RATES,
}

var _flock: BoidFlock
var _settings: FlockSettings
var _predator: Node3D


func _init(own_context: Context) -> void:
	super(own_context)
	_replace()


func actions() -> Array[Callable]:
	var list: Array[Callable] = property_actions(func() -> Node: return _flock, FLOCK)
	list.append_array(property_actions(func() -> Resource: return _settings, SETTINGS))
	list.append_array([_replace, _link, _set_state, _step, _step, _step])
	return list


func _replace() -> void:
	if _flock:
		discard(_flock)
	_flock = BoidFlock.new()
	_settings = FlockSettings.new()
	checker.set_valid(_flock, &"count", 100)
	checker.set_valid(_flock, &"settings", _settings)
	context.add_child(_flock)


## Sets the flock's object properties. The flock must survive its predator and world being freed.
func _link() -> void:
	if _predator:
		discard(_predator)
	_predator = Node3D.new()
	_predator.position = rng.vector(30.0)
	context.add_child(_predator)
	set_random(_flock, &"predator", [[null, _predator, _predator], []])
	set_random(_flock, &"world", [[null, any_world()], []])
	set_random(_flock, &"settings", [[null, _settings, _settings], []])
	set_random(_flock, &"mesh", [[null, BoxMesh.new()], []])
	set_random(_flock, &"material_override", [[null, StandardMaterial3D.new()], []])


func _set_state() -> void:
	var state: Array[PackedVector3Array] = [[], []]
	var extent: float = rng.pick([0.0, 30.0, 1e4])
	for bird: int in rng.randi_range(1, 100):
		state[0].append(rng.vector(extent))
		state[1].append(rng.vector(extent))
	if rng.chance(INVALID_CHANCE):
		var side: int = rng.randi() % 2
		var corrupted: Array = state.duplicate()
		corrupted[side] = state[side].slice(1)
		if rng.chance(0.7):
			corrupted[side].append(rng.pick(Invalid.POSITIONS))
		checker.call_invalid(["position", "velocit"][side], _flock, &"set_state", corrupted)
	invoke(_flock, &"set_state", state)
	checker.expect([_flock.get_positions(), _flock.get_velocities()] == state, "the same birds")


func _step() -> void:
	invoke(_flock, &"step", [])
	var count: int = invoke(_flock, &"get_stats", []).count
	for method: StringName in [&"get_positions", &"get_velocities"]:
		var vectors: Array = Array(invoke(_flock, method, []))
		var is_finite: bool = vectors.all(func(vector: Vector3) -> bool: return vector.is_finite())
		checker.expect(is_finite and vectors.size() == count, "a finite vector for each bird")
