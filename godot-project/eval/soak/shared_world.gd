extends "res://eval/soak/action_group.gd"
## Actions on an overworld with light and liquids, whose server and client last the whole run.

const Driver = preload("res://eval/driver.gd")
const Loopback = preload("res://eval/loopback.gd")

const NAMES: Array[StringName] = [&"torch", &"water", &"lava", &"sand", &"planks", &"glass"]
## The cells that are edited. They lie across the ground, and are few enough to stop growing.
const FROM := Vector3i(-12, 10, -12)
const SIZE := Vector3i(24, 16, 24)

var _server: VoxelWorld
var _client: VoxelWorld
var _synchronizer: VoxelSynchronizer
var _port: int


func actions() -> Array[Callable]:
	return [_edit, _edit, _edit, _roam, _compare, _rejoin]


## Starts the server and the client unless they are running, and waits until the client has joined.
func _start() -> void:
	if not _server:
		_server = Driver.new_preset("overworld")
		_client = Driver.new_preset("overworld")
		_client.view_distance = 32.0
		_client.far_distance = 0.0
		_client.add_child(VoxelAnchor.new(), true)
		var branches: Array[Node] = [Loopback.add_branch(context), Loopback.add_branch(context)]
		_port = Loopback.serve(branches[0])
		Loopback.join(branches[1], _port)
		Loopback.share(_server, branches[0])
		_synchronizer = Loopback.share(_client, branches[1])
	await context.wait_for("the lasting client to join", _synchronizer.is_joined)


func _edit() -> void:
	await _start()
	var world: VoxelWorld = rng.pick([_server, _client])
	var cell: Vector3i = FROM + rng.cell(SIZE)
	invoke(world, &"carve_sphere", [Vector3(FROM + rng.cell(SIZE)), 2.0])
	invoke(world, &"set_voxel", [cell, world.find_type(rng.pick(NAMES))])


func _roam() -> void:
	await _start()
	var anchor: Node3D = _client.get_node("VoxelAnchor")
	anchor.position = Vector3(FROM) + rng.vector(rng.pick([0.0, 0.0, 150.0])).slide(Vector3.UP)


func _compare() -> void:
	await _start()
	_client.get_node("VoxelAnchor").position = Vector3(FROM + SIZE / 2)
	var cell: Vector3i = FROM + rng.cell(SIZE)
	var agree: Callable = func() -> bool:
		var is_same: bool = _contents(_client, cell) == _contents(_server, cell)
		return is_same and _synchronizer.get_stats().pending_edits == 0
	await context.wait_for("the lasting client to have the server's cells", agree)


## Returns the type of every edited cell, and the liquid and light of one.
func _contents(world: VoxelWorld, cell: Vector3i) -> Array:
	var light: Color = world.get_block_light(world.map_to_global(cell))
	return [world.get_voxels(FROM, SIZE), world.get_liquid(cell), light]


func _rejoin() -> void:
	if _server and rng.chance(0.2):
		checker.record("the lasting client rejoins")
		_client.multiplayer.multiplayer_peer.close()
		Loopback.join(_client, _port)
