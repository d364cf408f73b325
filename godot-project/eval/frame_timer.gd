extends RefCounted
## Times a benchmark's frames in two ways: by Quarry's own count, and by the main thread's whole CPU
## time less an empty scene's. The whole time includes the engine's work and the driver's script.
##
## Only Linux gives a script a thread's CPU time. Elsewhere there is Quarry's count alone.

const Driver = preload("res://eval/driver.gd")

const SCHEDULER_STATISTICS: String = "/proc/thread-self/schedstat"
const EMPTY_FRAMES: int = 120

## The median CPU time of an empty scene's frame, which includes the cost of reading the clock.
var empty_frame_msec: float = 0.0

var _has_cpu_clock: bool = OS.get_name() == "Linux" and FileAccess.file_exists(SCHEDULER_STATISTICS)
var _own_msec: PackedFloat64Array = []
var _whole_msec: PackedFloat64Array = []
var _frame_start_msec: float = 0.0


## Measures the empty scene. Call it at the benchmark's frame rate, before a world is added.
func calibrate(tree: SceneTree) -> void:
	if not _has_cpu_clock:
		return
	var samples: PackedFloat64Array = []
	start()
	for frame: int in EMPTY_FRAMES:
		await tree.process_frame
		samples.append(_elapsed_msec())
		_restart_clock()
	empty_frame_msec = Driver.percentile(samples, 0.5)


## Discards the recorded frames, and starts the next one.
func start() -> void:
	_own_msec.clear()
	_whole_msec.clear()
	_restart_clock()


## Records the frame that has just ended. Call it once after each `process_frame`.
func record(world: VoxelWorld) -> void:
	if _has_cpu_clock:
		_whole_msec.append(_elapsed_msec() - empty_frame_msec)
	_own_msec.append(world.get_stats().main_thread_usec / 1000.0)
	# Gathering the statistics is no part of a game's frame.
	_restart_clock()


## Leaves out the frame that has just ended.
func skip() -> void:
	_restart_clock()


## Returns a summary of Quarry's own count, in milliseconds.
func own_count() -> Dictionary:
	return Driver.summarise(_own_msec)


## Returns a summary of the whole frames' CPU time in milliseconds, or null if it is not known.
func whole_frame() -> Variant:
	if not _has_cpu_clock:
		return null
	return Driver.summarise(_whole_msec)


func _restart_clock() -> void:
	if _has_cpu_clock:
		_frame_start_msec = _thread_cpu_msec()


func _elapsed_msec() -> float:
	return _thread_cpu_msec() - _frame_start_msec


static func _thread_cpu_msec() -> float:
	# The kernel's count lags by up to a timer tick, but is made exact whenever the thread sleeps.
	OS.delay_usec(1)
	var statistics: FileAccess = FileAccess.open(SCHEDULER_STATISTICS, FileAccess.READ)
	return statistics.get_line().get_slice(" ", 0).to_int() / 1e6
