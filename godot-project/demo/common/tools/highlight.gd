extends MeshInstance3D
## Highlights a cell: with a box around its block, or with the triangles of smooth ground, tinted by
## the cell's density.

const FULL: Color = Color(1.0, 1.0, 1.0)
const THIN: Color = Color(1.0, 0.55, 0.15)
const OUTLINE: Color = Color(1.0, 1.0, 1.0, 0.9)
## The highlight's offset from the surface in metres, which avoids z-fighting.
const SURFACE_OFFSET: float = 0.008
## The distance from the cell's centre, in metres, towards which the highlight fades out.
const FADE_DISTANCE: float = 1.7
const WHOLE_CELL_SHAPES: Array[int] = [
	VoxelType.SHAPE_CUBE, VoxelType.SHAPE_FENCE, VoxelType.SHAPE_PANE
]

var _mesh: ImmediateMesh = ImmediateMesh.new()
## The seed, cell and style that the mesh was built for, or empty if it is stale.
var _marked: Array = []


func _ready() -> void:
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.vertex_color_use_as_albedo = true
	material.vertex_color_is_srgb = true
	material_override = material
	mesh = _mesh


func invalidate() -> void:
	_marked = []


func mark(world: VoxelWorld, cell: Vector3i, is_smooth: bool) -> void:
	if _marked == [world.seed, cell, is_smooth]:
		return
	_marked = [world.seed, cell, is_smooth]
	_mesh.clear_surfaces()
	global_position = world.map_to_global(cell)
	if is_smooth:
		var tint: Color = THIN.lerp(FULL, (world.get_density(cell) - 128) / 127.0)
		_draw_ground(world.get_faces(AABB(global_position, Vector3.ZERO)), tint)
	else:
		_draw_box(_bounds_of_block(world, cell).grow(SURFACE_OFFSET))


## Returns the box around a cell's block, from the middle of the cell. A fence or a pane fills it.
func _bounds_of_block(world: VoxelWorld, cell: Vector3i) -> AABB:
	var type: int = world.get_voxel(cell)
	var types: Array[VoxelType] = world.catalog.types
	if type > types.size() or types[type - 1].shape in WHOLE_CELL_SHAPES:
		return AABB().grow(world.voxel_size / 2.0)
	var grid: GridMap = GridMap.new()
	var turn: Basis = grid.get_basis_with_orthogonal_index(world.get_orientation(cell))
	grid.free()
	return Transform3D(turn) * world.get_type_mesh(type).get_aabb()


func _draw_ground(faces: PackedVector3Array, tint: Color) -> void:
	var corners: PackedVector3Array = []
	var sides: PackedVector3Array = []
	for first: int in range(0, faces.size(), 3):
		var normal: Vector3 = Plane(faces[first], faces[first + 1], faces[first + 2]).normal
		for corner: int in 3:
			corners.append(to_local(faces[first + corner]) + normal * SURFACE_OFFSET)
		for corner: int in [-3, -2, -2, -1, -1, -3]:
			sides.append(corners[corner])
	_draw(Mesh.PRIMITIVE_TRIANGLES, corners, Color(tint, 0.4))
	_draw(Mesh.PRIMITIVE_LINES, sides, Color(tint, 0.8))


func _draw_box(box: AABB) -> void:
	var sides: PackedVector3Array = []
	for corner: int in 8:
		for axis: int in [1, 2, 4]:
			if not corner & axis:
				sides.append_array([box.get_endpoint(corner), box.get_endpoint(corner | axis)])
	_draw(Mesh.PRIMITIVE_LINES, sides, OUTLINE)


func _draw(primitive: Mesh.PrimitiveType, points: PackedVector3Array, color: Color) -> void:
	if points:
		_mesh.surface_begin(primitive)
		for point: Vector3 in points:
			_mesh.surface_set_color(
				Color(color, color.a * clampf(FADE_DISTANCE - point.length(), 0.15, 1.0))
			)
			_mesh.surface_add_vertex(point)
		_mesh.surface_end()
