extends RefCounted
## A* over a blocky world's cells in GDScript, for a walker of one cell by two. It goes in eight
## directions, steps up one cell and drops three, with the costs and the greed of `find_path`.

const GREED: float = 1.2
const HEIGHT_COST: float = 0.25
const MAX_DROP: int = 3
const DIRECTIONS: Array[Vector3i] = [
	Vector3i(1, 0, 0),
	Vector3i(-1, 0, 0),
	Vector3i(0, 0, 1),
	Vector3i(0, 0, -1),
	Vector3i(1, 0, 1),
	Vector3i(1, 0, -1),
	Vector3i(-1, 0, 1),
	Vector3i(-1, 0, -1),
]

var _world: VoxelWorld
var _solid: Dictionary[Vector3i, bool] = {}
## A binary heap of the open cells, with the estimate of each in `w`.
var _open: PackedVector4Array = []


func _init(world: VoxelWorld) -> void:
	_world = world


## Returns the cells that the feet go through, or none.
func find(from: Vector3i, to: Vector3i, max_cells: int) -> Array[Vector3i]:
	var costs: Dictionary[Vector3i, float] = {from: 0.0}
	var parents: Dictionary[Vector3i, Vector3i] = {}
	var closed: Dictionary[Vector3i, bool] = {}
	_push(Vector4(from.x, from.y, from.z, 0.0))
	while _open and closed.size() < max_cells and not closed.has(to):
		var cell: Vector3i = _pop()
		if closed.has(cell):
			continue
		closed[cell] = true
		for direction: Vector3i in DIRECTIONS:
			var next: Vector3i = _step(cell, direction)
			var cost: float = costs[cell] + direction.length() + HEIGHT_COST * absi(next.y - cell.y)
			if not closed.has(next) and cost < costs.get(next, INF):
				costs[next] = cost
				parents[next] = cell
				_push(Vector4(next.x, next.y, next.z, cost + GREED * _distance(next, to)))
	var path: Array[Vector3i] = []
	if closed.has(to):
		path.append(to)
		while path[-1] != from:
			path.append(parents[path[-1]])
	path.reverse()
	return path


## Returns where a step ends, or the cell itself if it cannot be made.
func _step(cell: Vector3i, direction: Vector3i) -> Vector3i:
	var next: Vector3i = cell + direction
	if not _passes(cell, direction):
		var above: Vector3i = cell + Vector3i.UP
		if not _fits(above) or not _passes(above, direction):
			return cell
		next.y += 1
	while not _is_solid(next + Vector3i.DOWN):
		next.y -= 1
		if cell.y - next.y > MAX_DROP:
			return cell
	return next


func _passes(cell: Vector3i, direction: Vector3i) -> bool:
	if not _fits(cell + direction):
		return false
	if direction.x == 0 or direction.z == 0:
		return true
	return _fits(cell + Vector3i(direction.x, 0, 0)) and _fits(cell + Vector3i(0, 0, direction.z))


func _fits(cell: Vector3i) -> bool:
	return not _is_solid(cell) and not _is_solid(cell + Vector3i.UP)


func _is_solid(cell: Vector3i) -> bool:
	if not _solid.has(cell):
		_solid[cell] = _world.get_voxel(cell) != 0
	return _solid[cell]


static func _distance(from: Vector3i, to: Vector3i) -> float:
	var left: Vector3i = (to - from).abs()
	return maxi(left.x, left.z) + 0.41421 * mini(left.x, left.z) + HEIGHT_COST * left.y


func _push(item: Vector4) -> void:
	var at: int = _open.size()
	_open.append(item)
	while at > 0 and _open[(at - 1) >> 1].w > item.w:
		_open[at] = _open[(at - 1) >> 1]
		at = (at - 1) >> 1
	_open[at] = item


func _pop() -> Vector3i:
	var first: Vector4 = _open[0]
	var last: Vector4 = _open[-1]
	var count: int = _open.size() - 1
	var at: int = 0
	while 2 * at + 1 < count:
		var child: int = 2 * at + 1
		child += int(child + 1 < count and _open[child + 1].w < _open[child].w)
		if _open[child].w >= last.w:
			break
		_open[at] = _open[child]
		at = child
	_open[at] = last
	_open.resize(count)
	return Vector3i(int(first.x), int(first.y), int(first.z))
