@tool
extends HBoxContainer
## The Bake button and its progress bar.

const Action := preload("action.gd")
const TIP: String = "Generates all of the world, so that a game only loads it."

## The world that is selected in the editor, or null.
var world: VoxelWorld

var _plugin: EditorPlugin
var _button: Button = Button.new()
var _bar: ProgressBar = ProgressBar.new()
var _task: VoxelTask


func _init(plugin: EditorPlugin) -> void:
	_plugin = plugin
	_button.theme_type_variation = &"FlatButton"
	_button.focus_mode = FOCUS_NONE
	_button.pressed.connect(_on_pressed)
	_bar.custom_minimum_size.x = 100.0 * EditorInterface.get_editor_scale()
	_bar.size_flags_vertical = SIZE_SHRINK_CENTER
	_bar.hide()
	add_child(_button)
	add_child(_bar)


func _process(_delta: float) -> void:
	if not is_instance_valid(world):
		return
	var disabled_reason: String = _plugin.call(&"get_obstacle", world)
	if world.world_size.x == 0 or world.world_size.y == 0:
		disabled_reason = "Set World Size first, since an endless world cannot be baked."
	_button.icon = get_theme_icon(&"Stop" if _task else &"Bake", &"EditorIcons")
	_button.text = "Cancel" if _task else "Bake"
	_button.disabled = disabled_reason and not _task
	_button.tooltip_text = disabled_reason if _button.disabled else TIP
	_bar.visible = _task != null
	_bar.ratio = _task.progress if _task else 0.0


func _on_pressed() -> void:
	if _task:
		_task.cancel()
		return
	Action.new(_plugin, world).commit("Bake", [])
	_task = world.bake()
	EditorInterface.mark_scene_as_unsaved()
	await _task.completed
	var toaster: EditorToaster = EditorInterface.get_editor_toaster()
	if _task.error == OK:
		# The scene may have been saved during the bake.
		EditorInterface.mark_scene_as_unsaved()
		toaster.push_toast("The world is baked. Save the scene to store it.")
	elif _task.error != ERR_SKIP:
		var message: String = "The bake has stopped. Press Bake to go on from there."
		toaster.push_toast(message, EditorToaster.SEVERITY_WARNING)
	_task = null
