@tool
extends RefCounted
## One step of the editor's history. It first gives its world a file of its own.

var _plugin: EditorPlugin
var _world: VoxelWorld
## The worlds that it has given another base_path, with the one that each had.
var _old_paths: Dictionary[VoxelWorld, String] = {}


func _init(plugin: EditorPlugin, world: VoxelWorld) -> void:
	_plugin = plugin
	_world = world
	var sharers: Array[VoxelWorld] = _worlds().filter(
		func(other: VoxelWorld) -> bool:
			return other != world and other.base_path == world.base_path
	)
	if world.base_path.is_empty():
		_move(world, _new_path(world))
	elif sharers and not plugin.call(&"has_changes_for", world, world.base_path):
		_move(world, _new_path(world))
	else:
		# The others show the file as it was, and must go on doing so.
		for other: VoxelWorld in sharers:
			_move(other, _new_path(other) if FileAccess.file_exists(other.base_path) else "")


## Records changes that have been made. Each is a pair of exported regions: before, and after.
func commit(title: String, changes: Array[Array]) -> void:
	if changes.is_empty() and _old_paths.is_empty():
		return
	var history: EditorUndoRedoManager = _plugin.get_undo_redo()
	history.create_action(title, UndoRedo.MERGE_DISABLE, _world)
	for world: VoxelWorld in _old_paths:
		history.add_do_property(world, &"base_path", world.base_path)
	for change: Array in changes:
		history.add_undo_method(_world, &"import_region", change[0])
		history.add_do_method(_world, &"import_region", change[1])
	for world: VoxelWorld in _old_paths:
		history.add_undo_property(world, &"base_path", _old_paths[world])
	history.commit_action(false)


func cancel() -> void:
	for world: VoxelWorld in _old_paths:
		world.base_path = _old_paths[world]


func _move(world: VoxelWorld, path: String) -> void:
	_old_paths[world] = world.base_path
	world.base_path = path


## One beside the scene, and named after it, that nothing has.
func _new_path(world: VoxelWorld) -> String:
	var stem: String = EditorInterface.get_edited_scene_root().scene_file_path.get_basename()
	if stem.is_empty():
		stem = "res://" + world.name.to_snake_case().validate_filename()
	var path: String = stem + ".quarry"
	var number: int = 1
	while FileAccess.file_exists(path) or _worlds().any(_has_claim.bind(path)):
		number += 1
		path = "%s_%d.quarry" % [stem, number]
	return path


func _has_claim(world: VoxelWorld, path: String) -> bool:
	return world.base_path == path or _plugin.call(&"has_changes_for", world, path)


func _worlds() -> Array[VoxelWorld]:
	var root: Node = EditorInterface.get_edited_scene_root()
	var worlds: Array[VoxelWorld] = []
	worlds.assign(root.find_children("*", "VoxelWorld", true, false))
	if root is VoxelWorld:
		worlds.append(root)
	return worlds
