extends "res://eval/driver.gd"
## Counts the bytes that a client gets over ENet at 60 fps: for joining, a block, another player's
## drill and a long tunnel. `--style=smooth` picks that style, and `--preset=NAME` a preset.

const Loopback = preload("res://eval/loopback.gd")

const SEED: int = 20260911
const TUNNEL_LENGTH: int = 2000
const TUNNEL_RADIUS: float = 2.0
## The drill is used on every frame, and moves this many metres a second through rock.
const DRILL_SPEED: float = 2.0
const DRILL_FRAMES: int = 600
const DEPTH: float = -20.3

var _port: int
var _world: VoxelWorld


func _run() -> void:
	OS.low_processor_usage_mode_sleep_usec = 0
	Engine.max_fps = 60
	var branch: Node = Loopback.add_branch(root)
	_port = Loopback.serve(branch)
	_world = _new_world()
	Loopback.share(_world, branch)
	var start: int = Time.get_ticks_usec()
	var viewer: VoxelSynchronizer = await _join(0.0)
	report.join_seconds = (Time.get_ticks_usec() - start) / 1e6
	report.join_bytes = await _bytes_once_quiet(viewer)
	if not option("preset"):
		await _measure_edits(viewer)
	for child: Node in root.get_children():
		child.free()


func _measure_edits(viewer: VoxelSynchronizer) -> void:
	var driller: VoxelSynchronizer = await _join(0.0)
	var before: int = await _bytes_once_quiet(viewer)
	_world.set_voxel(Vector3i(100, 90, -100), _world.find_type(&"brick"))
	report.block_bytes = await _bytes_once_quiet(viewer) - before

	before += report.block_bytes
	var sent: int = driller.get_stats().bytes_sent
	for frame: int in DRILL_FRAMES:
		var center := Vector3(0.3, DEPTH, 40.0 + DRILL_SPEED * frame / Engine.max_fps)
		_world_of(driller).carve_sphere(center, TUNNEL_RADIUS, 0.12)
		await process_frame
	var seconds: float = float(DRILL_FRAMES) / Engine.max_fps
	report.drill_bytes_per_second = (await _bytes_once_quiet(viewer) - before) / seconds
	report.drill_upload_per_second = (driller.get_stats().bytes_sent - sent) / seconds
	_check_same(
		"the viewer has the drilled cells", viewer, Vector3i(-4, -25, 36), Vector3i(8, 8, 28)
	)

	for step: int in TUNNEL_LENGTH:
		_world.carve_sphere(_in_tunnel(step), TUNNEL_RADIUS)
	var late: VoxelSynchronizer = await _join(TUNNEL_LENGTH)
	report.tunnel_bytes = await _bytes_once_quiet(late)
	var from := Vector3i(-(TUNNEL_LENGTH >> 1), -32, -16)
	_check_same("a late client has the tunnel", late, from, Vector3i(TUNNEL_LENGTH, 24, 32))


## Returns a point of the tunnel, which winds so that no two of its chunks are alike.
func _in_tunnel(step: int) -> Vector3:
	return Vector3(
		step - TUNNEL_LENGTH / 2.0, DEPTH + 4.0 * sin(step / 37.0), 9.0 * sin(step / 53.0)
	)


func _new_world() -> VoxelWorld:
	if option("preset"):
		var preset: VoxelWorld = new_preset(option("preset"))
		preset.far_distance = 0.0
		return preset
	var world := VoxelWorld.new()
	world.seed = SEED
	if option("style") == "smooth":
		world.style = VoxelWorld.STYLE_SMOOTH
	return world


func _join(far_distance: float) -> VoxelSynchronizer:
	var branch: Node = Loopback.add_branch(root)
	var world: VoxelWorld = _new_world()
	world.far_distance = far_distance
	world.add_child(VoxelAnchor.new())
	Loopback.join(branch, _port)
	var client: VoxelSynchronizer = Loopback.share(world, branch)
	await client.joined
	return client


func _world_of(synchronizer: VoxelSynchronizer) -> VoxelWorld:
	return synchronizer.get_parent()


## Returns how many bytes a client has received, once it has settled and they have stopped.
func _bytes_once_quiet(client: VoxelSynchronizer) -> int:
	var bytes: int = -1
	while bytes != client.get_stats().bytes_received:
		bytes = client.get_stats().bytes_received
		await settle(_world_of(client))
		await create_timer(1.2).timeout
	return bytes


func _check_same(what: String, client: VoxelSynchronizer, from: Vector3i, size: Vector3i) -> void:
	check(what, _world_of(client).export_region(from, size) == _world.export_region(from, size))
