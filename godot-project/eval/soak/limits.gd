extends "res://eval/driver.gd"
## Makes requests just above and far above each limit, under a memory cap too low to carry them out.
## Each must be refused, and with `--timed` also refused quickly.

const Process = preload("res://eval/soak/process.gd")
const Checker = preload("res://eval/soak/checker.gd")

const WIDE: int = 1 << 28
const TALL: int = 1 << 15
const RAY: int = 8192
## The memory left free under the cap. The smallest refused request, a bulk read, would need
## `SMALLEST_BYTES`.
const SPARE_BYTES: int = 40 << 20
const SMALLEST_BYTES: int = 4 << 24
const QUICK_MSEC: float = 50.0
const BULK_READS: Array[StringName] = [
	&"get_voxels", &"get_densities", &"get_orientations", &"export_region", &"copy_prefab"
]

var _checker: Checker
var _world: VoxelWorld = VoxelWorld.new()
var _flock: BoidFlock = BoidFlock.new()


func _run() -> void:
	_checker = Checker.new(output_path("calls.log"))
	OS.add_logger(_checker)
	_world.recipe = VoxelRecipe.create_flat(0)
	_world.min_height = -TALL
	_world.max_height = TALL
	root.add_child(_world)
	root.add_child(_flock)
	await settle(_world)
	_check_exact_limits()
	var limits: Dictionary[String, Array] = _limits()
	_cap_memory()
	for title: String in limits:
		var slowest: float = 0.0
		for request: Callable in limits[title]:
			var start: int = Time.get_ticks_usec()
			request.call()
			slowest = maxf(slowest, (Time.get_ticks_usec() - start) / 1000.0)
			# A value that was wrongly accepted would take effect in this frame.
			await process_frame
		_checker.expect_no_errors()
		var is_quick: bool = slowest < QUICK_MSEC or not OS.get_cmdline_user_args().has("--timed")
		_checker.expect(is_quick, "it to be quicker")
		report[title] = slowest
		_report("%s: %d requests, the slowest in %.2f ms" % [title, limits[title].size(), slowest])
	OS.remove_logger(_checker)


## Checks that a value exactly at a limit is accepted, where that is cheap to test.
func _check_exact_limits() -> void:
	for cell: Vector3i in [
		Vector3i(WIDE - 1, TALL - 1, WIDE - 1), Vector3i(-WIDE, 1 - TALL, -WIDE)
	]:
		_checker.call_valid(_world, &"set_voxel", [cell, 6])
		_checker.expect(_world.get_voxel(cell) == 6, "an edit at", cell)
	var types: PackedInt32Array = _checker.call_valid(
		_world, &"get_voxels", [Vector3i.ZERO, Vector3i.ONE * 256]
	)
	_checker.expect(types.size() == 1 << 24, "a whole bulk read")
	for row: Array in [
		[_world, &"view_distance", 2048.0],
		[_world, &"far_distance", 65536.0],
		[_flock, &"count", 1_000_000]
	]:
		var old: Variant = row[0].get(row[1])
		_checker.set_valid(row[0], row[1], row[2])
		_checker.set_valid(row[0], row[1], old)
	_report("the limits themselves are allowed")


