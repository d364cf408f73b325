extends "res://eval/stream_bench.gd"
## Times `find_path` beside a GDScript A*, and then a VoxelNavigation: its first tiles, and digs.

const PathFinder = preload("res://baseline/voxel/path_finder.gd")

const PATHS: int = 40
const PATH_LENGTH: float = 128.0
const MAX_CELLS: int = 10_000
const TIMED_DIGS: int = 60
const ALL_DIGS: int = 1000

var _rng := RandomNumberGenerator.new()


class MergeErrors:
	extends Logger

	var count: int = 0

	func _log_error(
		_function: String,
		_file: String,
		_line: int,
		code: String,
		_rationale: String,
		_notify: bool,
		_type: int,
		_backtraces: Array[ScriptBacktrace]
	) -> void:
		count += int("edge error" in code)


func _run() -> void:
	await settle_at(Vector3.UP * 40.0, false)
	_rng.seed = SEED
	_time_paths()
	await _time_navigation()
	_world.free()


func times_frames() -> bool:
	return true


## Only the paths that every side finds are timed.
func _time_paths() -> void:
	var own: PackedFloat64Array = []
	var scripted: PackedFloat64Array = []
	var is_blocky: bool = _world.style == VoxelWorld.STYLE_BLOCKY
	for case: int in PATHS:
		var middle: Vector3 = _random_point(100.0)
		var half: Vector3 = Vector3.RIGHT.rotated(Vector3.UP, _rng.randf() * TAU) * PATH_LENGTH / 2
		var from: Vector3 = _ground_at(middle - half)
		var to: Vector3 = _ground_at(middle + half)
		var start: int = Time.get_ticks_usec()
		var path: PackedVector3Array = _world.find_path(from, to, {max_cells = MAX_CELLS})
		var msec: float = (Time.get_ticks_usec() - start) / 1000.0
		if not path:
			report.longest_failure_msec = maxf(report.get("longest_failure_msec", 0.0), msec)
			continue
		start = Time.get_ticks_usec()
		var ends: Array[Vector3i] = [_world.global_to_map(from), _world.global_to_map(to)]
		if not is_blocky or PathFinder.new(_world).find(ends[0], ends[1], MAX_CELLS):
			scripted.append((Time.get_ticks_usec() - start) / 1000.0)
			own.append(msec)
	report.paths = own.size()
	report.path_msec = percentile(own, 0.5)
	if is_blocky:
		report.script_path_msec = percentile(scripted, 0.5)


func _time_navigation() -> void:
	var errors := MergeErrors.new()
	var navigation := VoxelNavigation.new()
	OS.add_logger(errors)
	var start: int = Time.get_ticks_usec()
	_world.add_child(navigation)
	await _until_settled(navigation)
	report.ready_seconds = (Time.get_ticks_usec() - start) / 1e6
	var delays: PackedFloat64Array = []
	_timer.start()
	for dig: int in TIMED_DIGS:
		start = Time.get_ticks_usec()
		_dig_somewhere()
		await _until_settled(navigation)
		delays.append((Time.get_ticks_usec() - start) / 1000.0)
	report.dig_to_path_msec = summarise(delays)
	report.own_msec = _timer.own_count()
	report.whole_msec = _timer.whole_frame()
	for dig: int in ALL_DIGS - TIMED_DIGS:
		_dig_somewhere()
		await process_frame
	await _until_settled(navigation)
	OS.remove_logger(errors)
	report.merge_errors = errors.count


func _until_settled(navigation: VoxelNavigation) -> void:
	while not navigation.is_settled():
		await process_frame
		_timer.record(_world)


func _dig_somewhere() -> void:
	_world.carve_sphere(_world.get_surface_point(_random_point(44.0)), 2.5)


func _random_point(reach: float) -> Vector3:
	return Vector3(_rng.randf_range(-reach, reach), 0.0, _rng.randf_range(-reach, reach))


func _ground_at(point: Vector3) -> Vector3:
	return _world.get_surface_point(point.floor() + Vector3.ONE / 2.0) + Vector3.UP * 0.5
