extends "res://eval/soak/action_group.gd"
## Actions that query a world.

## Valid arguments, though far outside any world.
const REMOTE_CELLS: Array = [Vector3i.MAX, Vector3i.MIN, Vector3i(0, 1 << 20, 0)]
const REMOTE_POINTS: Array = [Vector3(3e38, 0, 0), Vector3(0, -1e20, 0), Vector3(1e9, 1e3, -1e9)]


func actions() -> Array[Callable]:
	var once: Array[Callable] = [
		_cell, _light, _remote, _convert, _ray, _faces, _move_box, _status, _check_cells
	]
	return once + once + once + ([_from_a_thread] as Array[Callable])


func _cell() -> void:
	var fixture: WorldFixture = any_fixture()
	var sample: Oracle.CellBox = any_sample(fixture)
	var cell: Vector3i = cell_in(sample)
	var type: int = invoke(fixture.world, &"get_voxel", [cell])
	_expect_type(fixture, sample, cell, type)
	var density: int = invoke(fixture.world, &"get_density", [cell])
	checker.expect((density >= 128) == (type != 0), "a cell to be solid from 128:", density)
	for method: StringName in [&"get_damage", &"get_support"]:
		var fraction: float = invoke(fixture.world, method, [cell])
		checker.expect(
			fraction >= 0.0 and fraction <= float(type != 0), "a fraction, 0 for air:", fraction
		)
	var id: int = rng.randi_range(1, fixture.names.size() - 1)
	checker.expect(invoke(fixture.world, &"find_type", [fixture.names[id]]) == id, "the id", id)
	checker.expect(invoke(fixture.world, &"find_type", [&"no such type"]) == -1, "no type")
	var type_name: StringName = invoke(fixture.world, &"get_type_name", [id], [Invalid.TYPES])
	checker.expect(type_name == fixture.names[id], "the name", fixture.names[id])


func _light() -> void:
	var fixture: WorldFixture = any_fixture()
	var world: VoxelWorld = fixture.world
	var cell: Vector3i = cell_in(near_sample(fixture))
	var point: Vector3 = world.map_to_global(cell)
	var sky: float = invoke(world, &"get_sky_light", [point], [Invalid.POINTS])
	var block: Color = invoke(world, &"get_block_light", [point], [Invalid.POINTS])
	checker.expect(sky >= 0.0 and sky <= 1.0 and block.v <= 1.0, "levels from 0 to 1:", sky)
	if world.get_voxel(cell + Vector3i.UP) == 0:
		var above: float = world.get_sky_light(world.map_to_global(cell + Vector3i.UP))
		checker.expect(sky == 1.0 or above > sky - 0.07, "light to fall by one level:", above)


func _remote() -> void:
	var world: VoxelWorld = any_world()
	var cell: Vector3i = rng.pick(REMOTE_CELLS)
	for method: StringName in [&"get_voxel", &"get_density", &"get_damage", &"get_support"]:
		checker.expect(not invoke(world, method, [cell]), "air outside the world")
	var types: PackedInt32Array = invoke(
		world, &"get_voxels", [cell, Vector3i.ONE * 2], [[], Invalid.SIZES]
	)
	checker.expect(types.count(0) == 8, "air outside the world")
	checker.expect(invoke(world, &"map_to_global", [cell]).is_finite(), "a finite point")
	var point: Vector3 = rng.pick(REMOTE_POINTS)
	invoke(world, &"get_surface_point", [point])
	invoke(world, &"get_sky_light", [point])
	invoke(world, &"intersect_ray", [point, rng.pick(REMOTE_POINTS)])
	invoke(world, &"get_faces", [AABB(point, Vector3.ONE)])
	invoke(world, &"move_box", [AABB(point, Vector3.ONE), rng.vector(10.0)])


