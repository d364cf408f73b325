extends "res://eval/survival_driver.gd"
## Plays every part of the survival demo as a client. Run it headless, with `--fixed-fps 60`.

const VILLAGE_CHEST: Vector3i = Vector3i(-26, 19, -38)


func _run() -> void:
	await _start()
	for part: Callable in [_gather, _build, _keep_chests, _swim, _survive, _rejoin, _update]:
		await part.call()
	_end()


func _gather() -> void:
	_level_site()
	await _go(_at(0, 0, 0))
	_mine.get_node("Actions").craft.rpc_id(1, &"chest")
	await _use(&"planks", _at(2, 0, 0))
	check("nothing comes of an empty bag", _real.items.is_empty() and _block(2, 0, 0) == 0)
	_mine.move.rpc_id(1, _at(90, 0, 0), Vector3.ZERO)
	await create_timer(0.1).timeout
	check("the server refuses a leap", _real.position.x < 1.0)
	_host.world.set_voxel(SITE + Vector3i(2, 0, 0), _type(&"log"))
	await _dig(Vector3i(2, 0, 0))
	await _until(func() -> bool: return _mine.items == {&"log": 1}, "a dug log is in the bag")
	await _aim(_at(2, 0, 0))
	check("the hotbar counts it", _ui("Hotbar").get_child(0).get_node("Count").text == "1")
	_real.items[&"log"] = 8
	for item: StringName in [&"planks", &"torch", &"door_lower", &"chest"]:
		for time: int in 8 if item == &"planks" else 1:
			_ui("Recipes").picked.emit(item)
	var made: Dictionary = {&"planks": 21, &"torch": 2, &"door_lower": 1, &"chest": 1}
	await _until(func() -> bool: return _mine.items == made, "crafting has its costs and yields")
	_host.get_node("Roster/1").items = {&"log": 1}
	_client.get_node("Roster/1/Actions").craft.rpc_id(1, &"planks")
	_client.world.set_voxel(SITE + Vector3i(5, 0, 5), _type(&"brick"))


func _build() -> void:
	for wall: Vector3 in [_at(1, 0, 0), _at(-1, 0, 0), _at(0, 0, 1), _at(1, 0, -1), _at(-1, 0, -1)]:
		await _go(wall + Vector3(0.1, 3.5, 0.0), false)
		for row: int in 3:
			await _use(&"planks", wall)
	await _go(_at(0, 0, 0))
	await _use(&"door_lower", _at(0, 0, -1))
	await _use(&"planks", _at(1, 3, 0))
	await _use(&"torch", _at(0, 1, 1))
	check("a door has two halves", _block(0, 1, -1) == _type(&"door_upper"))
	check("building costs planks", _real.items.get(&"planks") == 5 and _block(0, 2, 0) > 0)
	check("a client cannot act for the host", _host.get_node("Roster/1").items.has(&"log"))
	check("a client cannot edit for itself", _block(5, 0, 5) == 0)


func _keep_chests() -> void:
	await _go(_at(4, 0, 0))
	await _use(&"chest", _at(6, 0, 0))
	await _transfer(SITE + Vector3i(6, 0, 0), &"planks", false)
	check("planks go into the chest", not _real.items.has(&"planks"))
	await _dig(Vector3i(6, 0, 0))
	check("a broken chest gives its contents back", _real.items.get(&"planks") == 5)
	await _use(&"chest", _at(6, 0, 0))
	await _transfer(SITE + Vector3i(6, 0, 0), &"planks", false)
	await _go(Vector3(VILLAGE_CHEST) + Vector3(1.5, 0.0, -0.5))
	await _transfer(VILLAGE_CHEST, &"coal_ore", true)
	check("a village's chest has coal to take", _real.items.get(&"coal_ore", 0) > 0)


func _swim() -> void:
	for depth: int in 5:
		_host.world.set_voxel(SITE + Vector3i(-7, -1 - depth, -7), 0)
		_host.world.set_liquid(SITE + Vector3i(-7, -1 - depth, -7), _type(&"water"))
	var bed: Vector3i = SITE + Vector3i(-7, -5, -7)
	await _until(func() -> bool: return _client.world.get_liquid(bed) > 0, "the client has a pool")
	await _go(_at(-5, 0, -5))
	await _go(_at(-7, -4, -7))
	await _until(func() -> bool: return _real.position.y > SITE.y - 2, "a swimmer floats up")
	check("the swimmer is in the water", _real.get_submersion() > 0.5)


