extends RefCounted
## Puts a player where it was in a saved world, or else on dry ground, and keeps its place in the
## save. On a server's world it starts afresh, and it gets its own place back when it leaves.

const Spawn = preload("spawn.gd")

## The key of the world's user data that holds where the player was.
const SAVE_KEY: String = "quarry/player"

var _player: VoxelWalker
var _origin: Vector3
## Where the player last was. It has left the tree by the time of the world's last save.
var _place: Transform3D
## The synchronizer by which the world is a server's, if it is.
var _joined_by: VoxelSynchronizer


func _init(player: VoxelWalker) -> void:
	_player = player
	_origin = player.global_position
	player.tree_exiting.connect(_remember_place)
	player.get_tree().process_frame.connect(_notice_leaving)
	player.world.saving.connect(_store_place)
	player.world.child_entered_tree.connect(_watch)
	player.world.get_children().map(_watch)
	_start()


func _start() -> void:
	var saved: Variant = _player.world.get_user_data(SAVE_KEY)
	_player.global_transform = saved if saved is Transform3D else Spawn.find(_player.world, _origin)
	_player.velocity = Vector3.ZERO


func _watch(child: Node) -> void:
	var synchronizer := child as VoxelSynchronizer
	if synchronizer and not synchronizer.joined.is_connected(_on_joined):
		synchronizer.joined.connect(_on_joined.bind(synchronizer))


func _on_joined(synchronizer: VoxelSynchronizer) -> void:
	# A player who has only lost the connection stays where it was.
	if not _joined_by and _player.is_inside_tree():
		_joined_by = synchronizer
		_start()


func _notice_leaving() -> void:
	if not _joined_by or not _joined_by.is_inside_tree() or not _player.is_inside_tree():
		return
	var peer: MultiplayerPeer = _joined_by.multiplayer.multiplayer_peer
	var is_own: bool = not peer or peer.get_connection_status() == peer.CONNECTION_CONNECTED
	is_own = is_own and (not peer or _joined_by.is_multiplayer_authority())
	if is_own and _joined_by.is_joined():
		_joined_by = null
		_start()


func _remember_place() -> void:
	_place = _player.global_transform


func _store_place() -> void:
	if not _joined_by:
		var place: Transform3D = _player.global_transform if _player.is_inside_tree() else _place
		_player.world.set_user_data(SAVE_KEY, place)
