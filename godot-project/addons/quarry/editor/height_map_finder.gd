@tool
extends RefCounted
## Finds the files that scenes, resources and scripts use as a `height_map_file`.

const PROPERTY: String = "height_map_file"
const RAW_EXTENSIONS: PackedStringArray = ["raw", "r8", "r16", "r32"]
const IMAGE_EXTENSIONS: PackedStringArray = ["png", "exr"]
## The types of file that may hold a terrain stage. A script's own resources are "Resource".
const HOLDERS: PackedStringArray = ["PackedScene", "Resource", "VoxelRecipe", "VoxelStageTerrain"]

## The values of terrain stages' properties.
var _found: PackedStringArray = []
## Every other string, which a script may pass on to a stage.
var _strings: PackedStringArray = []
var _has_code_that_sets_it: bool = false
var _visited: Dictionary[Resource, bool] = {}


## Returns the paths and UIDs of the height maps that a file of some resource type names.
static func find_in_file(path: String, type: String) -> PackedStringArray:
	var finder := new()
	if path.get_extension() in ["gd", "cs"]:
		finder._search_code(FileAccess.get_file_as_string(path))
	elif type in HOLDERS:
		finder._search(load(path))
	return finder._found + PackedStringArray(Array(finder._strings).filter(finder._is_height_map))


## Returns the path that a UID stands for, or else the text itself.
static func path_of(path_or_uid: String) -> String:
	var id: int = ResourceUID.text_to_id(path_or_uid)
	if ResourceUID.has_id(id):
		return ResourceUID.get_id_path(id)
	var is_relative: bool = path_or_uid.is_relative_path()
	return "res://".path_join(path_or_uid) if is_relative else path_or_uid


func _search(value: Variant) -> void:
	if value is Array or value is Dictionary:
		for item: Variant in value if value is Array else value.values():
			_search(item)
	elif value is String:
		_strings.append(value)
	elif value is Resource and value not in _visited:
		_visited[value] = true
		_search_resource(value)


func _search_resource(resource: Resource) -> void:
	if resource is VoxelStageTerrain and resource.height_map_file:
		_found.append(resource.height_map_file)
	elif resource is Script:
		_search_code(resource.source_code)
	elif resource is PackedScene or resource is VoxelRecipe or resource.get_script():
		for property: Dictionary in resource.get_property_list():
			if property.usage & PROPERTY_USAGE_STORAGE:
				_search(resource.get(property.name))


func _search_code(code: String) -> void:
	_has_code_that_sets_it = _has_code_that_sets_it or PROPERTY in code
	for literal: RegExMatch in RegEx.create_from_string("[\"']([^\"'\\n]+)[\"']").search_all(code):
		_strings.append(literal.get_string(1))


## Returns whether a string names a raw file, or an image beside code that sets the property.
func _is_height_map(text: String) -> bool:
	var path: String = path_of(text)
	var extension: String = path.get_extension().to_lower()
	var is_image: bool = _has_code_that_sets_it and extension in IMAGE_EXTENSIONS
	return (is_image or extension in RAW_EXTENSIONS) and FileAccess.file_exists(path)
