extends "res://eval/stream_bench.gd"
## Times liquids at 60 fps with one worker. `--case=flood` opens and closes springs on every floor
## of a tower, `--case=bodies` floats crates on a lake, and `--case=dry` only has a liquid type.

const TOWER: AABB = AABB(Vector3(-96, 64, -120), Vector3(192, 90, 240))
const STOREY: int = 5
const SPRING_SPACING: int = 12
## The springs stay open or closed for this many steps, in which all their water comes or goes.
const STEPS_PER_TURN: int = 7
const TURNS: int = 8
const LAKE: AABB = AABB(Vector3(-40, 64, -40), Vector3(80, 6, 80))
const BODIES: int = 200
const BODY_FRAMES: int = 300

var _steps: int = 0


func _run() -> void:
	await settle_at(
		Vector3.UP * (40.0 if option("case", "dry") == "dry" else 100.0), times_frames()
	)
	match option("case"):
		"flood":
			await _flood()
		"bodies":
			await _float_bodies()
	await check_settles("what is shown verifies", _world)


func times_frames() -> bool:
	return option("case") in ["flood", "bodies"]


func configure(new_world: VoxelWorld) -> void:
	if option("case"):
		var water: VoxelType = VoxelType.new()
		water.type_name = &"water"
		water.kind = VoxelType.KIND_LIQUID
		water.color.a = 0.5
		new_world.catalog = VoxelCatalog.create_default()
		new_world.catalog.types.append(water)
		new_world.simulation_distance = 256.0


func _flood() -> void:
	var springs: Array[Vector3i] = []
	for y: int in range(TOWER.position.y, TOWER.end.y, STOREY):
		var slab: AABB = AABB(TOWER.position, TOWER.size)
		slab.position.y = y
		slab.size.y = 1.0
		_world.fill_box(slab, _world.find_type(&"stone"))
		for x: int in range(TOWER.position.x + 8, TOWER.end.x - 8, SPRING_SPACING):
			for z: int in range(TOWER.position.z + 8, TOWER.end.z - 8, SPRING_SPACING):
				springs.append(Vector3i(x, y + 1, z))
	await settle(_world)
	_world.liquids_changed.connect(func(_from: Vector3i, _size: Vector3i) -> void: _steps += 1)
	var usec: int = 0
	_timer.start()
	for turn: int in TURNS:
		var liquid: int = _world.find_type(&"water") if turn % 2 == 0 else 0
		for spring: Vector3i in springs:
			_world.set_liquid(spring, liquid)
		# The frame that sets thousands of springs is the script's, and is left out.
		await process_frame
		_timer.skip()
		_steps = 0
		await _record_until_step(1)
		var start: int = Time.get_ticks_usec()
		await _record_until_step(STEPS_PER_TURN)
		usec += Time.get_ticks_usec() - start
	report.steps_per_second = TURNS * (STEPS_PER_TURN - 1) * 1e6 / usec
	report.cells_per_step = _world.get_stats().flowed_cells / float(TURNS * STEPS_PER_TURN)
	report.merge({own = _timer.own_count(), whole = _timer.whole_frame()})


func _record_until_step(step: int) -> void:
	while _steps < step:
		await process_frame
		_timer.record(_world)


func _float_bodies() -> void:
	_world.fill_box(LAKE.grow(1.0), _world.find_type(&"stone"))
	_world.carve_box(LAKE.expand(LAKE.end + Vector3.UP * 2.0))
	_world.fill_box(LAKE, _world.find_type(&"water"))
	var crates: Array[RigidBody3D] = []
	for index: int in BODIES:
		var crate: RigidBody3D = RigidBody3D.new()
		var holder: CollisionShape3D = CollisionShape3D.new()
		holder.shape = BoxShape3D.new()
		crate.add_child(holder)
		crate.mass = 400.0
		crate.can_sleep = false
		crate.position = Vector3.RIGHT.rotated(Vector3.UP, index * 2.4) * sqrt(index) * 2.4
		crate.position.y = LAKE.end.y + 1.0
		root.add_child(crate)
		crates.append(crate)
	await create_timer(1.0).timeout
	await settle(_world)
	_timer.start()
	for frame: int in BODY_FRAMES:
		await process_frame
		_timer.record(_world)
	report.merge({own = _timer.own_count(), whole = _timer.whole_frame()})
	var floats: Callable = func(crate: Node3D) -> bool: return crate.position.y > LAKE.end.y - 1.0
	check("every crate floats", crates.all(floats))
