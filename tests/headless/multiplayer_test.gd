extends "res://network_case.gd"
## Tests a synchronizer's edits: what clients may do, and what everyone then sees.

const LiquidTypes = preload("res://liquid_types.gd")


func test_every_kind_of_edit_reaches_everyone_over_enet():
	await _edit_together(VoxelWorld.STYLE_BLOCKY)


func test_every_kind_of_edit_reaches_everyone_over_websocket():
	transport = "websocket"
	await _edit_together(VoxelWorld.STYLE_SMOOTH)


func test_an_edit_shows_at_once_and_the_server_counts_its_yield():
	var server = serve()
	var edits = record(sync_of(server).peer_edited)
	var clients = [await join(), await join()]
	var changes = record(clients[1].voxels_changed)
	var predicted = clients.map(func(it): return it.carve_sphere(Vector3(0, -5, 0), 3.0).removed)
	expect_eq(clients[0].get_voxel(Vector3i(0, -5, 0)), 0)
	expect_eq(server.get_voxel(Vector3i(0, -5, 0)), STONE)
	expect_eq(sync_of(clients[0]).get_stats().pending_edits, 1)
	await expect_soon(func(): return edits.size() == 2)
	expect_eq(edits.map(func(it): return it[1].removed), [predicted[0], {}])
	expect(clients.any(func(it): return it.multiplayer.get_unique_id() == edits[0][0]))
	await expect_agree(server, clients[1])
	expect_eq(changes.size(), 1)


func test_refused_edits_are_undone():
	var server = serve()
	var client = await join()
	var refused = record(sync_of(client).edit_refused)
	var rules = {
		allow_client_edits = false,
		max_edit_size = 3.0,
		max_edits_per_second = 0,
		edit_filter = func(_peer, request): return request.type != BRICK,
	}
	for rule in rules:
		var usual = sync_of(server).get(rule)
		sync_of(server).set(rule, rules[rule])
		await frames(2)
		client.fill_box(AABB(Vector3(1, 2, 3), Vector3(4, 1, 2)), BRICK)
		await expect_agree(server, client)
		expect_eq(client.get_voxel(Vector3i(1, 2, 3)), 0)
		sync_of(server).set(rule, usual)
	expect_eq(refused.size(), rules.size())
	var request = refused[0][0]
	expect_eq([request.method, request.type], [&"fill_box", BRICK])
	expect_eq([request.from, request.size], [Vector3i(1, 2, 3), Vector3i(4, 1, 2)])
	expect_eq(
		ClassDB.class_get_property_default_value(&"VoxelSynchronizer", rules.keys()[0]), false
	)


func test_a_filter_sees_a_blocks_orientation_and_a_cells_data():
	var server = serve()
	var client = await join()
	var seen = []
	sync_of(server).edit_filter = func(_peer, request):
		seen.append([request.orientation, request.data])
		return true
	client.set_voxel(Vector3i.ZERO, BRICK, -1, 16)
	client.set_cell_data(Vector3i.ZERO, {gold = 3})
	await expect_agree(server, client)
	expect_eq(seen, [[16, null], [0, {gold = 3}]])


func test_a_filter_that_has_been_freed_allows_nothing():
	var server = serve()
	var client = await join()
	var judge = compile("extends Node\nfunc allows(_peer, _request): return true").new()
	sync_of(server).edit_filter = judge.allows
	client.set_voxel(Vector3i.ZERO, BRICK)
	await expect_agree(server, client)
	judge.free()
	client.set_voxel(Vector3i.ZERO, 0)
	await expect_agree(server, client)
	expect_eq(client.get_voxel(Vector3i.ZERO), BRICK)