func _survive() -> void:
	var night: Node = _host.get_node("Night")
	await _go(_at(0, 0, 4))
	await _use(&"torch", _at(2, 0, 4))
	var is_lit := func() -> bool: return _client.world.get_block_light(_at(0, 1, 0)).v > 0.8
	await _until(is_lit, "the house is lit")
	night.spawn_at(_at(4, 0, 4))
	check("no creature appears in torchlight", night.get_child_count() == 0)
	await _go(_at(0, 0, 0))
	_host.get_node("Daylight").hour = 23.0
	await _until(
		func() -> bool: return _client.get_node("Night").get_child_count(), "a creature comes"
	)
	await _until(func() -> bool: return _client.get_node("Daylight").hour > 22.0, "time is shared")
	_host.get_node("NightTimer").stop()
	var creature: VoxelWalker = night.get_child(0)
	creature.position = _at(0, 0, -1) + Vector3.FORWARD * 0.9
	await create_timer(1.6).timeout
	check("a closed house is safe", _real.health == 10.0)
	creature.position = _at(5, 0, 5)
	await _use(&"", _at(0, 1, -1) + Vector3.FORWARD * 0.45)
	await _until(func() -> bool: return _mine.health < 9.0, "it comes in by the open door")
	await _go(_at(-5, 0, 0))
	creature.get_node("Think").stop()
	for blow: int in 4:
		creature.position = _at(-5, 0, 2)
		await _aim(creature.position + Vector3.UP)
		_mine.player.get_node("Camera/Hands").dig()
		await create_timer(0.2).timeout
	await _until(func() -> bool: return night.get_child_count() == 0, "four blows end a creature")
	_real.hurt(10.0)
	await _until(
		func() -> bool: return _mine.player.position.x != _at(-5, 0, 0).x, "the player respawns"
	)
	await _until(
		func() -> bool: return not night.get_children() and _mine.health == 10, "it has healed"
	)
	await _go(_at(-5, 0, 0))
	night.spawn_at(_at(-20, 0, 20))
	check("a creature appears in the dark", night.get_child_count() == 1)
	_host.get_node("Daylight").hour = 12.0
	_host.get_node("NightTimer").start(0.2)
	await _until(func() -> bool: return night.get_child_count() == 0, "creatures leave by day")


func _rejoin() -> void:
	var items: Dictionary = _real.items.duplicate()
	_real.health = 4.0
	_client.leave()
	await _until(
		func() -> bool: return _host.get_node("Roster").get_child_count() == 1, "the client leaves"
	)
	await _join()
	check("rejoining restores the bag and health", _mine.items == items and _mine.health < 5.0)
	check("rejoining restores the place", _mine.player.position.distance_to(_at(-5, 0, 0)) < 0.5)


func _update() -> void:
	var coal: int = _real.items[&"coal_ore"]
	_host.get_parent().free()
	await _until(func() -> bool: return _client.get_node("Menu").visible, "the menu comes back")
	_client.get_parent().free()
	await _start(_make_version_2)
	check("a renamed item is kept", _mine.items.get(&"coal") == coal and _mine.health < 6.0)
	check("the place is saved", _mine.position.distance_to(_at(-5, 0, 0)) < 0.5)
	check("the time is saved", absf(_host.get_node("Daylight").hour - 12.0) < 0.5)
	await _go(_at(4, 0, 0))
	await _transfer(SITE + Vector3i(6, 0, 0), &"planks", true)
	check("the chest and house are saved", _real.items.get(&"planks") == 5 and _block(0, 2, 0) > 0)
	for x: int in [0, 3200]:
		var types: PackedInt32Array = _host.world.get_voxels(Vector3i(x, -32, 0), Vector3i.ONE * 32)
		check("the new ore is only in new land", types.has(_type(&"ruby")) == (x > 0))


## Renames a type, and adds another with its ore.
func _make_version_2(world: VoxelWorld) -> void:
	world.catalog = world.catalog.duplicate()
	var types: Array[VoxelType] = world.catalog.types.duplicate()
	var coal: int = world.find_type(&"coal_ore") - 1
	types[coal] = types[coal].duplicate()
	types[coal].type_name = &"coal"
	types[coal].former_names = ["coal_ore"]
	types.insert(1, VoxelType.new())
	types[1].type_name = &"ruby"
	world.catalog.types = types
	var ore: VoxelStageSeams = VoxelStageSeams.new()
	ore.type_name = &"ruby"
	ore.frequency = 8.0
	world.recipe = world.recipe.duplicate()
	world.recipe.stages = world.recipe.stages + [ore]
