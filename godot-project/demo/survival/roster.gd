extends MultiplayerSpawner
## Keeps a survivor for each player in the game. Each is a child that is named after its peer.

const Survivor = preload("survivor.gd")

## The name that this peer's player gives to the server.
var own_name: String


func introduce() -> void:
	_enter.rpc_id(1, own_name)


## Lets the sender in, unless someone is already playing under that name.
@rpc("any_peer", "call_local")
func _enter(player_name: String) -> void:
	var peer: int = multiplayer.get_remote_sender_id()
	if has_node(str(peer)):
		return
	var is_namesake: Callable = func(other: Node) -> bool: return other.player_name == player_name
	if player_name.length() > 16 or get_children().any(is_namesake):
		_refuse.rpc_id(peer)
		return
	var survivor: Survivor = load(get_spawnable_scene(0)).instantiate()
	survivor.name = str(peer)
	survivor.player_name = player_name
	add_child(survivor)
	$"../World/Synchronizer".set_peer_anchor(peer, survivor)


@rpc("call_local")
func _refuse() -> void:
	owner.leave.call_deferred("That name is taken, or is too long.")
