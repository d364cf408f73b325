extends "res://eval/driver.gd"
## Times a view, an edit, a flock and a save at a typical size and at ten times that, and compares
## the cost per unit of work.

const SEED: int = 20260911
## The two sizes alternate for this many rounds, and the best time of each counts.
const ROUNDS: int = 5
## The allowed cost ratio. On a shared machine, times for equal work differ by this much.
const NOISE: float = 1.5
const DIGS: int = 20
const FLOCK_STEPS: int = 60


func _run() -> void:
	OS.low_processor_usage_mode_sleep_usec = 500
	await _compare("view", "chunk", _view)
	await _compare("edit", "cell", _edit)
	await _compare("flock", "bird's step", _flock)
	await _compare("save", "chunk", _save)


## Checks that the cost per unit does not grow with scale. `measure(scale)` returns `[microseconds,
## units of work]`.
func _compare(title: String, unit: String, measure: Callable) -> void:
	var costs: Array[float] = [INF, INF]
	var units: Array[int] = [0, 0]
	for round_index: int in ROUNDS:
		for size: int in 2:
			var sample: Array[int] = await measure.call([1.0, 10.0][size])
			costs[size] = minf(costs[size], float(sample[0]) / sample[1])
			units[size] = sample[1]
	var growth: float = float(units[1]) / units[0]
	var ratio: float = costs[1] / costs[0]
	report[title] = {unit = unit, units = units, usec_per_unit = costs, ratio = ratio}
	var figures: Array = [title, costs[0], unit, units[0], costs[1], units[1], ratio]
	var line: String = "%s: %.4f us a %s for %d, and %.4f for %d, which is %.2f times" % figures
	check(line, ratio <= NOISE and growth > 7.0, "with %.1f times the work" % growth)


## Times loading the default view from cold. LOD is off, so that chunks cost the same at both sizes.
func _view(scale: float) -> Array[int]:
	var world: VoxelWorld = _add_world()
	world.lod_distance = 0.0
	world.view_distance *= sqrt(scale)
	var chunks: Array[Vector3i] = []
	world.chunk_loaded.connect(func(from: Vector3i) -> void: chunks.append(from))
	var anchor: VoxelAnchor = VoxelAnchor.new()
	anchor.position.y = 32.0
	var start: int = Time.get_ticks_usec()
	world.add_child(anchor)
	await _settle(world)
	return _end(world, start, chunks.size())


## Times carving spheres in loaded stone, waiting for each to be meshed before the next.
func _edit(scale: float) -> Array[int]:
	var world: VoxelWorld = _add_world()
	world.recipe = VoxelRecipe.create_flat(0)
	var area: VoxelTask = world.load_area(
		AABB(Vector3(-32, -96, -32), Vector3(DIGS * 50 + 32, 96, 64))
	)
	await area.completed
	var cells: int = 0
	var start: int = Time.get_ticks_usec()
	for dig: int in DIGS:
		var edit: VoxelEdit = world.carve_sphere(
			Vector3(dig * 50, -48, 0), 8.0 * scale ** (1.0 / 3.0)
		)
		cells += roundi(edit.removed[world.find_type(&"stone")])
		await _settle(world)
	return _end(world, start, cells)


## Times flock steps. The volume grows with the count, so that the density stays the same.
func _flock(scale: float) -> Array[int]:
	var flock: BoidFlock = BoidFlock.new()
	flock.running = false
	flock.thread_count = 1
	flock.count = roundi(flock.count * scale)
	flock.settings = FlockSettings.new()
	flock.settings.size *= scale ** (1.0 / 3.0)
	root.add_child(flock)
	flock.step()
	var start: int = Time.get_ticks_usec()
	for step: int in FLOCK_STEPS:
		flock.step()
	return _end(flock, start, flock.count * FLOCK_STEPS)


## Times saving chunks that have one edit each, well inside them. No frame passes after the edits,
## so nothing is saved before `save()`.
func _save(scale: float) -> Array[int]:
	var path: String = output_path("scaling.quarry")
	DirAccess.remove_absolute(path)
	var world: VoxelWorld = _add_world()
	world.save_path = path
	await world.save().completed
	var chunks: int = 0
	for index: int in roundi(200.0 * scale):
		var chunk: Vector3 = Vector3(index & 31, -2, index >> 5)
		var edit: VoxelEdit = world.fill_sphere(
			(chunk + Vector3.ONE * 0.5) * 32.0, 4.0, world.find_type(&"brick")
		)
		chunks += int(edit.size != Vector3i.ZERO)
	var start: int = Time.get_ticks_usec()
	var task: VoxelTask = world.save()
	await task.completed
	if task.error != OK:
		check("the world is saved", false, error_string(task.error))
	return _end(world, start, chunks)


func _add_world() -> VoxelWorld:
	var world: VoxelWorld = VoxelWorld.new()
	world.seed = SEED
	world.thread_count = 1
	world.collision_enabled = false
	world.frame_budget_ms = 16.0
	root.add_child(world)
	return world


func _settle(world: VoxelWorld) -> void:
	if not await settle(world):
		check("the world settles", false, world.get_stats())


func _end(node: Node, start: int, units: int) -> Array[int]:
	var usec: int = Time.get_ticks_usec() - start
	node.free()
	return [usec, units]
