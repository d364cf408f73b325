extends "res://test_case.gd"
## Tests `load_area` and its task.

const AREA = AABB(Vector3(2000, -20, -40), Vector3(80, 40, 80))


func test_an_area_is_held_while_its_task_is():
	var world = add_flat_world()
	var task = world.load_area(AREA)
	expect_eq([task.is_done(), task.progress, world.is_area_ready(AREA)], [false, 0.0, false])
	await task.completed
	expect_eq([task.is_done(), task.progress, task.error], [true, 1.0, OK])
	await frames(5)
	expect(world.is_area_ready(AREA))
	task = null
	await settle(world)
	expect_eq(world.get_stats().resident_chunks, 0)


func test_a_task_that_nothing_holds_completes():
	var world = add_flat_world()
	await world.load_area(AREA).completed
	expect(world.is_area_ready(AREA))


func test_it_completes_on_a_later_frame_even_with_nothing_to_do():
	var frame = Engine.get_process_frames()
	await add_flat_world().load_area(AABB(Vector3.UP * 999, Vector3.ONE)).completed
	expect(Engine.get_process_frames() > frame)


func test_it_completes_while_the_tree_is_paused():
	var world = add_flat_world()
	get_tree().paused = true
	world.process_mode = Node.PROCESS_MODE_DISABLED
	var task = world.load_area(AREA)
	await task.completed
	expect(world.is_area_ready(AREA))


func test_it_completes_under_constant_edits():
	var world = add_flat_world({frame_budget_ms = 0.0})
	var task = world.load_area(AREA)
	while not task.is_done():
		world.fill_box(AREA, BRICK + Engine.get_process_frames() % 2)
		await frames(1)
	expect_eq(task.error, OK)


func test_it_follows_a_new_seed():
	var world = add_world()
	var task = world.load_area(AREA.grow(200))
	await frames(2)
	world.seed = 9
	await task.completed
	expect(world.is_area_ready(AREA.grow(200)))


func test_cancelling_completes_and_unloads_the_area():
	var world = add_flat_world()
	var task = world.load_area(AREA)
	task.cancel()
	await task.completed
	expect_eq(task.error, ERR_SKIP)
	await settle(world)
	expect_eq(world.get_stats().resident_chunks, 0)


func test_it_completes_when_its_world_goes():
	for leave in [remove_child, func(world): world.free()]:
		var world = add_flat_world()
		var task = world.load_area(AREA)
		leave.call(world)
		await task.completed
		expect_eq(task.error, ERR_UNAVAILABLE)
		if is_instance_valid(world):
			world.free()
