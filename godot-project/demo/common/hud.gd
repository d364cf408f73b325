extends CanvasLayer
## The seed field, the view slider, loading progress and the stats overlay.

signal seed_entered(value: int)
signal view_distance_chosen(metres: float)
signal worlds_wanted

const SeedText = preload("res://demo/common/seed_text.gd")
const STATS: String = """%d fps
Quarry: %.2f ms a frame
%d chunks, %d meshes
%.2f M triangles
%.1f MB of cells
%d queued, %.0f ms latency"""

@export var world: VoxelWorld

var _shown_seed: int

@onready var _seed: LineEdit = %Seed
@onready var _message: Label = %Message
@onready var _view: HSlider = %View
@onready var _view_value: Label = %ViewValue
@onready var _progress: ProgressBar = %Progress
@onready var _stats: Label = %Stats
@onready var _crosshair: Label = %Crosshair


func _ready() -> void:
	_show_seed()


func _process(_delta: float) -> void:
	if _shown_seed != world.seed:
		_show_seed()
	_show_file()
	var stats: Dictionary = world.get_stats()
	var loaded: float = stats.resident_chunks
	var queued: float = stats.queue_depth
	_progress.value = loaded / maxf(loaded + queued, 1.0)
	_view.set_value_no_signal(world.view_distance)
	_view_value.text = "%d m" % world.view_distance
	_crosshair.visible = Input.mouse_mode == Input.MOUSE_MODE_CAPTURED
	var figures: Array = [
		Engine.get_frames_per_second(),
		stats.main_thread_usec / 1000.0,
		loaded,
		stats.meshes,
		stats.triangles / 1e6,
		stats.cell_bytes / 1e6,
		queued,
		stats.job_latency_msec,
	]
	_stats.text = STATS % figures


## A saved world keeps its seed.
func _show_file() -> void:
	_seed.editable = world.save_path.is_empty()
	(%Generate as Button).disabled = not _seed.editable
	var title: String = world.save_path.get_file().get_basename()
	(%File as Label).text = title if title else "Not saved"


func _show_seed() -> void:
	_shown_seed = world.seed
	_seed.text = str(_shown_seed)


func _on_worlds() -> void:
	worlds_wanted.emit()


func _on_generate() -> void:
	if not _seed.editable:
		return
	var typed: SeedText = SeedText.new(_seed.text)
	_message.text = typed.problem
	_message.visible = not typed.problem.is_empty()
	if typed.problem.is_empty():
		_seed.release_focus()
		seed_entered.emit(typed.value)
		_show_seed()


func _on_view_changed(metres: float) -> void:
	view_distance_chosen.emit(metres)
