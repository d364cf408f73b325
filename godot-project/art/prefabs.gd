extends SceneTree
## Builds the overworld's prefabs, and saves them beside its recipe. Each faces north.

## Quarter turns that take a block's -z side to each point of the compass.
enum { NORTH, WEST, SOUTH, EAST }

const Builder = preload("res://addons/quarry/presets/player/builder.gd")
const Plot = preload("res://art/plot.gd")

var _random: RandomNumberGenerator = RandomNumberGenerator.new()


func _initialize() -> void:
	_random.seed = 1
	_house(7, 7, &"plaster", &"thatch").save("cottage")
	_house(11, 7, &"planks", &"roof").save("longhouse")
	_chapel().save("chapel")
	_well().save("well")
	_field().save("field")
	_lamp().save("lamp")
	_ruin().save("ruin", true)
	_acacia().save("acacia")
	_palm().save("palm")
	quit()


## Builds a timber-framed house whose walls start one cell in, under the eaves.
func _house(width: int, depth: int, wall: StringName, roof: StringName) -> Plot:
	var plot: Plot = Plot.new(Vector3i(width + 2, 7 + depth / 2, depth + 2))
	plot.fill(Vector3i(1, 0, 1), Vector3i(width, 1, depth), &"planks")
	plot.walls(Vector3i(1, 0, 1), Vector3i(width, 2, depth), &"cobblestone")
	plot.walls(Vector3i(1, 2, 1), Vector3i(width, 2, depth), wall)
	var door: int = width / 2 + 1
	for z: int in [1, depth]:
		plot.fill(Vector3i(1, 4, z), Vector3i(width, 1, 1), &"log", Builder.LOG_AXES[0])
		for x: int in range(2 + door % 2, width, 2):
			plot.put(Vector3i(x, 2, z), &"window")
	for x: int in [1, width]:
		plot.fill(Vector3i(x, 4, 2), Vector3i(1, 1, depth - 2), &"log", Builder.LOG_AXES[2])
		plot.fill(Vector3i(x, 2, 3), Vector3i(1, 1, depth - 4), &"window")
		for z: int in [1, depth]:
			plot.fill(Vector3i(x, 1, z), Vector3i(1, 3, 1), &"log")
	_gable_roof(plot, Vector3i(1, 4, 1), Vector2i(width, depth), wall, roof)
	plot.fill(Vector3i(2, 5, depth - 1), Vector3i(1, 2 + depth / 2, 1), &"brick")
	_doorway(plot, Vector3i(door, 1, 1))
	plot.chest(Vector3i(2, 1, depth - 1), NORTH, {&"planks": 8.0, &"coal_ore": 2.0})
	plot.put(Vector3i(width - 1, 1, depth - 1), &"barrel")
	plot.put(Vector3i(width - 1, 2, depth - 1), &"lantern")
	plot.put(Vector3i(width - 1, 1, 3), &"plank_stairs", EAST)
	return plot


## Builds a roof whose ridge runs along x, over walls whose top course starts at a cell.
func _gable_roof(
	plot: Plot, from: Vector3i, walls: Vector2i, gable: StringName, roof: StringName
) -> void:
	var length: Vector3i = Vector3i(walls.x + 2, 1, 1)
	var courses: int = walls.y / 2 + 1
	for course: int in courses:
		plot.fill(from + Vector3i(-1, course, course - 1), length, roof, Builder.YAWS[SOUTH])
		plot.fill(from + Vector3i(-1, course, walls.y - course), length, roof, Builder.YAWS[NORTH])
		for x: int in [0, walls.x - 1] if course > 0 else []:
			plot.fill(
				from + Vector3i(x, course, course), Vector3i(1, 1, walls.y - 2 * course), gable
			)
	plot.fill(from + Vector3i(-1, courses - 1, courses - 1), length, &"planks")
	plot.fill(from + Vector3i(-1, courses, courses - 1), length, roof + "_slab")


## Puts an open door in a north wall, with a step and a torch.
func _doorway(plot: Plot, at: Vector3i) -> void:
	plot.put(at, &"door_lower_open", WEST)
	plot.put(at + Vector3i.UP, &"door_upper_open", WEST)
	plot.put(at + Vector3i(0, -1, -1), &"cobblestone_stairs", SOUTH)
	plot.put(at + Vector3i(1, 1, -1), &"wall_torch", SOUTH)


