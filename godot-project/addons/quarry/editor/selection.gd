@tool
extends RefCounted
## The selected box of cells, and the prefab that was last copied. Boxes here are in cells.

var cells: AABB
var copied: VoxelPrefab


## Returns the box that stands on the ground between two ray hits, and rises some cells above both.
static func between(first: Dictionary, last: Dictionary, height: float) -> AABB:
	var box: AABB = AABB(first.adjacent_cell, Vector3.ZERO).expand(last.adjacent_cell)
	return AABB(box.position, box.size + Vector3(1.0, ceilf(height), 1.0))


## Returns the global transform that fits a unit cube to a box.
static func transform_of(world: VoxelWorld, box: AABB) -> Transform3D:
	var fitted := Transform3D(Basis.from_scale(box.size), box.get_center())
	return _to_global(world) * fitted


## Returns the cells that a global box overlaps.
static func cells_around(world: VoxelWorld, global: AABB) -> AABB:
	var box: AABB = _to_global(world).affine_inverse() * global
	return AABB(box.position.floor(), box.end.ceil() - box.position.floor())


## Returns the box that the copy takes when it is turned, and stands on a ray hit.
func pasted_at(hit: Dictionary, rotation: Basis) -> AABB:
	var size: Vector3 = (rotation * Vector3(copied.get_size())).abs()
	return AABB(Vector3(hit.adjacent_cell) - (size * Vector3(0.5, 0.0, 0.5)).floor(), size)


func to_prefab(world: VoxelWorld) -> VoxelPrefab:
	return world.copy_prefab(Vector3i(cells.position), Vector3i(cells.size))


static func _to_global(world: VoxelWorld) -> Transform3D:
	return world.global_transform.scaled_local(Vector3.ONE * world.voxel_size)
