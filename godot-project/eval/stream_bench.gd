extends "res://eval/driver.gd"
## Times streaming at 60 fps with one worker and no collision: settling at `--view=METRES`, and with
## `--fly` also a fast flight and small digs. `--style=smooth` picks that style, and `--preset=NAME`
## a preset, without its far terrain.

const FrameTimer = preload("res://eval/frame_timer.gd")
const Idle = preload("res://eval/idle.gd")

const SEED: int = 20260911
const FLIGHT_SPEED: float = 80.0
const FLIGHT_FRAMES: int = 600
const DIGS: int = 60

var _world: VoxelWorld
var _camera: Camera3D
var _timer: FrameTimer = FrameTimer.new()


func _run() -> void:
	await settle_at(Vector3.UP * 40.0, false)
	if OS.get_cmdline_user_args().has("--fly"):
		await _fly()
		await _dig()
	await check_settles("what is shown verifies", _world)


## Adds a camera and a world, and reports on how that settles.
func settle_at(eye: Vector3, has_collision: bool) -> void:
	OS.low_processor_usage_mode_sleep_usec = 0
	Engine.max_fps = 60
	_camera = Camera3D.new()
	_camera.position = eye
	root.add_child(_camera)
	await create_timer(0.2).timeout
	if times_frames():
		await _timer.calibrate(self)

	var preset: VoxelWorld = new_preset(option("preset")) if option("preset") else null
	var start: int = Time.get_ticks_usec()
	_world = preset if preset else VoxelWorld.new()
	_world.seed = option("seed", str(SEED)).to_int()
	_world.far_distance = 0.0
	_world.thread_count = 1
	_world.collision_enabled = has_collision
	if option("style") == "smooth":
		_world.style = VoxelWorld.STYLE_SMOOTH
	_world.view_distance = option("view", "256").to_float()
	configure(_world)
	root.add_child(_world)
	await _world.settled
	report.settle_seconds = (Time.get_ticks_usec() - start) / 1e6
	report.peak_mb = Idle.peak_megabytes()
	report.stats = _world.get_stats()


## Returns whether this run times frames, and so needs an empty scene's time first.
func times_frames() -> bool:
	return OS.get_cmdline_user_args().has("--fly")


## Lets a subclass set more properties before the world enters the tree.
func configure(_new_world: VoxelWorld) -> void:
	pass


func _fly() -> void:
	_timer.start()
	for frame: int in FLIGHT_FRAMES:
		_camera.position += Vector3(0.6, 0.0, -0.8) * FLIGHT_SPEED / Engine.max_fps
		await process_frame
		_timer.record(_world)
	report.flight_main_thread_msec = _timer.own_count()
	report.flight_whole_frame_msec = _timer.whole_frame()
	report.empty_frame_msec = _timer.empty_frame_msec
	report.queue_after_flight = _world.get_stats().queue_depth


## Counts the frames from each dig until it is shown.
func _dig() -> void:
	var most_frames: int = 0
	for index: int in DIGS:
		var spot: Vector3 = _world.get_surface_point(_camera.position + Vector3(1, 0, 1) * index)
		_world.carve_sphere(spot, 2.5)
		var first_frame: int = Engine.get_process_frames()
		while not _world.is_area_ready(AABB(spot, Vector3.ZERO).grow(5.0)):
			await process_frame
		most_frames = maxi(most_frames, Engine.get_process_frames() - first_frame)
	report.most_frames_to_show_a_dig = most_frames
