extends RefCounted
## What a few plots of a world should hold: a plain array of types for each, edited by the rules
## that the manual gives.

## A cell whose type those rules leave open, until the next audit reads it.
const OPEN: int = -1
const SIDE: int = 16
const SIZE: Vector3i = Vector3i.ONE * SIDE
const LIMIT: int = 1 << 28

var plots: Array[Plot] = []
## The cells that were last exported.
var copied: Plot
var world_size: Vector2i
## Whether collapse has been on, so that any cell may have become air.
var may_fall: bool = false

var _bottom: int
var _top: int


class Plot:
	var from: Vector3i
	var size: Vector3i
	var types: PackedInt32Array

	func _init(first: Vector3i, sides: Vector3i) -> void:
		from = first
		size = sides
		types.resize(size.x * size.y * size.z)

	func index_of(cell: Vector3i) -> int:
		var at: Vector3i = cell - from
		return at.x + size.x * (at.z + size.z * at.y)

	func cell_at(index: int) -> Vector3i:
		@warning_ignore("integer_division")
		return from + Vector3i(index % size.x, index / (size.x * size.z), index / size.x % size.z)

	func encloses(first: Vector3i, sides: Vector3i) -> bool:
		return first.max(from) == first and (first + sides).min(from + size) == first + sides


## The plots lie over the corners of chunks: at the ground, the bottom, the top and the far edge.
func _init(bottom: int, top: int, ground: int) -> void:
	_bottom = bottom
	_top = top
	for from: Vector3i in [
		Vector3i(-8, ground - 8, -8),
		Vector3i(4088, bottom - 3, -3080),
		Vector3i(-40, top - 12, 24),
		Vector3i(LIMIT - SIDE, -8, -LIMIT),
	]:
		plots.append(Plot.new(from, SIZE))
		plots[-1].types.fill(OPEN)


## Fills in level ground below y = 0. Any other is left open.
func level(stone: int, bedrock: int) -> void:
	for plot: Plot in plots:
		plot.types.clear()
		for y: int in range(plot.from.y, plot.from.y + SIDE):
			var layer: PackedInt32Array = []
			layer.resize(SIDE * SIDE)
			layer.fill(bedrock if y == _bottom else stone * int(y > _bottom and y < 0))
			plot.types.append_array(layer)


func type_at(plot: Plot, cell: Vector3i) -> int:
	return plot.types[plot.index_of(cell)] if _is_in_world(cell) else 0


## Gives each cell of a box the type that `rule(cell, old_type)` has for it.
func write(plot: Plot, from: Vector3i, size: Vector3i, rule: Callable) -> void:
	var low: Vector3i = from.max(plot.from)
	var high: Vector3i = (from + size).min(plot.from + plot.size)
	for y: int in range(maxi(low.y, _bottom + 1), high.y):
		for z: int in range(low.z, high.z):
			for x: int in range(low.x, high.x):
				var cell: Vector3i = Vector3i(x, y, z)
				if _is_in_world(cell):
					var index: int = plot.index_of(cell)
					plot.types[index] = rule.call(cell, plot.types[index])


func copy(plot: Plot, from: Vector3i, size: Vector3i) -> void:
	copied = Plot.new(from, size)
	for index: int in copied.types.size():
		copied.types[index] = type_at(plot, copied.cell_at(index))


## Follows a catalog in another order, given the new id of each old one.
func renumber(ids: PackedInt32Array) -> void:
	for plot: Plot in plots + ([copied] if copied else []):
		for index: int in plot.types.size():
			if plot.types[index] > 0:
				plot.types[index] = ids[plot.types[index]]


## Holds a plot against what a world has there, and returns the first difference, if any.
func audit(plot: Plot, found: PackedInt32Array) -> String:
	if found == plot.types and not world_size:
		return ""
	for index: int in plot.types.size():
		var cell: Vector3i = plot.cell_at(index)
		var wanted: int = plot.types[index]
		if world_size and not _is_in_world(cell):
			wanted = 0
		elif wanted == OPEN or (may_fall and found[index] == 0):
			wanted = found[index]
			plot.types[index] = wanted
		if found[index] != wanted:
			return "cell %s is %d, and should be %d" % [cell, found[index], wanted]
	return ""


func _is_in_world(cell: Vector3i) -> bool:
	var is_level: bool = cell.y >= _bottom and cell.y < _top
	return is_level and _is_within(cell.x, world_size.x) and _is_within(cell.z, world_size.y)


static func _is_within(at: int, side: int) -> bool:
	return side == 0 or (at >= -(side >> 1) and at < side - (side >> 1))
