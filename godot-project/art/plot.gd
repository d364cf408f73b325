extends RefCounted
## An empty box of cells to build in, which is then saved as one of the overworld's prefabs.

const Builder = preload("res://addons/quarry/presets/player/builder.gd")

const PRESETS: String = "res://addons/quarry/presets/"
## Where the box starts, well above the world's floor.
const CORNER: Vector3i = Vector3i(0, 64, 0)

var size: Vector3i

var _world: VoxelWorld = VoxelWorld.new()
var _builder: Builder = Builder.new(_world)


func _init(cells: Vector3i) -> void:
	size = cells
	_world.catalog = load(PRESETS + "catalog.tres")
	_world.recipe = VoxelRecipe.create_flat(0)


## Sets one block, with its -z side after some quarter turns about y.
func put(at: Vector3i, type_name: StringName, turns: int = 0) -> void:
	fill(at, Vector3i.ONE, type_name, Builder.YAWS[turns])


func fill(from: Vector3i, cells: Vector3i, type_name: StringName, orientation: int = 0) -> void:
	_builder.fill(CORNER + from, cells, type_name, orientation)


## Sets the four walls around a box.
func walls(from: Vector3i, cells: Vector3i, type_name: StringName) -> void:
	for z: int in [0, cells.z - 1]:
		fill(from + Vector3i.BACK * z, Vector3i(cells.x, cells.y, 1), type_name)
	for x: int in [0, cells.x - 1]:
		fill(from + Vector3i.RIGHT * x, Vector3i(1, cells.y, cells.z), type_name)


## Sets a level disc of blocks.
func disc(center: Vector3i, radius: float, type_name: StringName) -> void:
	for z: int in range(-int(radius), int(radius) + 1):
		var half: int = int(sqrt(radius * radius - z * z))
		fill(center + Vector3i(-half, 0, z), Vector3i(2 * half + 1, 1, 1), type_name)


## Puts a chest that holds some volume of each type, by name.
func chest(at: Vector3i, turns: int, contents: Dictionary) -> void:
	put(at, &"chest", turns)
	_world.set_cell_data(CORNER + at, contents)


func save(file_name: String, paste_air: bool = false) -> void:
	var prefab: VoxelPrefab = _world.copy_prefab(CORNER, size)
	prefab.paste_air = paste_air
	ResourceSaver.save(prefab, "%soverworld/%s.tres" % [PRESETS, file_name])
	_world.free()
