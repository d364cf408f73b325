@tool
extends "editor_case.gd"
## Picks a preset on the toolbar, and changes a biome under its map in the Inspector.


func run():
	var world = add(VoxelWorld.new(), "Trial")
	world.view_distance = 64.0
	await select(world)
	var menu = control("MenuButton", "Presets")
	await check("a new world is offered the presets", menu.visible)
	menu.get_popup().index_pressed.emit(0)
	world.far_distance = 0.0
	await settle(world)
	await check("it gets the preset's land", world.get_biome(Vector3.ZERO) == &"meadow")
	await check("and its player", world.get_node("QuickStart").owner == level())
	await check("which waits for the game", world.get_node("QuickStart").get_child_count() == 0)
	await check("and no more offers", not menu.visible)
	await _edit_biome(world)

	for step in 2:
		await press(KEY_Z, true)
	await check("undo takes the preset away", not world.recipe and not world.has_node("QuickStart"))
	await _try_foliage(world, menu)
	await select(level().get_node("World"))
	world.free()


func _try_foliage(world, menu):
	menu.get_popup().index_pressed.emit(1)
	world.far_distance = 0.0
	await settle(world)
	await check("the highlands bring their foliage", world.get_node("Pines").owner == level())
	await check("which is previewed", world.get_stats().foliage_instances > 0, world.get_stats())
	await screenshot("foliage")
	await press(KEY_Z, true)
	await settle(world)
	await check("undo takes that away too", world.get_stats().foliage_instances == 0)


func _edit_biome(world):
	var stage = world.recipe.stages[1]
	EditorInterface.inspect_object(stage)
	await frames(5)
	var map = EditorInterface.get_inspector().find_child("QuarryBiomeMap", true, false)
	var picture = map.get_child(0)
	await until("the map is drawn", func(): return picture.texture != null)
	await check("it has a legend", "desert" in map.get_child(1).get_parsed_text())
	await screenshot("biomes")
	var before = picture.texture.get_image().get_data()
	var history = EditorInterface.get_editor_undo_redo()
	history.create_action("Sink the Plains", UndoRedo.MERGE_DISABLE, world)
	history.add_do_property(stage.biomes[0], &"base_height", -30.0)
	history.add_undo_property(stage.biomes[0], &"base_height", stage.biomes[0].base_height)
	history.commit_action()
	await until("the map follows", func(): return picture.texture.get_image().get_data() != before)

	var original = load("res://addons/quarry/presets/overworld/recipe.tres")
	await check("the addon's recipe is untouched", original.stages[1].biomes[0].base_height > 0.0)
	var scene = PackedScene.new()
	scene.pack(level())
	ResourceSaver.save(scene, "user://trial.tscn")
	var text = FileAccess.get_file_as_string("user://trial.tscn")
	var has_copies = "base_height = -30.0" in text and 'type_name = &"thatch"' in text
	await check("a scene holds its own copies", has_copies, text.left(900))
