@tool
extends EditorProperty
## Edits a formula in the Inspector: its code, its mistake in place, and a slice of what it makes.

const EditedScene := preload("edited_scene.gd")
const FormulaCode := preload("formula_code.gd")
const FormulaPreview := preload("formula_preview.gd")

## How long typing must pause before the text is applied, which starts a new world.
const PAUSE_SECONDS: float = 0.4
## The names that a formula has without inputs.
const VARIABLES: PackedStringArray = [
	"x", "y", "z", "distance", "type", "biome", "temperature", "humidity"
]

var _plugin: EditorPlugin
var _code := FormulaCode.new()
var _message := Label.new()
## The buttons that add an input for an unknown name.
var _fixes := HFlowContainer.new()
var _preview := FormulaPreview.new()
var _pause := Timer.new()
var _unknown_name: String


func _init(plugin: EditorPlugin) -> void:
	_plugin = plugin
	_message.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	_message.modulate = EditorInterface.get_editor_theme().get_color("error_color", "Editor")
	for kind: String in ["Noise", "Curve", "Number"]:
		var button := Button.new()
		button.text = "Add as " + kind
		button.pressed.connect(_add_input.bind(kind))
		_fixes.add_child(button)
	var box := VBoxContainer.new()
	for control: Control in [_code, _message, _fixes, _preview]:
		box.add_child(control)
	add_child(box)
	set_bottom_editor(box)
	add_focusable(_code)

	_pause.one_shot = true
	_pause.wait_time = PAUSE_SECONDS
	add_child(_pause)
	_pause.timeout.connect(_apply_text)
	_code.text_changed.connect(_pause.start)
	_code.focus_exited.connect(_apply_text)
	_preview.moved.connect(_refresh)
	# The slice also depends on the inputs, the earlier stages and the world.
	var history: EditorUndoRedoManager = EditorInterface.get_editor_undo_redo()
	history.history_changed.connect(_refresh, CONNECT_DEFERRED)
	history.version_changed.connect(_refresh, CONNECT_DEFERRED)


## Applies what has just been typed, since the scene may be saved before the pause is over.
func _notification(what: int) -> void:
	if what == NOTIFICATION_EDITOR_PRE_SAVE or what == NOTIFICATION_EXIT_TREE:
		_apply_text()


func _update_property() -> void:
	if _pause.is_stopped() and _code.text != _stage().formula:
		_code.text = _stage().formula
	_refresh()


func _set_read_only(is_locked: bool) -> void:
	_code.editable = not is_locked


func _stage() -> VoxelStageFormula:
	return get_edited_object()


func _apply_text() -> void:
	var is_pending: bool = not _pause.is_stopped() or _code.has_focus()
	_pause.stop()
	if is_pending and _stage() and _code.text != _stage().formula:
		emit_changed(get_edited_property(), _code.text, &"", true)


func _refresh() -> void:
	if not is_inside_tree() or not _stage():
		return
	var world: VoxelWorld = EditedScene.world_with(_stage())
	var result: Dictionary = _plugin.call(&"preview_formula", _stage(), world, _preview.z)
	var error: String = result.error
	var place: RegExMatch = RegEx.create_from_string(r"^line (\d+)").search(error)
	var unknown: RegExMatch = RegEx.create_from_string(r': "(\w+)" is not .* inputs$').search(error)
	_unknown_name = unknown.get_string(1) if unknown else ""
	_fixes.visible = unknown != null and _code.editable
	_message.text = error.left(1).to_upper() + error.substr(1)
	_message.visible = not error.is_empty()
	_code.mark_line(place.get_string(1).to_int() - 1 if place else -1)
	var inputs := PackedStringArray(_stage().inputs.keys())
	_code.set_names(_plugin.call(&"get_formula_functions"), VARIABLES + inputs)
	_preview.show_slice(result.get("image"))


func _add_input(kind: String) -> void:
	var inputs: Dictionary = _stage().inputs.duplicate()
	match kind:
		"Noise":
			var noise := FastNoiseLite.new()
			# Noises with one seed would have their peaks in the same places.
			noise.seed = 100 * inputs.size()
			inputs[_unknown_name] = noise
		"Curve":
			var curve := Curve.new()
			curve.add_point(Vector2.ZERO)
			curve.add_point(Vector2.ONE)
			inputs[_unknown_name] = curve
		_:
			inputs[_unknown_name] = 1.0
	emit_changed(&"inputs", inputs)
