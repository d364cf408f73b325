extends RefCounted
## A catalog with one type of each shape, and their geometry as the manual describes it.

const SHAPES = {
	slab = VoxelType.SHAPE_SLAB,
	stairs = VoxelType.SHAPE_STAIRS,
	ramp = VoxelType.SHAPE_RAMP,
	cross = VoxelType.SHAPE_CROSS,
	panel = VoxelType.SHAPE_PANEL,
	fence = VoxelType.SHAPE_FENCE,
	pane = VoxelType.SHAPE_PANE,
	boxes = VoxelType.SHAPE_BOXES,
	mesh = VoxelType.SHAPE_MESH,
}
const BOXES = [
	AABB(Vector3(0.25, 0, 0), Vector3(0.75, 0.25, 0.5)), AABB(Vector3.ZERO, Vector3(0.25, 1, 0.25))
]


## Returns the built-in catalog, and then a type for each of [constant SHAPES], with its name.
static func catalog():
	var result = VoxelCatalog.create_default()
	for type_name in SHAPES:
		var type = VoxelType.new()
		type.type_name = type_name
		type.shape = SHAPES[type_name]
		type.boxes = BOXES
		type.mesh = PrismMesh.new()
		result.types.append(type)
	return result


static func type_of(world, type_name):
	return world.catalog.types[world.find_type(type_name) - 1]


static func basis_of(orientation):
	var map = GridMap.new()
	var result = map.get_basis_with_orthogonal_index(orientation)
	map.free()
	return result


## Returns the first point where a segment meets any of some triangles, or null.
static func first_hit(faces, from, to):
	for first in range(0, faces.size(), 3):
		var hit = Geometry3D.segment_intersects_triangle(
			from, to, faces[first], faces[first + 1], faces[first + 2]
		)
		if hit != null:
			var nearer = first_hit(faces.slice(first + 3), from, hit)
			return hit if nearer == null else nearer
	return null
