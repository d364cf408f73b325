extends "res://network_case.gd"
## Tests joining and leaving a server, and what that does to a client's own world.


func test_a_synchronizer_does_nothing_offline():
	var world = add_peer(OfflineMultiplayerPeer.new(), {save_path = path()})
	world.set_voxel(Vector3i.ZERO, BRICK)
	await expect_settles(world)
	expect(sync_of(world).is_joined() and world.get_stats().meshes > 0)
	expect_eq(await outcome(world.save()), OK)
	expect_eq(sync_of(world).get_stats(), {bytes_sent = 0, bytes_received = 0, pending_edits = 0})


func test_a_misplaced_one_says_so():
	add_child(VoxelSynchronizer.new())
	expect_error("children of a VoxelWorld")


func test_a_dedicated_server_has_ground_and_no_meshes():
	var server = serve()
	var loaded = record(server.chunk_loaded)
	await join()
	await expect_settles(server)
	var stats = server.get_stats()
	expect([Vector3i(0, -32, 0), null] in loaded)
	expect(stats.meshes == 0 and stats.upload_bytes == 0 and stats.colliders > 0, stats)


func test_a_client_cannot_edit_before_it_has_joined_or_save_after():
	serve()
	var client = add_peer(Transport.client(transport, port), {save_path = path()})
	expect_eq(client.set_voxel(Vector3i.ZERO, BRICK), ERR_UNAVAILABLE)
	expect_error("has not joined")
	await expect_soon(sync_of(client).is_joined)
	expect_eq(await outcome(client.save()), ERR_UNCONFIGURED)
	expect_error("only the server saves")
	client.set_voxel(Vector3i.ZERO, BRICK)
	client.get_parent().free()
	expect_eq(files(), [])


func test_a_clients_own_save_is_never_touched():
	var server = serve({seed = 9, max_height = 64, style = VoxelWorld.STYLE_SMOOTH})
	var own = {save_path = path(), seed = 3, autosave_interval = 0.01}
	var client = add_peer(OfflineMultiplayerPeer.new(), own)
	var mine = Vector3i(0, 100, 0)
	client.set_voxel(mine, BRICK)
	client.multiplayer.multiplayer_peer = Transport.client(transport, port)
	expect_eq(client.set_voxel(mine, 0), ERR_UNAVAILABLE)
	expect_error("has not joined")
	await expect_soon(sync_of(client).is_joined)
	var saved = FileAccess.get_file_as_bytes(path())
	expect_eq([client.seed, client.max_height, client.get_voxel(mine)], [9, 64, 0])
	client.set_voxel(Vector3i(0, 20, 0), BRICK)
	client.set_user_data("guest", true)
	await expect_agree(server, client)
	server.multiplayer.multiplayer_peer.close()
	await expect_soon(func(): return not sync_of(client).is_joined())
	expect_eq(client.get_voxel(Vector3i(0, 20, 0)), BRICK)
	expect(FileAccess.get_file_as_bytes(path()) == saved)
	client.multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
	expect_eq(client.set_voxel(mine + Vector3i.UP, BRICK), OK)
	await expect_settles(client)
	expect_eq(client.get_voxel(mine + Vector3i.UP), BRICK)
	expect_eq([client.seed, client.max_height, client.style], [3, 160, VoxelWorld.STYLE_BLOCKY])
	expect_eq([client.get_voxel(mine), client.get_user_data("guest")], [BRICK, null])
	expect(client.get_voxel(Vector3i(0, 20, 0)) != BRICK)


func test_what_a_client_sets_is_for_its_own_world():
	serve({seed = 9, min_height = -64})
	var client = await join({seed = 3})
	client.save_path = path()
	client.style = VoxelWorld.STYLE_SMOOTH
	await frames(2)
	expect_eq([client.style, files()], [VoxelWorld.STYLE_BLOCKY, []])
	client.multiplayer.multiplayer_peer = null
	expect_eq(await outcome(client.save()), OK)
	expect_eq([client.seed, client.min_height, client.style], [3, -96, VoxelWorld.STYLE_SMOOTH])


func test_a_client_that_frees_its_world_is_sent_no_more():
	var server = serve()
	var client = await join()
	client.free()
	await get_tree().create_timer(0.2).timeout
	var sent = sync_of(server).get_stats().bytes_sent
	server.set_voxel(Vector3i.ZERO, BRICK)
	await frames(10)
	expect_eq(sync_of(server).get_stats().bytes_sent, sent)


