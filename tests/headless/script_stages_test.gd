extends "res://test_case.gd"
## Tests `VoxelStageScript` and `VoxelChunk`.

const CallableStage = preload("res://fixtures/callable_stage.gd")
const Pillars = preload("res://fixtures/pillars.gd")


class Noisy:
	extends VoxelStageScript

	@export var noise = FastNoiseLite.new()

	func _generate(chunk):
		noise.seed = chunk.seed


class Impatient:
	extends VoxelStageScript

	signal resumed

	func _generate(chunk):
		chunk.set_types(range(32768).map(func(_index): return 0))
		await resumed


class Counting:
	extends VoxelStageScript

	@export var count = 0

	func _generate(_chunk):
		count += 1


## A stage that asks to be called little, and records where it is.
class Modest:
	extends VoxelStageScript

	var calls = []
	var lock = Mutex.new()

	func _generate(chunk):
		lock.lock()
		calls.append(chunk.from)
		lock.unlock()

	func _get_height_range():
		return Vector2i(0, 8)

	func _affects_distant_terrain():
		return false


func test_it_sees_earlier_stages_and_follows_its_exported_variables():
	add_camera()
	var world = _add_scripted_world(Pillars.new(), {thread_count = 4})
	await expect_settles(world)
	expect_eq(world.get_surface_point(Vector3(32, 0, -32)).y, -7.0)
	world.recipe.stages[1].height = 5
	world.set_voxel(Vector3i.ONE, BRICK)
	await expect_settles(world)
	expect_eq(world.get_surface_point(Vector3(32, 0, -32)).y, -5.0)
	expect_eq(world.get_voxel(Vector3i.ONE), BRICK)


func test_emit_changed_starts_a_new_world():
	var world = _add_scripted_world(Pillars.new())
	world.set_voxel(Vector3i.ONE, BRICK)
	world.recipe.stages[1].emit_changed()
	expect_eq(world.get_voxel(Vector3i.ONE), 0)


func test_it_runs_on_workers():
	var threads = {}
	var lock = Mutex.new()
	var record_thread = func(_chunk):
		lock.lock()
		threads[OS.get_thread_caller_id()] = true
		lock.unlock()
	add_camera()
	await settle(_add_scripted_world(CallableStage.new(record_thread)))
	expect(threads and not threads.has(OS.get_main_thread_id()))


func test_the_chunk_has_the_order_of_get_voxels():
	var seen = {}
	var work = func(chunk):
		seen.merge({from = chunk.from, seed = chunk.seed, unknown = chunk.find_type(&"cheese")})
		var densities = chunk.get_densities()
		densities[1 + 32 * 2 + 1024 * 30] = 140
		densities[5] = 100
		chunk.set_densities(densities)
		var types = chunk.get_types()
		types[7 + 1024 * 29] = BRICK
		types[1024 * 21] = BRICK
		chunk.set_types(types)
		seen.types = chunk.get_types()
	var world = _add_scripted_world(CallableStage.new(work), {seed = -5})
	var from = Vector3i(-32, -32, 64)
	expect_eq(world.get_voxels(from, Vector3i.ONE * 32), seen.types)
	expect_eq([seen.from, seen.seed, seen.unknown], [from, -5, -1])
	var cells = [Vector3i(1, 30, 2), Vector3i(5, 0, 0), Vector3i(7, 29, 0), Vector3i(0, 21, 0)]
	expect_eq(cells.map(func(at): return world.get_voxel(from + at)), [STONE, 0, BRICK, BRICK])
	expect_eq(cells.map(func(at): return world.get_density(from + at)), [140, 100, 255, 160])


func test_bedrock_follows_every_script():
	var clear = func(chunk): chunk.set_types(range(32768).map(func(_index): return 0))
	var world = _add_scripted_world(CallableStage.new(clear))
	expect_eq(Array(world.get_voxels(Vector3i(0, -96, 0), Vector3i(1, 2, 1))), [BEDROCK, 0])


func test_an_error_is_reported_once_and_spares_the_chunk_and_the_rest():
	var bricks = PackedInt32Array(range(32768).map(func(_index): return BRICK))
	var work = func(chunk):
		chunk.set_types(bricks)
		assert(chunk.from != Vector3i(0, -32, 0), "expected by the test")
	add_camera()
	var world = _add_scripted_world(CallableStage.new(work))
	await expect_settles(world)
	expect_error("expected by the test")
	expect_eq([-20, -1, -40].map(func(y): return world.get_voxel(Vector3i(0, y, 0))), [2, 0, BRICK])


func test_a_script_that_always_errs_is_left_out():
	add_camera()
	var work = func(chunk): assert(chunk == null, "expected by the test")
	var world = _add_scripted_world(CallableStage.new(work), {thread_count = 1})
	await expect_settles(world)
	expect_eq(errors.take().size(), 32)
	expect_eq(world.get_voxel(Vector3i(0, -20, 0)), STONE)


