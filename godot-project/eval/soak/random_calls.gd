extends "res://eval/driver.gd"
## Calls the whole API at random from `--seed=N`: one round, and then `--steps=N` or `--minutes=N`.
##
## Steps are dealt from a deck that is shuffled for each round, so one round uses everything. A seed
## gives the same calls on each run, though not the same work of other threads between them.

const Process = preload("res://eval/soak/process.gd")
const Referee = preload("res://eval/soak/referee.gd")
const Suit = preload("res://eval/soak/suit.gd")
const Table = preload("res://eval/soak/table.gd")
## The first makes the worlds.
const SUITS: Array[GDScript] = [
	preload("res://eval/soak/worlds.gd"),
	preload("res://eval/soak/edits.gd"),
	preload("res://eval/soak/queries.gd"),
	preload("res://eval/soak/files.gd"),
	preload("res://eval/soak/recipes.gd"),
	preload("res://eval/soak/models.gd"),
	preload("res://eval/soak/movers.gd"),
	preload("res://eval/soak/flocks.gd"),
]

const STEPS_PER_REST: int = 150
const HANG_MSEC: int = 120_000
## Fewer samples of memory than this say nothing.
const LEAST_SAMPLES: int = 80
## How much more memory the end of a run may have than its warm start.
const MEMORY_SLACK: float = 1.1

var _referee: Referee
var _seed: int
var _step: int = 0
var _is_over: bool = false
var _megabytes: PackedFloat64Array = []


func _run() -> void:
	OS.low_processor_usage_mode_sleep_usec = 1000
	_seed = option("seed", "1").to_int()
	print("Seed %d" % _seed)
	_referee = Referee.new(output_path("calls.log"))
	OS.add_logger(_referee)
	var watchdog: Thread = Thread.new()
	watchdog.start(_watch)
	# The engine makes this on first use, which may not come in the first game.
	root.world_3d.direct_space_state.get_class()
	var holdings: Array[Dictionary] = []
	# What is made once and kept is no leak, so a game of one round comes first.
	for is_warm_up: bool in [true, false]:
		await _play(is_warm_up)
		for frame: int in 5:
			await process_frame
		_referee.expect_silence()
		holdings.append(_holdings())
		if _referee.failure:
			break
	_is_over = true
	watchdog.wait_to_finish()
	OS.remove_logger(_referee)

	report.merge({seed = _seed, steps = _step, resident_mb = _megabytes})
	var calls: Array = [_step, _referee.accepted, _referee.refused]
	check("%d steps, with %d good calls and %d bad" % calls, not _referee.failure, _failure())
	if not _referee.failure:
		var unused: Array = _referee.coverage.unused()
		check(
			"all %d methods and accessors are used" % _referee.coverage.count(), not unused, unused
		)
		var is_clear: bool = holdings[1].rids == 0 and holdings[1].workers == 0
		check("nothing is left behind", is_clear and holdings[1] == holdings[0], holdings)
		_check_memory()


func _play(is_warm_up: bool) -> void:
	DirAccess.make_dir_recursive_absolute(output_path("files"))
	for file: String in DirAccess.get_files_at(output_path("files")):
		DirAccess.remove_absolute(output_path("files").path_join(file))
	var table: Table = Table.new(_referee, output_path("files"))
	table.dice.seed = hash([_seed, is_warm_up])
	root.add_child(table)
	var suits: Array[Suit] = []
	var deck: Array = []
	for script: GDScript in SUITS:
		suits.append(script.new(table))
		deck.append_array(suits[-1].cards())
	var hand: Array = []
	var steps: int = deck.size() if is_warm_up else option("steps").to_int()
	var deadline: float = Time.get_ticks_msec() + option("minutes", "1").to_float() * 60_000.0
	var last: int = _step + steps
	while not _referee.failure and (_step < last if steps else Time.get_ticks_msec() < deadline):
		_step += 1
		_referee.note("# step %d" % _step)
		# Each step has its own numbers, so that none depends on how many an earlier one took.
		table.dice.seed = hash([_seed, _step])
		if hand.is_empty():
			hand = table.dice.shuffled(deck)
		await hand.pop_back().call()
		if table.dice.chance(0.25):
			await table.frames(1)
		if _step % STEPS_PER_REST == 0:
			await table.rest()
			_megabytes.append(Process.status("VmRSS") / 1024.0)
	if not _referee.failure:
		await table.rest()
	table.free()


## What must be the same once all that the run made is freed.
func _holdings() -> Dictionary:
	return {
		objects = Performance.get_monitor(Performance.OBJECT_COUNT),
		rids = QuarryInspector.count_rids(),
		workers = QuarryInspector.count_threads(),
		threads = Process.status("Threads"),
		files = Process.open_files(),
	}


## The last quarter of the run against the second. The first fills caches.
func _check_memory() -> void:
	if _megabytes.size() < LEAST_SAMPLES or not Process.is_known():
		print(
			(
				"  skipped memory, which is judged on Linux from %d steps"
				% (LEAST_SAMPLES * STEPS_PER_REST)
			)
		)
		return
	var quarter: int = _megabytes.size() >> 2
	var warm: float = percentile(_megabytes.slice(quarter, 2 * quarter), 0.5)
	var late: float = percentile(_megabytes.slice(-quarter), 0.5)
	check("memory is flat: %.0f MiB, and later %.0f" % [warm, late], late <= warm * MEMORY_SLACK)


func _failure() -> String:
	var place: Array = [_seed, _step, _referee.failure, output_path("calls.log")]
	return "\nSeed %d, step %d: %s\nThe last calls are in %s" % place


## A call that never returns stops the main thread, so another one ends the run.
func _watch() -> void:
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
