extends "res://eval/driver.gd"
## Calls the whole API at random from `--seed=N`: one warm-up round, and then for `--steps=N` or
## `--minutes=N`.
##
## A round runs every action once, in shuffled order, so it covers the whole API. A seed gives the
## same calls on each run, but the timing of other threads between them varies.

const Process = preload("res://eval/soak/process.gd")
const Checker = preload("res://eval/soak/checker.gd")
const ActionGroup = preload("res://eval/soak/action_group.gd")
const Context = preload("res://eval/soak/context.gd")
## The action groups. `worlds.gd` must be first, because it creates the worlds.
const ACTION_GROUPS: Array[GDScript] = [
	preload("res://eval/soak/worlds.gd"),
	preload("res://eval/soak/edits.gd"),
	preload("res://eval/soak/brushes.gd"),
	preload("res://eval/soak/queries.gd"),
	preload("res://eval/soak/blocks.gd"),
	preload("res://eval/soak/landscapes.gd"),
	preload("res://eval/soak/liquids.gd"),
	preload("res://eval/soak/foliage.gd"),
	preload("res://eval/soak/files.gd"),
	preload("res://eval/soak/game_data.gd"),
	preload("res://eval/soak/network.gd"),
	preload("res://eval/soak/shared_world.gd"),
	preload("res://eval/soak/recipes.gd"),
	preload("res://eval/soak/models.gd"),
	preload("res://eval/soak/movers.gd"),
	preload("res://eval/soak/flocks.gd"),
]

const STEPS_PER_VERIFY: int = 150
const HANG_MSEC: int = 120_000
const STEADY_MSEC: int = 1000
## The memory check is skipped with fewer samples than this, which are too few to show a trend.
const MIN_MEMORY_SAMPLES: int = 80
## The largest allowed ratio of memory at the end of a run to memory once its caches are warm.
const MAX_MEMORY_GROWTH: float = 1.1

var _checker: Checker
var _seed: int
var _step: int = 0
var _is_over: bool = false
var _megabytes: PackedFloat64Array = []


func _run() -> void:
	OS.low_processor_usage_mode_sleep_usec = 1000
	_seed = option("seed", "1").to_int()
	print("Seed %d" % _seed)
	_checker = Checker.new(output_path("calls.log"))
	OS.add_logger(_checker)
	var watchdog: Thread = Thread.new()
	watchdog.start(_run_watchdog)
	# The engine creates this object on first use, which the warm-up pass might not reach.
	root.world_3d.direct_space_state.get_class()
	var usage: Array[Dictionary] = []
	# One-time allocations are not leaks, so a warm-up pass of one round sets the baseline.
	for is_warm_up: bool in [true, false]:
		await _run_pass(is_warm_up)
		usage.append(await _steady_usage())
		_checker.expect_no_errors()
		if _checker.failure:
			break
	_is_over = true
	watchdog.wait_to_finish()
	OS.remove_logger(_checker)

	report.merge({seed = _seed, steps = _step, resident_mb = _megabytes})
	var calls: Array = [_step, _checker.accepted, _checker.refused]
	check("%d steps, with %d good calls and %d bad" % calls, not _checker.failure, _failure())
	if not _checker.failure:
		var unused: Array = _checker.coverage.unused()
		check(
			"all %d methods and accessors are used" % _checker.coverage.count(), not unused, unused
		)
		var is_clear: bool = usage[1].rids == 0 and usage[1].workers == 0
		check("nothing is left behind", is_clear and usage[1] == usage[0], usage)
		_check_memory()


func _run_pass(is_warm_up: bool) -> void:
	DirAccess.make_dir_recursive_absolute(output_path("files"))
	for file: String in DirAccess.get_files_at(output_path("files")):
		DirAccess.remove_absolute(output_path("files").path_join(file))
	var context: Context = Context.new(_checker, output_path("files"))
	context.rng.seed = hash([_seed, is_warm_up])
	root.add_child(context)
	var groups: Array[ActionGroup] = []
	var actions: Array = []
	for script: GDScript in ACTION_GROUPS:
		groups.append(script.new(context))
		actions.append_array(groups[-1].actions())
	var queue: Array = []
	var steps: int = actions.size() if is_warm_up else option("steps").to_int()
	var deadline: float = Time.get_ticks_msec() + option("minutes", "1").to_float() * 60_000.0
	var last: int = _step + steps
	while not _checker.failure and (_step < last if steps else Time.get_ticks_msec() < deadline):
		_step += 1
		_checker.record("# step %d" % _step)
		# Reseed on each step, so that no step depends on how many numbers an earlier one drew.
		context.rng.seed = hash([_seed, _step])
		if queue.is_empty():
			queue = context.rng.shuffled(actions)
		await queue.pop_back().call()
		if context.rng.chance(0.25):
			await context.frames(1)
		if _step % STEPS_PER_VERIFY == 0:
			await context.settle_and_verify()
			_megabytes.append(Process.status("VmRSS") / 1024.0)
	if not _checker.failure:
		await context.settle_and_verify()
	context.free()


## Returns the resource counts once they have stopped changing. The engine's own threads may still
## hold objects of a pass that has been freed, as they do while they bake a navigation mesh.
func _steady_usage() -> Dictionary:
	var usage: Dictionary = _resource_usage()
	var changed_at: int = Time.get_ticks_msec()
	while Time.get_ticks_msec() - changed_at < STEADY_MSEC:
		await process_frame
		var now: Dictionary = _resource_usage()
		if now != usage:
			usage = now
			changed_at = Time.get_ticks_msec()
	return usage


## Returns the resource counts that must be back at their baseline once a pass has been freed.
func _resource_usage() -> Dictionary:
	return {
		objects = Performance.get_monitor(Performance.OBJECT_COUNT),
		rids = QuarryInspector.count_rids(),
		workers = QuarryInspector.count_threads(),
		threads = Process.status("Threads"),
		files = Process.open_files(),
	}


## Compares memory in the last quarter of the run with the second. The first is ignored, as it fills
## caches.
func _check_memory() -> void:
	if _megabytes.size() < MIN_MEMORY_SAMPLES or not Process.is_supported():
		print(
			(
				"  skipped memory, which is judged on Linux from %d steps"
				% (MIN_MEMORY_SAMPLES * STEPS_PER_VERIFY)
			)
		)
		return
	var quarter: int = _megabytes.size() >> 2
	var warm: float = percentile(_megabytes.slice(quarter, 2 * quarter), 0.5)
	var late: float = percentile(_megabytes.slice(-quarter), 0.5)
	check(
		"memory is flat: %.0f MiB, and later %.0f" % [warm, late], late <= warm * MAX_MEMORY_GROWTH
	)


func _failure() -> String:
	var place: Array = [_seed, _step, _checker.failure, output_path("calls.log")]
	return "\nSeed %d, step %d: %s\nThe last calls are in %s" % place


## Kills the process if a step hangs. Runs on its own thread, since a hung call blocks the main one.
func _run_watchdog() -> void:
	var step: int = -1
	var since: int = 0
	while not _is_over:
		OS.delay_msec(50)
		if step != _step:
			step = _step
			since = Time.get_ticks_msec()
		elif Time.get_ticks_msec() - since > HANG_MSEC:
			printerr("Seed %d, step %d: it hangs" % [_seed, step])
			OS.kill(OS.get_process_id())
