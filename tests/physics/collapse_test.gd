extends "res://physics/bodies.gd"
## Tests collapse: detached pieces and their debris bodies.

const STEEL = 3

var _pieces = []


func _add_collapsing_world(properties = {}):
	var types = [new_type(&"bedrock"), new_type(&"stone"), new_type(&"steel", {kind = 1, span = 3})]
	types.append(new_type(&"bolt", {kind = 1, anchored = true}))
	var world = add_flat_world(
		properties.merged({catalog = new_catalog(types), collapse_enabled = true})
	)
	world.piece_detached.connect(func(body, contents): _pieces.append([body, contents]))
	_pieces.clear()
	add_at(VoxelAnchor.new(), Vector3.ZERO)
	return world


func _fill(world, from, size, type):
	var types = PackedInt32Array()
	types.resize(size.x * size.y * size.z)
	types.fill(type)
	world.set_voxels(from, size, types)


func test_a_cut_pillar_is_exactly_its_debris_and_drops_straight_past_an_anchored_wall():
	for style in STYLES:
		var world = _add_collapsing_world(
			{style = style, voxel_size = 0.5, rotation = Vector3(0, 0.4, 0)}
		)
		_fill(world, Vector3i(-2, 0, -2), Vector3i(4, 40, 4), STONE)
		_fill(world, Vector3i(3, 1, -4), Vector3i(1, 40, 8), 4)
		await settle(world)
		await ticks(3)
		_fill(world, Vector3i(-2, 0, -2), Vector3i(4, 6, 4), 0)
		await world.piece_detached
		var body = _pieces[0][0]
		expect_eq([_pieces.size(), _pieces[0][1].keys(), body.mass], [1, [STONE], 68_000.0])
		expect(is_equal_approx(_pieces[0][1][STONE], 68.0))
		expect_eq([world.verify(), body.get_parent()], [PackedStringArray(), world])
		var left = world.get_voxels(Vector3i(-5, 0, -5), Vector3i(10, 45, 10))
		expect_eq([left.count(STONE), left.count(4)], [0, 320])
		expect_near(body.global_position, Vector3(0, 11.5, 0))
		for tick in 30:
			await ticks(1)
			var fall = body.linear_velocity
			expect(fall.y <= 0.0 and fall.slide(Vector3.UP).length() < 0.001, fall)
		await ticks(90)
		expect_height(body, 8.5)
		clear()


func test_a_span_breaks_in_unloaded_ground_and_a_crumb_has_no_body():
	var world = _add_collapsing_world()
	var far = Vector3i(100_000, 0, -70_000)
	_fill(world, far, Vector3i(1, 5, 1), STEEL)
	_fill(world, far + Vector3i(1, 4, 0), Vector3i(5, 1, 1), STEEL)
	var supports = range(7).map(func(x): return world.get_support(far + Vector3i(x, 4, 0)))
	expect_eq(supports, [1.0, 0.75, 0.5, 0.25, 0.0, 0.0, 0.0])
	expect(not world.is_settled())
	await world.settled
	expect_eq(_pieces, [[null, {STEEL: 2.0}]])


func test_debris_is_freed_from_the_oldest_and_when_it_leaves_the_world():
	var world = _add_collapsing_world(
		{max_debris = 2, world_size = Vector2i(40, 40), min_height = -8}
	)
	for x in [0, 4, 8]:
		_fill(world, Vector3i(x, 3, 0), Vector3i.ONE * 2, STONE)
		await settle(world)
	await frames(2)
	expect_eq(_pieces.map(func(piece): return is_instance_valid(piece[0])), [false, true, true])
	_pieces[1][0].global_position.x = 60.0
	await ticks(3)
	expect_eq(_pieces.map(func(piece): return is_instance_valid(piece[0])), [false, false, true])
	world.seed = 2
	await frames(3)
	expect_eq(world.get_child_count(), 0)
	world.max_debris = -1
	expect_error("max_debris is -1")


func test_a_handler_may_edit_keep_a_body_or_free_it_and_nothing_falls_while_it_is_off():
	var world = _add_collapsing_world({collapse_enabled = false})
	_fill(world, Vector3i(9, 9, 9), Vector3i.ONE * 2, STONE)
	world.collapse_enabled = true
	var handle = func(body, _contents):
		if _pieces.size() == 1:
			body.free()
			_fill(world, Vector3i(0, 9, 0), Vector3i.ONE * 2, STONE)
		else:
			body.reparent(self)
	world.piece_detached.connect(handle)
	_fill(world, Vector3i(0, 5, 0), Vector3i.ONE * 2, STONE)
	await frames(5)
	await expect_settles(world)
	expect_eq([_pieces.size(), world.get_voxel(Vector3i(9, 9, 9))], [2, STONE])
	world.free()
	await ticks(2)
	expect(_pieces[1][0].is_inside_tree())


func test_debris_drops_when_the_debris_under_it_is_freed():
	var world = _add_collapsing_world({max_debris = 2})
	for y in [1, 4]:
		_fill(world, Vector3i(0, y, 0), Vector3i(4, 2, 4), STONE)
		await settle(world)
	await ticks(200)
	expect(_pieces[1][0].sleeping and _pieces[1][0].global_position.y > 2.8)
	_fill(world, Vector3i(20, 3, 0), Vector3i.ONE * 2, STONE)
	await settle(world)
	await ticks(90)
	expect_height(_pieces[1][0], 1.0)


func test_debris_stays_still_while_the_tree_is_paused():
	var world = _add_collapsing_world()
	_fill(world, Vector3i(0, 40, 0), Vector3i.ONE * 3, STONE)
	await world.piece_detached
	await ticks(20)
	get_tree().paused = true
	await ticks(2)
	var place = _pieces[0][0].global_position
	await ticks(30)
	expect_eq(_pieces[0][0].global_position, place)
	get_tree().paused = false
	await ticks(30)
	expect(_pieces[0][0].global_position.y < place.y - 1.0)


func test_the_largest_view_four_anchors_and_500_collapses_stay_far_under_jolts_limit():
	var heights = {min_height = -4, max_height = 16}
	var world = _add_collapsing_world(
		heights.merged({view_distance = 2048.0, max_debris = 500, frame_budget_ms = 50.0})
	)
	for at in 3:
		add_at(VoxelAnchor.new(), Vector3(at + 1, 0, 0) * 150.0)
	for at in 500:
		_fill(world, Vector3i(at % 25, 0, at / 25) * 50 + Vector3i.UP * 2, Vector3i.ONE * 3, STONE)
	await settle(world)
	await ticks(60)
	var debris = world.get_children()
	expect_eq([debris.size(), world.is_settled()], [500, true])
	expect(debris.all(func(it): return it.position.y > 1.0))
	expect(
		debris.size() + QuarryInspector.count_bodies(world) < 3000,
		QuarryInspector.count_bodies(world)
	)
