extends RefCounted
## Digs a gorge, and builds a bridge over it and a tower beside it.

## The y of the first cell above the ground.
const LEVEL: int = 8
## The cell at the centre of the tower's base.
const TOWER: Vector3i = Vector3i(-38, LEVEL, -13)

var _world: VoxelWorld
var _built: Dictionary[Vector3i, bool] = {}


func _init(world: VoxelWorld) -> void:
	_world = world


## Builds the level, and returns the cells of the bridge and the tower.
func build() -> Array[Vector3i]:
	var bends: Array[float] = [40.0, 10.0, 0.0, 0.0, -8.0, -30.0]
	for at: int in bends.size() - 1:
		var from: Vector3 = Vector3(bends[at], LEVEL, 80.0 * at - 200.0)
		_world.carve_capsule(from, Vector3(bends[at + 1], LEVEL, from.z + 80.0), 20.0)
	_build_bridge()
	_build_tower()
	return _built.keys()


func _fill(from: Vector3i, size: Vector3i, type_name: StringName) -> void:
	var type: int = _world.find_type(type_name)
	for y: int in size.y:
		for z: int in size.z:
			for x: int in size.x:
				_world.set_voxel(from + Vector3i(x, y, z), type)
				_built[from + Vector3i(x, y, z)] = true


func _build_bridge() -> void:
	_fill(Vector3i(-24, LEVEL, -2), Vector3i(49, 1, 5), &"planks")
	for z: int in [-2, 2]:
		_fill(Vector3i(-24, LEVEL + 2, z), Vector3i(49, 1, 1), &"planks")
		for x: int in range(-24, 25, 4):
			_fill(Vector3i(x, LEVEL + 1, z), Vector3i(1, 2, 1), &"log")
	for x: int in [-26, 21]:
		_fill(Vector3i(x, LEVEL - 4, -3), Vector3i(6, 4, 7), &"brick")
	_fill(Vector3i(-1, LEVEL - 22, -1), Vector3i(3, 20, 3), &"brick")
	_fill(Vector3i(-1, LEVEL - 2, -2), Vector3i(3, 1, 5), &"brick")
	_fill(Vector3i(-2, LEVEL - 1, -2), Vector3i(5, 1, 5), &"brick")


func _build_tower() -> void:
	for corner: Vector3i in [
		Vector3i(-3, 0, -3), Vector3i(2, 0, -3), Vector3i(-3, 0, 2), Vector3i(2, 0, 2)
	]:
		_fill(TOWER + corner - Vector3i.UP * 2, Vector3i(2, 9, 2), &"brick")
	for y: int in range(6, 28):
		var reach: int = 4 if y > 23 else 3
		for z: int in range(-reach, reach + 1):
			for x: int in range(-reach, reach + 1):
				var type_name: StringName = _tower_type(Vector3i(x, y, z), reach)
				if type_name:
					_fill(TOWER + Vector3i(x, y, z), Vector3i.ONE, type_name)


func _tower_type(cell: Vector3i, reach: int) -> StringName:
	var from_middle: int = mini(absi(cell.x), absi(cell.z))
	if maxi(absi(cell.x), absi(cell.z)) < reach:
		return &"planks" if cell.y in [6, 24] else &""
	if cell.y == 27:
		return &"brick" if from_middle % 2 == 0 else &""
	return (
		&"glass" if from_middle == 0 and cell.y in [9, 10, 11, 14, 15, 16, 19, 20, 21] else &"brick"
	)
