extends Node3D
## The scene of a soak, and all that its suits share.

const Dice = preload("res://eval/soak/dice.gd")
const Referee = preload("res://eval/soak/referee.gd")
const Site = preload("res://eval/soak/site.gd")

const PATIENCE_MSEC: int = 60_000

var referee: Referee
var dice: Dice = Dice.new()
## Its node and its edits last the whole run, so whatever a world hoards adds up there.
var home: Site
## This one is started again and again, with any recipe.
var guest: Site
var camera: Camera3D = Camera3D.new()
## Each must have completed once all is at rest.
var tasks: Array[VoxelTask] = []
## By id, the built-in types.
var built_in_names: Array[StringName] = [&""]
var folder: String

var _files: int = 0


func _init(own_referee: Referee, own_folder: String) -> void:
	referee = own_referee
	folder = own_folder
	home = Site.new("home", referee)
	guest = Site.new("guest", referee)
	add_child(camera)
	for type: VoxelType in VoxelCatalog.create_default().types:
		built_in_names.append(type.type_name)


func new_path() -> String:
	_files += 1
	return folder.path_join("%d.quarry" % _files)


## Deletes each file that no world has.
func sweep() -> void:
	var kept: Array = [home.world.save_path, guest.world.save_path, guest.world.base_path]
	for file: String in DirAccess.get_files_at(folder):
		if folder.path_join(file.get_slice("-", 0)) not in kept:
			DirAccess.remove_absolute(folder.path_join(file))


func frames(count: int) -> void:
	referee.note("%d frames pass" % count)
	for frame: int in count:
		await get_tree().process_frame
	referee.expect_silence()


func wait_for(what: String, is_so: Callable) -> void:
	referee.note("frames pass, for %s" % what)
	var deadline: int = Time.get_ticks_msec() + PATIENCE_MSEC
	while not is_so.call() and not referee.failure:
		await get_tree().process_frame
		referee.expect(Time.get_ticks_msec() < deadline, what, "within a minute")
		referee.expect_silence()


## Waits until all is at rest, and then checks each world's cells, and what it shows.
func rest() -> void:
	for task: VoxelTask in tasks:
		await wait_for("a task to complete", task.is_done)
		var is_fine: bool = task.error in [OK, ERR_SKIP, ERR_UNAVAILABLE]
		referee.expect(is_fine, "a task not to fail:", error_string(task.error))
	for site: Site in [home, guest]:
		await wait_for("%s to settle" % site.title, site.world.is_settled)
		var differences: PackedStringArray = referee.accept(site.world, &"verify")
		referee.expect(differences.is_empty(), "%s to verify:" % site.title, differences)
		site.audit()
	tasks.clear()
	sweep()
