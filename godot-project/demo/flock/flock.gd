extends Node3D
## The flock demo: a flock with adjustable rules and a predator, simulated in Rust or in GDScript.

const Daylight = preload("res://demo/common/daylight.gd")
const ScriptFlock = preload("res://baseline/flock/script_flock.gd")

const SCRIPT_LIMIT: int = 500
## The gap between the ground and the flock's volume, in metres.
const CLEARANCE: float = 2.0
const HORIZON: float = 700.0

## The requested number of birds. The GDScript flock has at most [constant SCRIPT_LIMIT].
var count: int
var is_scripted: bool = false

@onready var flock: BoidFlock = $Flock
@onready var script_flock: ScriptFlock = $ScriptFlock
@onready var _initial_count: int = count
@onready var _initial_size: Vector3 = flock.settings.size


# The panel reads these values in its `_ready`, which runs before this node's.
func _enter_tree() -> void:
	var native: BoidFlock = $Flock
	count = native.count
	# The sliders change a copy, and never the saved resource.
	native.settings = native.settings.duplicate()


func _ready() -> void:
	script_flock.settings = flock.settings
	($Daylight as Daylight).fade_out_at(HORIZON)
	_apply_settings()


func set_count(birds: int) -> void:
	count = birds
	_apply_settings()


func set_scripted(is_on: bool) -> void:
	_apply_settings(is_on)


func set_predator(predator: Node3D) -> void:
	flock.predator = predator
	script_flock.predator = predator


## Returns the stats of the flock that is running.
func get_stats() -> Dictionary:
	return script_flock.get_stats() if is_scripted else flock.get_stats()


## Applies the count, and switches between the Rust and GDScript flocks. The birds keep their
## positions and velocities.
func _apply_settings(to_script: bool = is_scripted) -> void:
	if is_scripted:
		flock.set_state(script_flock.positions, script_flock.velocities)
	is_scripted = to_script
	flock.count = mini(count, SCRIPT_LIMIT) if is_scripted else count
	# Above the initial count the volume grows, so that the density stays the same.
	flock.settings.size = (
		_initial_size * pow(maxf(float(flock.count) / _initial_count, 1.0), 1.0 / 3.0)
	)
	flock.position.y = flock.settings.size.y / 2.0 + CLEARANCE
	script_flock.position = flock.position
	if is_scripted:
		script_flock.set_state(flock.get_positions(), flock.get_velocities())
	flock.running = not is_scripted
	flock.visible = not is_scripted
	script_flock.running = is_scripted
	script_flock.visible = is_scripted
