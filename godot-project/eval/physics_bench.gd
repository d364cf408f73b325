extends "res://eval/stream_bench.gd"
## Times collision at 60 fps with one worker, in the style of `--style`. It settles, with colliders
## unless `--no-collision` is given. `--case=run` then runs and digs, and `--case=crowd` moves a
## thousand characters.

## Just above the ground of the world's seed.
const EYE: Vector3 = Vector3(0.0, 15.0, 0.0)
const RUN_FRAMES: int = 600
const HEADING: Vector3 = Vector3(0.6, 0.0, -0.8)
const CROWD: int = 1000
const CROWD_TICKS: int = 300
const SIZE: Vector3 = Vector3(0.6, 1.8, 0.6)
const WALK_SPEED: float = 4.0
const GRAVITY: float = 20.0


func _run() -> void:
	report.engine = ProjectSettings.get_setting("physics/3d/physics_engine")
	await settle_at(EYE, not OS.get_cmdline_user_args().has("--no-collision"))
	match option("case"):
		"run":
			var runner: CharacterBody3D = _add_character()
			report.run_10 = await _run_at(runner, 10.0, false)
			report.run_80 = await _run_at(runner, 80.0, false)
			report.digging = await _run_at(runner, 10.0, true)
		"crowd":
			report.bare_nodes_msec = await _move_bare_nodes()
			report.walkers = await _move_walkers()
			report.characters = await _move_characters()
	await check_settles("meshes and colliders verify", _world)


func times_frames() -> bool:
	return option("case") == "run"


func _add_character() -> CharacterBody3D:
	var character: CharacterBody3D = CharacterBody3D.new()
	var holder: CollisionShape3D = CollisionShape3D.new()
	var capsule: CapsuleShape3D = CapsuleShape3D.new()
	capsule.radius = SIZE.x / 2.0
	capsule.height = SIZE.y
	holder.shape = capsule
	holder.position.y = SIZE.y / 2.0
	character.add_child(holder)
	character.collision_layer = 2
	character.position = _world.get_surface_point(_camera.position)
	root.add_child(character)
	return character


## Takes the camera and a body along the ground, whatever is in the way, and times Quarry's frames.
func _run_at(runner: CharacterBody3D, speed: float, digs: bool) -> Dictionary:
	runner.velocity = HEADING * speed
	await settle(_world)
	_timer.start()
	for frame: int in RUN_FRAMES:
		runner.position = _world.get_surface_point(
			runner.position + runner.velocity / Engine.max_fps
		)
		_camera.position = runner.position + Vector3.UP * SIZE.y
		if digs:
			var side: Vector3 = HEADING.cross(Vector3.UP) * (3.0 + 2.0 * sin(frame))
			_world.carve_sphere(_world.get_surface_point(runner.position + side), 2.5)
		await process_frame
		_timer.record(_world)
	return _timer.own_count().merged({whole_frame = _timer.whole_frame()})


func _start_of(index: int) -> Vector3:
	var place: Vector3 = (
		_camera.position + Vector3.RIGHT.rotated(Vector3.UP, index * 2.4) * sqrt(index) * 4.0
	)
	return _world.get_surface_point(place) + Vector3.UP


func _velocity_of(index: int) -> Vector3:
	return Vector3.RIGHT.rotated(Vector3.UP, index) * WALK_SPEED


## What the engine takes to move as many nodes from a script, with no collision at all.
func _move_bare_nodes() -> float:
	var crowd: Array[Node3D] = []
	for index: int in CROWD:
		crowd.append(Node3D.new())
		root.add_child(crowd[index])
	var times: PackedFloat64Array = []
	for tick: int in CROWD_TICKS:
		await physics_frame
		var start: int = Time.get_ticks_usec()
		for node: Node3D in crowd:
			node.global_position += HEADING
		times.append((Time.get_ticks_usec() - start) / 1000.0)
	for node: Node3D in crowd:
		node.free()
	return percentile(times, 0.5)


## Times each tick's loop, the script's part included.
func _move_walkers() -> Dictionary:
	var crowd: Array[VoxelWalker] = []
	var headings: PackedVector3Array = range(CROWD).map(_velocity_of)
	for index: int in CROWD:
		crowd.append(VoxelWalker.new())
		crowd[index].world = _world
		crowd[index].position = _start_of(index)
		root.add_child(crowd[index])
	var times: PackedFloat64Array = []
	for tick: int in CROWD_TICKS:
		await physics_frame
		var start: int = Time.get_ticks_usec()
		for index: int in CROWD:
			var walker: VoxelWalker = crowd[index]
			walker.velocity = headings[index] + Vector3.UP * (walker.velocity.y - GRAVITY / 60.0)
			walker.move_and_slide()
		times.append((Time.get_ticks_usec() - start) / 1000.0)
	return _sum_up(crowd, times)


func _move_characters() -> Dictionary:
	var crowd: Array[CharacterBody3D] = []
	var headings: PackedVector3Array = range(CROWD).map(_velocity_of)
	for index: int in CROWD:
		crowd.append(_add_character())
		crowd[index].position = _start_of(index)
	var times: PackedFloat64Array = []
	for tick: int in CROWD_TICKS:
		await physics_frame
		var start: int = Time.get_ticks_usec()
		for index: int in CROWD:
			var body: CharacterBody3D = crowd[index]
			body.velocity = headings[index] + Vector3.UP * (body.velocity.y - GRAVITY / 60.0)
			body.move_and_slide()
		times.append((Time.get_ticks_usec() - start) / 1000.0)
	return _sum_up(crowd, times)


## Frees a crowd, and returns its time and how it fared. They fall for the first half second.
func _sum_up(crowd: Array, times: PackedFloat64Array) -> Dictionary:
	var summary: Dictionary = {msec = percentile(times.slice(30), 0.5), on_floor = 0, metres = 0.0}
	for index: int in CROWD:
		var member: Node3D = crowd[index]
		summary.on_floor += 1 if member.call("is_on_floor") else 0
		summary.metres += (member.position - _start_of(index)).slide(Vector3.UP).length() / CROWD
		member.free()
	return summary
