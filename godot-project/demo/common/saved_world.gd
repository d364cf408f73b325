extends RefCounted
## One of the player's worlds: its file, and beside that a note of what the menu shows and of where
## the player was. The file alone is the whole world.

const EXTENSION: String = ".quarry"
## What a game that crashed may have left beside a file.
const LEFTOVERS: Array[String] = ["-wal", "-shm", "-lock", "~draft"]

var path: String
var title: String:
	get:
		return path.get_file().get_basename()

var _note: ConfigFile = ConfigFile.new()


func _init(file: String) -> void:
	path = file
	_note.load(path + ".cfg")


## The files of a folder's worlds, the last played first.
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
	return str(_note.get_value("world", "description", ""))


## Where the player's eye was, or null for a new player.
func last_view() -> Variant:
	return _note.get_value("player", "view") if _note.has_section_key("player", "view") else null


func remember(world: VoxelWorld, view: Transform3D) -> void:
	var size: Vector2i = world.world_size
	var extent: String = "%d x %d m" % [size.x, size.y] if size else "Endless"
	_note.set_value("world", "description", "%s, seed %d" % [extent, world.seed])
	_note.set_value("player", "view", view)
	_note.save(path + ".cfg")


## Whether another game has it open. Its lock alone may be left from a crash.
func is_in_use() -> bool:
	if not FileAccess.file_exists(path + "-lock"):
		return false
	var trial: VoxelWorld = VoxelWorld.new()
	trial.save_path = path
	var task: VoxelTask = trial.save()
	trial.free()
	return task.error == ERR_FILE_ALREADY_IN_USE


func delete() -> void:
	for suffix: String in ["", ".cfg"] + LEFTOVERS:
		if FileAccess.file_exists(path + suffix):
			DirAccess.remove_absolute(path + suffix)
