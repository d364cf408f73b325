extends "res://eval/stream_bench.gd"
## Times a world as the streaming benchmark does, with `--light` or without. With `--torches` it
## also times placing torches, frames at rest among a thousand, and queries.

const TORCHES: int = 1000
const TIMED_TORCHES: int = 200
const REST_FRAMES: int = 240
const QUERIES: int = 100_000

var _random: RandomNumberGenerator = RandomNumberGenerator.new()


func _run() -> void:
	await settle_at(Vector3.UP * 40.0, false)
	if times_frames():
		_random.seed = 1
		report.bare = await _rest()
		await _place_torches()
		for torch: int in TORCHES - TIMED_TORCHES:
			_put_torch(200.0)
		await settle(_world)
		report.full = await _rest()
		_query()
	await check_settles("what is shown verifies", _world)


func times_frames() -> bool:
	return OS.get_cmdline_user_args().has("--torches")


func configure(new_world: VoxelWorld) -> void:
	new_world.light_enabled = OS.get_cmdline_user_args().has("--light")
	if times_frames():
		new_world.catalog = load("res://addons/quarry/presets/catalog.tres")


func _put_torch(reach: float) -> void:
	var place: Vector3 = Vector3(_random.randf_range(-1, 1), 0, _random.randf_range(-1, 1)) * reach
	var cell: Vector3i = _world.global_to_map(_world.get_surface_point(place) + Vector3.UP * 0.5)
	_world.set_voxel(cell, _world.find_type(&"torch"))


func _rest() -> Dictionary:
	await process_frame
	_timer.start()
	for frame: int in REST_FRAMES:
		await process_frame
		_timer.record(_world)
	return {own = _timer.own_count(), whole = _timer.whole_frame()}


## Counts the frames from each torch until the world has settled, with all of its light.
func _place_torches() -> void:
	var most_frames: int = 0
	_timer.start()
	for torch: int in TIMED_TORCHES:
		_put_torch(90.0)
		var first_frame: int = Engine.get_process_frames()
		while not _world.is_settled():
			await process_frame
			_timer.record(_world)
		most_frames = maxi(most_frames, Engine.get_process_frames() - first_frame)
	report.most_frames_to_show_a_torch = most_frames
	report.placing = {own = _timer.own_count(), whole = _timer.whole_frame()}


func _query() -> void:
	var points: PackedVector3Array = []
	for index: int in 100:
		points.append(
			_world.get_surface_point(Vector3(index % 10 - 5, 0, floori(index / 10.0) - 5) * 32.0)
		)
	var start: int = Time.get_ticks_usec()
	for point: Vector3 in points:
		_world.get_sky_light(point)
	report.first_query_usec = float(Time.get_ticks_usec() - start) / points.size()
	start = Time.get_ticks_usec()
	for index: int in QUERIES:
		_world.get_sky_light(points[index % points.size()])
	report.query_usec = float(Time.get_ticks_usec() - start) / QUERIES
