extends "res://eval/comparison.gd"
## Checks that the GDScript and Rust flocks do the same work, then times `--frames` steps of each
## with `--count` birds, or at each of [constant COUNTS]. Both use one thread.

const ScriptFlock = preload("res://baseline/flock/script_flock.gd")

const SEED: int = 20260911
const TOLERANCE: float = 1e-4
## The number of untimed steps, which is enough for flocks to form.
const WARM_STEPS: int = 600
## The default bird counts. The reported ratio is that of the first.
const COUNTS: Array[int] = [2000, 400]

var _native: BoidFlock = BoidFlock.new()
var _scripted: ScriptFlock = ScriptFlock.new()


func _run() -> void:
	_native.seed = SEED
	_native.running = false
	_native.thread_count = 1
	_scripted.running = false
	root.add_child(_native)
	root.add_child(_scripted)
	_check_equivalence()
	for count: int in [option("count").to_int()] if option("count") else COUNTS:
		_time(count, option("frames", "120").to_int())


func _start(count: int, settings: FlockSettings, predator: Node3D) -> void:
	_native.set_state([], [])
	_native.count = count
	_native.settings = settings
	_native.predator = predator
	_scripted.settings = settings
	_scripted.predator = predator


func _check_equivalence() -> void:
	var hawk: Node3D = Node3D.new()
	hawk.position = Vector3(1.0, 0.5, -2.0)
	root.add_child(hawk)
	for radius: float in [1.5, 3.0, 6.0]:
		for predator: Node3D in [null, hawk]:
			var settings: FlockSettings = FlockSettings.new()
			settings.size = Vector3(12, 6, 12)
			settings.perception_radius = radius
			_start(64, settings, predator)
			var worst: float = 0.0
			for step: int in 12:
				_scripted.set_state(_native.get_positions(), _native.get_velocities())
				_scripted.step()
				_native.step()
				worst = maxf(worst, _max_difference())
			var neighbors: float = _native.get_stats().mean_neighbors
			var is_equal: bool = (
				worst <= TOLERANCE and neighbors == _scripted.get_stats().mean_neighbors
			)
			var what: String = "radius %.1f, %s predator" % [radius, "a" if predator else "no"]
			check("the flocks agree at " + what, is_equal and neighbors > 0.0, worst)


## Returns the largest difference between the two flocks in any position, velocity or transform
## component.
func _max_difference() -> float:
	var positions: PackedVector3Array = _native.get_positions()
	var velocities: PackedVector3Array = _native.get_velocities()
	var transforms: PackedFloat32Array = QuarryInspector.get_transforms(_native)
	var errors: PackedFloat64Array = []
	for id: int in positions.size():
		errors.append(positions[id].distance_to(_scripted.positions[id]))
		errors.append(velocities[id].distance_to(_scripted.velocities[id]))
	for at: int in positions.size() * 12:
		errors.append(absf(transforms[at] - _scripted.transforms[at]))
	return percentile(errors, 1.0) if Array(errors).all(is_finite) else INF


## Times both flocks. Each takes the same steps from a copy of the same state, and submits its
## buffer after each step.
func _time(count: int, frames: int) -> void:
	_start(count, FlockSettings.new(), null)
	for step: int in WARM_STEPS:
		_native.step()
	var times: Array[PackedFloat64Array] = [[], []]
	for frame: int in frames:
		_scripted.set_state(_native.get_positions(), _native.get_velocities())
		for side: int in 2:
			var step: Callable = _native.step if side else _scripted.step
			var start: int = Time.get_ticks_usec()
			step.call()
			times[side].append((Time.get_ticks_usec() - start) / 1000.0)
	var neighbors: float = _native.get_stats().mean_neighbors
	add_row("A step of %d boids, with %.0f neighbours" % [count, neighbors], times, true)