## Returns the over-limit requests by limit. Their arguments are allocated here, before the cap is
## set.
func _limits() -> Dictionary[String, Array]:
	var limits: Dictionary[String, Array] = {
		"cells": [], "a brush": [], "a bulk read or write": [], "distances": [], "birds": []
	}
	var one: Vector3i = Vector3i.ONE
	for cell: Vector3i in [
		Vector3i(WIDE, 0, 0),
		Vector3i(0, 0, -WIDE - 1),
		Vector3i(0, TALL, 0),
		Vector3i(0, -TALL - 1, 0),
		Vector3i.MAX
	]:
		limits["cells"].append(_refusal("cell", &"set_voxel", [cell, 6]))
		limits["cells"].append(_refusal("cell", &"strike", [cell]))
		limits["cells"].append(_refusal("from", &"export_region", [cell, one]))
	limits["cells"].append(_checker.set_invalid.bind(_world, &"min_height", -TALL - 1))
	limits["cells"].append(_checker.set_invalid.bind(_world, &"max_height", TALL + 1))
	limits["cells"].append(
		_checker.set_invalid.bind(_world, &"world_size", Vector2i(2 * WIDE + 1, 0))
	)
	for side: int in [513, 20_000]:
		limits["a brush"].append_array(_brushes(side))
	var types: PackedInt32Array = []
	var bytes: PackedByteArray = []
	types.resize(257 * 256 * 256)
	bytes.resize(types.size())
	for size: Vector3i in [Vector3i(257, 256, 256), one * 2000, Vector3i.MAX]:
		for method: StringName in BULK_READS:
			limits["a bulk read or write"].append(_refusal("size", method, [one, size]))
		limits["a bulk read or write"].append(
			_refusal("size", &"set_densities", [one, size, bytes])
		)
		limits["a bulk read or write"].append(_refusal("size", &"set_voxels", [one, size, types]))
	for times: int in [1, 1000]:
		limits["distances"].append(
			_checker.set_invalid.bind(_world, &"view_distance", 2049.0 * times)
		)
		limits["distances"].append(
			_checker.set_invalid.bind(_world, &"far_distance", 65537.0 * times)
		)
		limits["birds"].append(_checker.set_invalid.bind(_flock, &"count", 1_000_001 * times))
	for count: int in [1_000_001, 4_000_000]:
		var birds: PackedVector3Array = []
		birds.resize(count)
		limits["birds"].append(
			_checker.call_invalid.bind("1000000", _flock, &"set_state", [birds, birds])
		)
	limits["a ray"] = [_ray.bind(RAY - 2, true), _ray.bind(RAY + 2, false)]
	limits["any brush"] = _any_brushes()
	limits["game data"] = _game_data()
	limits["a formula"] = _formulas()
	limits["a search"] = _searches()
	return limits


func _any_brushes() -> Array[Callable]:
	var requests: Array[Callable] = []
	var shape := VoxelBrush.new()
	var mesh := VoxelBrush.new()
	var hull := VoxelBrush.new()
	shape.shape = BoxShape3D.new()
	mesh.mesh = BoxMesh.new()
	for times: float in [1.0, 40.0]:
		for row: Array in [[shape, 513.0], [mesh, 323.0]]:
			var place := Transform3D(Basis.from_scale(Vector3.ONE * row[1] * times), Vector3.ZERO)
			requests.append(_refusal("brush", &"apply_brush", [row[0], place]))
	hull.shape = ConvexPolygonShape3D.new()
	hull.shape.points = SphereMesh.new().get_faces().slice(0, 4097)
	requests.append(_refusal("4096", &"apply_brush", [hull, Transform3D.IDENTITY]))
	return requests


func _game_data() -> Array[Callable]:
	var large: PackedByteArray = []
	large.resize(16 << 20)
	# Each of these holds the one before it twice, so the last would encode to terabytes.
	var doubling: Array = []
	for level: int in 40:
		doubling = [doubling, doubling]
	var deep: Array = []
	for level: int in 101:
		deep = [deep]
	var requests: Array[Callable] = [_refusal("key", &"set_user_data", ["k".repeat(257), 1])]
	requests.append(_refusal("value", &"set_cell_data", [Vector3i.DOWN, large.slice(0, 1 << 20)]))
	# It is walked as far as the limit, which for user data would take some tenths of a second.
	requests.append(_quiet_refusal.bind("value", &"set_cell_data", [Vector3i.DOWN, doubling]))
	for value: Variant in [large, deep]:
		requests.append(_quiet_refusal.bind("value", &"set_user_data", ["key", value]))
		requests.append(_quiet_refusal.bind("value", &"set_cell_data", [Vector3i.DOWN, value]))
	return requests


## Makes a call whose arguments are too large to write in the journal, and expects its refusal.
func _quiet_refusal(word: String, method: StringName, arguments: Array) -> void:
	_checker.expect(_world.callv(method, arguments) != OK, "an error code from", method)
	_checker.expect_error(word)


