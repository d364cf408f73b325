extends "res://manual_case.gd"
## Runs the examples of the pages on saving, game data and updates.


func test_a_second_start_finds_the_first_ones_seed_and_edits():
	var code = example("docs/saving.md", "randi()")
	var first = add_world()
	add_game(code, {world = first})
	var first_seed = first.seed
	first.set_voxel(Vector3i.ZERO, BRICK)
	first.free()
	var second = add_world()
	add_game(code, {world = second})
	expect_eq([second.seed, second.get_voxel(Vector3i.ZERO)], [first_seed, BRICK])


func test_an_island_is_baked_while_a_bar_fills():
	var world = add_flat_world({min_height = -32, max_height = 0})
	var bar = ProgressBar.new()
	add_child(bar)
	await add_game(example("docs/saving.md", "make_island"), {world = world}).make_island(bar)
	expect_eq(bar.ratio, 1.0)
	world.free()
	var island = add_world({save_path = path("island.quarry")})
	expect_eq(island.get_voxel(Vector3i(511, -1, 511)), STONE)
	expect_eq(island.get_voxel(Vector3i(512, -1, 511)), 0)
	expect_eq(Array(QuarryInspector.get_stage_runs(island)).max(), 0)


func test_the_player_and_the_inventory_are_saved_with_the_world():
	var code = example("docs/game-data.md", "_on_saving")
	for round in 2:
		var members = {world = add_flat_world(), player = add_at(Node3D.new(), Vector3.ONE)}
		var game = add_game(code, members.merged({inventory = {}}))
		expect_eq([game.player.position.x, game.inventory.size()], [1.0 + round, round])
		game.player.position.x += 1.0
		game.inventory.brick = 3
		game.world.free()


func test_a_chest_drops_its_items_when_it_is_blown_up_or_falls():
	var world = add_flat_world({collapse_enabled = true})
	var game = add_game(example("docs/game-data.md", "place_chest"), {world = world, dropped = []})
	world.piece_detached.connect(game._on_piece_detached)
	world.set_voxels(Vector3i.ZERO, Vector3i(1, 9, 1), range(9).map(func(_y): return BRICK))
	game.place_chest(Vector3i(0, 9, 0), ["key"])
	game.place_chest(Vector3i(1, 0, 0), ["coal", "map"])
	game.explode(Vector3.ZERO)
	expect_eq(game.dropped, ["coal", "map"])
	await expect_soon(func(): return game.dropped == ["coal", "map", "key"])
	expect_eq(world.get_detached_data(), {})


func test_a_slot_is_described():
	var game = add_game(example("docs/game-data.md", "describe_slot"))
	expect_eq(game.describe_slot(path()), "Empty")
	var world = open()
	world.set_user_data("gold", 12)
	world.free()
	expect(game.describe_slot(path()).match("2???-??-??, 12 gold"))


func test_an_old_save_gets_the_latest_recipe_in_new_land():
	for height in [3, 8, 8]:
		var members = {world = add_flat_world(), latest_recipe = VoxelRecipe.create_flat(height)}
		var game = add_game(example("docs/updating.md", "open_world"), members)
		game.open_world(path())
		game.world.set_voxel(Vector3i(0, 50, 0), BRICK)
		var ground = func(x): return game.world.get_surface_point(Vector3(x, 0, 9)).y
		expect_eq([0, 900].map(ground), [3.0, float(height)])
		game.world.free()


func test_an_imported_region_undoes_a_dig():
	var world = add_flat_world()
	var seen = []
	world.voxels_changed.connect(func(_from, _size): seen.append(world.get_voxel(Vector3i.DOWN)))
	var box = [Vector3i.ONE * -6, Vector3i.ONE * 12]
	var around = [Vector3i.ONE * -16, Vector3i.ONE * 32]
	var before = world.callv("export_region", around)
	var members = {world = world, from = box[0], size = box[1], center = Vector3.ZERO}
	add_game(as_ready(example("docs/saving.md", "import_region")), members)
	expect_eq(seen, [0, STONE])
	expect_eq(world.callv("export_region", around), before)