func test_the_preset_player_starts_on_the_servers_ground_and_keeps_its_own_place():
	serve({recipe = VoxelRecipe.create_flat(40)})
	var own = {recipe = VoxelRecipe.create_flat(0), save_path = path()}
	var client = add_peer(OfflineMultiplayerPeer.new(), own)
	var player = load("res://addons/quarry/presets/player.tscn").instantiate()
	client.add_child(player)
	player.position.x = 20.0
	client.multiplayer.multiplayer_peer = Transport.client(transport, port)
	await expect_soon(sync_of(client).is_joined)
	expect(player.position.distance_to(Vector3.UP * 40.0) < 1.0, player.position)
	client.multiplayer.multiplayer_peer = null
	await frames(2)
	expect(player.position.distance_to(Vector3.RIGHT * 20.0) < 1.0, player.position)


func test_a_client_rejoins_a_server_that_has_restarted_from_its_save():
	var server = serve({save_path = path()})
	var client = await join({far_distance = 1000.0})
	var joins = record(sync_of(client).joined)
	client.set_voxel(Vector3i.ZERO, BRICK)
	await expect_agree(server, client)
	server.multiplayer.multiplayer_peer.close()
	server.set_voxel(Vector3i(800, 0, 0), BRICK)
	server.get_parent().free()
	await expect_soon(func(): return not sync_of(client).is_joined())
	server = serve({save_path = path()})
	client.multiplayer.multiplayer_peer = Transport.client(transport, port)
	await expect_soon(func(): return client.get_voxel(Vector3i(800, 0, 0)) == BRICK)
	await expect_agree(server, client)
	expect_eq([joins.size(), client.get_voxel(Vector3i.ZERO)], [1, BRICK])


func test_nothing_stands_on_ground_that_the_server_has_dug_away():
	var server = serve()
	server.carve_box(AABB(Vector3(-4, -6, -4), Vector3(8, 6, 8)))
	var client = add_peer(Transport.client(transport, port), {recipe = VoxelRecipe.create_flat(0)})
	var walker = VoxelWalker.new()
	walker.world = client
	add_at(walker, Vector3.UP * 0.01, client)
	while not walker.is_on_floor():
		walker.velocity = Vector3.DOWN * 30.0
		walker.move_and_slide()
		await frames(1)
	expect(absf(walker.position.y + 6.0) < 0.1, walker.position)


func test_types_are_matched_by_name_and_a_missing_one_is_kept():
	var server = serve()
	server.set_voxel(Vector3i.ZERO, BRICK)
	server.set_voxel(Vector3i.UP, server.find_type(&"glass"))
	var types = VoxelCatalog.create_default().types.filter(
		func(it): return it.type_name != &"glass"
	)
	types.reverse()
	var client = await join({catalog = new_catalog(types)})
	await expect_settles(client)
	expect_warnings(['the server has types that the catalog lacks: "glass"'])
	expect_eq(client.get_voxel(Vector3i.ZERO), client.find_type(&"brick"))
	expect(client.get_voxel(Vector3i.UP) != 0)
	client.set_voxel(Vector3i.RIGHT, client.find_type(&"brick"))
	await expect_soon(func(): return server.get_voxel(Vector3i.RIGHT) == BRICK)


func test_a_script_stage_runs_on_the_server_alone():
	var recipe = VoxelRecipe.create_flat(0)
	recipe.stages.append(load("res://release/marker_stage.gd").new())
	var server = serve({recipe = recipe, far_distance = 300.0})
	var client = await join({far_distance = 4000.0})
	await expect_agree(server, client)
	expect(client.get_stats().far_meshes > 0)
	var plain = add_flat_world()
	var box = [Vector3i.ONE * -24, Vector3i.ONE * 48]
	expect(client.callv("get_voxels", box) != plain.callv("get_voxels", box))


func test_clients_follow_the_server_into_a_new_world():
	var server = serve({recipe = null})
	var client = await join()
	var joins = record(sync_of(client).joined)
	server.recipe = VoxelRecipe.create_flat(5)
	await expect_soon(func(): return joins.size() == 1)
	await expect_agree(server, client)


func test_the_presets_are_shared():
	for preset in ["overworld", "highlands"]:
		port = Transport.free_port()
		var scene = load("res://addons/quarry/presets/%s.tscn" % preset).instantiate()
		var properties = {catalog = scene.catalog, light_enabled = true}
		var own = {recipe = scene.recipe, style = scene.style, max_height = scene.max_height}
		var server = serve(properties.merged(own))
		scene.free()
		var client = await join(properties)
		await expect_agree(server, client)
		expect_eq(client.get_biome(Vector3.ZERO), server.get_biome(Vector3.ZERO))
