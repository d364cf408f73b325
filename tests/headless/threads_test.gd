extends "res://disk_case.gd"
## Tests using a world from several threads.
##
## A deadlock stops the runner too, so it shows as a run that passes its time limit.


## A stage that changes nothing.
class Idle:
	extends VoxelStageScript

	func _generate(_chunk):
		pass


## A walker that moves along x on every frame, and counts the moves that fell short.
class Marcher:
	extends VoxelWalker

	const SPEED = 20.0

	var threaded_moves = 0
	var dropped_moves = 0

	func _process(delta):
		var wanted = position.x + SPEED * delta
		velocity = Vector3(SPEED, -1, 0)
		move_and_slide()
		threaded_moves += int(OS.get_thread_caller_id() != OS.get_main_thread_id())
		dropped_moves += int(absf(position.x - wanted) > 0.001)


func test_walkers_in_thread_groups_drop_no_move_with_or_without_edits():
	add_camera()
	var world = add_flat_world()
	var walkers = _add_walker_groups(world)
	await frames(30)
	_expect_no_dropped_move(walkers)
	# The main thread rests while the groups run, so only this thread's edits overlap their moves.
	var edit_for_30_frames = func():
		var last_frame = Engine.get_process_frames() + 30
		while Engine.get_process_frames() < last_frame:
			world.set_voxel(Vector3i(1, -9, 1), BRICK)
			world.set_voxel(Vector3i(1, -9, 1), STONE)
			OS.delay_usec(100)
	await _run_on_thread(edit_for_30_frames, world)
	_expect_no_dropped_move(walkers)
	await expect_settles(world)


func test_verify_is_refused_on_another_thread():
	add_camera()
	var world = add_flat_world()
	await settle(world)
	expect_eq(await _run_on_thread(world.verify), PackedStringArray())
	expect_error("verify: it must be called on the main thread")
	await expect_settles(world)


func test_a_world_can_be_freed_while_threads_call_it():
	for attempt in 10:
		var world: VoxelWorld = add_flat_world()
		var has_begun = Semaphore.new()
		var threads = [Thread.new(), Thread.new(), Thread.new()]
		for thread in threads:
			thread.start(_edit_until_refused.bind(world, has_begun))
			has_begun.wait()
		if attempt % 2 == 0:
			world.free()
		else:
			world.queue_free()
		for thread in threads:
			await _join(thread)
		expect(not is_instance_valid(world))
		var is_unclear = func(message): return "set_voxel: the world has been freed" not in message
		expect_eq(errors.take().filter(is_unclear), [])


func test_every_method_returns_on_another_thread():
	add_camera()
	var recipe = VoxelRecipe.create_flat(0)
	recipe.stages.append(VoxelStageScatter.new())
	recipe.stages[1].resource_name = path("copy")
	var world = open({recipe = recipe, world_size = Vector2i(64, 64), collapse_enabled = true})
	await outcome(world.save_copy(path("copy")))
	var samples = {
		TYPE_NIL: "any value",
		TYPE_STRING: path("copy"),
		TYPE_INT: STONE,
		TYPE_FLOAT: 1.0,
		TYPE_VECTOR3: Vector3(4, -1, 4),
		TYPE_VECTOR3I: Vector3i.ONE,
		TYPE_AABB: AABB(Vector3(2, -2, 2), Vector3.ONE * 4),
		TYPE_TRANSFORM3D: Transform3D.IDENTITY,
		TYPE_DICTIONARY: {},
		TYPE_STRING_NAME: &"brick",
		TYPE_OBJECT: new_model(Vector3i.ONE),
		TYPE_PACKED_BYTE_ARRAY: world.export_region(Vector3i.ZERO, Vector3i.ONE),
		TYPE_PACKED_INT32_ARRAY: PackedInt32Array([BRICK]),
	}
	for method in _methods_of("VoxelWorld"):
		var arguments = method.args.map(func(argument): return samples[argument.type])
		if method.name == "upgrade_recipe":
			arguments = [VoxelRecipe.create_flat(1)]
			arguments[0].stages.append(recipe.stages[1])
		elif method.name == "paste_prefab":
			arguments[0] = world.copy_prefab(Vector3i.ZERO, Vector3i.ONE)
		elif method.name == "set_liquid":
			arguments[1] = 0
		elif method.name == "apply_brush":
			arguments[0] = VoxelBrush.new()
			arguments[0].shape = SphereShape3D.new()
		elif method.name == "set_densities":
			arguments[2] = PackedByteArray([255])
		elif method.name in ["set_voxels", "intersect_ray"]:
			arguments.pop_back()
		var result = await _run_on_thread(func(): return world.callv(method.name, arguments), world)
		expect(method.return.type in [typeof(result), TYPE_NIL], method.name)
		if result is VoxelTask:
			while not result.is_done():
				await frames(1)
			expect(result.error == OK, method.name)
		var logged = errors.take()
		expect(logged.size() == int(method.name == "verify"), "%s: %s" % [method.name, logged])
	await expect_settles(world)


