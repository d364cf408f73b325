extends "res://eval/stream_bench.gd"
## For `bench collapse`: cuts the pillar under a ball of rock, in the style of `--style`.

## The radius of a ball of just over 100,000 cells.
const RADIUS: float = 28.85
const FALLING_FRAMES: int = 240

var _detached_at: int = 0


func _run() -> void:
	await settle_at(Vector3(0.0, 15.0, 0.0), true)
	var foot: Vector3 = _world.get_surface_point(Vector3(40, 0, 0)).floor()
	var stone: int = _world.find_type(&"stone")
	_world.carve_box(AABB(foot - Vector3(36, -4, 36), Vector3(72, 90, 72)))
	_world.fill_box(AABB(foot - Vector3(1, 20, 1), Vector3(3, 40, 3)), stone)
	_world.fill_sphere(foot + Vector3.UP * (RADIUS + 12.0), RADIUS, stone)
	await settle(_world)
	_world.collapse_enabled = true
	_world.piece_detached.connect(_on_detached)
	await process_frame
	var start: int = Time.get_ticks_usec()
	_world.carve_sphere(foot + Vector3.UP * 8.0, 3.0)
	var longest: float = 0.0
	while _detached_at == 0 and Time.get_ticks_usec() - start < 5_000_000:
		longest = maxf(longest, await _next_frame_msec())
	report.detach_msec = (_detached_at - start) / 1000.0
	report.detach_frame_msec = longest
	longest = 0.0
	for frame: int in FALLING_FRAMES:
		longest = maxf(longest, await _next_frame_msec())
	report.falling_frame_msec = longest
	check("100,000 cells fall", report.get("cells", 0) >= 100_000, report.get("cells"))
	await check_settles("meshes and colliders verify", _world)


## The world's update comes before this in a frame, and its figure takes in the ticks before that.
func _next_frame_msec() -> float:
	await process_frame
	return _world.get_stats().main_thread_usec / 1000.0


func _on_detached(_body: RigidBody3D, contents: Dictionary) -> void:
	var cells: float = contents.values().max()
	if cells > 1000.0:
		report.cells = cells
		_detached_at = Time.get_ticks_usec()
