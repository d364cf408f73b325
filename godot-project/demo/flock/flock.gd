extends Node3D
## A flock to tune and to hunt, in Rust or in GDScript.

const Daylight = preload("res://demo/common/daylight.gd")
const ScriptFlock = preload("res://baseline/flock/script_flock.gd")

const SCRIPT_LIMIT: int = 500
## Between the ground and the volume.
const CLEARANCE: float = 2.0
const HORIZON: float = 700.0

## How many birds are asked for.
var count: int
var is_scripted: bool = false

@onready var flock: BoidFlock = $Flock
@onready var script_flock: ScriptFlock = $ScriptFlock
@onready var _first_count: int = count
@onready var _first_size: Vector3 = flock.settings.size


# The panel reads these when it is ready, which is before this node is.
func _enter_tree() -> void:
	var native: BoidFlock = $Flock
	count = native.count
	# The sliders change a copy, and never the saved resource.
	native.settings = native.settings.duplicate()


func _ready() -> void:
	script_flock.settings = flock.settings
	($Daylight as Daylight).fade_out_at(HORIZON)
	_hand_over()


func set_count(birds: int) -> void:
	count = birds
	_hand_over()


func set_scripted(is_on: bool) -> void:
	_hand_over(is_on)


func set_predator(predator: Node3D) -> void:
	flock.predator = predator
	script_flock.predator = predator


## Those of the flock that runs.
func get_stats() -> Dictionary:
	return script_flock.get_stats() if is_scripted else flock.get_stats()


## The birds go on from where they are, whichever side flies them.
func _hand_over(to_script: bool = is_scripted) -> void:
	if is_scripted:
		flock.set_state(script_flock.positions, script_flock.velocities)
	is_scripted = to_script
	flock.count = mini(count, SCRIPT_LIMIT) if is_scripted else count
	# Past the first count the volume grows, so that each bird has as much room.
	flock.settings.size = _first_size * pow(maxf(float(flock.count) / _first_count, 1.0), 1.0 / 3.0)
	flock.position.y = flock.settings.size.y / 2.0 + CLEARANCE
	script_flock.position = flock.position
	if is_scripted:
		script_flock.set_state(flock.get_positions(), flock.get_velocities())
	flock.running = not is_scripted
	flock.visible = not is_scripted
	script_flock.running = is_scripted
	script_flock.visible = is_scripted