func test_every_property_can_be_changed_on_another_thread():
	add_camera()
	var author = open({save_path = path("base.quarry")})
	expect_eq(await outcome(author.save()), OK)
	author.free()
	var recipe = VoxelRecipe.create_flat(2)
	recipe.stages.append(Idle.new())
	var samples = {
		recipe = recipe,
		catalog = VoxelCatalog.create_default(),
		material_override = StandardMaterial3D.new(),
		cube_material = StandardMaterial3D.new(),
		ground_material = StandardMaterial3D.new(),
		far_material = StandardMaterial3D.new(),
		liquid_material = StandardMaterial3D.new(),
		physics_material = PhysicsMaterial.new(),
		crack_textures = Array([ImageTexture.new()], TYPE_OBJECT, "Texture2D", null),
		world_size = Vector2i(64, 64),
		save_path = path(),
		base_path = path("base.quarry"),
	}
	var world = add_flat_world()
	for property in _properties_of("VoxelWorld"):
		var old = world.get(property)
		var value = samples[property] if property in samples else _next_value(old)
		var change = func(to):
			world.set(property, to)
			# This makes the world follow the property on this thread, unless a frame comes first.
			world.set_voxel(Vector3i.ONE, BRICK)
			return world.get(property)
		expect_eq(await _run_on_thread(change.bind(value), world), value)
		expect_eq(await _run_on_thread(change.bind(old), world), old)
		var logged = errors.take()
		expect(logged.is_empty(), "%s: %s" % [property, logged])
	await expect_settles(world)


func test_a_flock_avoids_a_world_from_a_thread_group():
	var world = add_flat_world()
	var flock = BoidFlock.new()
	flock.count = 200
	flock.world = world
	flock.process_thread_group = Node.PROCESS_THREAD_GROUP_SUB_THREAD
	add_child(flock)
	var start = flock.get_positions()
	var read_for_10_ticks = func():
		var last_tick = Engine.get_physics_frames() + 10
		while Engine.get_physics_frames() < last_tick:
			world.get_voxels(Vector3i.ZERO, Vector3i.ONE * 8)
			OS.delay_usec(100)
	await _run_on_thread(read_for_10_ticks, world)
	expect(flock.get_positions() != start)


func test_a_flock_with_a_world_steps_on_a_thread_as_on_the_main_thread():
	var world = add_flat_world()
	var fly = func():
		var flock = BoidFlock.new()
		flock.count = 200
		flock.world = world
		for step in 30:
			flock.step()
		var positions = flock.get_positions()
		flock.free()
		return positions
	expect_eq(await _run_on_thread(fly, world), fly.call())


func test_a_walker_can_be_set_up_on_a_thread():
	var world = add_flat_world()
	var build = func():
		var walker = VoxelWalker.new()
		walker.world = world
		walker.size = Vector3.ONE
		walker.velocity = Vector3.DOWN
		return walker
	var walker = add_at(await _run_on_thread(build, world), Vector3.ZERO)
	await frames(1)
	walker.move_and_slide()
	expect(walker.is_on_floor())


## Runs some work on a `Thread`, and returns its result. Meanwhile the main thread runs frames, and
## edits `edited_world` deep underground.
func _run_on_thread(work, edited_world = null):
	var thread = Thread.new()
	thread.start(work)
	return await _join(thread, edited_world)


func _join(thread, edited_world = null):
	while thread.is_alive():
		if edited_world:
			var type = BRICK if Engine.get_process_frames() % 2 else STONE
			edited_world.set_voxel(Vector3i(9, -90, 9), type)
		await frames(1)
	return thread.wait_to_finish()


## Edits a world until that fails. The calls are typed, as Godot refuses `free()` during others.
func _edit_until_refused(world: VoxelWorld, has_begun):
	var error = world.set_voxel(Vector3i.ONE, BRICK, -1)
	has_begun.post()
	while error == OK and is_instance_valid(world):
		error = world.set_voxel(Vector3i.ONE, BRICK, -1)


## Adds 8 sub-thread process groups of 50 walkers each, and returns the walkers.
func _add_walker_groups(world):
	var walkers = []
	for row in 8:
		var group = Node3D.new()
		group.process_thread_group = Node.PROCESS_THREAD_GROUP_SUB_THREAD
		add_child(group)
		for column in 50:
			var walker = Marcher.new()
			walker.world = world
			walkers.append(add_at(walker, Vector3(column * 3, 0, row * 20), group))
	return walkers


func _expect_no_dropped_move(walkers):
	expect(walkers.all(func(walker): return walker.threaded_moves >= 20 and walker.is_on_floor()))
	expect_eq(walkers.reduce(func(sum, walker): return sum + walker.dropped_moves, 0), 0)


func _properties_of(type):
	var properties = ClassDB.class_get_property_list(type, true)
	return properties.filter(func(it): return it.type != TYPE_NIL).map(func(it): return it.name)


## Returns a class's own methods, without the accessors of its properties.
func _methods_of(type):
	var accessors = []
	for property in _properties_of(type):
		accessors.append(str(ClassDB.class_get_property_getter(type, property)))
		accessors.append(str(ClassDB.class_get_property_setter(type, property)))
	return ClassDB.class_get_method_list(type, true).filter(
		func(method): return method.name not in accessors
	)


func _next_value(value):
	return not value if value is bool else value + 1
