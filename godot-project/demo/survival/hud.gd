extends CanvasLayer
## Shows the player's health, hotbar and bag, with the recipes or an open chest beside the bag.

const Items = preload("items.gd")
const Survivor = preload("survivor.gd")
const Hands = preload("hands.gd")
const Actions = preload("actions.gd")

@onready var _me: Survivor = $"../.."
@onready var _hands: Hands = $"../Camera/Hands"
@onready var _actions: Actions = $"../../Actions"


func _process(_delta: float) -> void:
	# Healing is slow, so a jump in health is a wound or a respawn.
	if absf(_me.health - %Health.value) > 1.0 and %Health.value > 0.0:
		$Effects.play(&"hurt" if _me.health < %Health.value else &"respawn")
	%Health.value = _me.health
	if _hands.blocks != _me.items.keys():
		_hands.blocks = Array(_me.items.keys(), TYPE_STRING_NAME, &"", null)
	%Hotbar.show_items(_me.world, _me.items, _hands.held)
	if %Bag.visible:
		var hit: Dictionary = _hands.target()
		var chest: Variant = _me.world.get_cell_data(hit.cell) if hit else null
		%Contents.show_items(_me.world, Items.unpack(_me.world, chest))
		%Items.show_items(_me.world, _me.items)
		%Recipes.show_recipes(_me.world, Items.RECIPES, _me.items)


func show_bag(is_open: bool, has_chest: bool) -> void:
	%Bag.visible = is_open
	_me.player.takes_keys = not is_open
	%Chest.visible = has_chest
	%Crafting.visible = not has_chest
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE if is_open else Input.MOUSE_MODE_CAPTURED


func _on_item_picked(item: StringName, is_taking: bool) -> void:
	if %Chest.visible:
		_actions.transfer.rpc_id(1, item, is_taking)
	else:
		_hands.held = _hands.blocks.find(item)


func _on_recipe_picked(item: StringName) -> void:
	_actions.craft.rpc_id(1, item)
