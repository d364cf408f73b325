extends "res://eval/soak/suit.gd"
## Each way to ask a world something.

## Good, though far past anything that a game means.
const REMOTE_CELLS: Array = [Vector3i.MAX, Vector3i.MIN, Vector3i(0, 1 << 20, 0)]
const REMOTE_POINTS: Array = [Vector3(3e38, 0, 0), Vector3(0, -1e20, 0), Vector3(1e9, 1e3, -1e9)]


func cards() -> Array[Callable]:
	var once: Array[Callable] = [_cell, _remote, _convert, _ray, _faces, _move_box, _status, _audit]
	return once + once + once + ([_from_a_thread] as Array[Callable])


func _cell() -> void:
	var site: Site = any_site()
	var plot: Ledger.Plot = any_plot(site)
	var cell: Vector3i = cell_in(plot)
	var type: int = play(site.world, &"get_voxel", [cell])
	_expect_type(site, plot, cell, type)
	var density: int = play(site.world, &"get_density", [cell])
	referee.expect((density >= 128) == (type != 0), "a cell to be solid from 128:", density)
	for method: StringName in [&"get_damage", &"get_support"]:
		var share: float = play(site.world, method, [cell])
		referee.expect(share >= 0.0 and share <= float(type != 0), "a share, 0 for air:", share)
	var id: int = dice.randi_range(1, site.names.size() - 1)
	referee.expect(play(site.world, &"find_type", [site.names[id]]) == id, "the id", id)
	referee.expect(play(site.world, &"find_type", [&"no such type"]) == -1, "no type")


func _remote() -> void:
	var world: VoxelWorld = any_world()
	var cell: Vector3i = dice.pick(REMOTE_CELLS)
	for method: StringName in [&"get_voxel", &"get_density", &"get_damage", &"get_support"]:
		referee.expect(not play(world, method, [cell]), "air outside the world")
	var types: PackedInt32Array = play(
		world, &"get_voxels", [cell, Vector3i.ONE * 2], [[], Bad.SIZES]
	)
	referee.expect(types.count(0) == 8, "air outside the world")
	referee.expect(play(world, &"map_to_global", [cell]).is_finite(), "a finite point")
	var point: Vector3 = dice.pick(REMOTE_POINTS)
	play(world, &"get_surface_point", [point])
	play(world, &"intersect_ray", [point, dice.pick(REMOTE_POINTS)])
	play(world, &"get_faces", [AABB(point, Vector3.ONE)])
	play(world, &"move_box", [AABB(point, Vector3.ONE), dice.vector(10.0)])


func _convert() -> void:
	var site: Site = any_site()
	var cell: Vector3i = cell_in(near_plot(site))
	var center: Vector3 = play(site.world, &"map_to_global", [cell])
	var wanted: Vector3 = site.to_metres() * (Vector3(cell) + Vector3.ONE * 0.5)
	referee.expect(center.distance_to(wanted) < 0.01, "the centre", wanted)
	referee.expect(play(site.world, &"global_to_map", [center], [Bad.PLACES]) == cell, "its cell")
	var top: Vector3 = play(site.world, &"get_surface_point", [center], [Bad.POINTS])
	var above: Vector3i = site.world.global_to_map(top)
	referee.expect(above.x == cell.x and above.z == cell.z, "a point in the same column:", top)


func _ray() -> void:
	var site: Site = any_site()
	var plot: Ledger.Plot = near_plot(site)
	var ends: Array = [point_in(site, plot), point_in(site, plot)]
	var hit: Dictionary = play(site.world, &"intersect_ray", ends, [Bad.POINTS, Bad.POINTS])
	if hit:
		var is_solid: bool = hit.type != 0 and hit.type == site.world.get_voxel(hit.cell)
		referee.expect(is_solid and hit.position.is_finite(), "a hit on a solid cell:", hit)
	elif site.world.style == VoxelWorld.STYLE_BLOCKY:
		var middle: Vector3i = site.world.global_to_map((ends[0] + ends[1]) / 2.0)
		referee.expect(site.world.get_voxel(middle) == 0, "a miss to pass through air at", middle)


func _faces() -> void:
	var site: Site = any_site()
	var box: AABB = AABB(point_in(site, near_plot(site)), dice.vector(8.0).abs())
	var points: PackedVector3Array = play(site.world, &"get_faces", [box], [Bad.BOXES])
	var around: AABB = box.grow(box.size.length() + 4.0 * site.world.voxel_size)
	var is_near: bool = Array(points).all(around.has_point)
	referee.expect(points.size() % 3 == 0 and is_near, "whole triangles, near the box")


func _move_box() -> void:
	var site: Site = any_site()
	var box: AABB = AABB(point_in(site, near_plot(site)), dice.vector(3.0).abs())
	var motion: Vector3 = dice.vector(dice.pick([0.0, 1.0, 30.0]))
	var moved: Dictionary = play(site.world, &"move_box", [box, motion], [Bad.SOLIDS, Bad.POINTS])
	referee.expect(moved.motion.length() <= motion.length() + 0.01, "no further:", moved)
	referee.expect(moved.collided or moved.motion == motion, "a free box to arrive:", moved)


func _status() -> void:
	var site: Site = any_site()
	var box: AABB = AABB(point_in(site, near_plot(site)), dice.vector(40.0).abs())
	play(site.world, &"is_area_ready", [box], [Bad.BOXES])
	play(site.world, &"is_settled", [])
	var stats: Dictionary = play(site.world, &"get_stats", [])
	referee.expect(stats.values().min() >= 0, "no figure to be negative:", stats)


func _audit() -> void:
	any_site().audit()


## Another thread reads a plot, again and again, while this one does.
func _from_a_thread() -> void:
	var site: Site = any_site()
	var plot: Ledger.Plot = any_plot(site)
	site.audit_plot(plot)
	referee.note("%s.get_voxels(%s, %s) on two threads" % [site.title, plot.from, plot.size])
	var read: Callable = func() -> Array:
		return range(8).map(
			func(_turn: int) -> int: return hash(site.world.get_voxels(plot.from, plot.size))
		)
	var thread: Thread = Thread.new()
	thread.start(read)
	referee.expect(read.call() == thread.wait_to_finish(), "both threads to read the same")


func _expect_type(site: Site, plot: Ledger.Plot, cell: Vector3i, type: int) -> void:
	var wanted: int = site.ledger.type_at(plot, cell)
	var is_right: bool = type == wanted or (site.ledger.may_fall and type == 0)
	referee.expect(is_right, "type %d, as in the ledger, and not" % wanted, type)
