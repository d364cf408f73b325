extends "res://eval/driver.gd"
## Times the flock scene in a window, and checks that the engine's MultiMesh buffer equals Quarry's.

const FlockScene = preload("res://demo/flock/flock.gd")

const SEED: int = 20260911
const COUNT: int = 10_000
const WARM_FRAMES: int = 300
const MEASURED_FRAMES: int = 600


func _run() -> void:
	DisplayServer.window_set_vsync_mode(DisplayServer.VSYNC_DISABLED)
	var scene: FlockScene = (load("res://demo/flock/flock.tscn") as PackedScene).instantiate()
	root.add_child(scene)
	scene.flock.seed = SEED
	scene.set_count(COUNT)
	# One step a frame, so that every machine does the same work.
	scene.flock.running = false
	await _measure(scene.flock, WARM_FRAMES)
	var objects: float = Performance.get_monitor(Performance.OBJECT_COUNT)
	_report_on(await _measure(scene.flock, MEASURED_FRAMES), scene.flock)
	# A coroutine that has just ended still counts as an object.
	var added: float = Performance.get_monitor(Performance.OBJECT_COUNT) - objects
	check("frames leave no objects behind", added <= 4.0, added)

	var first: PackedByteArray = _read_back(scene.flock, "the buffer reads back bit for bit")
	scene.flock.running = true
	await create_timer(0.2).timeout
	await RenderingServer.frame_post_draw
	var second: PackedByteArray = _read_back(scene.flock, "it does so again")
	check("streaming goes on after a readback", first != second)
	scene.free()
	check("nothing is owned at shutdown", QuarryInspector.count_rids() == 0)


## Returns a sample for each frame: its step time, submission time and frame interval, in
## milliseconds.
func _measure(flock: BoidFlock, frames: int) -> Array[Vector3]:
	var samples: Array[Vector3] = []
	for frame: int in frames:
		var start: int = Time.get_ticks_usec()
		flock.step()
		var both: int = Time.get_ticks_usec() - start
		var step: int = flock.get_stats().step_usec
		await process_frame
		samples.append(Vector3(step, both - step, Time.get_ticks_usec() - start) / 1000.0)
	return samples


func _report_on(samples: Array[Vector3], flock: BoidFlock) -> void:
	var keys: PackedStringArray = ["step_msec", "submission_msec", "frame_interval_msec"]
	report.merge({seed = SEED, frames = samples.size(), stats = flock.get_stats()})
	print("%s on %s, %s" % [report.renderer, report.adapter, report.stats])
	for at: int in keys.size():
		report[keys[at]] = summarise(samples.map(func(sample: Vector3) -> float: return sample[at]))
		print(
			"  %-20s mean %.3f  p95 %.3f" % [keys[at], report[keys[at]].mean, report[keys[at]].p95]
		)
	var lines: PackedStringArray = [",".join(keys)]
	for sample: Vector3 in samples:
		lines.append("%f,%f,%f" % [sample.x, sample.y, sample.z])
	write("samples.csv", "\n".join(lines))


func _read_back(flock: BoidFlock, what: String) -> PackedByteArray:
	var multimesh: RID = QuarryInspector.get_multimesh(flock)
	var theirs: PackedByteArray = RenderingServer.multimesh_get_buffer(multimesh).to_byte_array()
	var ours: PackedByteArray = QuarryInspector.get_transforms(flock).to_byte_array()
	check(what, theirs == ours and ours.size() == COUNT * 48, [theirs.size(), ours.size()])
	return theirs
