extends "res://test_case.gd"
## Tests the threads that script stages run on, which worlds share.
##
## A deadlock stops the runner too, so it shows as a run that passes its time limit.

const CallableStage = preload("res://fixtures/callable_stage.gd")

## The first cell of an underground chunk that no view around the origin reaches.
const FAR_CHUNK = Vector3i(3200, -32, 0)
const FAR_CENTER = Vector3(3216, -16, 16)
## How long a stage keeps its thread, so that the main thread comes to wait for it.
const STAGE_DELAY_MSEC = 30


## A list that any thread may append to.
class SharedList:
	var _items = []
	var _mutex = Mutex.new()

	func append(item):
		_mutex.lock()
		_items.append(item)
		_mutex.unlock()

	func to_array():
		_mutex.lock()
		var items = _items.duplicate()
		_mutex.unlock()
		return items


func test_a_stage_that_waits_for_the_main_thread_lets_it_dig():
	for read_back in [_read_texture, _read_mesh]:
		var world = await _teleport_into_waiting_stage(read_back)
		expect(world.carve_sphere(FAR_CENTER, 2.0).removed.has(STONE))
		await expect_settles(world)
		world.free()


func test_a_stage_that_waits_for_the_main_thread_lets_it_change_a_setting():
	var settings = {seed = 7, thread_count = 1, recipe = VoxelRecipe.create_flat(0)}
	for key in settings:
		var world = await _teleport_into_waiting_stage(_read_texture)
		world.set(key, settings[key])
		expect_eq(world.get_voxel(Vector3i(FAR_CENTER)), STONE)
		await expect_settles(world)
		world.free()


func test_a_stage_that_waits_for_the_main_thread_lets_it_free_the_world():
	for read_back in [_read_texture, _read_mesh]:
		var world = await _teleport_into_waiting_stage(read_back)
		world.free()
		expect_eq(QuarryInspector.count_threads(), 0)


func test_a_stage_that_waits_for_the_main_thread_can_run_within_a_call_from_a_thread():
	var has_begun = Semaphore.new()
	var work = func(chunk):
		_hold_thread(chunk, has_begun)
		_read_texture()
	var world = add_scripted_world(CallableStage.new(work))
	var thread = Thread.new()
	thread.start(world.set_voxel.bind(FAR_CHUNK, BRICK))
	has_begun.wait()
	expect_eq(world.get_voxel(FAR_CHUNK), BRICK)
	while thread.is_alive():
		await frames(1)
	expect_eq(thread.wait_to_finish(), OK)


func test_a_dig_after_a_teleport_generates_only_its_own_chunk_on_the_main_thread():
	for style in [VoxelWorld.STYLE_BLOCKY, VoxelWorld.STYLE_SMOOTH]:
		var made_on_main_thread = SharedList.new()
		var work = func(chunk):
			if OS.get_thread_caller_id() == OS.get_main_thread_id():
				made_on_main_thread.append(chunk.from)
			elif chunk.from.x > FAR_CHUNK.x / 2:
				OS.delay_msec(2)
		var camera = add_camera()
		var world = add_scripted_world(CallableStage.new(work), {style = style, thread_count = 1})
		await settle(world)
		camera.position = FAR_CENTER
		await frames(1)
		expect(world.carve_sphere(FAR_CENTER, 2.0).removed.has(STONE))
		await settle(world)
		# A worker may have come to the dug chunk first.
		var made = made_on_main_thread.to_array()
		expect(made in [[], [FAR_CHUNK]], "%d chunks: %s" % [made.size(), made])
		await expect_settles(world)
		world.free()


func test_on_linux_twenty_worlds_share_one_set_of_threads():
	add_camera()
	var thread_count = OS.get_processor_count()
	var worlds = range(20).map(func(_index): return add_flat_world({thread_count = thread_count}))
	for world in worlds:
		await expect_settles(world)
	var workers = _thread_names().filter(func(it): return it.begins_with("quarry-"))
	expect_eq(workers.size(), thread_count)


func test_thread_count_bounds_a_world_in_a_larger_pool():
	add_camera()
	var steps = SharedList.new()
	var work = func(_chunk):
		steps.append(1)
		OS.delay_msec(2)
		steps.append(-1)
	var neighbor = add_flat_world({thread_count = 6})
	var world = add_scripted_world(CallableStage.new(work), {thread_count = 2})
	await settle(world)
	var running = 0
	var peak = 0
	for step in steps.to_array():
		running += step
		peak = maxi(peak, running)
	expect(QuarryInspector.count_threads() >= 6)
	expect(peak in [1, 2], "%d ran at once" % peak)
	await expect_settles(world)
	await expect_settles(neighbor)


## Tells the main thread that a stage has begun, and keeps the stage's thread for a while.
func _hold_thread(_chunk, has_begun):
	has_begun.post()
	OS.delay_msec(STAGE_DELAY_MSEC)


## Adds a world and teleports to [constant FAR_CHUNK]. Returns the world when a worker is making
## that chunk, and is about to call `read_back`.
func _teleport_into_waiting_stage(read_back):
	var has_begun = Semaphore.new()
	var work = func(chunk):
		if chunk.from == FAR_CHUNK:
			_hold_thread(chunk, has_begun)
			read_back.call()
	var camera = add_camera()
	var world = add_scripted_world(CallableStage.new(work), {thread_count = 2})
	await frames(2)
	camera.position = FAR_CENTER
	while not has_begun.try_wait():
		await frames(1)
	return world


## Reads a texture back from the rendering server, which answers only on the main thread.
func _read_texture():
	var image = Image.create_empty(4, 4, false, Image.FORMAT_L8)
	assert(ImageTexture.create_from_image(image).get_image().get_width() == 4)


## Reads a mesh back from the rendering server. A mesh keeps its faces, so this makes a new one.
func _read_mesh():
	assert(BoxMesh.new().get_faces().size() == 36)


func _thread_names():
	var tasks = Array(DirAccess.get_directories_at("/proc/self/task"))
	var files = tasks.map(
		func(task): return FileAccess.open("/proc/self/task/%s/comm" % task, FileAccess.READ)
	)
	return files.filter(func(file): return file != null).map(func(file): return file.get_line())