func test_a_handler_may_kick_a_client_or_free_the_world():
	var server = serve()
	var clients = [await join(), await join()]
	server.multiplayer.server_relay = false
	var kick = func(peer, _edit): server.multiplayer.multiplayer_peer.disconnect_peer(peer)
	sync_of(server).peer_edited.connect(kick, CONNECT_ONE_SHOT)
	clients[0].set_voxel(Vector3i.ZERO, BRICK)
	await expect_soon(func(): return not sync_of(clients[0]).is_joined())
	await expect_agree(server, clients[1])
	var id = server.get_instance_id()
	sync_of(server).peer_edited.connect(func(_peer, _edit): server.queue_free())
	clients[1].set_voxel(Vector3i.ZERO, 0)
	await expect_soon(func(): return not is_instance_id_valid(id))


func test_only_the_authority_is_heeded_and_a_bad_client_harms_no_other():
	var server = serve()
	var bad = await join()
	var good = await join()
	var good_id = good.multiplayer.get_unique_id()
	await expect_soon(func(): return good_id in bad.multiplayer.get_peers())
	# A refusal, which would end the connection if it came from the server.
	sync_of(bad).rpc_id(good_id, "_receive_packet", PackedByteArray([1, 2, 110, 111]))
	sync_of(bad).rpc_id(1, "_receive_packet", PackedByteArray([5, 9, 1]))
	var failures = record(sync_of(bad).join_failed)
	await expect_soon(func(): return failures.size() == 1)
	expect_error("cut off")
	expect_warnings(["cut off"])
	good.set_voxel(Vector3i.ZERO, BRICK)
	await expect_agree(server, good)
	expect_eq(server.get_voxel(Vector3i.ZERO), BRICK)


func test_cell_data_that_stands_for_an_object_is_refused():
	var server = serve()
	var client = await join()
	var edits = record(sync_of(server).peer_edited)
	for request in [[1, var_to_bytes(self)], [2, var_to_bytes("fine")]]:
		var message = (
			PackedByteArray([3, request[0], 3, 0, 0, 0, 1, request[1].size()]) + request[1]
		)
		sync_of(client).rpc_id(1, "_receive_packet", PackedByteArray([5, message.size()]) + message)
	await expect_soon(func(): return edits.size() > 0 and not sync_of(client).is_joined())
	expect_error("out of order")
	expect_eq([edits.size(), server.get_cell_data(Vector3i.ZERO)], [1, "fine"])


func test_only_the_server_runs_liquids_and_collapse_and_all_see_the_debris():
	var properties = {catalog = LiquidTypes.catalog(), collapse_enabled = true}
	var server = serve(properties)
	var client = await join(properties)
	var pieces = record(client.piece_detached)
	var own_pieces = record(server.piece_detached)
	server.fill_box(AABB(Vector3(4, 0, 4), Vector3(3, 6, 3)), BRICK)
	await expect_agree(server, client)
	client.carve_box(AABB(Vector3(4, 0, 4), Vector3(3, 4, 3)))
	client.set_liquid(Vector3i(-9, 0, -9), LiquidTypes.WATER)
	await expect_agree(server, client)
	expect(client.sample_liquid(Vector3(-6.5, 0.1, -8.5)).size() > 0)
	await expect_soon(func(): return pieces.size() == 1 and pieces[0][0].global_position.y < 1.2)
	expect_eq(pieces[0][1], own_pieces[0][1])
	var body = pieces[0][0].get_instance_id()
	own_pieces[0][0].free()
	await expect_soon(func(): return not is_instance_id_valid(body))


func test_foliage_is_the_same_everywhere_even_with_a_secret_seed():
	var server = serve({seed = 123456789})
	sync_of(server).share_seed = false
	var client = await join()
	var box = AABB(Vector3(-10, -2, -10), Vector3(20, 4, 20))
	var kinds = []
	for world in [server, client]:
		kinds.append(VoxelFoliage.new())
		kinds[-1].name = "Rocks"
		kinds[-1].mesh = BoxMesh.new()
		kinds[-1].density = 0.1
		world.add_child(kinds[-1])
	await expect_agree(server, client)
	expect(client.seed != server.seed and kinds[0].get_instances(box).size() > 10)
	expect_eq(kinds[1].get_instances(box), kinds[0].get_instances(box))
	kinds[0].remove_instances(box)
	await expect_soon(func(): return kinds[1].get_instances(box).is_empty())


