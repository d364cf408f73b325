extends "res://eval/driver.gd"
## Times a dedicated server at 60 ticks a second, with 64 players far apart who walk and drill. The
## server moves them as walkers, or with `--bodies` as character bodies. Their clients are in a
## second process, which this script starts with `--port=N`.

const FrameTimer = preload("res://eval/frame_timer.gd")
const Idle = preload("res://eval/idle.gd")
const Loopback = preload("res://eval/loopback.gd")

const SEED: int = 20260911
const PLAYERS: int = 64
## The players start on a square grid, this many metres apart.
const SPACING: float = 600.0
const SPEED: float = 4.0
const GRAVITY: float = 20.0
## The demo's drill: its uses in a second, its radius and its strength.
const DRILL_RATE: float = 25.0
const DRILL_RADIUS: float = 1.8
const DRILL_STRENGTH: float = 0.12
const WARM_UP_SECONDS: float = 4.0
const TICKS: int = 1200

var _world: VoxelWorld
var _server: VoxelSynchronizer
var _players: Dictionary[int, Node3D] = {}
var _headings: Dictionary[int, float] = {}
var _edits: int = 0
var _walked: float = 0.0


## Tells a client where its player is.
class Link:
	extends Node

	var feet: Vector3 = Vector3.INF

	@rpc("authority", "unreliable")
	func place(position: Vector3) -> void:
		feet = position


func _run() -> void:
	OS.low_processor_usage_mode_sleep_usec = 0
	Engine.max_fps = 60
	if option("port"):
		await _run_clients(option("port").to_int())
	else:
		await _run_server()
	for child: Node in root.get_children():
		child.free()


func _run_server() -> void:
	var timer := FrameTimer.new()
	await timer.calibrate(self)
	var branch: Node = Loopback.add_branch(root)
	(branch.multiplayer as SceneMultiplayer).server_relay = false
	var port: int = Loopback.serve(branch)
	var link: Link = _add_link(branch)
	_world = VoxelWorld.new()
	_world.seed = SEED
	_world.save_path = output_path("world.quarry")
	_server = Loopback.share(_world, branch)
	_server.peer_edited.connect(_count_edit)
	branch.multiplayer.peer_connected.connect(_add_player)
	var arguments: Array = ["--headless", "--path", ProjectSettings.globalize_path("res://")]
	arguments += ["--script", "res://eval/crowd_bench.gd", "--", "--port=%d" % port]
	var clients: int = OS.create_process(OS.get_executable_path(), arguments)
	while _players.size() < PLAYERS and OS.is_process_running(clients):
		await process_frame
	physics_frame.connect(_move_players.bind(link))
	await create_timer(WARM_UP_SECONDS).timeout
	await _time_ticks(timer)
	OS.kill(clients)
	check("all are still there", branch.multiplayer.get_peers().size() == PLAYERS)
	physics_frame.disconnect(_move_players)


func _time_ticks(timer: FrameTimer) -> void:
	var start: int = Time.get_ticks_usec()
	_edits = 0
	_walked = 0.0
	timer.start()
	for tick: int in TICKS:
		await process_frame
		timer.record(_world)
	var seconds: float = (Time.get_ticks_usec() - start) / 1e6
	report.own_msec = timer.own_count()
	report.whole_msec = timer.whole_frame()
	report.ticks_per_second = TICKS / seconds
	report.edits_per_second = _edits / seconds
	report.metres_per_second = _walked / seconds / PLAYERS
	report.peak_mb = Idle.peak_megabytes()
	report.stats = _world.get_stats()
	check("the server has no meshes", _world.get_stats().meshes == 0)


func _count_edit(_peer: int, edit: VoxelEdit) -> void:
	_edits += int(edit.size != Vector3i.ZERO)


func _add_link(branch: Node) -> Link:
	var link := Link.new()
	link.name = "Link"
	branch.add_child(link)
	return link


func _add_player(peer: int) -> void:
	var player: Node3D
	if OS.get_cmdline_user_args().has("--bodies"):
		var collider := CollisionShape3D.new()
		collider.shape = CapsuleShape3D.new()
		collider.position.y = 1.0
		player = CharacterBody3D.new()
		player.add_child(collider)
	else:
		player = VoxelWalker.new()
		player.set(&"world", _world)
	var spot := Vector3(_players.size() % 8, 0, _players.size() >> 3) * SPACING
	player.position = _world.get_surface_point(spot) + Vector3.UP
	_world.get_parent().add_child(player)
	_server.set_peer_anchor(peer, player)
	_players[peer] = player


func _move_players(link: Link) -> void:
	for peer: int in _players:
		var player: Variant = _players[peer]
		var fall: float = player.velocity.y - GRAVITY / Engine.physics_ticks_per_second
		var before: Vector3 = player.position
		var is_blocked: bool = player.velocity.slide(Vector3.UP).length() < SPEED / 2.0
		var jumps: bool = is_blocked and player.is_on_floor()
		_headings[peer] = _headings.get(peer, 0.0) + (0.3 if jumps else 0.0)
		player.velocity = Vector3(SPEED, 8.0 if jumps else fall, 0).rotated(
			Vector3.UP, _headings[peer]
		)
		player.move_and_slide()
		_walked += before.distance_to(player.position)
		if (Engine.get_physics_frames() + peer) % 4 == 0:
			link.place.rpc_id(peer, player.position)


func _run_clients(port: int) -> void:
	var links: Array[Link] = []
	for index: int in PLAYERS:
		var branch: Node = Loopback.add_branch(root)
		Loopback.join(branch, port)
		Loopback.share(VoxelWorld.new(), branch)
		links.append(_add_link(branch))
		await process_frame
	var uses: float = 0.0
	var turn: int = 0
	var server: MultiplayerPeer = links[0].multiplayer.multiplayer_peer
	while server.get_connection_status() != MultiplayerPeer.CONNECTION_DISCONNECTED:
		await process_frame
		uses += root.get_process_delta_time() * DRILL_RATE * PLAYERS
		while turn < uses:
			_drill(links[turn % PLAYERS])
			turn += 1


## Drills the ground that a player is looking at, which sweeps around them.
func _drill(link: Link) -> void:
	var client: VoxelSynchronizer = link.get_node("../World/Synchronizer")
	if link.feet.is_finite() and client.is_joined():
		var world: VoxelWorld = client.get_parent()
		var eye: Vector3 = link.feet + Vector3.UP * 1.6
		var aim: Vector3 = Vector3(12, -5, 0).rotated(Vector3.UP, Time.get_ticks_msec() / 700.0)
		var hit: Dictionary = world.intersect_ray(eye, eye + aim)
		var point: Vector3 = hit.position if hit else world.get_surface_point(eye + aim)
		world.carve_sphere(point, DRILL_RADIUS, DRILL_STRENGTH)
