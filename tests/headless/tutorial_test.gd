extends "res://manual_case.gd"
## Builds the game that the tutorial describes, and plays it.

var _game
var _world
var _player
var _pet


func test_digging_fills_the_bag_building_empties_it_and_both_are_saved():
	_build()
	await _start()
	expect_eq(_game.hands.blocks, [&"planks", &"torch"] as Array[StringName])
	_player.camera.rotation.x = -0.5
	var placed = _game.hands.target().adjacent_cell
	_game.hands.build()
	expect_eq(_world.get_voxel(placed), _world.find_type(&"planks"))
	_player.camera.rotation.x = -1.55
	var hole = _game.hands.target()
	var dug = _world.get_type_name(hole.type)
	for strike in 4:
		if _world.get_voxel(hole.cell):
			_game.hands.dig()
	var bag = {&"planks": 19.0, &"torch": 5.0, dug: 1.0}
	expect_eq(_game.bag, bag)
	expect(dug in _game.hands.blocks and "Planks: 19" in _game.label.text)
	var place = _player.position
	_game.free()
	await _start()
	expect_eq([_game.bag, _world.get_voxel(hole.cell)], [bag, 0])
	expect(_player.position.distance_to(place) < 1.1)


func test_the_last_block_of_a_kind_leaves_the_hand():
	_build()
	await _start()
	_game.hands.held = 1
	_game.add_to_bag(&"torch", -5.0)
	expect_eq([_game.hands.blocks.size(), _game.hands.held], [1, 0])
	_game.add_to_bag(&"planks", -20.0)
	_player.camera.rotation.x = -0.5
	var cell = _game.hands.target().adjacent_cell
	var before = _world.get_voxel(cell)
	_game.hands.build()
	expect_eq(_world.get_voxel(cell), before)


func test_the_pet_follows_down_a_new_tunnel():
	_build()
	await _start()
	var end = _player.position + Vector3(14, -7, 0)
	_world.carve_capsule(_player.position + Vector3.UP, end, 1.8)
	_player.position = end
	await expect_soon(func(): return _pet.position.distance_to(_player.position) < 6.0)


## Saves the scripts, and a scene with the page's table of presets and its Inspector setting.
func _build():
	write_text("game.gd", example("docs/tutorial.md", "extends Node3D"))
	write_text("pet.gd", example("docs/tutorial.md", "extends VoxelWalker"))
	var text = page("docs/tutorial.md")
	var root = load(path("game.gd")).new()
	for row in RegEx.create_from_string(r"(?m)^\| `(\w+\.tscn)` \| `(\w+)` \|$").search_all(text):
		root.add_child(load("res://addons/quarry/presets/" + row.get_string(1)).instantiate())
		expect_eq(root.get_child(-1).name, StringName(row.get_string(2)))
	root.add_child(load(path("pet.gd")).new(), true)
	var world = root.get_node("Overworld")
	var setting = RegEx.create_from_string(r"\*\*([\w ]+)\*\* to `(.+?)`").search(text)
	world.set(setting.get_string(1).to_snake_case(), relocate(setting.get_string(2)))
	world.view_distance = 32.0
	world.far_distance = 0.0
	for child in root.get_children():
		child.owner = root
	var scene = PackedScene.new()
	scene.pack(root)
	expect_eq(ResourceSaver.save(scene, path("game.tscn")), OK)
	root.label.free()
	root.free()


func _start():
	_game = add_at(load(path("game.tscn")).instantiate(), Vector3.ZERO)
	_world = _game.get_node("Overworld")
	_player = _game.get_node("Player")
	_pet = _game.get_node("VoxelWalker")
	await expect_soon(_player.is_on_floor)
