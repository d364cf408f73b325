extends "res://eval/soak/action_group.gd"
## Actions on a server and its client, which have temporary worlds.

const Loopback = preload("res://eval/loopback.gd")

const PROPERTIES: Dictionary = {
	allow_client_edits = BOOLEANS,
	share_seed = BOOLEANS,
	max_edit_size = [[0.0, 32.0, 1e300], Invalid.LENGTHS],
	max_edits_per_second = [[0, 120, 1000], [-1, 1001, 1 << 40]],
	max_bytes_per_second = [[500_000, 1 << 60], [-1, 0]],
}


func actions() -> Array[Callable]:
	return [_edit_as_a_client]


func _edit_as_a_client() -> void:
	var branches: Array[Node] = [Loopback.add_branch(context), Loopback.add_branch(context)]
	var worlds: Array[VoxelWorld] = [VoxelWorld.new(), VoxelWorld.new()]
	worlds[0].recipe = VoxelRecipe.create_flat(0)
	worlds[0].style = rng.pick([VoxelWorld.STYLE_BLOCKY, VoxelWorld.STYLE_SMOOTH])
	worlds[1].view_distance = 16.0
	worlds[1].add_child(VoxelAnchor.new())
	Loopback.join(branches[1], Loopback.serve(branches[0]))
	var server: VoxelSynchronizer = Loopback.share(worlds[0], branches[0])
	var client: VoxelSynchronizer = Loopback.share(worlds[1], branches[1])
	for property: StringName in PROPERTIES:
		set_random(server, property, PROPERTIES[property])
	set_random(server, &"edit_filter", [[Callable(), _allows_some], []])
	var peer: int = client.multiplayer.get_unique_id()
	invoke(server, &"set_peer_anchor", [peer, rng.pick([null, worlds[0]])])
	await context.wait_for("the client to join", client.is_joined)
	for edit: int in 4:
		invoke(worlds[edit % 2], &"carve_sphere", [rng.vector(4.0), 3.0])
	var agree: Callable = func() -> bool:
		var cells: Array = worlds.map(_cells_of)
		return cells[0] == cells[1] and client.get_stats().pending_edits == 0
	await context.wait_for("the client to have the server's cells", agree)
	var is_joined: bool = invoke(client, &"is_joined", [])
	var stats: Dictionary = invoke(client, &"get_stats", [])
	checker.expect(is_joined and stats.bytes_received != 0, "a joined client:", stats)
	for branch: Node in rng.shuffled(branches):
		branch.free()


func _allows_some(_peer: int, request: Dictionary) -> bool:
	return request.from.x % 2 == 0


func _cells_of(world: VoxelWorld) -> PackedInt32Array:
	return world.get_voxels(Vector3i.ONE * -8, Vector3i.ONE * 16)
