extends "res://eval/driver.gd"
## Times each kind of work at a typical size and at ten times that, and compares the cost per unit.

const Loopback = preload("res://eval/loopback.gd")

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
	await _compare("overworld", "chunk", _preset.bind("overworld"))
	await _compare("highlands", "chunk", _preset.bind("highlands"))
	await _compare("lamps", "lamp", _lamps)
	await _compare("flow", "spring", _flow)
	await _compare("cell data", "value", _cell_data)
	await _compare("mesh brush", "triangle", _mesh_brush)
	await _compare("path", "place", _path)
	await _compare("navigation", "tile", _navigation)
	await _compare("walkers", "move", _walkers)
	await _compare("clients", "client's edit", _clients)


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
	return await _load_view(world, world.view_distance * sqrt(scale))


## Times a preset's view in the same way, with its biomes, light, water and foliage.
func _preset(scale: float, preset: String) -> Array[int]:
	var world: VoxelWorld = _add_world(new_preset(preset))
	world.far_distance = 0.0
	return await _load_view(world, 128.0 * sqrt(scale) + 16.0 * (sqrt(scale) - 1.0))


func _load_view(world: VoxelWorld, distance: float) -> Array[int]:
	world.lod_distance = 0.0
	world.view_distance = distance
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


## Times placing torches 16 m apart, until their light shows.
func _lamps(scale: float) -> Array[int]:
	var world: VoxelWorld = await _add_plain()
	var torch: int = world.find_type(&"torch")
	var places: Array[Vector3i] = _grid(roundi(25.0 * scale))
	var start: int = Time.get_ticks_usec()
	for cell: Vector3i in places:
		world.set_voxel(cell, torch)
	await _settle(world)
	return _end(world, start, places.size())


## Times springs 16 m apart as they spread, by the main thread's own count.
func _flow(scale: float) -> Array[int]:
	var world: VoxelWorld = await _add_plain()
	var places: Array[Vector3i] = _grid(roundi(25.0 * scale))
	for cell: Vector3i in places:
		world.set_liquid(cell, world.find_type(&"water"))
	var has_spread := func(cell: Vector3i) -> bool:
		return world.get_liquid(cell + Vector3i.LEFT * 7)
	var usec: int = 0
	while not (places.all(has_spread) and world.is_settled()):
		usec += await _own_time(world, 0.1)
	world.free()
	return [usec, places.size()]


func _cell_data(scale: float) -> Array[int]:
	var world: VoxelWorld = _add_world()
	var count: int = roundi(5000.0 * scale)
	var start: int = Time.get_ticks_usec()
	for index: int in count:
		world.set_cell_data(Vector3i(index & 255, -20, index >> 8), {gold = index})
	return _end(world, start, count)


## Times carving with a sphere of 64 cells that has more triangles.
func _mesh_brush(scale: float) -> Array[int]:
	var world: VoxelWorld = _add_world()
	var brush := VoxelBrush.new()
	var sphere := SphereMesh.new()
	sphere.rings = roundi(50.0 * sqrt(scale))
	sphere.radial_segments = 2 * sphere.rings
	brush.mesh = sphere
	var triangles: int = roundi(sphere.get_faces().size() / 3.0)
	var start: int = Time.get_ticks_usec()
	world.apply_brush(brush, Transform3D(Basis.from_scale(Vector3.ONE * 64.0), Vector3.DOWN * 40.0))
	return _end(world, start, triangles)


## Times a search for a closed room, which ends at `max_cells`.
func _path(scale: float) -> Array[int]:
	var world: VoxelWorld = _add_world()
	world.recipe = VoxelRecipe.create_flat(0)
	world.carve_box(AABB(Vector3(0, -9, 0), Vector3.ONE * 3.0))
	var places: int = roundi(10_000.0 * scale)
	var start: int = Time.get_ticks_usec()
	world.find_path(Vector3.ZERO, Vector3(1.5, -9, 1.5), {max_cells = places})
	return _end(world, start, places)


func _navigation(scale: float) -> Array[int]:
	var world: VoxelWorld = _add_world()
	var navigation := VoxelNavigation.new()
	var tiles: Array[AABB] = []
	world.view_distance = 0.0
	world.add_child(VoxelAnchor.new())
	navigation.distance = 64.0 * sqrt(scale)
	navigation.updated.connect(tiles.append)
	var start: int = Time.get_ticks_usec()
	world.add_child(navigation)
	while not navigation.is_settled() or tiles.is_empty():
		await process_frame
	return _end(world, start, tiles.size())


func _walkers(scale: float) -> Array[int]:
	var world: VoxelWorld = _add_world()
	var walkers: Array[VoxelWalker] = []
	for index: int in roundi(1000.0 * scale):
		walkers.append(VoxelWalker.new())
		walkers[-1].world = world
		walkers[-1].position = world.get_surface_point(Vector3(index & 127, 0, index >> 7) * 2.0)
		world.add_child(walkers[-1])
	var usec: int = 0
	for tick: int in 30:
		await physics_frame
		var start: int = Time.get_ticks_usec()
		for walker: VoxelWalker in walkers:
			walker.velocity = Vector3(4.0, -1.0, 0.0)
			walker.move_and_slide()
		usec += Time.get_ticks_usec() - start
	world.free()
	return [usec, 30 * walkers.size()]


## Times a server that sends a dig on each frame to every client, by the main thread's own count.
func _clients(scale: float) -> Array[int]:
	var branches: Array[Node] = [Loopback.add_branch(root)]
	var port: int = Loopback.serve(branches[0])
	var server := VoxelWorld.new()
	var clients: Array[VoxelSynchronizer] = []
	Loopback.share(server, branches[0])
	for index: int in roundi(6.0 * scale):
		var world := VoxelWorld.new()
		world.view_distance = 8.0
		world.collision_enabled = false
		world.add_child(VoxelAnchor.new())
		branches.append(Loopback.add_branch(root))
		Loopback.join(branches[-1], port)
		clients.append(Loopback.share(world, branches[-1]))
	while not clients.all(func(it: VoxelSynchronizer) -> bool: return it.is_joined()):
		await process_frame
	var usec: int = 0
	for dig: int in DIGS:
		server.carve_sphere(Vector3(dig - 10, -4, 0), 2.0)
		usec += await _own_time(server, 0.06)
	for branch: Node in branches:
		branch.free()
	return [usec, DIGS * clients.size()]


## Lets some seconds pass at 60 frames a second, and returns a world's microseconds in them.
func _own_time(world: VoxelWorld, seconds: float) -> int:
	var usec: int = 0
	Engine.max_fps = 60
	for frame: int in ceili(seconds * 60.0):
		await process_frame
		usec += world.get_stats().main_thread_usec
	Engine.max_fps = 0
	return usec


## Returns cells on flat ground around the origin, 16 apart.
func _grid(count: int) -> Array[Vector3i]:
	var cells: Array[Vector3i] = []
	var side: int = ceili(sqrt(count))
	for index: int in count:
		cells.append(Vector3i(index % side - 8, 0, floori(float(index) / side) - 8) * 16)
	return cells


## Adds a flat world with the overworld's types and light, and loads it under [method _grid].
func _add_plain() -> VoxelWorld:
	var world: VoxelWorld = _add_world(new_preset("overworld"))
	world.recipe = VoxelRecipe.create_flat(0)
	world.view_distance = 200.0
	world.simulation_distance = 200.0
	world.lod_distance = 0.0
	world.far_distance = 0.0
	world.add_child(VoxelAnchor.new())
	await _settle(world)
	return world


func _add_world(world: VoxelWorld = VoxelWorld.new()) -> VoxelWorld:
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
