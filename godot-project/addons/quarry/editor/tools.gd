@tool
extends Node
## The root of Quarry's editor tools, apart from the importers. Its parent is the native library's
## EditorPlugin.

const Sculptor := preload("sculptor.gd")
const Toolbar := preload("toolbar.gd")
const Baker := preload("baker.gd")
const PresetMenu := preload("preset_menu.gd")
const Gizmos := preload("gizmos.gd")
const Exporter := preload("exporter.gd")
const StageInspector := preload("stage_inspector.gd")

var _toolbar: Toolbar
var _sculptor: Sculptor
var _baker: Baker
var _presets: PresetMenu
var _gizmos: Gizmos
var _exporter: Exporter
var _stage_inspector: StageInspector

@onready var _plugin: EditorPlugin = get_parent()


func _ready() -> void:
	_toolbar = Toolbar.new()
	_sculptor = Sculptor.new(_plugin, _toolbar)
	_baker = Baker.new(_plugin)
	_presets = PresetMenu.new(_plugin)
	_gizmos = Gizmos.new()
	_exporter = Exporter.new()
	_stage_inspector = StageInspector.new(_plugin)
	add_child(_sculptor)
	_toolbar.add_before_hint(_presets)
	_toolbar.add_before_hint(_baker)
	_plugin.add_control_to_container(EditorPlugin.CONTAINER_SPATIAL_EDITOR_MENU, _toolbar)
	_plugin.add_node_3d_gizmo_plugin(_gizmos)
	_plugin.add_export_plugin(_exporter)
	_plugin.add_inspector_plugin(_stage_inspector)
	var files: EditorFileSystem = EditorInterface.get_resource_filesystem()
	files.resources_reimported.connect(_check_files.unbind(1))
	edit(null)


func _exit_tree() -> void:
	_plugin.remove_inspector_plugin(_stage_inspector)
	_plugin.remove_export_plugin(_exporter)
	_plugin.remove_node_3d_gizmo_plugin(_gizmos)
	_plugin.remove_control_from_container(EditorPlugin.CONTAINER_SPATIAL_EDITOR_MENU, _toolbar)
	_toolbar.queue_free()


func _notification(what: int) -> void:
	# The editor does not watch raw files, which another program may have written meanwhile.
	if what == NOTIFICATION_APPLICATION_FOCUS_IN:
		_check_files()


func _process(_delta: float) -> void:
	_gizmos.update_selection(EditorInterface.get_selection().get_selected_nodes())


## Sets the world to edit. The plugin calls this with the selected world, or with null.
func edit(world: VoxelWorld) -> void:
	_sculptor.edit(world)
	_baker.world = world
	_presets.world = world
	_toolbar.visible = world != null


## Handles a 3D viewport event. The plugin calls this while a world is selected.
func take_input(camera: Camera3D, event: InputEvent) -> int:
	var is_handled: bool = _sculptor.handle_input(camera, event)
	return EditorPlugin.AFTER_GUI_INPUT_STOP if is_handled else EditorPlugin.AFTER_GUI_INPUT_PASS


func _check_files() -> void:
	_plugin.call(&"check_files")
