extends Node3D
## What a survivor can do, from where its eyes are. Players ask, and the server checks and acts.

const Builder = preload("res://addons/quarry/presets/player/builder.gd")
const Items = preload("items.gd")
const Survivor = preload("survivor.gd")
const Creature = preload("creature.gd")

const REACH: float = 6.0

@onready var _me: Survivor = get_parent()
@onready var _world: VoxelWorld = $"../../../World"
@onready var _builder: Builder = Builder.new(_world)

## Hits the creature or the block ahead. A broken chest's contents go to whoever broke it.
@rpc("any_peer", "call_local")
func strike() -> void:
	if multiplayer.get_remote_sender_id() != _me.peer or not $Cooldown.is_stopped():
		return
	$Cooldown.start()
	var hit: Dictionary = _target()
	var end: Vector3 = hit.get("position", global_position - global_basis.z * REACH)
	for creature: Creature in $"../../../Night".get_children():
		if creature.get_box().intersects_segment(global_position, end):
			creature.hurt(-global_basis.z)
			return
	var edit: VoxelEdit = _builder.strike(hit.cell, 1.5) if hit else null
	if edit and edit.removed:
		Items.add(_me.items, Items.DROPS.get(hit.block, Builder.item_of(hit.block)), 1)
		Items.unpack(_world, edit.removed_data.get(hit.cell), _me.items)


## Swings the door ahead, or else builds there with an item.
@rpc("any_peer", "call_local")
func use(item: StringName) -> void:
	var hit: Dictionary = _target()
	if hit and _builder.door_at(hit.cell):
		_builder.swing_door(hit.cell)
	elif hit and _me.items.has(item):
		if _builder.place(item, hit, -global_basis.z, _me.get_parent().get_children()):
			Items.add(_me.items, item, -1)


@rpc("any_peer", "call_local")
func craft(item: StringName) -> void:
	var recipe: Dictionary = Items.RECIPES.get(item, {})
	var is_mine: bool = multiplayer.get_remote_sender_id() == _me.peer
	if is_mine and recipe and _me.items.get(recipe.needs, 0) >= recipe.cost:
		Items.add(_me.items, recipe.needs, -recipe.cost)
		Items.add(_me.items, item, recipe.count)


## Moves all of one item into or out of the chest ahead.
@rpc("any_peer", "call_local")
func transfer(item: StringName, is_taking: bool) -> void:
	var hit: Dictionary = _target()
	if hit and hit.block == &"chest":
		var chest: Dictionary = Items.unpack(_world, _world.get_cell_data(hit.cell))
		var count: int = chest.get(item, 0) if is_taking else -_me.items.get(item, 0)
		Items.add(_me.items, item, count)
		Items.add(chest, item, -count)
		_world.set_cell_data(hit.cell, chest)


## Returns the block ahead. There is none if the request is from another survivor's peer.
func _target() -> Dictionary:
	var hit: Dictionary = _world.intersect_ray(global_position, to_global(Vector3.FORWARD * REACH))
	var is_allowed: bool = hit and multiplayer.get_remote_sender_id() == _me.peer
	return hit.merged({"block": _world.get_type_name(hit.type)}) if is_allowed else {}
