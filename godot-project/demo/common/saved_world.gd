extends RefCounted
## One of the player's saved worlds. A `.cfg` file beside the world file holds its menu description
## and the player's position. The world file is complete without it.

const EXTENSION: String = ".quarry"
## The suffixes of the files that a crash may leave beside a world file.
const SIDECAR_SUFFIXES: Array[String] = ["-wal", "-shm", "-lock", "~draft"]

var path: String
var title: String:
	get:
		return path.get_file().get_basename()

var _metadata: ConfigFile = ConfigFile.new()


func _init(file: String) -> void:
	path = file
	_metadata.load(path + ".cfg")


## Returns the paths of the worlds in a folder, most recently played first.
static func list(folder: String) -> Array[String]:
	var paths: Array[String] = []
	if DirAccess.dir_exists_absolute(folder):
		for file: String in DirAccess.get_files_at(folder):
			if file.ends_with(EXTENSION):
				paths.append(folder.path_join(file))
	paths.sort_custom(func(a: String, b: String) -> bool: return _played_at(a) > _played_at(b))
	return paths


static func unused_path(folder: String) -> String:
	var pattern: String = folder.path_join("World %d" + EXTENSION)
	var number: int = 1
	while FileAccess.file_exists(pattern % number):
		number += 1
	return pattern % number


static func _played_at(file: String) -> int:
	return FileAccess.get_modified_time(
		file + ".cfg" if FileAccess.file_exists(file + ".cfg") else file
	)


func describe() -> String:
	return str(_metadata.get_value("world", "description", ""))


## Returns the camera's last transform in this world, or null for a new player.
func last_view() -> Variant:
	return (
		_metadata.get_value("player", "view")
		if _metadata.has_section_key("player", "view")
		else null
	)


func save_metadata(world: VoxelWorld, view: Transform3D) -> void:
	var size: Vector2i = world.world_size
	var extent: String = "%d x %d m" % [size.x, size.y] if size else "Endless"
	_metadata.set_value("world", "description", "%s, seed %d" % [extent, world.seed])
	_metadata.set_value("player", "view", view)
	_metadata.save(path + ".cfg")


## Returns whether another game has the world open. A lock file is not proof, since a crash may
## leave one.
func is_in_use() -> bool:
	if not FileAccess.file_exists(path + "-lock"):
		return false
	var probe: VoxelWorld = VoxelWorld.new()
	probe.save_path = path
	var task: VoxelTask = probe.save()
	probe.free()
	return task.error == ERR_FILE_ALREADY_IN_USE


func delete() -> void:
	for suffix: String in ["", ".cfg"] + SIDECAR_SUFFIXES:
		if FileAccess.file_exists(path + suffix):
			DirAccess.remove_absolute(path + suffix)
