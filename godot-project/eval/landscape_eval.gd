extends "res://eval/landscape_driver.gd"
## Times a flight through the landscape demo, then verifies the world after edits, evictions, LOD
## changes and rebuilds.

const SEED: int = 20260911
const VIEW: float = 128.0
const FAR: float = 1024.0
const WARM_SECONDS: float = 4.0
const MEASURED_SECONDS: float = 8.0
const SPEED: float = 10.0
const DIG_INTERVAL: float = 0.5
## The flight's height, which keeps the ground within the demo's reach.
const ALTITUDE: float = 5.0
const HEADING: Vector3 = Vector3(0.6, 0.0, -0.8)

var _digs: int = 0
var _has_kept_focus: bool = true
var _times_viewport: bool = OS.get_cmdline_user_args().has("--viewport-times")


func _run() -> void:
	DisplayServer.window_set_vsync_mode(DisplayServer.VSYNC_DISABLED)
	RenderingServer.viewport_set_measure_render_time(root.get_viewport_rid(), _times_viewport)
	open_demo()
	world.voxels_changed.connect(func(_from: Vector3i, _size: Vector3i) -> void: _digs += 1)
	demo.generate(SEED)
	demo.set_view_distance(VIEW)
	demo.set_far_distance(FAR)
	demo.camera.basis = Basis.looking_at(HEADING + Vector3.DOWN * 0.7)

	await _fly(WARM_SECONDS, SPEED)
	_digs = 0
	_report_on(await _fly(MEASURED_SECONDS, SPEED))
	check("the flight dug", _digs > 0)
	await check_settles("it settles and verifies after the flight", world)
	await _check_border()
	await _check_levels()
	await _check_rebuilds()
	await _fly(3.0, 80.0)
	await check_settles("it settles after 80 m/s", world)
	await check_no_sky("no sky shows through the ground")
	demo.free()
	var owned: Array[int] = [QuarryInspector.count_rids(), QuarryInspector.count_threads()]
	check("nothing is owned at shutdown", owned == [0, 0], owned)


## Flies along the ground while digging, and returns a timing sample for each frame.
func _fly(seconds: float, speed: float) -> Array[Dictionary]:
	var samples: Array[Dictionary] = []
	var origin: Vector3 = demo.camera.position
	var start: int = Time.get_ticks_usec()
	var elapsed: float = 0.0
	var next_dig: float = 0.0
	while elapsed < seconds:
		var ground: Vector3 = world.get_surface_point(origin + HEADING * speed * elapsed)
		demo.camera.position = ground + Vector3.UP * ALTITUDE
		if elapsed >= next_dig:
			next_dig = elapsed + DIG_INTERVAL
			dig()
		await process_frame
		var now: float = (Time.get_ticks_usec() - start) / 1e6
		samples.append(_sample(now - elapsed))
		elapsed = now
	return samples


func _sample(interval: float) -> Dictionary:
	_has_kept_focus = _has_kept_focus and DisplayServer.window_is_focused()
	var sample: Dictionary = {
		frame_interval_msec = interval * 1000.0,
		main_thread_msec = world.get_stats().main_thread_usec / 1000.0,
	}
	if _times_viewport:
		var viewport: RID = root.get_viewport_rid()
		sample.viewport_cpu_msec = RenderingServer.viewport_get_measured_render_time_cpu(viewport)
		sample.viewport_gpu_msec = RenderingServer.viewport_get_measured_render_time_gpu(viewport)
		sample.draw_calls = Performance.get_monitor(Performance.RENDER_TOTAL_DRAW_CALLS_IN_FRAME)
		sample.primitives = Performance.get_monitor(Performance.RENDER_TOTAL_PRIMITIVES_IN_FRAME)
	return sample


func _report_on(samples: Array[Dictionary]) -> void:
	report.merge(
		{
			seed = SEED,
			view_distance = VIEW,
			far_distance = FAR,
			frames = samples.size(),
			digs = _digs
		}
	)
	report.window_had_focus = _has_kept_focus
	report.stats = world.get_stats()
	print("%s on %s, %d frames" % [report.renderer, report.adapter, samples.size()])
	for key: String in samples[0]:
		var values: Array = samples.map(func(sample: Dictionary) -> float: return sample[key])
		report[key] = summarise(values)
		print("  %-20s mean %.3f  p95 %.3f" % [key, report[key].mean, report[key].p95])
	var lines: PackedStringArray = [",".join(samples[0].keys())]
	for sample: Dictionary in samples:
		lines.append(",".join(sample.values()))
	write("samples.csv", "\n".join(lines))


## Carves across a border, and then backs away until one side of it is unloaded.
func _check_border() -> void:
	var side: int = VoxelWorld.CHUNK_SIZE
	var border: Vector3 = demo.camera.position.snappedf(side) + Vector3.BACK * side / 2.0
	border = world.get_surface_point(border)
	var edit: VoxelEdit = world.carve_sphere(border, 6.0)
	var crosses: bool = edit.from.x < border.x and edit.from.x + edit.size.x > border.x
	check("a carve crosses a border", crosses, [edit.from, edit.size])
	await check_settles("both sides of it verify", world)

	var far_side: AABB = AABB(border + Vector3.LEFT * 2.0, Vector3.ONE)
	var near_side: AABB = AABB(border + Vector3.RIGHT, Vector3.ONE)
	demo.camera.position = border + Vector3(VIEW - side, 20.0, 0.0)
	while await settle(world) and world.is_area_ready(far_side):
		demo.camera.position.x += side / 4.0
	check("one edited chunk is evicted, and the next stays", world.is_area_ready(near_side))
	await check_settles("the one that stays verifies", world)


## Verifies the meshes at each distance of full detail. A shorter one must save triangles.
func _check_levels() -> void:
	var original: float = world.lod_distance
	var triangles: Array[int] = []
	demo.set_view_distance(256.0)
	for distance: float in [0.0, 64.0, 16.0]:
		world.lod_distance = distance
		await check_settles("bytes read back equal with full detail to %d m" % distance, world)
		var stats: Dictionary = world.get_stats()
		triangles.append(stats.triangles - stats.far_triangles)
	report.triangles_by_lod_distance = triangles
	var falls: bool = triangles[0] > triangles[1] and triangles[1] > triangles[2]
	check("less detail has fewer triangles", falls, triangles)
	world.lod_distance = original


func _check_rebuilds() -> void:
	demo.set_view_distance(192.0)
	# Which hidden caves have meshes depends on the order in which chunks arrive.
	world.cave_culling = false
	var builds: Array[Array] = []
	for build: int in 2:
		demo.generate(SEED)
		await check_settles("rebuild %d at 192 m verifies" % (build + 1), world)
		builds.append([QuarryInspector.hash_meshes(world), QuarryInspector.count_rids()])
	report.rebuild = {hash = String.num_uint64(builds[0][0], 16), rids = builds[0][1]}
	check("both have the same hash and RID count", builds[0] == builds[1], builds)
	world.cave_culling = true
	demo.set_view_distance(VIEW)
