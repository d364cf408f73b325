@tool
extends HBoxContainer
## The brush controls, in the 3D viewport's toolbar.

const Brush := preload("brush.gd")
const Cursor := preload("cursor.gd")
const TypePicker := preload("type_picker.gd")
## The tooltip for each `Brush.Tool`.
const TIPS: Array[String] = [
	"Takes ground away.",
	"Adds ground of the chosen type.",
	"Wears down bumps and fills in hollows, for as long as the button is held.",
	"Gives ground the chosen type.",
	"Adds one block of the chosen type. With Shift, takes one away.",
]
## The axis that each key turns the placed block about.
const TURN_KEYS: Dictionary[Key, Vector3] = {
	KEY_X: Vector3.RIGHT, KEY_Y: Vector3.UP, KEY_Z: Vector3.BACK
}
const LIFT_HEIGHT_CELLS: float = 20.0
## The editor starts its camera within this many metres of the origin.
const START_DISTANCE: float = 5.0

var brush: Brush = Brush.new()

var _group: ButtonGroup = ButtonGroup.new()
var _size: EditorSpinSlider = EditorSpinSlider.new()
var _types: TypePicker = TypePicker.new()
var _turn: Button = Button.new()
var _hint: Button = Button.new()
## The point above ground to lift a buried camera to, or null if the camera is not buried.
var _lift_target: Variant
var _world_id: int


func _init() -> void:
	name = "QuarryToolbar"
	_group.allow_unpress = true
	for tool: int in TIPS.size():
		var button: Button = Button.new()
		button.text = str(Brush.Tool.find_key(tool)).capitalize()
		button.tooltip_text = TIPS[tool] + "\nEscape puts the tool away."
		button.theme_type_variation = &"FlatButton"
		button.focus_mode = FOCUS_NONE
		button.toggle_mode = true
		for state: StringName in [&"font_pressed_color", &"font_hover_pressed_color"]:
			button.add_theme_color_override(state, Cursor.COLORS[tool])
		button.button_group = _group
		button.toggled.connect(_update_brush.unbind(1))
		add_child(button)
	_size.label = "Size"
	_size.tooltip_text = "The brush's radius, in cells. The keys [ and ] change it."
	_size.min_value = 1.0
	_size.max_value = 32.0
	_size.step = 0.5
	_size.value = brush.size
	_size.custom_minimum_size.x = 90.0 * EditorInterface.get_editor_scale()
	_size.value_changed.connect(_update_brush.unbind(1))
	_types.item_selected.connect(_update_brush.unbind(1))
	_turn.text = "Turn"
	_turn.tooltip_text = "Turns the placed block about y. The keys X, Y and Z turn it about each axis."
	_turn.theme_type_variation = &"FlatButton"
	_turn.focus_mode = FOCUS_NONE
	_turn.pressed.connect(brush.turn.bind(Vector3.UP))
	_turn.hide()
	_hint.flat = true
	_hint.focus_mode = FOCUS_NONE
	_hint.pressed.connect(_lift_camera)
	_hint.hide()
	for control: Control in [_size, _turn, _types, _hint]:
		add_child(control)


func add_before_hint(control: Control) -> void:
	_types.add_sibling(control)


## Updates the controls for a world. A non-empty [param disabled_reason] disables sculpting, and is
## shown as a hint.
func show_world(world: VoxelWorld, disabled_reason: String) -> void:
	_types.show_catalog(world.catalog)
	for button: BaseButton in _group.get_buttons():
		button.disabled = disabled_reason != ""
		button.button_pressed = button.button_pressed and not button.disabled
	_update_brush()
	var eye: Vector3 = _camera().global_position
	var is_new: bool = _world_id != world.get_instance_id()
	_world_id = world.get_instance_id()
	_lift_target = null
	if disabled_reason:
		_show_hint("Cannot sculpt", disabled_reason)
	elif _is_buried(world):
		_show_hint(
			"Under ground", "The camera is inside the terrain. Click to lift it out, or zoom out."
		)
		_lift_target = (
			world.get_surface_point(eye) + Vector3.UP * LIFT_HEIGHT_CELLS * world.voxel_size
		)
		# A new scene's origin is often under ground, so lift the camera when the world is first
		# selected.
		if is_new and eye.length() < START_DISTANCE:
			_lift_camera()
	else:
		_hint.hide()


## Handles the toolbar's shortcuts, and returns whether the key was one of them.
func handle_key(key: InputEventKey) -> bool:
	if not key.pressed:
		return false
	match key.keycode:
		KEY_ESCAPE:
			_group.get_pressed_button().button_pressed = false
		KEY_BRACKETLEFT:
			_size.value -= maxf(_size.step, _size.value / 5.0)
		KEY_BRACKETRIGHT:
			_size.value += maxf(_size.step, _size.value / 4.0)
		KEY_X, KEY_Y, KEY_Z when _turn.visible and key.get_modifiers_mask() == 0:
			brush.turn(TURN_KEYS[key.keycode])
		_:
			return false
	return true


func _update_brush() -> void:
	var pressed: BaseButton = _group.get_pressed_button()
	brush.tool = (pressed.get_index() if pressed else Brush.Tool.NONE) as Brush.Tool
	_turn.visible = brush.tool == Brush.Tool.PLACE
	_size.visible = not _turn.visible
	brush.size = _size.value
	brush.type = _types.get_selected_id()


func _is_buried(world: VoxelWorld) -> bool:
	var eye: Vector3 = _camera().global_position
	var is_perspective: bool = _camera().projection == Camera3D.PROJECTION_PERSPECTIVE
	return is_perspective and world.intersect_ray(eye, eye).has("inside")


func _lift_camera() -> void:
	if _lift_target:
		_camera().global_position = _lift_target


func _camera() -> Camera3D:
	return EditorInterface.get_editor_viewport_3d().get_camera_3d()


func _show_hint(text: String, details: String) -> void:
	_hint.icon = get_theme_icon(&"NodeWarning", &"EditorIcons")
	_hint.text = text
	_hint.tooltip_text = details
	_hint.show()