func _chapel() -> Plot:
	var plot: Plot = Plot.new(Vector3i(15, 17, 9))
	plot.fill(Vector3i(1, 0, 1), Vector3i(9, 1, 7), &"cobblestone")
	plot.walls(Vector3i(1, 1, 1), Vector3i(9, 5, 7), &"cobblestone")
	_gable_roof(plot, Vector3i(1, 5, 1), Vector2i(9, 7), &"cobblestone", &"roof")
	for x: int in [3, 5, 7]:
		plot.put(Vector3i(x, 1, 5), &"plank_stairs", EAST)
		plot.fill(Vector3i(x, 2, 7), Vector3i(1, 2, 1), &"red_glass")
		plot.fill(Vector3i(x, 2, 1), Vector3i(1, 2, 1), &"red_glass" if x != 5 else &"cobblestone")
	_doorway(plot, Vector3i(5, 1, 1))
	plot.put(Vector3i(2, 2, 4), &"wall_torch", WEST)

	plot.fill(Vector3i(9, 0, 2), Vector3i(5, 11, 5), &"cobblestone")
	plot.fill(Vector3i(10, 1, 3), Vector3i(3, 9, 3), &"air")
	plot.fill(Vector3i(9, 1, 4), Vector3i(1, 2, 1), &"air")
	plot.fill(Vector3i(11, 1, 3), Vector3i(1, 10, 1), &"ladder")
	plot.walls(Vector3i(9, 11, 2), Vector3i(5, 1, 5), &"fence")
	for corner: int in 4:
		plot.fill(
			Vector3i(9 + corner % 2 * 4, 11, 2 + corner / 2 * 4), Vector3i(1, 3, 1), &"cobblestone"
		)
	plot.put(Vector3i(11, 11, 5), &"lantern")
	_gable_roof(plot, Vector3i(9, 13, 2), Vector2i(5, 5), &"plaster", &"roof")
	return plot


func _well() -> Plot:
	var plot: Plot = Plot.new(Vector3i(9, 6, 9))
	plot.disc(Vector3i(4, 0, 4), 4.6, &"path")
	plot.fill(Vector3i(3, 0, 3), Vector3i(3, 2, 3), &"cobblestone")
	plot.put(Vector3i(4, 1, 4), &"air")
	plot.put(Vector3i(4, 1, 4), &"water")
	for x: int in [3, 5]:
		plot.fill(Vector3i(x, 2, 4), Vector3i(1, 2, 1), &"fence")
	plot.fill(Vector3i(3, 4, 3), Vector3i(3, 1, 1), &"roof", Builder.YAWS[SOUTH])
	plot.fill(Vector3i(3, 4, 4), Vector3i(3, 1, 1), &"planks")
	plot.fill(Vector3i(3, 4, 5), Vector3i(3, 1, 1), &"roof", Builder.YAWS[NORTH])
	plot.fill(Vector3i(3, 5, 4), Vector3i(3, 1, 1), &"roof_slab")
	plot.put(Vector3i(3, 2, 3), &"lantern")
	plot.put(Vector3i(6, 1, 5), &"barrel")
	return plot


func _field() -> Plot:
	var plot: Plot = Plot.new(Vector3i(11, 2, 9))
	plot.fill(Vector3i.ZERO, Vector3i(11, 1, 9), &"grass")
	plot.fill(Vector3i(1, 0, 1), Vector3i(9, 1, 7), &"soil")
	plot.walls(Vector3i.UP, Vector3i(11, 1, 9), &"fence")
	for z: int in range(1, 8):
		for x: int in range(1, 10):
			plot.put(Vector3i(x, 1, z), &"wheat_4" if _random.randf() < 0.8 else &"wheat_3")
	plot.fill(Vector3i(5, 1, 0), Vector3i(1, 1, 8), &"air")
	plot.fill(Vector3i(5, 0, 0), Vector3i(1, 1, 8), &"path")
	return plot


