extends RefCounted
## A reference model of a few sample boxes of a world. Each is a plain array of types, edited by the
## rules in the manual, against which the real world is compared.

## The type of a cell that the rules cannot predict. The next [method compare] adopts the real
## value.
const UNKNOWN: int = -1
const SIDE: int = 16
const SIZE: Vector3i = Vector3i.ONE * SIDE
const LIMIT: int = 1 << 28

var samples: Array[CellBox] = []
## The cells of the last exported region.
var copied: CellBox
var world_size: Vector2i
## Whether collapse has ever been enabled, in which case any cell may have become air.
var may_collapse: bool = false
## Whether the lowest layer is bedrock, which no edit changes.
var has_bedrock: bool = true

var _bottom: int
var _top: int


## A box of cells, with a type for each: x fastest, then z, then y.
class CellBox:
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


## Places the sample boxes across chunk corners: at the ground, the bottom, the top and the
## coordinate limit.
func _init(bottom: int, top: int, ground: int) -> void:
	_bottom = bottom
	_top = top
	for from: Vector3i in [
		Vector3i(-8, ground - 8, -8),
		Vector3i(4088, bottom - 3, -3080),
		Vector3i(-40, top - 12, 24),
		Vector3i(LIMIT - SIDE, -8, -LIMIT),
	]:
		samples.append(CellBox.new(from, SIZE))
		samples[-1].types.fill(UNKNOWN)


## Fills the samples with flat ground below y = 0. With any other recipe they start as unknown.
func fill_flat(stone: int, bedrock: int) -> void:
	for sample: CellBox in samples:
		sample.types.clear()
		for y: int in range(sample.from.y, sample.from.y + SIDE):
			var layer: PackedInt32Array = []
			layer.resize(SIDE * SIDE)
			layer.fill(bedrock if y == _bottom else stone * int(y > _bottom and y < 0))
			sample.types.append_array(layer)


func type_at(sample: CellBox, cell: Vector3i) -> int:
	return sample.types[sample.index_of(cell)] if _is_in_world(cell) else 0


## Sets each cell of a box to the type that `rule(cell, old_type)` returns.
func write(sample: CellBox, from: Vector3i, size: Vector3i, rule: Callable) -> void:
	var low: Vector3i = from.max(sample.from)
	var high: Vector3i = (from + size).min(sample.from + sample.size)
	for y: int in range(maxi(low.y, _bottom + int(has_bedrock)), high.y):
		for z: int in range(low.z, high.z):
			for x: int in range(low.x, high.x):
				var cell: Vector3i = Vector3i(x, y, z)
				if _is_in_world(cell):
					var index: int = sample.index_of(cell)
					sample.types[index] = rule.call(cell, sample.types[index])


func copy(sample: CellBox, from: Vector3i, size: Vector3i) -> void:
	copied = CellBox.new(from, size)
	for index: int in copied.types.size():
		copied.types[index] = type_at(sample, copied.cell_at(index))


## Remaps type ids after the catalog is reordered. `ids` maps each old id to its new one.
func renumber(ids: PackedInt32Array) -> void:
	for sample: CellBox in samples + ([copied] if copied else []):
		for index: int in sample.types.size():
			if sample.types[index] > 0:
				sample.types[index] = ids[sample.types[index]]


## Compares a sample with the types `found` in the world. Returns a description of the first
## difference, or an empty string.
func compare(sample: CellBox, found: PackedInt32Array) -> String:
	if found == sample.types and not world_size:
		return ""
	for index: int in sample.types.size():
		var cell: Vector3i = sample.cell_at(index)
		var wanted: int = sample.types[index]
		if world_size and not _is_in_world(cell):
			wanted = 0
		elif wanted == UNKNOWN or (may_collapse and found[index] == 0):
			wanted = found[index]
			sample.types[index] = wanted
		if found[index] != wanted:
			return "cell %s is %d, and should be %d" % [cell, found[index], wanted]
	return ""


func _is_in_world(cell: Vector3i) -> bool:
	var is_in_height_range: bool = cell.y >= _bottom and cell.y < _top
	return (
		is_in_height_range
		and _is_within_side(cell.x, world_size.x)
		and _is_within_side(cell.z, world_size.y)
	)


static func _is_within_side(at: int, side: int) -> bool:
	return side == 0 or (at >= -(side >> 1) and at < side - (side >> 1))
