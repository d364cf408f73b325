extends "res://eval/stream_bench.gd"
## Times edits through the public API, in the style of `--style`, on the default terrain with one
## worker and no collision. Each edit meets loaded, untouched cells in a settled world.

const SMALL_RADIUS: float = 4.0
## The small carves lie on a square grid with this many on a side.
const SMALL_GRID: int = 11
const LARGE_RADIUS: float = 60.0
const LARGE_CARVES: int = 7
const BULK_SIDE: int = 256
const BULK_WRITES: int = 3
## The types that the bulk writes use, from the surface down: grass, dirt and stone.
const LAYERS: PackedInt32Array = [4, 3, 2]


func _run() -> void:
	await settle_at(Vector3.UP * 40.0, false)
	Engine.max_fps = 0
	OS.low_processor_usage_mode_sleep_usec = 1000
	report.carve_4_msec = await _time_small_carves()
	report.carve_60_msec = await _time_large_carves()
	await check_settles("what is shown verifies", _world)
	await _time_any_brush()
	report.set_terrain_msec = await _time_bulk_writes("terrain", _terrain_types())
	report.set_random_msec = await _time_bulk_writes("random", _random_types())


func _time_small_carves() -> float:
	var times: PackedFloat64Array = []
	for row: int in SMALL_GRID:
		for column: int in SMALL_GRID:
			var place: Vector3 = Vector3(column, 0.0, row) * SMALL_RADIUS * 3.3
			times.append(await _time_carve(place, SMALL_RADIUS))
	check("each small carve removes ground", not times.has(INF))
	return percentile(times, 0.5)


func _time_large_carves() -> float:
	var times: PackedFloat64Array = []
	for index: int in LARGE_CARVES:
		await _move_to_fresh_ground()
		times.append(await _time_carve(_camera.position, LARGE_RADIUS))
	check("each large carve removes ground", not times.has(INF))
	return percentile(times, 0.5)


## Times carving with each shape, tilted and of the sphere's volume, and then with a mesh.
func _time_any_brush() -> void:
	var shapes: Dictionary[String, Shape3D] = {
		sphere = SphereShape3D.new(),
		box = BoxShape3D.new(),
		capsule = CapsuleShape3D.new(),
		cylinder = CylinderShape3D.new(),
		convex = PrismMesh.new().create_convex_shape(),
	}
	var volumes: Array[float] = [PI / 6.0, 1.0, PI * 5.0 / 12.0, PI / 2.0, 0.5]
	var brush := VoxelBrush.new()
	for index: int in shapes.size():
		brush.shape = shapes.values()[index]
		var scale: float = 60.0 * pow(volumes[0] / volumes[index], 1.0 / 3.0)
		var basis: Basis = Basis.from_euler(Vector3(0.3, 0.5, 0.2)) * scale
		report[shapes.keys()[index] + "_msec"] = await _time_brush(brush, basis, LARGE_CARVES)
	var ball := SphereMesh.new()
	ball.radial_segments = 320
	ball.rings = 156
	brush.mesh = ball
	report.mesh_msec = await _time_brush(brush, Basis() * BULK_SIDE, BULK_WRITES)


func _time_brush(brush: VoxelBrush, basis: Basis, count: int) -> float:
	var times: PackedFloat64Array = []
	var reach: int = ceili(basis.x.length() * (0.55 if brush.mesh else 1.1))
	for index: int in count:
		await _move_to_fresh_ground()
		var center: Vector3 = _world.get_surface_point(_camera.position)
		var corner: Vector3i = _world.global_to_map(center) - Vector3i.ONE * reach
		for half: int in 2:
			var from: Vector3i = corner + Vector3i.UP * half * reach
			_world.get_densities(from, Vector3i(2, 1, 2) * reach)
		var start: int = Time.get_ticks_usec()
		var edit: VoxelEdit = _world.apply_brush(brush, Transform3D(basis, center))
		times.append((Time.get_ticks_usec() - start) / 1000.0 if edit.removed else INF)
	return percentile(times, 0.5)


## Returns the milliseconds of one carve centred on the surface, or INF if the ground remains.
func _time_carve(place: Vector3, radius: float) -> float:
	var center: Vector3 = _world.get_surface_point(place)
	var below: Vector3i = _world.global_to_map(center + Vector3.DOWN * 0.5)
	var reach: int = ceili(radius) + 2
	await _load_cells(_world.global_to_map(center) - Vector3i.ONE * reach, reach * 2)
	var start: int = Time.get_ticks_usec()
	_world.carve_sphere(center, radius)
	var msec: float = (Time.get_ticks_usec() - start) / 1000.0
	return msec if _world.get_voxel(below) == 0 else INF


## Returns the median milliseconds of writing the types to a cube of the world.
func _time_bulk_writes(title: String, types: PackedInt32Array) -> float:
	var times: PackedFloat64Array = []
	var size: Vector3i = Vector3i.ONE * BULK_SIDE
	var is_written: bool = true
	for index: int in BULK_WRITES:
		await _move_to_fresh_ground()
		var corner: Vector3i = _world.global_to_map(_camera.position) - size / 2
		corner.y = _world.min_height
		await _load_cells(corner, BULK_SIDE)
		var start: int = Time.get_ticks_usec()
		var error: Error = _world.set_voxels(corner, size, types)
		times.append((Time.get_ticks_usec() - start) / 1000.0)
		# The bottom layer is bedrock, which never changes.
		var written: PackedInt32Array = _world.get_voxels(corner, size).slice(BULK_SIDE ** 2)
		is_written = is_written and error == OK and written == types.slice(BULK_SIDE ** 2)
	check("the %s cells read back" % title, is_written)
	return percentile(times, 0.5)


## Moves the camera to where no edit is in view. The next edit waits for the world to settle there.
func _move_to_fresh_ground() -> void:
	_camera.position.x -= _world.view_distance * 2.0 + BULK_SIDE
	await process_frame
	await process_frame


## Settles the world, and reads a cube of cells so that even its buried chunks are loaded.
func _load_cells(corner: Vector3i, side: int) -> void:
	await settle(_world)
	_world.get_voxels(corner, Vector3i.ONE * side)


## Returns a cube of rolling hills, in layers under air.
func _terrain_types() -> PackedInt32Array:
	var types: PackedInt32Array = []
	types.resize(BULK_SIDE ** 3)
	var layer_size: int = BULK_SIDE ** 2
	for z: int in BULK_SIDE:
		for x: int in BULK_SIDE:
			var hills: float = 40.0 * sin(x / 23.0) * cos(z / 31.0)
			var height: int = int(128.0 + hills + 6.0 * sin((x + z) / 5.0))
			for y: int in height + 1:
				types[x + z * BULK_SIDE + y * layer_size] = LAYERS[mini((height - y + 3) >> 2, 2)]
	return types


## Returns a cube in which each cell is air or one of the layers' types, at random.
func _random_types() -> PackedInt32Array:
	var rng: RandomNumberGenerator = RandomNumberGenerator.new()
	rng.seed = SEED
	var choices: PackedInt32Array = LAYERS + PackedInt32Array([0])
	var types: PackedInt32Array = []
	types.resize(BULK_SIDE ** 3)
	for index: int in types.size():
		types[index] = choices[rng.randi() & 3]
	return types
