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


## Returns the block that builds a type: a whole door for its half, and a torch for one on a wall.
static func item_of(type_name: StringName) -> StringName:
	if type_name.trim_suffix(OPEN) in DOOR_HALVES:
		return DOOR_HALVES[0]
	return &"torch" if type_name == &"wall_torch" else type_name


## Returns the type of a cell's block, or null if it is air or not in the world's `catalog`.
func type_at(cell: Vector3i) -> VoxelType:
	return _type_of(_world.get_voxel(cell))


func name_at(cell: Vector3i) -> StringName:
	return _world.get_type_name(_world.get_voxel(cell))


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
## Returns false if the world has no such type or no room for it, or if it would wall in one of some
## [param walkers].
func place(type_name: StringName, hit: Dictionary, gaze: Vector3, walkers: Array = []) -> bool:
	var id: int = _world.find_type(type_name)
	if id <= 0:
		return false
	var cell: Vector3i = hit.adjacent_cell
	var type: VoxelType = _type_of(id)
	var is_door: bool = type_name == DOOR_HALVES[0]
	var is_in_way: bool = not type or type.collidable and not type.climbable
	for part: Vector3i in [cell, cell + Vector3i.UP] if is_door else [cell]:
		if hit.inside or not _is_free(part) or is_in_way and walkers.any(_is_in.bind(part)):
			return false
	if is_door:
		put_door(cell, turns_towards(-gaze))
	elif type_name == &"torch" and _is_wall(hit) and _world.find_type(&"wall_torch") > 0:
		put(cell, &"wall_torch", YAWS[turns_towards(-hit.normal)])
	else:
		put(cell, type_name, _orientation_for(type, hit, gaze) if type else 0)
	return true


## Strikes a block. If it is half of a door and breaks, the other half goes too.
func strike(cell: Vector3i, power: float = 1.0) -> VoxelEdit:
	var door: Array[Vector3i] = door_at(cell)
	var edit: VoxelEdit = _world.strike(cell, power)
	if edit.removed and door.size() > 1:
		_world.set_voxel(door[1], 0)
	return edit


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


func _orientation_for(type: VoxelType, hit: Dictionary, gaze: Vector3) -> int:
	var normal: Vector3 = hit.normal
	match type.shape:
		_ when type.type_name == &"log":
			return LOG_AXES[normal.abs().max_axis_index()]
		VoxelType.SHAPE_SLAB, VoxelType.SHAPE_STAIRS, VoxelType.SHAPE_RAMP:
			var middle: Vector3 = _world.map_to_global(hit.adjacent_cell)
			var is_high: bool = hit.position.y > middle.y if _is_wall(hit) else normal.y < 0.0
			return (FLIPPED_YAWS if is_high else YAWS)[turns_towards(gaze)]
		VoxelType.SHAPE_PANEL:
			return YAWS[turns_towards(-normal if _is_wall(hit) else gaze)]
		VoxelType.SHAPE_BOXES:
			return YAWS[turns_towards(-gaze)]
	return 0


func _type_of(id: int) -> VoxelType:
	var types: Array = _world.catalog.types if _world.catalog else []
	# A saved world may have types that the catalog has lost.
	return types[id - 1] if id > 0 and id <= types.size() else null


func _is_wall(hit: Dictionary) -> bool:
	return absf(hit.normal.y) < 0.5


func _is_in(walker: VoxelWalker, cell: Vector3i) -> bool:
	var body := AABB(walker.global_position - walker.size * Vector3(0.5, 0.0, 0.5), walker.size)
	var block: AABB = AABB(_world.map_to_global(cell), Vector3.ZERO).grow(0.49 * _world.voxel_size)
	return body.intersects(block)


func _is_free(cell: Vector3i) -> bool:
	var type: VoxelType = type_at(cell)
	return type.replaceable if type else _world.get_voxel(cell) == 0
