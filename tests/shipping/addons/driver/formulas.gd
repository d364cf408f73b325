@tool
extends "editor_case.gd"
## Types a formula into the Inspector, and gives the preview a height map that then changes.

const HeightMaps = preload("res://height_maps.gd")
const Writer = preload("res://write_assets.gd")

var _world


func run():
	_world = level().get_node("World")
	await look(Vector3(20, 50, 60), Vector3(20, 0, 0))
	await _edit_formula()
	await _change_height_map()
	_world.recipe = null


func _edit_formula():
	var stage = VoxelStageFormula.new()
	stage.formula = "distance = y - 5"
	_world.recipe = VoxelRecipe.new()
	_world.recipe.stages.append(stage)
	EditorInterface.inspect_object(stage)
	await frames(5)
	var code = _find("CodeEdit")
	var picture = code.get_parent().find_children("*", "TextureRect", true, false)[0]
	var slice = picture.texture.get_image().get_data()
	await check("a formula has a code editor", code.text == stage.formula, code.text)

	code.grab_focus()
	code.select_all()
	(
		code
		. insert_text_at_caret(
			'ground = 40 * hills(x, z)\ndistance = y - ground\ntype = "grass" if distance > -3 else "stone"'
		)
	)
	await until("typing is applied", func(): return "hills" in stage.formula)
	await frames(5)
	var message = code.get_parent().get_child(1)
	await check("a mistake is shown", message.text.begins_with("Line 1, column 15"), message.text)
	await check("on its line", code.get_line_background_color(0).a > 0.0)
	await check("and keeps the world", _height() == 5.0, _height())
	await screenshot("formula with a mistake")

	await drag([_find("Button", "Add as Noise").get_global_rect().get_center()])
	await settle(_world)
	await check("a button adds the input", stage.inputs.get("hills") is FastNoiseLite, stage.inputs)
	await check("which mends it", not message.visible and _height() != 5.0, message.text)
	await check("the slice follows", picture.texture.get_image().get_data() != slice)
	await screenshot("formula")

	code.release_focus()
	for step in 2:
		await press(KEY_Z, true)
	await settle(_world)
	await check("undo brings the text back", code.text == "distance = y - 5", code.text)
	await check("and the world", _height() == 5.0, _height())


func _change_height_map():
	_world.recipe = VoxelRecipe.create_flat(0)
	var uid = ResourceUID.id_to_text(ResourceLoader.get_resource_uid(HeightMaps.IMAGE))
	_world.recipe.stages[0].height_map_file = uid
	await check("an image with default settings is a height map", _height() == 0.0, _height())
	await check("with no warning", QuarryInspector.get_warnings(_world).is_empty())
	Writer.write_height_map(255)
	EditorInterface.get_resource_filesystem().scan_sources()
	await until("the preview follows its file", func(): return _height() == 64.0)
	await until("the import ends", func(): return not _is_importing())
	ResourceSaver.save(_world.recipe.duplicate(), HeightMaps.RECIPE)


func _height():
	return _world.get_surface_point(Vector3(30.5, 0, 0.5)).y


func _find(type, text = ""):
	var all = EditorInterface.get_inspector().find_children("*", type, true, false)
	return all.filter(func(it): return text == "" or it.text == text).pop_front()
