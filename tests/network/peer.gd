extends SceneTree
## One process of a game on loopback: `-- ROLE TRANSPORT STYLE SECONDS FOLDER`. Each server plays
## for half of the time, with floods and collapses. Clients edit at random, roam, drop and rejoin.
##
## The processes signal each other with files in the folder, and print the hash of their cells.

const Transport = preload("res://network/transport.gd")
const LiquidTypes = preload("res://liquid_types.gd")

const CLIENTS = 3
const BRICK = 6
## All edits are made well within this box of cells.
const FROM = Vector3i(-96, -128, -96)
const SIZE = Vector3i(192, 256, 192)
const EDITED_RADIUS = 40.0

var _role = OS.get_cmdline_user_args()[0]
var _transport = OS.get_cmdline_user_args()[1]
var _world = VoxelWorld.new()
var _synchronizer = VoxelSynchronizer.new()
var _counts = {edits = 0, joins = 0, pieces = 0}


func _initialize():
	Engine.max_fps = 60
	await process_frame
	seed(hash(_role))
	_world.name = "World"
	_world.catalog = LiquidTypes.catalog()
	_world.view_distance = 32.0
	_world.thread_count = 1
	_synchronizer.name = "Synchronizer"
	_world.add_child(_synchronizer)
	(root.multiplayer as SceneMultiplayer).server_relay = false
	if _role.begins_with("client"):
		await _play()
	else:
		await _serve(OS.get_cmdline_user_args()[3].to_float() / 2.0)
	_world.free()
	root.multiplayer.multiplayer_peer.close()
	quit()


func _serve(seconds):
	var port = _read("port").to_int() if _read("port") else Transport.free_port()
	root.multiplayer.multiplayer_peer = Transport.server(_transport, port)
	root.multiplayer.peer_connected.connect(func(_peer): _counts.joins += 1)
	_world.seed = 5
	_world.style = ["blocky", "smooth"].find(OS.get_cmdline_user_args()[2])
	_world.save_path = _path("world.quarry")
	_world.collapse_enabled = true
	_world.piece_detached.connect(func(_body, _edit): _counts.pieces += 1)
	_synchronizer.allow_client_edits = true
	_synchronizer.edit_filter = func(_peer, request): return request.from.x % 7 != 0
	_synchronizer.peer_edited.connect(func(_peer, _edit): _counts.edits += 1)
	root.add_child(_world)
	_write("port", port)
	await _until(func(): return root.multiplayer.get_peers().size() == CLIENTS and _counts.edits)
	var end = Time.get_ticks_msec() + seconds * 1000.0
	while Time.get_ticks_msec() < end:
		await create_timer(0.4).timeout
		_world.set_liquid(_world.global_to_map(_spot()) + Vector3i.UP, LiquidTypes.WATER)
		_world.fill_sphere(_spot() + Vector3.UP * 12.0, 2.0, BRICK)
	if _role == "first_server":
		print("result none")
		return
	_write("stop", 1)
	await _until(func(): return range(CLIENTS).all(func(it): return _read("client_%d_idle" % it)))
	_world.clear_liquids(FROM, SIZE)
	await _until(_world.is_settled)
	assert(_counts.edits > 20 and _counts.pieces > 0, str(_counts))
	_write("hash", _hash())
	print("result %s %s since its restart" % [_hash(), _counts])
	await _until(func(): return range(CLIENTS).all(func(it): return _read("client_%d_done" % it)))


func _play():
	var anchor = VoxelAnchor.new()
	_world.add_child(anchor)
	await _until(func(): return _read("port"))
	_connect()
	root.add_child(_world)
	while not _read("stop"):
		await process_frame
		if not _synchronizer.is_joined() or randf() < 0.004:
			await _rejoin()
		elif randf() < 0.01:
			anchor.position = Vector3.RIGHT * 600.0 if randf() < 0.3 else _spot()
		else:
			_edit()
	anchor.position = Vector3.ZERO
	_world.view_distance = 160.0
	await _until(func(): return not _synchronizer.get_stats().pending_edits)
	if not _synchronizer.is_joined():
		await _rejoin()
	_write(_role + "_idle", 1)
	await _until(func(): return _world.is_settled() and _read("hash") and _read("hash") == _hash())
	await _until(_world.is_settled)
	assert(_world.verify().is_empty(), str(_world.verify()))
	print("result ", _hash())
	_write(_role + "_done", 1)


func _connect():
	root.multiplayer.multiplayer_peer.close()
	root.multiplayer.multiplayer_peer = Transport.client(_transport, _read("port").to_int())


## Connects afresh until it has joined. The server may be restarting.
func _rejoin():
	if _synchronizer.is_joined():
		_connect()
	while not _synchronizer.is_joined():
		await create_timer(0.1).timeout
		var status = root.multiplayer.multiplayer_peer.get_connection_status()
		if status == MultiplayerPeer.CONNECTION_DISCONNECTED:
			_connect()


func _edit():
	var point = _spot() + Vector3.UP * randf_range(-4.0, 2.0)
	var cell = _world.global_to_map(point)
	match randi() % 7:
		0, 1:
			_world.carve_sphere(point, randf_range(1.0, 4.0), randf())
		2:
			_world.fill_sphere(point, 2.0, 2)
		3:
			_world.set_voxel(cell, LiquidTypes.SLAB, -1, randi() % 24)
		4:
			_world.strike(cell, 0.7)
		5:
			_world.set_cell_data(cell, {owner = _role})
		6:
			_world.import_region(_world.export_region(cell, Vector3i.ONE * 4), Vector3i.UP * 2)


func _spot():
	var offset = Vector3(randf_range(-1.0, 1.0), 0.0, randf_range(-1.0, 1.0))
	return _world.get_surface_point(offset * EDITED_RADIUS).min(Vector3(INF, 90.0, INF))


func _hash():
	return str(hash(_world.export_region(FROM, SIZE)))


func _until(is_met):
	while not is_met.call():
		await create_timer(0.1).timeout


func _path(file):
	return OS.get_cmdline_user_args()[4].path_join(file)


func _read(file):
	return FileAccess.get_file_as_string(_path(file)) if FileAccess.file_exists(_path(file)) else ""


func _write(file, value):
	FileAccess.open(_path(file + "~"), FileAccess.WRITE).store_string(str(value))
	DirAccess.rename_absolute(_path(file + "~"), _path(file))
