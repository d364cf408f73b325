extends Node3D
## The root node of a soak, and the state that its action groups share.

const Rng = preload("res://eval/soak/rng.gd")
const Checker = preload("res://eval/soak/checker.gd")
const WorldFixture = preload("res://eval/soak/world_fixture.gd")

const TIMEOUT_MSEC: int = 60_000

var checker: Checker
var rng: Rng = Rng.new()
## The world whose node and edits last the whole run, so that any leak accumulates in it.
var persistent: WorldFixture
## The world that is restarted repeatedly, with random recipes.
var transient: WorldFixture
var camera: Camera3D = Camera3D.new()
## Pending tasks, which must all complete in [method settle_and_verify].
var tasks: Array[VoxelTask] = []
## The names of the built-in types, indexed by id.
var built_in_names: Array[StringName] = [&""]
var folder: String

var _files: int = 0


func _init(own_checker: Checker, own_folder: String) -> void:
	checker = own_checker
	folder = own_folder
	persistent = WorldFixture.new("persistent", checker)
	transient = WorldFixture.new("transient", checker)
	add_child(camera)
	for type: VoxelType in VoxelCatalog.create_default().types:
		built_in_names.append(type.type_name)


func new_path() -> String:
	_files += 1
	return folder.path_join("%d.quarry" % _files)


## Deletes each file that neither world uses.
func delete_unused_files() -> void:
	var kept: Array = [
		persistent.world.save_path, transient.world.save_path, transient.world.base_path
	]
	for file: String in DirAccess.get_files_at(folder):
		if folder.path_join(file.get_slice("-", 0)) not in kept:
			DirAccess.remove_absolute(folder.path_join(file))


func frames(count: int) -> void:
	checker.record("%d frames pass" % count)
	for frame: int in count:
		await get_tree().process_frame
	checker.expect_no_errors()


func wait_for(what: String, is_met: Callable) -> void:
	checker.record("frames pass, for %s" % what)
	var deadline: int = Time.get_ticks_msec() + TIMEOUT_MSEC
	while not is_met.call() and not checker.failure:
		await get_tree().process_frame
		checker.expect(Time.get_ticks_msec() < deadline, what, "within a minute")
		checker.expect_no_errors()


## Waits for all tasks and for both worlds to settle, then verifies their meshes and cells.
func settle_and_verify() -> void:
	for task: VoxelTask in tasks:
		await wait_for("a task to complete", task.is_done)
		var is_fine: bool = task.error in [OK, ERR_SKIP, ERR_UNAVAILABLE]
		checker.expect(is_fine, "a task not to fail:", error_string(task.error))
	for fixture: WorldFixture in [persistent, transient]:
		await wait_for("%s to settle" % fixture.title, fixture.world.is_settled)
		var differences: PackedStringArray = checker.call_valid(fixture.world, &"verify")
		checker.expect(differences.is_empty(), "%s to verify:" % fixture.title, differences)
		fixture.check_cells()
	tasks.clear()
	delete_unused_files()
