extends GridContainer
## A grid of buttons, each of which shows a block and its count.

signal picked(item: StringName)

@export var slot_scene: PackedScene


## Shows an inventory. With a held item it shows one row, which scrolls to keep that in view.
func show_items(world: VoxelWorld, items: Dictionary, held: int = -1) -> void:
	var names: Array = items.keys().slice(maxi(held + 1 - columns, 0))
	for index: int in columns if held >= 0 else maxi(maxi(names.size(), 18), get_child_count()):
		var item: StringName = names[index] if index < names.size() else &""
		_show_slot(world, index, item, items.get(item, 0)).disabled = not item
		get_child(index).get_node("Held").visible = index == mini(held, columns - 1)


func show_recipes(world: VoxelWorld, recipes: Dictionary, items: Dictionary) -> void:
	for item: StringName in recipes:
		var recipe: Dictionary = recipes[item]
		var slot: Button = _show_slot(world, recipes.keys().find(item), item, recipe.count)
		slot.disabled = items.get(recipe.needs, 0) < recipe.cost
		slot.text = "%s\n%d %s" % [slot.tooltip_text, recipe.cost, recipe.needs]


func _show_slot(world: VoxelWorld, index: int, item: StringName, count: int) -> Button:
	var slot: Button = get_child(index) if index < get_child_count() else slot_scene.instantiate()
	if not slot.is_inside_tree():
		slot.pressed.connect(func() -> void: picked.emit(slot.get_meta(&"item")))
		add_child(slot)
	slot.get_node("Count").text = str(count) if count else ""
	if item != slot.get_meta(&"item", &""):
		slot.set_meta(&"item", item)
		slot.tooltip_text = item.trim_suffix("_lower").capitalize()
		slot.get_node("View/Block").mesh = world.get_type_mesh(maxi(world.find_type(item), 0))
		slot.get_node("View").render_target_update_mode = SubViewport.UPDATE_ONCE
	return slot
