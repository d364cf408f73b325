extends Node
## Hosts or joins a game. It shows the other players, and has the server count what each one mines.

## Emitted on a client with a reason, once it has lost its server or given up on it.
signal ended(message: String)
## Emitted on a client with the volume of each type that the server says it has mined, by name.
signal mined(volumes: Dictionary)

const Address = preload("res://demo/coop/address.gd")
const Avatar = preload("res://demo/coop/avatar.gd")

const MAX_CLIENTS: int = 64
## The seconds between two reports of where this player is.
const POSE_INTERVAL: float = 0.066

@export var world: VoxelWorld
@export var synchronizer: VoxelSynchronizer
## This player's eyes. A dedicated server has none.
@export var camera: Camera3D

## The other players, by peer id.
var avatars: Dictionary[int, Avatar] = {}

var _pose_timer: float = 0.0


func _ready() -> void:
	multiplayer.peer_disconnected.connect(_on_peer_disconnected)
	multiplayer.connection_failed.connect(_end.bind("No server answered."))
	multiplayer.server_disconnected.connect(_end.bind("The server has gone."))
	synchronizer.join_failed.connect(_end)
	synchronizer.peer_edited.connect(_on_peer_edited)


func _exit_tree() -> void:
	leave()


func _process(delta: float) -> void:
	_pose_timer -= delta
	if camera and _pose_timer <= 0.0 and multiplayer.get_peers():
		_pose_timer = POSE_INTERVAL
		_show_pose.rpc(camera.global_position, camera.global_rotation)


## Starts a server. Returns what went wrong, or an empty string.
func host(address: Address) -> String:
	var ip: String = _resolve(address)
	var peer := ENetMultiplayerPeer.new()
	if ip.is_empty():
		return address.error
	peer.set_bind_ip(ip)
	if peer.create_server(address.port, MAX_CLIENTS) != OK:
		return "Cannot listen on %s. Is another server running?" % address
	multiplayer.multiplayer_peer = peer
	return ""


## Starts to connect to a server. Returns what went wrong, or an empty string.
func join(address: Address) -> String:
	var ip: String = _resolve(address)
	var peer := ENetMultiplayerPeer.new()
	if ip.is_empty():
		return address.error
	if ip == "*" or peer.create_client(ip, address.port) != OK:
		return "Cannot connect to %s." % address
	multiplayer.multiplayer_peer = peer
	return ""


func leave() -> void:
	multiplayer.multiplayer_peer.close()
	multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
	avatars.keys().map(_on_peer_disconnected)


## Returns an address's IP. If it has none, this is empty and the address has an error.
func _resolve(address: Address) -> String:
	if address.error:
		return ""
	var is_name: bool = address.host != "*" and not address.host.is_valid_ip_address()
	var ip: String = IP.resolve_hostname(address.host, IP.TYPE_IPV4) if is_name else address.host
	address.error = "" if ip else 'No computer is called "%s".' % address.host
	return ip


func _end(message: String) -> void:
	leave.call_deferred()
	ended.emit(message)


func _on_peer_disconnected(peer: int) -> void:
	if avatars.has(peer):
		avatars[peer].queue_free()
		avatars.erase(peer)


func _on_peer_edited(peer: int, edit: VoxelEdit) -> void:
	var volumes: Dictionary = {}
	for type: int in edit.removed:
		if type <= world.catalog.types.size():
			volumes[world.catalog.types[type - 1].type_name] = edit.removed[type]
	if volumes and peer in multiplayer.get_peers():
		_credit.rpc_id(peer, volumes)


@rpc("authority", "reliable")
func _credit(volumes: Dictionary) -> void:
	mined.emit(volumes)


@rpc("any_peer", "unreliable")
func _show_pose(eye: Vector3, angles: Vector3) -> void:
	var peer: int = multiplayer.get_remote_sender_id()
	if not eye.is_finite() or not angles.is_finite() or peer not in multiplayer.get_peers():
		return
	if not avatars.has(peer):
		avatars[peer] = Avatar.new(peer, world, eye)
		add_child(avatars[peer])
		synchronizer.set_peer_anchor(peer, avatars[peer])
		avatars[peer].set_process(camera != null)
	avatars[peer].move_to(eye, angles)
