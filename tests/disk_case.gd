extends "res://test_case.gd"
## The base of suites that use world files. Each test gets a folder of its own.

## The arguments of each `storage_failed`, from worlds that [method open] made.
var signals = []

var _folder = DirAccess.create_temp("quarry")


func path(file_name = "world.quarry"):
	return _folder.get_current_dir().path_join(file_name)


func files():
	return Array(_folder.get_files())


## Adds a world that saves to [method path]. It is flat, unless the file already holds another
## world.
func open(properties = {}, parent = self):
	var world = add_flat_world(properties.merged({save_path = path()}), parent)
	world.storage_failed.connect(func(error, message): signals.append([error, message]))
	return world


## Waits for a task to complete, and returns its error code.
func outcome(task):
	await task.completed
	return task.error


## Expects exactly one logged error and one `storage_failed` signal, both of which contain `text`.
func expect_failure(error, text):
	await frames(3)
	expect_error(text)
	expect(signals.size() == 1 and signals[0][0] == error and text in signals[0][1], signals)
	signals.clear()


func write(file, bytes):
	FileAccess.open(file, FileAccess.WRITE).store_buffer(bytes)


## Runs `fixtures/last_edit.gd`, and returns its log.
func play(ending, flags = []):
	return run_godot(flags + ["--script", "res://fixtures/last_edit.gd", "--", path(), ending])


## Runs this project in a separate Godot process, and returns its log.
func run_godot(arguments):
	var output = []
	var project = ["--headless", "--path", ProjectSettings.globalize_path("res://")]
	OS.execute(OS.get_executable_path(), project + arguments, output, true)
	return output[0]
