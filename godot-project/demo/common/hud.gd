extends CanvasLayer
## The landscape demo's HUD: world settings, loading progress, stats, the hotbar and mined totals.

signal seed_entered(value: int)
signal view_distance_chosen(metres: float)
signal far_distance_chosen(metres: float)
signal world_menu_requested

const Daylight = preload("res://addons/quarry/presets/daylight/daylight.gd")
const Hotbar = preload("res://demo/common/tools/hotbar.gd")
const Tools = preload("res://demo/common/tools/tools.gd")
const SeedText = preload("res://demo/common/seed_text.gd")
const KEYS: String = (
	"Click: look, then use     %s     Q: more blocks     E: door, chest     C: crate"
	+ "     Esc: release"
)
const FLYING_KEYS: String = "WASD: fly     Space / Shift: up / down     Ctrl: boost"
const WALKING_KEYS: String = "WASD: walk     Space: jump     Ctrl: run"
const STATS: String = """%d fps
Quarry: %.2f ms a frame
%d chunks, %d meshes
%d draw calls
%.2f M triangles, %d colliders
%.1f MB of cells
%d queued, %.0f ms latency"""

@export var world: VoxelWorld
@export var tools: Tools
@export var daylight: Daylight

## Whether the world is another player's, who decides its seed and style.
var is_guest: bool = false

var _shown_seed: int

@onready var _seed: LineEdit = %Seed
@onready var _message: Label = %Message
@onready var _view: HSlider = %View
@onready var _view_value: Label = %ViewValue
@onready var _detail: HSlider = %Detail
@onready var _detail_value: Label = %DetailValue
@onready var _far: HSlider = %Far
@onready var _far_value: Label = %FarValue
@onready var _hour: HSlider = %Hour
@onready var _hour_value: Label = %HourValue
@onready var _style: Button = %Style
@onready var _move_mode: Button = %MoveMode
@onready var _culling: Button = %Culling
@onready var _keys: Label = %Keys
@onready var _mined: Label = %Mined
@onready var _progress: ProgressBar = %Progress
@onready var _stats: Label = %Stats
@onready var _crosshair: Label = %Crosshair


func _ready() -> void:
	_show_seed()
	(%Hotbar as Hotbar).set_tools(tools)


func _process(_delta: float) -> void:
	if _shown_seed != world.seed:
		_show_seed()
	_show_file()
	_show_volumes()
	_style.text = "Smooth" if world.style == VoxelWorld.STYLE_SMOOTH else "Blocky"
	_move_mode.text = "Flying" if tools.camera.is_flying else "Walking"
	_culling.text = "Culled" if world.cave_culling else "All drawn"
	_keys.text = KEYS % (FLYING_KEYS if tools.camera.is_flying else WALKING_KEYS)
	var stats: Dictionary = world.get_stats()
	var loaded: float = stats.resident_chunks
	var queued: float = stats.queue_depth
	_progress.value = loaded / maxf(loaded + queued, 1.0)
	_view.set_value_no_signal(world.view_distance)
	_view_value.text = "%d m" % world.view_distance
	_detail.set_value_no_signal(world.lod_distance)
	_detail_value.text = "%d m" % world.lod_distance if world.lod_distance else "Full"
	_far.set_value_no_signal(world.far_distance)
	_far_value.text = "%d m" % world.far_distance if world.far_distance else "Off"
	_hour.set_value_no_signal(daylight.hour)
	_hour_value.text = "%02d:%02d" % [daylight.hour, fmod(daylight.hour, 1.0) * 60.0]
	_crosshair.visible = Input.mouse_mode == Input.MOUSE_MODE_CAPTURED
	var figures: Array = [
		Engine.get_frames_per_second(),
		stats.main_thread_usec / 1000.0,
		loaded,
		stats.meshes,
		Performance.get_monitor(Performance.RENDER_TOTAL_DRAW_CALLS_IN_FRAME),
		stats.triangles / 1e6,
		stats.colliders,
		stats.cell_bytes / 1e6,
		queued,
		stats.job_latency_msec,
	]
	_stats.text = STATS % figures


func _unhandled_key_input(event: InputEvent) -> void:
	var key: InputEventKey = event
	if visible and key.pressed and not key.echo:
		if key.physical_keycode == KEY_T and not is_guest:
			_on_style()
		elif key.physical_keycode == KEY_F:
			_on_move_mode()
		elif key.physical_keycode == KEY_K:
			_on_culling()


## Lists what has been mined, and what is in the chest that the player is looking at.
func _show_volumes() -> void:
	var hit: Dictionary = tools.target()
	var lists: PackedStringArray = []
	if tools.mined:
		lists.append(_list("Mined", tools.mined))
	if hit and tools.builder.name_at(hit.cell) == &"chest":
		var contents: Dictionary = tools.contents_at(hit.cell)
		lists.append(_list("In the chest" if contents else "The chest is empty", contents))
	_mined.text = "\n\n".join(lists)
	(_mined.get_parent() as Control).visible = not lists.is_empty()


func _list(heading: String, volumes: Dictionary) -> String:
	var lines: PackedStringArray = [heading]
	for type_name: StringName in volumes:
		lines.append("%d m³ %s" % [volumes[type_name], type_name.capitalize()])
	return "\n".join(lines)


## Shows the save file's name, and locks the seed field, since a saved world keeps its seed.
func _show_file() -> void:
	_seed.editable = world.save_path.is_empty() and not is_guest
	_style.disabled = is_guest
	(%Generate as Button).disabled = not _seed.editable
	var title: String = world.save_path.get_file().get_basename()
	(%File as Label).text = "On the server" if is_guest else title if title else "Not saved"


func _show_seed() -> void:
	_shown_seed = world.seed
	_seed.text = str(_shown_seed)


func _on_style() -> void:
	var is_smooth: bool = world.style == VoxelWorld.STYLE_SMOOTH
	world.style = VoxelWorld.STYLE_BLOCKY if is_smooth else VoxelWorld.STYLE_SMOOTH


func _on_move_mode() -> void:
	tools.camera.is_flying = not tools.camera.is_flying


func _on_culling() -> void:
	world.cave_culling = not world.cave_culling


func _on_worlds() -> void:
	world_menu_requested.emit()


func _on_generate() -> void:
	if not _seed.editable:
		return
	var typed: SeedText = SeedText.new(_seed.text)
	_message.text = typed.error
	_message.visible = not typed.error.is_empty()
	if typed.error.is_empty():
		_seed.release_focus()
		seed_entered.emit(typed.value)
		_show_seed()


func _on_view_changed(metres: float) -> void:
	view_distance_chosen.emit(metres)


func _on_detail_changed(metres: float) -> void:
	world.lod_distance = metres


func _on_far_changed(metres: float) -> void:
	far_distance_chosen.emit(metres)


func _on_hour_changed(hour: float) -> void:
	daylight.hour = hour
