@tool
extends HBoxContainer
## The second row of the toolbar: the settings of the chosen tool.

## Emitted when the selection has been copied.
signal copied

const Brush := preload("brush.gd")
const TypePicker := preload("type_picker.gd")

var size_slider: EditorSpinSlider = _add_slider("Size", Vector3(1.0, 32.0, 0.5), 3.0)
var turn_button: Button = _add_button("Turn", _turn)

var _strength: EditorSpinSlider = _add_slider("Strength", Vector3(0.01, 1.0, 0.01), 1.0)
var _falloff: EditorSpinSlider = _add_slider("Falloff", Vector3(0.0, 1.0, 0.01), 0.0)
var _copy: Button = _add_button("Copy", copy)
var _save: Button = _add_button("Save as Prefab...", _ask_for_path)
var _mesh := EditorResourcePicker.new()
var _types := TypePicker.new()
var _dialog := EditorFileDialog.new()
var _brush: Brush
var _world: VoxelWorld


func _init(brush: Brush) -> void:
	_brush = brush
	size_slider.tooltip_text = "The radius in cells, or half a selection's height. Keys: [ and ]."
	_strength.tooltip_text = "A weak brush works on for as long as the button is held."
	_falloff.tooltip_text = "How much of the brush fades out towards its edge."
	turn_button.tooltip_text = "Turns it about y. The keys X, Y and Z turn it about each axis."
	_mesh.base_type = "Mesh"
	_mesh.edited_resource = brush.mesh
	_mesh.custom_minimum_size.x = size_slider.custom_minimum_size.x
	_dialog.file_mode = EditorFileDialog.FILE_MODE_SAVE_FILE
	_dialog.filters = ["*.tres, *.res ; Prefab"]
	_dialog.file_selected.connect(_save_prefab)
	for control: Node in [_mesh, _types, _dialog]:
		add_child(control)
	# So that the viewport stays where it is when the tool changes.
	custom_minimum_size.y = 32.0 * EditorInterface.get_editor_scale()


## Shows the controls of the brush's tool, and gives the brush their values.
func update(world: VoxelWorld) -> void:
	var tool: Brush.Tool = _brush.tool
	_world = world
	_types.show_catalog(world.catalog)
	size_slider.visible = tool not in [Brush.Tool.PLACE, Brush.Tool.PASTE]
	turn_button.visible = tool in [Brush.Tool.STAMP, Brush.Tool.PLACE, Brush.Tool.PASTE]
	_strength.visible = tool <= Brush.Tool.FLATTEN
	_falloff.visible = _strength.visible
	_mesh.visible = tool == Brush.Tool.STAMP
	_types.visible = tool < Brush.Tool.SELECT
	for button: Button in [_copy, _save]:
		button.visible = tool == Brush.Tool.SELECT
		button.disabled = not _brush.selection.cells.has_volume()
	_brush.size = size_slider.value
	_brush.strength = _strength.value
	_brush.falloff = _falloff.value
	_brush.mesh = _mesh.edited_resource
	_brush.type = _types.get_selected_id()


func copy() -> void:
	if not _copy.disabled:
		_brush.selection.copied = _brush.selection.to_prefab(_world)
		_brush.rotation = Basis.IDENTITY
		copied.emit()


func _turn() -> void:
	_brush.turn(Vector3.UP)


func _ask_for_path() -> void:
	_dialog.current_file = "prefab.tres"
	_dialog.popup_file_dialog()


func _save_prefab(path: String) -> void:
	var prefab: VoxelPrefab = _brush.selection.to_prefab(_world)
	if prefab and ResourceSaver.save(prefab, path) == OK:
		prefab.take_over_path(path)


## Adds a slider. `limits` has its least value, its greatest and its step.
func _add_slider(title: String, limits: Vector3, value: float) -> EditorSpinSlider:
	var slider := EditorSpinSlider.new()
	slider.label = title
	slider.min_value = snappedf(limits.x, 0.01)
	slider.max_value = limits.y
	slider.step = snappedf(limits.z, 0.01)
	slider.value = value
	slider.custom_minimum_size.x = 120.0 * EditorInterface.get_editor_scale()
	add_child(slider)
	return slider


func _add_button(title: String, action: Callable) -> Button:
	var button := Button.new()
	button.text = title
	button.theme_type_variation = &"FlatButton"
	button.focus_mode = FOCUS_NONE
	button.pressed.connect(action)
	add_child(button)
	return button
