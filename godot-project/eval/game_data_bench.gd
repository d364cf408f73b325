extends "res://eval/driver.gd"
## Measures what a shipped game adds to the file in `--file=PATH`. `--part` picks `walk`, `info`,
## `write_data` or `read_data`.

const WALK_METRES: float = 10_000.0
const STRIDE_METRES: float = 64.0
## The cells with data lie in a square of 400 x 250, two cells apart.
const DATA_CELLS: int = 100_000
const DATA_ROW: int = 400

var _world: VoxelWorld


func _run() -> void:
	OS.low_processor_usage_mode_sleep_usec = 1000
	await call("_" + option("part"))


func _open() -> void:
	_world = VoxelWorld.new()
	_world.collision_enabled = false
	_world.save_path = option("file")
	root.add_child(_world)


func _file_bytes() -> int:
	return FileAccess.get_size(option("file"))


## Goes diagonally, which touches the most land. The whole default view loads at each stride.
func _walk() -> void:
	var camera: Camera3D = Camera3D.new()
	root.add_child(camera)
	_open()
	await _world.save().completed
	var before: int = _file_bytes()
	while camera.position.length() < WALK_METRES:
		camera.position += Vector3(1, 0, 1).normalized() * STRIDE_METRES
		await settle(_world)
	_world.free()
	report.walk_bytes = _file_bytes() - before


func _info() -> void:
	var start: int = Time.get_ticks_usec()
	var info: Dictionary = VoxelWorld.read_save_info(option("file"))
	report.info_msec = (Time.get_ticks_usec() - start) / 1e3
	check("the world is described", info.has("seed"))


func _cell(index: int) -> Vector3i:
	@warning_ignore("integer_division")
	return Vector3i(index % DATA_ROW * 2, 120, index / DATA_ROW * 2)


func _write_data() -> void:
	_open()
	var start: int = Time.get_ticks_usec()
	for index: int in DATA_CELLS:
		_world.set_cell_data(_cell(index), {item = "coal", count = index})
	report.write_usec = float(Time.get_ticks_usec() - start) / DATA_CELLS
	var task: VoxelTask = _world.save()
	await task.completed
	check("the data is saved", task.error == OK)


func _read_data() -> void:
	var start: int = Time.get_ticks_usec()
	_open()
	var value: Dictionary = _world.get_cell_data(_cell(777))
	report.first_value_msec = (Time.get_ticks_usec() - start) / 1e3
	report.first_value_bytes = _world.get_stats().cell_bytes
	start = Time.get_ticks_usec()
	var cells: Array[Vector3i] = _world.find_cell_data(Vector3i.ONE * -9999, Vector3i.ONE * 20_000)
	report.find_msec = (Time.get_ticks_usec() - start) / 1e3
	check("all the data is there", value.count == 777 and cells.size() == DATA_CELLS)
