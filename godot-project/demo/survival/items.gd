extends RefCounted
## What can be gathered and crafted. An inventory is a dictionary from a type's name to a count.

const RECIPES: Dictionary[StringName, Dictionary] = {
	&"planks": {count = 4, needs = &"log", cost = 1},
	&"torch": {count = 2, needs = &"planks", cost = 1},
	&"door_lower": {count = 1, needs = &"planks", cost = 4},
	&"chest": {count = 1, needs = &"planks", cost = 6},
	&"roof": {count = 4, needs = &"planks", cost = 2},
	&"window": {count = 2, needs = &"sand", cost = 1},
}
## These blocks give another item when they are dug.
const DROPS: Dictionary = {&"grass": &"dirt", &"birch_log": &"log"}


static func add(items: Dictionary, item: StringName, count: int) -> void:
	items[item] = items.get(item, 0) + count
	if items[item] <= 0:
		items.erase(item)


## Adds a saved inventory, which may be null, to another, under the names that its types have now.
static func unpack(world: VoxelWorld, saved: Variant, items: Dictionary = {}) -> Dictionary:
	for item: StringName in saved if saved else {}:
		var type: int = world.find_type(item)
		add(items, world.get_type_name(type) if type > 0 else item, int(saved[item]))
	return items
