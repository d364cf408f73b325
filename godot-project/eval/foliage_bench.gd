extends "res://eval/stream_bench.gd"
## Times foliage on the smooth built-in landscape with one worker: placing grass beside a loop of
## rays, and with `--fly` a fast flight over grass and trees. In a window it counts draw calls.
## `--plain` turns off collision and light, as the benchmark of streaming does.

const MESHES: String = "res://addons/quarry/presets/highlands/meshes/%s.res"
const ROUNDS: int = 5
const RAYS: int = 40_000
## The floats of one instance in the MultiMeshes of foliage.
const STRIDE: int = 20


func _run() -> void:
	root.disable_3d = true
	await settle_at(Vector3.UP * 40.0, not _is_plain())
	_camera.position = _world.get_surface_point(Vector3.ZERO) + Vector3.UP * 12.0
	_camera.rotation.x = -0.3
	await settle(_world)
	if DisplayServer.get_name() != "headless":
		await _count_draw_calls()
	elif times_frames():
		await _fly_over_forest()
	else:
		await _time_placing()


func configure(new_world: VoxelWorld) -> void:
	new_world.style = VoxelWorld.STYLE_SMOOTH
	new_world.light_enabled = not _is_plain()
	new_world.far_distance = 1024.0 if times_frames() else 0.0


func _is_plain() -> bool:
	return OS.get_cmdline_user_args().has("--plain")


func _new_grass() -> VoxelFoliage:
	var grass := VoxelFoliage.new()
	grass.name = "Grass"
	grass.mesh = load(MESHES % "grass_distant")
	grass.density = 16.0
	grass.view_distance = 192.0
	grass.max_slope = 60.0
	grass.min_sky_light = 0.3
	grass.align_to_ground = 1.0
	grass.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	return grass


func _time_placing() -> void:
	Engine.max_fps = 0
	var own_times: PackedFloat64Array = []
	var script_times: PackedFloat64Array = []
	for turn: int in ROUNDS:
		var grass: VoxelFoliage = _new_grass()
		var start: int = Time.get_ticks_usec()
		_world.add_child(grass)
		await settle(_world)
		var elapsed: float = Time.get_ticks_usec() - start
		# More are placed than this, but those are thinned out.
		report.placed = _world.get_stats().foliage_instances
		own_times.append(elapsed / report.placed)
		script_times.append(_time_rays(grass))
		grass.free()
	report.usec_per_instance = percentile(own_times, 0.5)
	report.script_usec_per_instance = percentile(script_times, 0.5)
	report.ratio = report.script_usec_per_instance / report.usec_per_instance


## Places some grass as a game would with no VoxelFoliage, and returns the time for each instance.
## It skips the test of sky light, and has no light to draw with.
func _time_rays(grass: VoxelFoliage) -> float:
	var random := RandomNumberGenerator.new()
	var start: int = Time.get_ticks_usec()
	var multimesh := MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.instance_count = RAYS
	var count: int = 0
	for ray: int in RAYS:
		var spot := Vector3(random.randf_range(-64, 64), 0.0, random.randf_range(-64, 64))
		# A short ray from the surface is quicker than a long one from the sky.
		var from: Vector3 = _world.get_surface_point(spot) + Vector3.UP * 0.1
		var hit: Dictionary = _world.intersect_ray(from, from + Vector3.DOWN)
		if hit and hit.normal.y >= cos(deg_to_rad(grass.max_slope)):
			var turn := Basis(Quaternion(Vector3.UP, hit.normal)).rotated(
				hit.normal, TAU * random.randf()
			)
			var size: Vector3 = Vector3.ONE * random.randf_range(0.8, 1.2)
			multimesh.set_instance_transform(count, Transform3D(turn.scaled(size), hit.position))
			count += 1
	return float(Time.get_ticks_usec() - start) / count


func _fly_over_forest() -> void:
	var trees := VoxelFoliage.new()
	trees.name = "Trees"
	trees.mesh = load(MESHES % "pine")
	trees.distant_mesh = load(MESHES % "pine_distant")
	trees.collision_shape = CylinderShape3D.new()
	trees.density = 0.02
	trees.min_sky_light = 0.9
	trees.view_distance = 1024.0
	var start: int = Time.get_ticks_usec()
	_world.add_child(trees)
	await settle(_world)
	report.forest_seconds = (Time.get_ticks_usec() - start) / 1e6
	report.trees = _world.get_stats().foliage_instances
	_world.add_child(_new_grass())
	await settle(_world)
	report.grass = _world.get_stats().foliage_instances - report.trees
	var path: PackedVector3Array = []
	for frame: int in FLIGHT_FRAMES:
		var spot: Vector3 = Vector3(0.6, 0.0, -0.8) * FLIGHT_SPEED * frame / Engine.max_fps
		path.append(_world.get_surface_point(spot) + Vector3.UP * 12.0)
	var counts: PackedFloat64Array = []
	_timer.start()
	for frame: int in FLIGHT_FRAMES:
		_camera.position = path[frame]
		await process_frame
		counts.append(_world.get_stats().foliage_instances if frame % 20 == 0 else counts[-1])
		_timer.record(_world)
	report.flight_main_thread_msec = _timer.own_count()
	report.flight_whole_frame_msec = _timer.whole_frame()
	report.instances_in_flight = percentile(counts, 0.5)
	await check_settles("what is shown verifies", _world)


func _count_draw_calls() -> void:
	var sun := DirectionalLight3D.new()
	sun.rotation.x = -1.0
	sun.shadow_enabled = true
	root.add_child(sun)
	var bare: int = await _draw_calls()
	var grass: VoxelFoliage = _new_grass()
	_world.add_child(grass)
	report.draw_calls = await _draw_calls() - bare
	grass.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_ON
	report.draw_calls_with_shadows = await _draw_calls() - bare
	report.in_view = 0
	var corners: Dictionary = QuarryInspector.get_multimeshes(_world, grass)
	for multimesh: RID in corners:
		var floats: PackedFloat32Array = RenderingServer.multimesh_get_buffer(multimesh)
		for at: int in range(0, floats.size(), STRIDE):
			var offset := Vector3(floats[at + 3], floats[at + 7], floats[at + 11])
			var foot: Vector3 = Vector3(corners[multimesh]) + offset
			var is_thinned_out: bool = foot.distance_to(_camera.position) > floats[at + 18]
			report.in_view += int(not is_thinned_out and _camera.is_position_in_frustum(foot))


func _draw_calls() -> int:
	await settle(_world)
	root.disable_3d = false
	for frame: int in 2:
		await RenderingServer.frame_post_draw
	root.disable_3d = true
	const DRAW_CALLS := Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME
	var shadows: int = root.get_render_info(Viewport.RENDER_INFO_TYPE_SHADOW, DRAW_CALLS)
	return root.get_render_info(Viewport.RENDER_INFO_TYPE_VISIBLE, DRAW_CALLS) + shadows
