@tool
extends RefCounted
## One step of the editor's history. It first gives its world a file, if that has none.

var _plugin: EditorPlugin
var _world: VoxelWorld
var _gives_path: bool


func _init(plugin: EditorPlugin, world: VoxelWorld) -> void:
	_plugin = plugin
	_world = world
	_gives_path = world.base_path.is_empty()
	if _gives_path:
		world.base_path = plugin.call(&"find_free_path", world)


## Records changes that have been made. Each is a pair of exported regions: before, and after.
func commit(title: String, changes: Array[Array]) -> void:
	if changes.is_empty() and not _gives_path:
		return
	var history: EditorUndoRedoManager = _plugin.get_undo_redo()
	history.create_action(title, UndoRedo.MERGE_DISABLE, _world)
	if _gives_path:
		history.add_do_property(_world, &"base_path", _world.base_path)
	for change: Array in changes:
		history.add_undo_method(_world, &"import_region", change[0])
		history.add_do_method(_world, &"import_region", change[1])
	if _gives_path:
		history.add_undo_property(_world, &"base_path", "")
	history.commit_action(false)


func cancel() -> void:
	if _gives_path:
		_world.base_path = ""