func _convert() -> void:
	var fixture: WorldFixture = any_fixture()
	var cell: Vector3i = cell_in(near_sample(fixture))
	var center: Vector3 = invoke(fixture.world, &"map_to_global", [cell])
	var wanted: Vector3 = fixture.cell_to_global() * (Vector3(cell) + Vector3.ONE * 0.5)
	checker.expect(center.distance_to(wanted) < 0.01, "the centre", wanted)
	checker.expect(
		invoke(fixture.world, &"global_to_map", [center], [Invalid.POSITIONS]) == cell, "its cell"
	)
	var top: Vector3 = invoke(fixture.world, &"get_surface_point", [center], [Invalid.POINTS])
	var above: Vector3i = fixture.world.global_to_map(top)
	checker.expect(above.x == cell.x and above.z == cell.z, "a point in the same column:", top)


func _ray() -> void:
	var fixture: WorldFixture = any_fixture()
	var sample: Oracle.CellBox = near_sample(fixture)
	var ends: Array = [point_in(fixture, sample), point_in(fixture, sample)]
	var hit: Dictionary = invoke(
		fixture.world, &"intersect_ray", ends, [Invalid.POINTS, Invalid.POINTS]
	)
	if hit:
		var is_solid: bool = hit.type != 0 and hit.type == fixture.world.get_voxel(hit.cell)
		checker.expect(is_solid and hit.position.is_finite(), "a hit on a solid cell:", hit)
	elif fixture.world.style == VoxelWorld.STYLE_BLOCKY:
		var middle: Vector3i = fixture.world.global_to_map((ends[0] + ends[1]) / 2.0)
		checker.expect(
			fixture.world.get_voxel(middle) == 0, "a miss to pass through air at", middle
		)


func _faces() -> void:
	var fixture: WorldFixture = any_fixture()
	var box: AABB = AABB(point_in(fixture, near_sample(fixture)), rng.vector(8.0).abs())
	var points: PackedVector3Array = invoke(fixture.world, &"get_faces", [box], [Invalid.BOXES])
	var around: AABB = box.grow(box.size.length() + 4.0 * fixture.world.voxel_size)
	var is_near: bool = Array(points).all(around.has_point)
	checker.expect(points.size() % 3 == 0 and is_near, "whole triangles, near the box")


func _move_box() -> void:
	var fixture: WorldFixture = any_fixture()
	var box: AABB = AABB(point_in(fixture, near_sample(fixture)), rng.vector(3.0).abs())
	var motion: Vector3 = rng.vector(rng.pick([0.0, 1.0, 30.0]))
	var moved: Dictionary = invoke(
		fixture.world, &"move_box", [box, motion], [Invalid.SHAPE_BOXES, Invalid.POINTS]
	)
	checker.expect(moved.motion.length() <= motion.length() + 0.01, "no further:", moved)
	checker.expect(moved.collided or moved.motion == motion, "a free box to arrive:", moved)


func _status() -> void:
	var fixture: WorldFixture = any_fixture()
	var box: AABB = AABB(point_in(fixture, near_sample(fixture)), rng.vector(40.0).abs())
	invoke(fixture.world, &"is_area_ready", [box], [Invalid.BOXES])
	invoke(fixture.world, &"is_settled", [])
	var stats: Dictionary = invoke(fixture.world, &"get_stats", [])
	checker.expect(stats.values().min() >= 0, "no figure to be negative:", stats)


func _check_cells() -> void:
	any_fixture().check_cells()


## Reads a sample box repeatedly on two threads at once, and expects equal results.
func _from_a_thread() -> void:
	var fixture: WorldFixture = any_fixture()
	var sample: Oracle.CellBox = any_sample(fixture)
	fixture.check_sample(sample)
	checker.record(
		"%s.get_voxels(%s, %s) on two threads" % [fixture.title, sample.from, sample.size]
	)
	var read: Callable = func() -> Array:
		return range(8).map(
			func(_turn: int) -> int: return hash(fixture.world.get_voxels(sample.from, sample.size))
		)
	var thread: Thread = Thread.new()
	thread.start(read)
	checker.expect(read.call() == thread.wait_to_finish(), "both threads to read the same")


func _expect_type(fixture: WorldFixture, sample: Oracle.CellBox, cell: Vector3i, type: int) -> void:
	var wanted: int = fixture.oracle.type_at(sample, cell)
	var is_right: bool = type == wanted or (fixture.oracle.may_collapse and type == 0)
	checker.expect(is_right, "type %d, as in the oracle, and not" % wanted, type)
