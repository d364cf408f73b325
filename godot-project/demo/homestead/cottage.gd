extends RefCounted
## Builds a cottage with a loft and a porch, and a fenced field beside it.

## Quarter turns that take a block's -z side to each point of the compass.
enum { NORTH, WEST, SOUTH, EAST }

const Builder = preload("res://addons/quarry/presets/player/builder.gd")

const WIDTH: int = 9
const DEPTH: int = 7
## The height of the beams on top of the walls.
const EAVES: int = 5

var _world: VoxelWorld
var _builder: Builder
var _site: Vector3i
var _random: RandomNumberGenerator = RandomNumberGenerator.new()


func _init(world: VoxelWorld, site: Vector3i) -> void:
	_world = world
	_builder = Builder.new(world)
	_site = site
	_random.seed = 1


func build() -> void:
	_fill(Vector3i(-16, 1, -6), Vector3i(36, 24, 30), &"air")
	_plant_meadow()
	_build_walls()
	_build_roof()
	_build_porch()
	_furnish()
	_build_field()


func _put(at: Vector3i, type_name: StringName, turns: int = NORTH) -> void:
	_builder.put(_site + at, type_name, Builder.YAWS[turns])


func _fill(from: Vector3i, size: Vector3i, type_name: StringName, orientation: int = 0) -> void:
	_builder.fill(_site + from, size, type_name, orientation)


func _plant_meadow() -> void:
	var plants: Array[StringName] = [
		&"tall_grass", &"tall_grass", &"tall_grass", &"poppy", &"daisy"
	]
	for plant: int in 900:
		var at: Vector3i = Vector3i(_random.randi_range(-36, 44), 1, _random.randi_range(-30, 44))
		if (
			_builder.name_at(_site + at + Vector3i.DOWN) == &"grass"
			and not _builder.name_at(_site + at)
		):
			_put(at, plants[plant % plants.size()])


func _build_walls() -> void:
	_fill(Vector3i.ZERO, Vector3i(WIDTH, 2, DEPTH), &"brick")
	_fill(Vector3i(0, 2, 0), Vector3i(WIDTH, EAVES - 2, DEPTH), &"planks")
	_fill(Vector3i(1, 1, 1), Vector3i(WIDTH - 2, 1, DEPTH - 2), &"planks")
	_fill(Vector3i(1, 2, 1), Vector3i(WIDTH - 2, EAVES - 2, DEPTH - 2), &"air")
	for z: int in [0, DEPTH - 1]:
		_fill(Vector3i(0, EAVES, z), Vector3i(WIDTH, 1, 1), &"log", Builder.LOG_AXES[0])
		for x: int in [0, WIDTH - 1]:
			_fill(Vector3i(x, 2, z), Vector3i(1, EAVES - 2, 1), &"log")
		for x: int in [2, WIDTH - 3]:
			_put(Vector3i(x, 3, z), &"window")
	for x: int in [0, WIDTH - 1]:
		_fill(Vector3i(x, EAVES, 1), Vector3i(1, 1, DEPTH - 2), &"log", Builder.LOG_AXES[2])
		_fill(Vector3i(x, 3, 2), Vector3i(1, 1, DEPTH - 4), &"window")
	_fill(Vector3i(4, 2, DEPTH - 1), Vector3i(1, 2, 1), &"air")
	_builder.put_door(_site + Vector3i(4, 2, DEPTH - 1), SOUTH)


func _build_roof() -> void:
	var length: Vector3i = Vector3i(WIDTH + 2, 1, 1)
	for course: int in 4:
		var y: int = EAVES + course
		_fill(Vector3i(-1, y, course - 1), length, &"roof", Builder.YAWS[SOUTH])
		_fill(Vector3i(-1, y, DEPTH - course), length, &"roof", Builder.YAWS[NORTH])
		for x: int in [0, WIDTH - 1]:
			if course > 0:
				_fill(Vector3i(x, y, course), Vector3i(1, 1, DEPTH - 2 * course), &"planks")
	_fill(Vector3i(-1, EAVES + 3, 3), length, &"planks")
	_fill(Vector3i(-1, EAVES + 4, 3), length, &"roof_slab")
	for x: int in [0, WIDTH - 1]:
		_put(Vector3i(x, EAVES + 2, 3), &"window")
	_fill(Vector3i(6, EAVES + 2, 1), Vector3i(1, 4, 1), &"brick")
	_put(Vector3i(6, EAVES + 6, 1), &"brick_slab")


func _build_porch() -> void:
	_fill(Vector3i(1, 1, DEPTH), Vector3i(WIDTH - 2, 1, 2), &"planks")
	_fill(Vector3i(3, 1, DEPTH + 2), Vector3i(3, 1, 1), &"brick_stairs")
	for x: int in [1, WIDTH - 2]:
		_put(Vector3i(x, 2, DEPTH), &"fence")
		_fill(Vector3i(mini(x, WIDTH - 3), 2, DEPTH + 1), Vector3i(2, 1, 1), &"fence")
	for x: int in [2, WIDTH - 3]:
		_put(Vector3i(x, 3, DEPTH + 1), &"lantern")
	for at: Vector3i in [Vector3i(WIDTH, 1, 5), Vector3i(WIDTH, 2, 5), Vector3i(WIDTH, 1, 6)]:
		_put(at, &"barrel")
	_fill(Vector3i(3, 1, DEPTH + 3), Vector3i(3, 1, 14), &"air")
	_fill(Vector3i(3, 0, DEPTH + 3), Vector3i(3, 1, 14), &"gravel")


func _furnish() -> void:
	_fill(Vector3i(1, EAVES, 1), Vector3i(3, 1, DEPTH - 2), &"plank_slab")
	_fill(Vector3i(4, 2, 1), Vector3i(1, EAVES - 1, 1), &"ladder")
	_put(Vector3i(WIDTH - 2, 2, 1), &"chest", SOUTH)
	_world.set_cell_data(_site + Vector3i(WIDTH - 2, 2, 1), {&"gold_ore": 3.0, &"log": 12.0})
	_put(Vector3i(1, 2, 2), &"plank_stairs", NORTH)
	_put(Vector3i(1, 2, 4), &"plank_stairs", SOUTH)
	_builder.put(_site + Vector3i(1, 2, 3), &"plank_slab", Builder.FLIPPED_YAWS[NORTH])
	_put(Vector3i(1, 3, 3), &"lantern")


func _build_field() -> void:
	var corner: Vector3i = Vector3i(-10, 1, 7)
	_fill(corner, Vector3i(10, 1, 9), &"fence")
	_fill(corner + Vector3i(1, 0, 1), Vector3i(8, 1, 7), &"air")
	_put(corner + Vector3i(9, 0, 5), &"air")
	_fill(corner + Vector3i(1, -1, 1), Vector3i(8, 1, 7), &"soil")
	for x: int in range(1, 9):
		for z: int in range(1, 8):
			_put(
				corner + Vector3i(x, 0, z),
				"wheat_%d" % clampi(5 - x / 2 - _random.randi() % 2, 1, 4)
			)
