@tool
extends EditorExportPlugin
## Adds the files that a game needs to its pack, and excludes the addon's editor-only files.
##
## By default Godot would omit world files, which are not resources, shaders that no scene
## references, and the original files of height maps.

const HeightMapFinder := preload("height_map_finder.gd")

const ADDON: String = "res://addons/quarry"
const EXTENSION: String = ADDON + "/quarry.gdextension"
## Where the native library looks for the path of a height map whose UID the game does not know.
const UID_LINKS: String = "res://.godot/quarry/"

## The files that the current export has unchanged.
var _added: Dictionary[String, bool] = {}
var _has_extension: bool


## Export plugins run in name order. This one must sort before "GDScript", to skip the editor's
## scripts before that plugin packs them.
func _get_name() -> String:
	return "Addon: Quarry"


func _export_begin(_features: PackedStringArray, _debug: bool, _path: String, _flags: int) -> void:
	_added.clear()
	_has_extension = false
	for file: String in DirAccess.get_files_at(ADDON.path_join("shaders")):
		if file.get_extension().begins_with("gdshader"):
			_add(ADDON.path_join("shaders").path_join(file))
	_add_worlds("res://")


func _export_file(path: String, type: String, _features: PackedStringArray) -> void:
	_has_extension = _has_extension or path == EXTENSION
	# An image may be both a height map and a texture, and then the game needs it in both forms.
	var is_imported: bool = not type.is_empty() and FileAccess.file_exists(path + ".import")
	var is_for_editor: bool = path.get_base_dir() in [ADDON + "/editor", ADDON + "/icons"]
	if is_for_editor or path in _added and not is_imported:
		skip()
		return
	if type.is_empty():
		_added[path] = true
	elif type == "PackedScene":
		_add_bases(load(path))
	for height_map: String in HeightMapFinder.find_in_file(path, type):
		_add_height_map(height_map)


## Warns if the extension was not exported. An export of selected scenes omits extensions, and only
## the preset can add one back.
func _export_end() -> void:
	if not _has_extension:
		_warn(
			'The game will lack Quarry. Add "%s" to the filter for non-resource files.' % EXTENSION
		)


## Adds every `.quarry` file under a folder, since a script may open any of them.
func _add_worlds(folder: String) -> void:
	if FileAccess.file_exists(folder.path_join(".gdignore")):
		return
	for file: String in DirAccess.get_files_at(folder):
		if file.get_extension().to_lower() == "quarry" and not _is_excluded(folder.path_join(file)):
			_add(folder.path_join(file))
	for child: String in DirAccess.get_directories_at(folder):
		if not child.begins_with("."):
			_add_worlds(folder.path_join(child))


## Adds each file that a scene uses as a `base_path`, whatever its extension.
func _add_bases(scene: PackedScene) -> void:
	var state: SceneState = scene.get_state() if scene else null
	for node: int in state.get_node_count() if state else 0:
		# An instance of another scene has no type here.
		if state.get_node_type(node) not in [&"VoxelWorld", &""]:
			continue
		for property: int in state.get_node_property_count(node):
			if state.get_node_property_name(node, property) == &"base_path":
				_add_base(str(state.get_node_property_value(node, property)))


func _add_base(path: String) -> void:
	if not path.begins_with("res://") or _is_excluded(path):
		return
	if FileAccess.file_exists(path):
		_add(path)
	else:
		_warn('There is no file at the base_path "%s".' % path)


func _add_height_map(path_or_uid: String) -> void:
	var path: String = HeightMapFinder.path_of(path_or_uid)
	if path.begins_with("user://") or _is_excluded(path):
		return
	if not path.begins_with("res://") or not FileAccess.file_exists(path):
		_warn('The project has no file at the height_map_file "%s".' % path)
		return
	_add(path)
	var link: String = path_or_uid.replace("uid://", UID_LINKS)
	if link not in _added and path != path_or_uid:
		_added[link] = true
		add_file(link, path.to_utf8_buffer(), false)


func _warn(message: String) -> void:
	get_export_platform().add_message(
		EditorExportPlatform.EXPORT_MESSAGE_WARNING, "Quarry", message
	)


func _add(path: String) -> void:
	if path not in _added:
		_added[path] = true
		add_file(path, FileAccess.get_file_as_bytes(path), false)


func _is_excluded(path: String) -> bool:
	for filter: String in get_export_preset().get_exclude_filter().split(",", false):
		for spelling: String in [path, path.trim_prefix("res://")]:
			if spelling.matchn(filter.strip_edges()):
				return true
	return false
