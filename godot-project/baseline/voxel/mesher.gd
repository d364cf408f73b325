extends RefCounted
## A greedy cube mesher with ambient occlusion. Each thread needs its own instance.
##
## Its input is a chunk's types with a halo of one cell: x fastest, then z, then y. One pass lists
## the exposed faces, and the merging pass visits only those.

const SIDE: int = 32
const PADDED: int = SIDE + 2
## The index strides along x, y and z in a padded chunk.
const STRIDES: PackedInt32Array = [1, PADDED * PADDED, PADDED]
## A corner's brightness, indexed by how many of the three cells around it are air.
const LIGHTS: PackedFloat32Array = [0.55, 0.75, 0.88, 1.0]

var _palette: PackedColorArray
var _vertices: PackedVector3Array
var _normals: PackedVector3Array
var _colors: PackedColorArray
var _indices: PackedInt32Array
## The faces of the current direction, by cell: the type in the low byte, then two bits of light for
## each corner.
var _faces: PackedInt32Array = []


## `palette` has a colour for each type.
func _init(palette: PackedColorArray) -> void:
	_palette = palette
	_faces.resize(PADDED * PADDED * PADDED)


## Returns a chunk's surface arrays, or an empty array if it has no faces.
func mesh(cells: PackedByteArray) -> Array:
	_vertices = []
	_normals = []
	_colors = []
	_indices = []
	var exposed: Array[PackedInt32Array] = _find_faces(cells)
	for direction: int in 6:
		_add_direction(cells, exposed[direction], direction >> 1, direction % 2 == 0)
	if _vertices.is_empty():
		return []
	var arrays: Array = []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = _vertices
	arrays[Mesh.ARRAY_NORMAL] = _normals
	arrays[Mesh.ARRAY_COLOR] = _colors
	arrays[Mesh.ARRAY_INDEX] = _indices
	return arrays


## Returns the indices of the cells with an exposed face, in ascending order, for each direction:
## +x, -x, +y, -y, +z and -z.
func _find_faces(cells: PackedByteArray) -> Array[PackedInt32Array]:
	var east: PackedInt32Array = []
	var west: PackedInt32Array = []
	var up: PackedInt32Array = []
	var down: PackedInt32Array = []
	var south: PackedInt32Array = []
	var north: PackedInt32Array = []
	for y: int in range(1, SIDE + 1):
		for z: int in range(1, SIDE + 1):
			var first: int = (y * PADDED + z) * PADDED + 1
			for at: int in range(first, first + SIDE):
				if cells[at] == 0:
					continue
				if cells[at + 1] == 0:
					east.append(at)
				if cells[at - 1] == 0:
					west.append(at)
				if cells[at + PADDED * PADDED] == 0:
					up.append(at)
				if cells[at - PADDED * PADDED] == 0:
					down.append(at)
				if cells[at + PADDED] == 0:
					south.append(at)
				if cells[at - PADDED] == 0:
					north.append(at)
	return [east, west, up, down, south, north]


func _add_direction(
	cells: PackedByteArray, exposed: PackedInt32Array, axis: int, positive: bool
) -> void:
	var u_axis: int = 2 if axis == 0 else 0
	var v_axis: int = 2 if axis == 1 else 1
	var u: int = STRIDES[u_axis]
	var v: int = STRIDES[v_axis]
	var ahead: int = STRIDES[axis] if positive else -STRIDES[axis]
	var faces: PackedInt32Array = _faces
	for at: int in exposed:
		faces[at] = cells[at] | (_ambient_occlusion(cells, at + ahead, u, v) << 8)
	var normal: Vector3 = Vector3.ZERO
	normal[axis] = 1.0 if positive else -1.0
	for at: int in exposed:
		var face: int = faces[at]
		if face == 0:
			continue
		# Faces merge only along an axis in which their shading is constant.
		var width: int = 1
		if (face >> 8) & 0x33 == (face >> 10) & 0x33:
			while faces[at + width * u] == face:
				width += 1
		var height: int = 1
		if (face >> 8) & 15 == face >> 12:
			while _has_run(at + height * v, u, width, face):
				height += 1
		for row: int in range(at, at + height * v, v):
			for place: int in range(row, row + width * u, u):
				faces[place] = 0
		var across: Vector3 = Vector3.ZERO
		var along: Vector3 = Vector3.ZERO
		across[u_axis] = width
		along[v_axis] = height
		@warning_ignore("integer_division")
		var cell: Vector3 = Vector3(at % PADDED, at / (PADDED * PADDED), at / PADDED % PADDED)
		_add_quad(cell - Vector3.ONE + normal.maxf(0.0), across, along, normal, face)


## Returns the light at a face's four corners, two bits each, from the neighbours of the cell in
## front of the face.
static func _ambient_occlusion(cells: PackedByteArray, front: int, u: int, v: int) -> int:
	var left: int = int(cells[front - u] == 0)
	var right: int = int(cells[front + u] == 0)
	var low: int = int(cells[front - v] == 0)
	var high: int = int(cells[front + v] == 0)
	var shade: int = left + low + (int(cells[front - u - v] == 0) & (left | low))
	shade |= (right + low + (int(cells[front + u - v] == 0) & (right | low))) << 2
	shade |= (left + high + (int(cells[front - u + v] == 0) & (left | high))) << 4
	return shade | ((right + high + (int(cells[front + u + v] == 0) & (right | high))) << 6)


func _has_run(first: int, step: int, count: int, face: int) -> bool:
	for at: int in range(first, first + count * step, step):
		if _faces[at] != face:
			return false
	return true


func _add_quad(
	corner: Vector3, across: Vector3, along: Vector3, normal: Vector3, face: int
) -> void:
	var first: int = _vertices.size()
	var color: Color = _palette[face & 255]
	_vertices.append(corner)
	_vertices.append(corner + across)
	_vertices.append(corner + along)
	_vertices.append(corner + across + along)
	for shift: int in range(8, 16, 2):
		_normals.append(normal)
		_colors.append(Color(color * LIGHTS[(face >> shift) & 3], 1.0))
	# Front faces are clockwise, and the diagonal joins the brighter pair.
	var second: int = first + (1 if along.cross(across).dot(normal) > 0.0 else 2)
	var fourth: int = 2 * first + 3 - second
	if ((face >> 8) & 3) + (face >> 14) >= ((face >> 10) & 3) + ((face >> 12) & 3):
		_indices.append_array([first, second, first + 3, first, first + 3, fourth])
	else:
		_indices.append_array([second, first + 3, fourth, second, fourth, first])
