@tool
extends RefCounted
## One action in the editor's undo history. If the world has no `base_path`, the action assigns one.

var _plugin: EditorPlugin
var _world: VoxelWorld
var _assigns_path: bool


func _init(plugin: EditorPlugin, world: VoxelWorld) -> void:
	_plugin = plugin
	_world = world
	_assigns_path = world.base_path.is_empty()
	if _assigns_path:
		world.base_path = plugin.call(&"find_free_path", world)


## Adds changes that are already applied to the undo history. Each change is a pair of exported
## regions: `[before, after]`.
func commit(title: String, changes: Array[Array]) -> void:
	if changes.is_empty() and not _assigns_path:
		return
	var history: EditorUndoRedoManager = _plugin.get_undo_redo()
	history.create_action(title, UndoRedo.MERGE_DISABLE, _world)
	if _assigns_path:
		history.add_do_property(_world, &"base_path", _world.base_path)
	for change: Array in changes:
		history.add_undo_method(_world, &"import_region", change[0])
		history.add_do_method(_world, &"import_region", change[1])
	if _assigns_path:
		history.add_undo_property(_world, &"base_path", "")
	history.commit_action(false)


## Abandons the action, and clears the `base_path` if this action assigned it.
func cancel() -> void:
	if _assigns_path:
		_world.base_path = ""
