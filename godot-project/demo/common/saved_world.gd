extends RefCounted
## One of the player's saved worlds, as the menu lists it.

const EXTENSION: String = ".quarry"
## The key of the user data that holds the camera's transform.
const VIEW_KEY: String = "view"

var path: String
var title: String:
	get:
		return path.get_file().get_basename()

## It is empty if the file holds no world, or none yet.
var _info: Dictionary


func _init(file: String) -> void:
	path = file
	_info = VoxelWorld.read_save_info(path)


## Returns the paths of the worlds in a folder.
static func paths_in(folder: String) -> Array[String]:
	var paths: Array[String] = []
	if DirAccess.dir_exists_absolute(folder):
		for file: String in DirAccess.get_files_at(folder):
			if file.ends_with(EXTENSION):
				paths.append(folder.path_join(file))
	return paths


static func unused_path(folder: String) -> String:
	var pattern: String = folder.path_join("World %d" + EXTENSION)
	var number: int = 1
	while FileAccess.file_exists(pattern % number):
		number += 1
	return pattern % number


## Returns the Unix time of the last save.
func saved_at() -> int:
	return _info.get("saved_at", 0)


func describe() -> String:
	if _info.is_empty():
		return "Not a saved world"
	var size: Vector2i = _info.world_size
	var extent: String = "%d x %d m" % [size.x, size.y] if size else "Endless"
	var local_time: int = saved_at() + 60 * Time.get_time_zone_from_system().bias
	var date: String = Time.get_datetime_string_from_unix_time(local_time, true).left(-3)
	return "%s, seed %d\nSaved %s" % [extent, _info.seed, date]
