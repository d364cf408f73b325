extends RefCounted
## Base class for a group of related soak actions. An action is a Callable, possibly a coroutine,
## that makes up one step of the soak.

const Invalid = preload("res://eval/soak/invalid_values.gd")
const Rng = preload("res://eval/soak/rng.gd")
const Oracle = preload("res://eval/soak/oracle.gd")
const Checker = preload("res://eval/soak/checker.gd")
const WorldFixture = preload("res://eval/soak/world_fixture.gd")
const Context = preload("res://eval/soak/context.gd")

## The probability that a valid call or assignment is preceded by an invalid one.
const INVALID_CHANCE: float = 0.35
const BOOLEANS: Array = [[false, true], []]
const LAYERS: Array = [[0, 1, 3, 0xFFFFFFFF], []]

var context: Context
var checker: Checker
var rng: Rng


func _init(own_context: Context) -> void:
	context = own_context
	checker = context.checker
	rng = context.rng


## Returns the group's actions. Together they cover its part of the API, in any order.
func actions() -> Array[Callable]:
	return []


## Makes a valid call and returns its result. May first make the same call with one argument
## replaced from `invalid`, which has a list of invalid values for each argument.
func invoke(target: Variant, method: StringName, arguments: Array, invalid: Array = []) -> Variant:
	var index: int = rng.randi() % maxi(invalid.size(), 1)
	if invalid and invalid[index] and rng.chance(INVALID_CHANCE):
		var corrupted: Array = arguments.duplicate()
		corrupted[index] = rng.pick(invalid[index])
		var type: StringName = target.get_class() if target is Object else target
		checker.call_invalid(
			checker.coverage.argument_name(type, method, index), target, method, corrupted
		)
	return checker.call_valid(target, method, arguments)


## Sets a property to a random valid value, and may try an invalid one first. `values` is
## `[valid values, invalid values]`.
func set_random(target: Object, property: StringName, values: Array) -> void:
	if values[1] and rng.chance(INVALID_CHANCE):
		checker.set_invalid(target, property, rng.pick(values[1]))
	checker.set_valid(target, property, rng.pick(values[0]))


## Returns one action for each entry of `properties`. The action calls [method set_random] on the
## object that `find()` returns when it runs.
func property_actions(find: Callable, properties: Dictionary) -> Array[Callable]:
	var list: Array[Callable] = []
	for property: StringName in properties:
		list.append(func() -> void: set_random(find.call(), property, properties[property]))
	return list


func any_fixture() -> WorldFixture:
	return rng.pick([context.persistent, context.transient])


func any_world() -> VoxelWorld:
	return any_fixture().world


## Returns a random sample box near the origin. The one at the coordinate limit is excluded, because
## a Vector3 in metres cannot tell its cells apart.
func near_sample(fixture: WorldFixture) -> Oracle.CellBox:
	return fixture.oracle.samples[rng.pick([0, 0, 1, 2])]


func any_sample(fixture: WorldFixture) -> Oracle.CellBox:
	return rng.pick(fixture.oracle.samples)


func cell_in(sample: Oracle.CellBox) -> Vector3i:
	return sample.from + rng.cell(sample.size)


func point_in(fixture: WorldFixture, sample: Oracle.CellBox) -> Vector3:
	return fixture.cell_to_global() * (Vector3(cell_in(sample)) + rng.vector(1.0))


## Frees a node, choosing at random between `free` and `queue_free`.
func discard(node: Node) -> void:
	var method: StringName = rng.pick([&"free", &"queue_free"])
	checker.record("%s.%s()" % [node.get_class(), method])
	node.call(method)


static func texture(side: int, color: Color) -> ImageTexture:
	var image: Image = Image.create_empty(side, side, false, Image.FORMAT_RGBA8)
	image.fill(color)
	return ImageTexture.create_from_image(image)