func test_a_refusal_in_many_chunks_is_reported_once():
	add_camera()
	var bricks = PackedInt32Array(range(32768).map(func(_index): return BRICK))
	var work = func(chunk): chunk.set_types(bricks if chunk.from.y > 0 else [1])
	var world = _add_scripted_world(CallableStage.new(work))
	await expect_settles(world)
	expect_error("types has 1 entries")
	expect_eq([-20, 40].map(func(y): return world.get_voxel(Vector3i(0, y, 0))), [STONE, BRICK])


func test_a_change_inside_an_exported_resource_starts_a_new_world():
	var stage = Noisy.new()
	var world = _add_scripted_world(stage, {seed = 5})
	var old_noise = stage.noise
	for row in [[func(): pass, BRICK], [func(): stage.noise.frequency = 0.5, 0]]:
		world.set_voxel(Vector3i.ONE, BRICK)
		row[0].call()
		expect_eq(world.get_voxel(Vector3i.ONE), row[1])
	stage.noise = FastNoiseLite.new()
	world.set_voxel(Vector3i.ONE, BRICK)
	old_noise.frequency = 0.1
	expect_eq(world.get_voxel(Vector3i.ONE), BRICK)


func test_calling_the_world_is_refused():
	var worlds = []
	var work = func(chunk):
		if chunk.from == Vector3i.ZERO:
			worlds[0].set_voxel(Vector3i.ONE, BRICK)
	worlds.append(_add_scripted_world(CallableStage.new(work)))
	expect_eq(worlds[0].get_voxel(Vector3i.ONE), 0)
	expect_error("set_voxel: a script stage cannot use a world")


func test_a_property_of_the_world_is_refused_while_the_world_waits_for_the_script():
	add_camera()
	for read in [func(world): return world.seed, func(world: VoxelWorld): return world.seed]:
		var worlds = []
		var has_begun = Semaphore.new()
		var work = func(chunk):
			if chunk.from == Vector3i.ZERO:
				has_begun.post()
				OS.delay_msec(100)
				read.call(worlds[0])
		worlds.append(_add_scripted_world(CallableStage.new(work)))
		while not has_begun.try_wait():
			await frames(1)
		expect_eq(worlds[0].get_voxel(Vector3i.ONE), 0)
		expect_error("get_seed: a script stage cannot use a world")


func test_a_stage_needs_its_method():
	var world = _add_scripted_world(VoxelStageScript.new())
	await frames(3)
	expect_error("has no _generate")
	expect("_generate" in QuarryInspector.get_warnings(world)[0])


func test_a_recipe_can_be_replaced_while_its_script_runs():
	add_camera()
	var world = _add_scripted_world(Pillars.new(), {thread_count = 4, view_distance = 128.0})
	for frame in 30:
		await frames(1)
		world.recipe = VoxelRecipe.create_flat(-10)
		world.recipe.stages.append(Pillars.new())
	await expect_settles(world)


func test_an_await_is_one_error_and_its_writes_are_dropped():
	add_camera()
	var world = _add_scripted_world(Impatient.new())
	await expect_settles(world)
	expect_error("must not await")
	world.recipe.stages[1].resumed.emit()
	expect_eq(world.get_voxel(Vector3i(0, -20, 0)), STONE)


func test_changing_its_own_export_is_one_error_and_the_world_settles():
	add_camera()
	var world = _add_scripted_world(Counting.new())
	await frames(30)
	await expect_settles(world)
	expect_error('changes the exported variable "count"')
	world.set_voxel(Vector3i.ONE, BRICK)
	world.get_voxel(Vector3i(900, 0, 0))
	await frames(3)
	expect_eq(world.get_voxel(Vector3i.ONE), BRICK)


func test_it_is_called_only_within_its_heights_and_not_for_the_horizon():
	add_camera()
	var stage = Modest.new()
	var world = _add_scripted_world(stage, {far_distance = 1024.0})
	await expect_settles(world)
	expect(world.get_stats().far_meshes > 0 and stage.calls.size() > 8)
	expect_eq(stage.calls.filter(func(at): return at.y != 0 or at.length() > 200.0), [])


func test_surface_heights_are_those_of_the_ground_before_the_stage():
	var seen = {}
	var recipe = VoxelRecipe.create_default()
	recipe.stages.resize(2)
	var bare = add_world({recipe = recipe.duplicate(), seed = 4})
	recipe = VoxelRecipe.create_default()
	recipe.stages.append(
		CallableStage.new(func(chunk): seen[chunk.from] = chunk.get_surface_heights())
	)
	var world = add_world({recipe = recipe, seed = 4})
	for from in [Vector3i(64, -96, -32), Vector3i(-640, 128, 320)]:
		world.get_voxel(from)
		var expected = range(1024).map(
			func(index):
				var column = Vector3(from) + Vector3(index % 32 + 0.5, 0, index / 32 + 0.5)
				return int(bare.get_surface_point(column).y)
		)
		expect_eq(Array(seen[from]), expected)


func _add_scripted_world(stage, properties = {}):
	return add_scripted_world(stage, properties, -10)