func _lamp() -> Plot:
	var plot: Plot = Plot.new(Vector3i(1, 5, 1))
	plot.put(Vector3i.ZERO, &"cobblestone")
	plot.fill(Vector3i.UP, Vector3i(1, 3, 1), &"fence")
	plot.put(Vector3i.UP * 4, &"lantern")
	return plot


## Builds a vaulted hall, whose every cell is pasted, with a doorway into the rock on each side.
func _ruin() -> Plot:
	var plot: Plot = Plot.new(Vector3i(19, 9, 19))
	for index: int in 19 * 9 * 19:
		var at: Vector3i = Vector3i(index % 19, index / 361, index / 19 % 19)
		var offset: Vector3i = (at - Vector3i(9, 0, 9)).abs()
		var inward: int = 9 - maxi(offset.x, offset.z)
		var is_room: bool = at.y > 0 and inward > 0 and at.y < mini(4 + inward, 8)
		var is_doorway: bool = at.y > 0 and at.y < 4 and mini(offset.x, offset.z) < 2
		var is_pillar: bool = offset.x == 4 and offset.z == 4
		if is_pillar or not (is_room or is_doorway):
			plot.put(at, &"mossy_cobblestone" if _random.randf() < 0.4 else &"cobblestone")
		elif at.y == 1 and inward < 3 and not is_doorway and _random.randf() < 0.2:
			plot.put(
				at, [&"mossy_cobblestone", &"cobblestone_slab", &"mushroom"][_random.randi() % 3]
			)
	plot.fill(Vector3i(7, 1, 7), Vector3i(5, 1, 5), &"cobblestone_slab")
	plot.fill(Vector3i(8, 1, 8), Vector3i(3, 1, 3), &"mossy_cobblestone")
	plot.chest(Vector3i(9, 2, 9), NORTH, {&"gold_ore": 6.0, &"iron_ore": 10.0})
	plot.put(Vector3i(9, 7, 9), &"blue_lamp")
	for z: int in [5, 13]:
		plot.put(Vector3i(6, 3, z), &"wall_torch", WEST)
		plot.put(Vector3i(12, 3, z), &"wall_torch", EAST)
	return plot


func _acacia() -> Plot:
	var plot: Plot = Plot.new(Vector3i(13, 9, 13))
	plot.fill(Vector3i(6, 0, 6), Vector3i(1, 4, 1), &"log")
	plot.disc(Vector3i(8, 7, 7), 4.2, &"leaves")
	plot.disc(Vector3i(8, 8, 7), 2.5, &"leaves")
	plot.disc(Vector3i(3, 5, 4), 2.9, &"leaves")
	plot.disc(Vector3i(3, 6, 4), 1.5, &"leaves")
	for bough: Vector3i in [
		Vector3i(7, 3, 6),
		Vector3i(7, 4, 7),
		Vector3i(8, 5, 7),
		Vector3i(5, 2, 6),
		Vector3i(4, 3, 5)
	]:
		plot.fill(bough, Vector3i(1, 2, 1), &"log")
	for joint: Vector3i in [Vector3i(7, 5, 6), Vector3i(5, 3, 5)]:
		plot.put(joint, &"log")
	return plot


func _palm() -> Plot:
	var plot: Plot = Plot.new(Vector3i(11, 10, 11))
	plot.fill(Vector3i(5, 0, 5), Vector3i(1, 5, 1), &"log")
	plot.fill(Vector3i(6, 4, 5), Vector3i(1, 4, 1), &"log")
	var crown: Vector3i = Vector3i(6, 8, 5)
	plot.disc(crown, 1.5, &"palm_leaves")
	plot.put(crown + Vector3i.UP, &"palm_leaves")
	for way: Vector3i in [Vector3i.LEFT, Vector3i.RIGHT, Vector3i.FORWARD, Vector3i.BACK]:
		for frond: Vector3i in [way * 2, way * 3, way * 3 + Vector3i.DOWN, way * 4 + Vector3i.DOWN]:
			plot.put(crown + frond, &"palm_leaves")
		var side: Vector3i = Vector3i(way.z, 0, -way.x)
		plot.put(crown + way * 2 + side, &"palm_leaves")
		plot.fill(crown + (way + side) * 2 + Vector3i.DOWN, Vector3i(1, 2, 1), &"palm_leaves")
	return plot
