extends MeshInstance3D
## Marks a cell: a box around a cube, or the triangles of smooth ground, tinted by its density.

const FULL: Color = Color(1.0, 1.0, 1.0)
const THIN: Color = Color(1.0, 0.55, 0.15)
const OUTLINE: Color = Color(1.0, 1.0, 1.0, 0.9)
## Metres above the surface, so that it is not lost in that.
const LIFT: float = 0.008
## It fades out towards this many metres from the cell's centre.
const FADE: float = 1.7

var _mesh: ImmediateMesh = ImmediateMesh.new()
## The arguments of the last mark, while that is still right.
var _marked: Array = []


func _ready() -> void:
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	material.vertex_color_use_as_albedo = true
	material.vertex_color_is_srgb = true
	material_override = material
	mesh = _mesh


func outdate() -> void:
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
		_draw_box(AABB(Vector3.ZERO, Vector3.ZERO).grow(world.voxel_size / 2.0 + LIFT))


func _draw_ground(faces: PackedVector3Array, tint: Color) -> void:
	var corners: PackedVector3Array = []
	var sides: PackedVector3Array = []
	for first: int in range(0, faces.size(), 3):
		var normal: Vector3 = Plane(faces[first], faces[first + 1], faces[first + 2]).normal
		for corner: int in 3:
			corners.append(to_local(faces[first + corner]) + normal * LIFT)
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
				Color(color, color.a * clampf(FADE - point.length(), 0.15, 1.0))
			)
			_mesh.surface_add_vertex(point)
		_mesh.surface_end()
