@tool
extends VBoxContainer
## The sculpting tools in the 3D viewport's toolbar, above the options of the chosen one.

const Brush := preload("brush.gd")
const Cursor := preload("cursor.gd")
const ToolOptions := preload("tool_options.gd")
## The tooltip for each `Brush.Tool`.
const TIPS: Array[String] = [
	"Takes ground away.",
	"Adds ground of the chosen type.",
	"Wears down bumps and fills in hollows, for as long as the button is held.",
	"Gives ground the chosen type.",
	"Levels the ground at the height where the drag begins.",
	"Makes an even slope from where the drag begins to where it ends.",
	"Adds a mesh, as cells of the chosen type. With Shift, carves it.",
	"Pours liquid up to the height where the drag begins. With Shift, drains it.",
	"Adds one block of the chosen type. With Shift, takes one away.",
	"Selects the box that stands on the ground under the drag. Ctrl+C copies it.",
	"Builds what was copied.",
]
## The axis that each key turns a block, a stamp or a paste about.
const TURN_KEYS: Dictionary[Key, Vector3] = {
	KEY_X: Vector3.RIGHT, KEY_Y: Vector3.UP, KEY_Z: Vector3.BACK
}
const LIFT_HEIGHT_CELLS: float = 20.0
## The editor starts its camera within this many metres of the origin.
const START_DISTANCE: float = 5.0

var brush: Brush = Brush.new()

var _group: ButtonGroup = ButtonGroup.new()
var _tools: HBoxContainer = HBoxContainer.new()
var _options: ToolOptions = ToolOptions.new(brush)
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
		_tools.add_child(button)
	_options.copied.connect(_choose.bind(Brush.Tool.PASTE))
	_hint.flat = true
	_hint.focus_mode = FOCUS_NONE
	_hint.pressed.connect(_lift_camera)
	_hint.hide()
	_options.add_child(_hint)
	add_child(_tools)
	add_child(_options)


func add_before_hint(control: Control) -> void:
	_options.add_child(control)
	_hint.move_to_front()


## Updates the controls for a world. A non-empty [param disabled_reason] disables sculpting, and is
## shown as a hint.
func show_world(world: VoxelWorld, disabled_reason: String) -> void:
	_options.update(world)
	var lacks: Dictionary = {
		Brush.Tool.LIQUID: brush.liquid_in(world) == 0, Brush.Tool.PASTE: not brush.selection.copied
	}
	for button: BaseButton in _group.get_buttons():
		button.disabled = disabled_reason != "" or lacks.get(button.get_index(), false)
		button.button_pressed = button.button_pressed and not button.disabled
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
	var slider: Range = _options.size_slider
	match key.keycode:
		KEY_ESCAPE:
			_group.get_pressed_button().button_pressed = false
		KEY_BRACKETLEFT:
			slider.value -= maxf(slider.step, slider.value / 5.0)
		KEY_BRACKETRIGHT:
			slider.value += maxf(slider.step, slider.value / 4.0)
		KEY_C when key.is_command_or_control_pressed() and brush.tool == Brush.Tool.SELECT:
			_options.copy()
		KEY_X, KEY_Y, KEY_Z when _options.turn_button.visible and key.get_modifiers_mask() == 0:
			brush.turn(TURN_KEYS[key.keycode])
		_:
			return false
	return true


func _update_brush() -> void:
	var pressed: BaseButton = _group.get_pressed_button()
	brush.tool = (pressed.get_index() if pressed else Brush.Tool.NONE) as Brush.Tool


func _choose(tool: Brush.Tool) -> void:
	var button: BaseButton = _tools.get_child(tool)
	button.disabled = not brush.selection.copied
	button.button_pressed = not button.disabled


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
