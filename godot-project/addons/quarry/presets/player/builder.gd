extends RefCounted
## Places the blocks of the presets' catalog as a player means them, and works their doors.

## The orientation for each quarter turn about y, anticlockwise from above. At 0 a block's -z side
## is to the north.
const YAWS: Array[int] = [0, 16, 10, 22]
## The same, for a block that is upside down.
const FLIPPED_YAWS: Array[int] = [2, 20, 8, 18]
## The orientation of a log that lies along x, y and z.
const LOG_AXES: Array[int] = [1, 0, 4]
const DOOR_HALVES: Array[String] = ["door_lower", "door_upper"]
const OPEN: String = "_open"

var _world: VoxelWorld


func _init(world: VoxelWorld) -> void:
	_world = world


## Returns how many quarter turns about y take -z nearest to a direction.
static func turns_towards(direction: Vector3) -> int:
	return posmod(roundi(atan2(-direction.x, -direction.z) / (PI / 2.0)), 4)


func type_at(cell: Vector3i) -> VoxelType:
	var type: int = _world.get_voxel(cell)
	var types: Array[VoxelType] = _world.catalog.types
	# A saved world may have types that the catalog has lost.
	return types[type - 1] if type > 0 and type <= types.size() else null


func name_at(cell: Vector3i) -> StringName:
	var type: VoxelType = type_at(cell)
	return type.type_name if type else &""


## Sets a block by its type's name.
func put(cell: Vector3i, type_name: StringName, orientation: int = 0) -> void:
	_world.set_voxel(cell, _world.find_type(type_name), -1, orientation)


## Sets a box of blocks by their type's name.
func fill(from: Vector3i, size: Vector3i, type_name: StringName, orientation: int = 0) -> void:
	var types: PackedInt32Array = []
	var orientations: PackedByteArray = []
	types.resize(size.x * size.y * size.z)
	types.fill(_world.find_type(type_name))
	orientations.resize(types.size())
	orientations.fill(orientation)
	_world.set_voxels(from, size, types, orientations)


## Places a block at a ray hit, turned to suit the surface and the direction of the [param gaze].
func place(type_name: StringName, hit: Dictionary, gaze: Vector3) -> void:
	var cell: Vector3i = hit.adjacent_cell
	var normal: Vector3 = hit.normal
	var is_wall: bool = absf(normal.y) < 0.5
	var is_high: bool = hit.position.y > _world.map_to_global(cell).y if is_wall else normal.y < 0.0
	var turns: int = turns_towards(gaze)
	if not _is_free(cell):
		return
	match _world.catalog.types[_world.find_type(type_name) - 1].shape:
		_ when type_name == DOOR_HALVES[0]:
			put_door(cell, (turns + 2) % 4)
		_ when type_name == &"torch" and is_wall:
			put(cell, &"wall_torch", YAWS[turns_towards(-normal)])
		_ when type_name == &"log":
			put(cell, type_name, LOG_AXES[normal.abs().max_axis_index()])
		VoxelType.SHAPE_SLAB, VoxelType.SHAPE_STAIRS, VoxelType.SHAPE_RAMP:
			put(cell, type_name, (FLIPPED_YAWS if is_high else YAWS)[turns])
		VoxelType.SHAPE_PANEL:
			put(cell, type_name, YAWS[turns_towards(-normal) if is_wall else turns])
		VoxelType.SHAPE_BOXES:
			put(cell, type_name, YAWS[(turns + 2) % 4])
		_:
			put(cell, type_name)


## Puts a closed door in a cell and the one above it, if that is free.
func put_door(cell: Vector3i, turns: int) -> void:
	if _is_free(cell + Vector3i.UP):
		for half: int in 2:
			put(cell + Vector3i.UP * half, DOOR_HALVES[half], YAWS[turns])


## Returns the cells of the door that has a half in a cell, or none.
func door_at(cell: Vector3i) -> Array[Vector3i]:
	var half: int = DOOR_HALVES.find(name_at(cell).trim_suffix(OPEN))
	if half < 0:
		return []
	var other: Vector3i = cell + (Vector3i.DOWN if half else Vector3i.UP)
	var cells: Array[Vector3i] = [cell]
	if name_at(other).begins_with(DOOR_HALVES[1 - half]):
		cells.append(other)
	return cells


## Opens or closes a door. An open door is a quarter turn on, and of a type with mirrored textures,
## so that its hinges stay where they were.
func swing_door(cell: Vector3i) -> void:
	for half: Vector3i in door_at(cell):
		var old: String = name_at(half)
		var is_open: bool = old.ends_with(OPEN)
		var turns: int = YAWS.find(_world.get_orientation(half)) + (-1 if is_open else 1)
		put(half, old.trim_suffix(OPEN) if is_open else old + OPEN, YAWS[posmod(turns, 4)])


func _is_free(cell: Vector3i) -> bool:
	var type: VoxelType = type_at(cell)
	return type.replaceable if type else _world.get_voxel(cell) == 0
