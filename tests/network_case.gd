extends "res://manual_case.gd"
## The base of suites with a server and clients in one process, on loopback.

const Transport = preload("res://network/transport.gd")

var transport = "enet"
var port = Transport.free_port()


## Adds a viewport that has a 3D world and a multiplayer API of its own.
func add_branch():
	var branch = SubViewport.new()
	branch.own_world_3d = true
	add_child(branch)
	get_tree().set_multiplayer(SceneMultiplayer.new(), branch.get_path())
	branch.tree_exited.connect(get_tree().set_multiplayer.bind(null, branch.get_path()))
	return branch


## Adds a world with a synchronizer and an anchor, in a branch that has a multiplayer peer.
func add_peer(peer, properties):
	var branch = add_branch()
	var world = VoxelWorld.new()
	var synchronizer = VoxelSynchronizer.new()
	branch.multiplayer.multiplayer_peer = peer
	world.name = "World"
	world.view_distance = 48.0
	for key in properties:
		world.set(key, properties[key])
	synchronizer.name = "Synchronizer"
	world.add_child(synchronizer)
	world.add_child(VoxelAnchor.new())
	branch.add_child(world)
	return world


## Adds a server's world, which allows edits. It is flat unless it is given a recipe.
func serve(properties = {}):
	var flat = {recipe = VoxelRecipe.create_flat(0)}
	var world = add_peer(Transport.server(transport, port), properties.merged(flat))
	sync_of(world).allow_client_edits = true
	return world


## Adds a client's world, and waits until it has joined.
func join(properties = {}):
	var world = add_peer(Transport.client(transport, port), properties)
	await expect_soon(sync_of(world).is_joined)
	return world


func sync_of(world):
	return world.get_node("Synchronizer")


## Returns a list that gets the arguments of each emission of a signal.
func record(emitted: Signal):
	var calls = []
	emitted.connect(func(first = null, second = null): calls.append([first, second]))
	return calls


## Expects a client to come to have the server's cells around the origin, in every channel.
func expect_agree(server, client):
	var cells = func(world): return world.export_region(Vector3i.ONE * -24, Vector3i.ONE * 48)
	await expect_soon(func(): return sync_of(client).get_stats().pending_edits == 0)
	await expect_soon(
		func(): return server.is_settled() and cells.call(server) == cells.call(client)
	)
	await expect_settles(client)
