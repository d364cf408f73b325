extends RefCounted
## Several multiplayer peers in one process, connected over ENet on loopback.

const ADDRESS: String = "127.0.0.1"
const MAX_CLIENTS: int = 128


## Adds a viewport that has a 3D world and a multiplayer API of its own. It draws only on request.
static func add_branch(parent: Node) -> SubViewport:
	var branch := SubViewport.new()
	var tree: SceneTree = parent.get_tree()
	branch.own_world_3d = true
	branch.render_target_update_mode = SubViewport.UPDATE_DISABLED
	parent.add_child(branch)
	tree.set_multiplayer(SceneMultiplayer.new(), branch.get_path())
	var remove_api: Callable = tree.set_multiplayer.bind(null, branch.get_path())
	branch.tree_exited.connect(remove_api)
	return branch


## Makes a branch a server on a free port, and returns that.
static func serve(branch: Node) -> int:
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip(ADDRESS)
	peer.create_server(0, MAX_CLIENTS)
	branch.multiplayer.multiplayer_peer = peer
	return peer.host.get_local_port()


static func join(branch: Node, port: int) -> void:
	var peer := ENetMultiplayerPeer.new()
	peer.create_client(ADDRESS, port)
	branch.multiplayer.multiplayer_peer = peer


## Adds a world to a branch, with a synchronizer that allows edits. Returns that.
static func share(world: VoxelWorld, branch: Node) -> VoxelSynchronizer:
	var synchronizer := VoxelSynchronizer.new()
	synchronizer.name = "Synchronizer"
	synchronizer.allow_client_edits = true
	world.name = "World"
	world.add_child(synchronizer)
	branch.add_child(world)
	return synchronizer