func _formulas() -> Array[Callable]:
	var requests: Array[Callable] = []
	for row: Array in [
		["16384", "distance = y" + " + 1".repeat(4096)],
		["16384", "distance = y" + " + 1".repeat(1 << 20)],
		["64", "distance = " + "(".repeat(65) + "y" + ")".repeat(65)],
		["64", "distance = " + "-(".repeat(5000) + "y" + ")".repeat(5000)],
	]:
		requests.append(_formula.bindv(row))
	return requests


func _formula(word: String, text: String) -> void:
	var stage := VoxelStageFormula.new()
	stage.formula = text
	_checker.expect(
		word in stage.get_error(), "a formula's error to say " + word, stage.get_error()
	)


func _searches() -> Array[Callable]:
	var foliage := VoxelFoliage.new()
	foliage.mesh = BoxMesh.new()
	_world.add_child(foliage)
	var requests: Array[Callable] = []
	for side: float in [10_000.0, 1e8]:
		var box := AABB(Vector3.ZERO, Vector3(side, 32.0, side))
		for method: StringName in [&"get_instances", &"remove_instances"]:
			requests.append(_checker.call_invalid.bind("box", foliage, method, [box]))
		requests.append(_refusal("box", &"get_faces", [box]))
	for cells: int in [(1 << 20) + 1, 1 << 40]:
		var arguments: Array = [Vector3.ZERO, Vector3.RIGHT, {max_cells = cells}]
		requests.append(_refusal("max_cells", &"find_path", arguments))
	return requests


func _brushes(side: int) -> Array[Callable]:
	var box: AABB = AABB(Vector3.ONE * -256.0, Vector3.ONE * side)
	var radius: float = side / 2.0
	var model: VoxelModel = VoxelModel.create(Vector3i.ONE * side)
	return [
		_refusal("radius", &"carve_sphere", [Vector3.ZERO, radius]),
		_refusal("radius", &"fill_sphere", [Vector3.ZERO, radius, 6]),
		_refusal("radius", &"paint_sphere", [Vector3.ZERO, radius, 6]),
		_refusal("radius", &"smooth_sphere", [Vector3.ZERO, radius]),
		_refusal("capsule", &"carve_capsule", [box.position, box.end, 1.0]),
		_refusal("box", &"carve_box", [box]),
		_refusal("box", &"fill_box", [box, 6]),
		_refusal("model", &"paste_model", [model, Vector3i.ZERO]),
	]


func _refusal(word: String, method: StringName, arguments: Array) -> Callable:
	return _checker.call_invalid.bind(word, _world, method, arguments)


## Casts a very long ray. It is not refused, but stops at the length limit even if there is ground
## beyond.
func _ray(height: int, hits: bool) -> void:
	var ends: Array = [Vector3(0.5, height, 0.5), Vector3(0.5, -1e30, 0.5)]
	var hit: Dictionary = _checker.call_valid(_world, &"intersect_ray", ends)
	_checker.expect(hit.is_empty() != hits, "a ray to end after %d cells:" % RAY, hit)


## Caps this process's memory, and checks that the cap works. The process sets it itself, since only
## it knows its current usage.
func _cap_memory() -> void:
	if not Process.is_supported():
		print("  skipped the cap on memory, which needs Linux")
		return
	var cap: int = Process.status("VmData") * 1024 + SPARE_BYTES
	var code: int = OS.execute("prlimit", ["--pid=%d" % OS.get_process_id(), "--data=%d" % cap])
	var bytes: PackedByteArray = []
	Engine.print_error_messages = false
	var is_capped: bool = code == 0 and bytes.resize(SMALLEST_BYTES) != OK
	Engine.print_error_messages = true
	check(
		"prlimit leaves %d MiB, and %d cannot be had" % [SPARE_BYTES >> 20, SMALLEST_BYTES >> 20],
		is_capped
	)


func _report(what: String) -> void:
	check(what, not _checker.failure, _checker.failure)
	_checker.failure = ""