func test_the_manuals_game_hosts_joins_and_digs():
	var code = example("docs/multiplayer.md", "func host(").replace("7777", str(port))
	expect(code.count("\n") < 30)
	var games = []
	for action in ["host", "join"]:
		var world = VoxelWorld.new()
		var game = compile(code).new()
		game.name = "Game"
		world.name = "VoxelWorld"
		world.add_child(VoxelSynchronizer.new(), true)
		game.add_child(world)
		add_branch().add_child(game)
		game.call(action)
		games.append(game)
	await expect_soon(games[1].synchronizer.is_joined)
	var rules = add_game(
		example("docs/multiplayer.md", "peer_edited"),
		{world = games[0].world, synchronizer = games[0].synchronizer}
	)
	var peer = games[1].multiplayer.get_unique_id()
	var spot = games[1].world.get_surface_point(Vector3.ZERO) + Vector3.DOWN
	rules.players[peer] = add_at(Node3D.new(), spot)
	var refused = record(games[1].synchronizer.edit_refused)
	games[1].dig(spot + Vector3.RIGHT * 30.0)
	games[1].dig(spot)
	await expect_soon(func(): return rules.inventories.has(peer))
	expect_eq(games[0].world.get_voxel(Vector3i(spot.floor())), 0)
	await expect_soon(func(): return refused.size() == 1)


func _edit_together(style):
	var properties = {catalog = LiquidTypes.catalog()}
	var server = serve(properties.merged({style = style, seed = 7, recipe = null}))
	var clients = [await join(properties), await join(properties)]
	var edits = record(sync_of(server).peer_edited)
	var world = clients[0]
	expect_eq([world.seed, world.style], [7, style])
	world.fill_box(AABB(Vector3.ONE * -12.0, Vector3.ONE * 24.0), STONE)
	world.carve_sphere(Vector3(0.3, -4, 0), 3.0, 0.7)
	world.carve_capsule(Vector3(-8, 0, 0), Vector3(8, 2, 0), 1.5)
	world.fill_sphere(Vector3(5, 5, 5), 2.0, BRICK)
	world.paint_sphere(Vector3(-5, 5, 5), 2.0, 3)
	world.smooth_sphere(Vector3(0, -4, 3), 3.0)
	world.set_voxel(Vector3i(9, 9, 9), LiquidTypes.SLAB, -1, 10)
	world.set_voxels(Vector3i(7, 7, 7), Vector3i(2, 1, 1), PackedInt32Array([0, BRICK]))
	world.set_liquid(Vector3i(7, 7, 7), LiquidTypes.WATER)
	world.set_cell_data(Vector3i(9, 9, 9), {items = ["gold", 3]})
	world.strike(Vector3i(-9, 9, 9), 0.5)
	var model = new_model(Vector3i(2, 3, 2))
	model.types = {1: &"brick"}
	world.paste_model(model, Vector3i(-9, -9, -9))
	world.import_region(
		world.export_region(Vector3i(6, 6, 6), Vector3i.ONE * 4), Vector3i(-6, 0, -15)
	)
	var brush = VoxelBrush.new()
	brush.mesh = TorusMesh.new()
	brush.falloff = 0.5
	world.apply_brush(brush, Transform3D(Basis() * 6.0, Vector3.DOWN * 9.0))
	world.set_densities(Vector3i(11, 11, 11), Vector3i(2, 1, 1), [30, 200])
	server.carve_sphere(Vector3(20, -20, 20), 2.0)
	for client in clients + [await join(properties)]:
		await expect_agree(server, client)
	expect_eq(edits.size(), 15)
	expect_eq(clients[1].get_cell_data(Vector3i(3, 9, -6)), {items = ["gold", 3]})
