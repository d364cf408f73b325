extends "res://eval/soak/action_group.gd"
## Actions that keep a game's own data in a world, and that handle save slots and updates.

const VALUES: Array = [0, "text", [1, {a = Vector3.ONE}], {Vector3i.ONE: [[], null]}, null]


func actions() -> Array[Callable]:
	return [_user_data, _cell_data, _cell_data, _save_slot]


func _invalid_values() -> Array:
	return [self, [{a = self}], _cell_data]


func _user_data() -> void:
	var world: VoxelWorld = any_world()
	var key: String = rng.pick(["", "gold", "金"])
	var value: Variant = rng.pick(VALUES)
	invoke(world, &"set_user_data", [key, value], [["k".repeat(300)], _invalid_values()])
	var kept: Variant = invoke(world, &"get_user_data", [key])
	checker.expect(value == null or _are_equal(kept, value), "the user data to be kept:", kept)


func _cell_data() -> void:
	var fixture: WorldFixture = any_fixture()
	var world: VoxelWorld = fixture.world
	var cell: Vector3i = Vector3i(0, world.max_height - 1, 0)
	if cell.y == world.min_height or world.world_size:
		return
	var value: Variant = rng.pick(VALUES)
	invoke(world, &"set_cell_data", [cell, value], [[], _invalid_values()])
	var kept: Variant = invoke(world, &"get_cell_data", [cell])
	var found: Array = invoke(world, &"find_cell_data", [cell, Vector3i.ONE], [[], [-Vector3i.ONE]])
	checker.expect(_are_equal(kept, value), "the cell data to be kept:", kept)
	checker.expect(found.is_empty() == (value == null), "the cell data to be found:", found)
	var chunks: Array = invoke(world, &"get_edited_chunks", [])
	checker.expect(value == null or world.base_path or not chunks.is_empty(), "an edited chunk")
	checker.expect(not invoke(world, &"get_detached_data", []), "no data outside a handler")


## Copies a world to a slot, plays on there with a new recipe and without saving, and deletes it.
func _save_slot() -> void:
	var source: VoxelWorld = context.persistent.world
	var path: String = context.new_path()
	var task: VoxelTask = invoke(source, &"save_copy", [path], [["relative.quarry"]])
	await context.wait_for("a copy to complete", task.is_done)
	var info: Dictionary = invoke(&"VoxelWorld", &"read_save_info", [path], [["relative.quarry"]])
	checker.expect(info.get("seed") == source.seed, "a copy with the world's seed:", info)
	var world: VoxelWorld = VoxelWorld.new()
	set_random(world, &"save_mode", [[VoxelWorld.SAVE_MANUAL], [-1, 2]])
	checker.set_valid(world, &"save_path", path)
	invoke(world, &"upgrade_recipe", [rng.pick([null, VoxelRecipe.create_flat(3)])])
	world.free()
	var later: Dictionary = invoke(&"VoxelWorld", &"read_save_info", [path])
	checker.expect(later == info, "the manual mode to leave the file alone:", later)
	invoke(&"VoxelWorld", &"delete_save", [path], [["relative.quarry"]])


static func _are_equal(first: Variant, second: Variant) -> bool:
	return var_to_bytes(first) == var_to_bytes(second)
