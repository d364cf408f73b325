extends RefCounted
## The base of each family of steps. A step is a card: a Callable, which may be a coroutine.

const Bad = preload("res://eval/soak/bad.gd")
const Dice = preload("res://eval/soak/dice.gd")
const Ledger = preload("res://eval/soak/ledger.gd")
const Referee = preload("res://eval/soak/referee.gd")
const Site = preload("res://eval/soak/site.gd")
const Table = preload("res://eval/soak/table.gd")

## How often a good call or value comes after a bad one.
const BAD_SHARE: float = 0.35
const SWITCH: Array = [[false, true], []]
const LAYERS: Array = [[0, 1, 3, 0xFFFFFFFF], []]

var table: Table
var referee: Referee
var dice: Dice


func _init(own_table: Table) -> void:
	table = own_table
	referee = table.referee
	dice = table.dice


## Together they use all of the suit's part of the API, in whatever order they come.
func cards() -> Array[Callable]:
	return []


## Makes a good call. It may first make it with one argument out of `bad`, which has a list of
## values for each.
func play(target: Variant, method: StringName, arguments: Array, bad: Array = []) -> Variant:
	var index: int = dice.randi() % maxi(bad.size(), 1)
	if bad and bad[index] and dice.chance(BAD_SHARE):
		var spoilt: Array = arguments.duplicate()
		spoilt[index] = dice.pick(bad[index])
		var type: StringName = target.get_class() if target is Object else target
		referee.refuse(referee.coverage.argument_name(type, method, index), target, method, spoilt)
	return referee.accept(target, method, arguments)


## The same for a property, given a list of good values and one of bad ones.
func vary(target: Object, property: StringName, values: Array) -> void:
	if values[1] and dice.chance(BAD_SHARE):
		referee.reject(target, property, dice.pick(values[1]))
	referee.assign(target, property, dice.pick(values[0]))


## A card for each property of a table, which varies it on whatever `find()` then gives.
func property_cards(find: Callable, properties: Dictionary) -> Array[Callable]:
	var made: Array[Callable] = []
	for property: StringName in properties:
		made.append(func() -> void: vary(find.call(), property, properties[property]))
	return made


func any_site() -> Site:
	return dice.pick([table.home, table.guest])


func any_world() -> VoxelWorld:
	return any_site().world


## A plot that metres can tell the cells of apart, which the one at the far edge is not.
func near_plot(site: Site) -> Ledger.Plot:
	return site.ledger.plots[dice.pick([0, 0, 1, 2])]


func any_plot(site: Site) -> Ledger.Plot:
	return dice.pick(site.ledger.plots)


func cell_in(plot: Ledger.Plot) -> Vector3i:
	return plot.from + dice.cell(plot.size)


func point_in(site: Site, plot: Ledger.Plot) -> Vector3:
	return site.to_metres() * (Vector3(cell_in(plot)) + dice.vector(1.0))


## Frees a node, at once or at the end of the frame.
func discard(node: Node) -> void:
	var method: StringName = dice.pick([&"free", &"queue_free"])
	referee.note("%s.%s()" % [node.get_class(), method])
	node.call(method)


static func texture(side: int, color: Color) -> ImageTexture:
	var image: Image = Image.create_empty(side, side, false, Image.FORMAT_RGBA8)
	image.fill(color)
	return ImageTexture.create_from_image(image)
