extends "res://eval/driver.gd"
## Times the world in `--file=PATH`: baking it with `--bake=SIDE`, crossing it with `--fly`, or else
## opening it. With no path, the same world is generated.

const FrameTimer = preload("res://eval/frame_timer.gd")
const Idle = preload("res://eval/idle.gd")

const SEED: int = 20260911
const FLIGHT_SPEED: float = 80.0
const FRAMES_PER_DIG: int = 4

var _world: VoxelWorld = VoxelWorld.new()
var _camera: Camera3D = Camera3D.new()
var _timer: FrameTimer = FrameTimer.new()


func _run() -> void:
	OS.low_processor_usage_mode_sleep_usec = 0
	Engine.max_fps = 60
	_camera.position.y = 40.0
	root.add_child(_camera)
	# Colliders have a benchmark of their own.
	_world.collision_enabled = false
	_world.seed = SEED
	_world.thread_count = 1
	_world.save_path = option("file")
	await create_timer(0.2).timeout
	if OS.get_cmdline_user_args().has("--fly"):
		await _timer.calibrate(self)
	if option("bake"):
		await _bake(option("bake").to_int())
	else:
		await _open()
	report.peak_mb = Idle.peak_megabytes()
	if OS.get_cmdline_user_args().has("--fly"):
		await _fly()


## The time includes making the file, and closing it.
func _bake(side: int) -> void:
	var start: int = Time.get_ticks_usec()
	_world.thread_count = 2
	_world.follow_camera = false
	_world.world_size = Vector2i(side, side)
	root.add_child(_world)
	var task: VoxelTask = _world.bake()
	await task.completed
	_world.free()
	report.bake_seconds = (Time.get_ticks_usec() - start) / 1e6
	check("it is baked", task.error == OK)


func _open() -> void:
	var start: int = Time.get_ticks_usec()
	root.add_child(_world)
	_world.get_voxel(Vector3i.ZERO)
	report.open_msec = (Time.get_ticks_usec() - start) / 1e3
	await _world.settled
	report.settle_seconds = (Time.get_ticks_usec() - start) / 1e6
	var runs: PackedInt64Array = QuarryInspector.get_stage_runs(_world)
	check("only a world with no file is generated", (runs[0] > 0) == _world.save_path.is_empty())


func _fly() -> void:
	var side: float = _world.world_size.x
	var frames: int = int(side / FLIGHT_SPEED * Engine.max_fps)
	var peaks: PackedFloat64Array = []
	var holes: Array[Vector3i] = []
	_camera.position.x = -side / 2.0
	await settle(_world)
	_timer.start()
	for frame: int in frames:
		_camera.position.x += side / frames
		if frame % FRAMES_PER_DIG == 0:
			var spot: Vector3 = _world.get_surface_point(_camera.position) + Vector3.DOWN * 0.5
			_world.carve_sphere(spot, 2.5)
			holes.append(_world.global_to_map(spot))
		await process_frame
		_timer.record(_world)
		if (frame + 1) * 4 >= frames * (peaks.size() + 1):
			peaks.append(Idle.peak_megabytes())
	report.flight_main_thread_msec = _timer.own_count()
	report.flight_whole_frame_msec = _timer.whole_frame()
	report.empty_frame_msec = _timer.empty_frame_msec
	report.peaks_mb = peaks
	report.digs = holes.size()
	await check_settles("what is shown verifies", _world)
	check(
		"every hole is there", holes.all(func(at: Vector3i) -> bool: return !_world.get_voxel(at))
	)
