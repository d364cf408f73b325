extends "res://eval/soak/suit.gd"
## A flock, and its settings.

const FLOCK: Dictionary = {
	count = [[0, 1, 17, 200], Bad.INTEGERS],
	seed = [[0, -1, 7, 0x7FFFFFFFFFFFFFFF], []],
	running = SWITCH,
	thread_count = [[0, 1, 3], Bad.INTEGERS],
}
const RADII: Array = [[0.0, 1e-20, 3.0, 10.0, 1e6], Bad.AMOUNTS]
const RATES: Array = [[0.0, 1e-20, 2.0, 8.0, 20.0, 1e4], Bad.AMOUNTS]
const SETTINGS: Dictionary = {
	size =
	[
		[Vector3(60, 30, 60), Vector3(20, 0, 5), Vector3.ZERO, Vector3.ONE * 1e6],
		Bad.PLACES,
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


func _init(own_table: Table) -> void:
	super(own_table)
	_replace()


func cards() -> Array[Callable]:
	var made: Array[Callable] = property_cards(func() -> Node: return _flock, FLOCK)
	made.append_array(property_cards(func() -> Resource: return _settings, SETTINGS))
	made.append_array([_replace, _link, _set_state, _step, _step, _step])
	return made


func _replace() -> void:
	if _flock:
		discard(_flock)
	_flock = BoidFlock.new()
	_settings = FlockSettings.new()
	referee.assign(_flock, &"count", 100)
	referee.assign(_flock, &"settings", _settings)
	table.add_child(_flock)


## A flock outlives the predator and the world that it is given.
func _link() -> void:
	if _predator:
		discard(_predator)
	_predator = Node3D.new()
	_predator.position = dice.vector(30.0)
	table.add_child(_predator)
	vary(_flock, &"predator", [[null, _predator, _predator], []])
	vary(_flock, &"world", [[null, any_world()], []])
	vary(_flock, &"settings", [[null, _settings, _settings], []])
	vary(_flock, &"mesh", [[null, BoxMesh.new()], []])
	vary(_flock, &"material_override", [[null, StandardMaterial3D.new()], []])


func _set_state() -> void:
	var state: Array[PackedVector3Array] = [[], []]
	var reach: float = dice.pick([0.0, 30.0, 1e4])
	for bird: int in dice.randi_range(1, 100):
		state[0].append(dice.vector(reach))
		state[1].append(dice.vector(reach))
	if dice.chance(BAD_SHARE):
		var side: int = dice.randi() % 2
		var spoilt: Array = state.duplicate()
		spoilt[side] = state[side].slice(1)
		if dice.chance(0.7):
			spoilt[side].append(dice.pick(Bad.PLACES))
		referee.refuse(["position", "velocit"][side], _flock, &"set_state", spoilt)
	play(_flock, &"set_state", state)
	referee.expect([_flock.get_positions(), _flock.get_velocities()] == state, "the same birds")


func _step() -> void:
	play(_flock, &"step", [])
	var count: int = play(_flock, &"get_stats", []).count
	for method: StringName in [&"get_positions", &"get_velocities"]:
		var vectors: Array = Array(play(_flock, method, []))
		var is_finite: bool = vectors.all(func(vector: Vector3) -> bool: return vector.is_finite())
		referee.expect(is_finite and vectors.size() == count, "a finite vector for each bird")
