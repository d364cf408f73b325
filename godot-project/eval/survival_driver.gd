extends "res://eval/driver.gd"
## Runs the survival demo as a host and a client on loopback, and works the client's player.

const Loopback = preload("res://eval/loopback.gd")

## The middle of the floor of a site near the start, which is levelled for a house.
const SITE: Vector3i = Vector3i(0, 20, 0)
const TIMEOUT_MSEC: int = 60_000

var _host: Node3D
var _client: Node3D
## The client's survivor as the server has it, and as the client has it.
var _real: VoxelWalker
var _mine: VoxelWalker
var _folder: DirAccess = DirAccess.create_temp("quarry")


## Starts both games, after `update` has changed the world of each, and joins them.
func _start(update: Callable = Callable()) -> void:
	_host = _add_game(update)
	_client = _add_game(update)
	_host.host(Loopback.ADDRESS, 0)
	await _join()


func _end() -> void:
	_client.get_parent().free()
	_host.get_parent().free()


func _add_game(update: Callable) -> Node3D:
	var game: Node3D = load("res://demo/survival/survival.tscn").instantiate()
	var world: VoxelWorld = game.get_node("World")
	world.view_distance = 32.0
	world.far_distance = 0.0
	if update:
		update.call(world)
	game.save_path = _folder.get_current_dir().path_join("survival.quarry")
	Loopback.add_branch(root).add_child(game)
	return game


func _level_site() -> void:
	_host.world.carve_box(AABB(SITE - Vector3i(9, 0, 9), Vector3(19, 9, 19)))
	_host.world.fill_box(AABB(SITE - Vector3i(9, 6, 9), Vector3(19, 6, 19)), _type(&"grass"))


func _join() -> void:
	var port: int = _host.multiplayer.multiplayer_peer.host.get_local_port()
	_client.join(Loopback.ADDRESS, port, "Sam")
	var path: String = "Roster/%d" % _client.multiplayer.get_unique_id()
	await _until(func() -> bool: return _client.has_node(path), "the client joins")
	_real = _host.get_node(path)
	_mine = _client.get_node(path)
	_host.get_node("Roster/1").position = _at(0, 0, 60)


## Puts the client's player somewhere, where it hovers unless it may move.
func _go(place: Vector3, may_move: bool = true) -> void:
	_real.position = place
	_mine.player.position = place
	_mine.player.set_process(may_move)
	await create_timer(0.15 if may_move else 0.03).timeout


func _aim(point: Vector3) -> void:
	_mine.player.camera.look_at(point)
	await create_timer(0.06).timeout


func _use(item: StringName, point: Vector3) -> void:
	await _aim(point)
	_mine.get_node("Actions").use.rpc_id(1, item)
	await create_timer(0.12).timeout


func _dig(offset: Vector3i) -> void:
	await _aim(_host.world.map_to_global(SITE + offset))
	for blow: int in 10:
		if _block(offset.x, offset.y, offset.z):
			_mine.player.get_node("Camera/Hands").dig()
			await create_timer(0.16).timeout


func _transfer(cell: Vector3i, item: StringName, is_taking: bool) -> void:
	var has_arrived := func() -> bool: return _client.world.get_voxel(cell) == _type(&"chest")
	await _until(has_arrived, "the client has the chest")
	await _aim(_host.world.map_to_global(cell))
	_mine.player.get_node("Camera/Hands").build()
	var shows_item := func(slot: Button) -> bool: return slot.get_meta(&"item", &"") == item
	var grid: Control = _ui("Contents" if is_taking else "Items")
	await _until(func() -> bool: return grid.get_children().any(shows_item), "a slot has the item")
	for slot: Button in grid.get_children().filter(shows_item):
		slot.pressed.emit()
	await create_timer(0.15).timeout


func _ui(title: String) -> Control:
	return _mine.player.get_node("%" + title)


func _at(x: int, y: int, z: int) -> Vector3:
	return Vector3(SITE) + Vector3(x + 0.5, y, z + 0.5)


func _block(x: int, y: int, z: int) -> int:
	return _host.world.get_voxel(SITE + Vector3i(x, y, z))


func _type(title: StringName) -> int:
	return _host.world.find_type(title)


func _until(condition: Callable, claim: String) -> void:
	var deadline: int = Time.get_ticks_msec() + TIMEOUT_MSEC
	while not condition.call() and Time.get_ticks_msec() < deadline:
		await process_frame
	if not condition.call() or claim not in _checks:
		check(claim, condition.call())
