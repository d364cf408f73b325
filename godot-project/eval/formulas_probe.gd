extends "res://eval/driver.gd"
## Takes a screenshot of each world of the formula demo, and types into its panel.

const Formulas = preload("res://demo/formulas/formulas.gd")
const Examples = preload("res://demo/formulas/examples.gd")

const FADE_SECONDS: float = 0.7

var _scene: Formulas


func _run() -> void:
	change_scene_to_file("res://demo/formulas/formulas.tscn")
	await scene_changed
	_scene = current_scene
	var world: VoxelWorld = _scene.world
	_scene.set_view_distance(option("view", str(world.view_distance)).to_float())
	_scene.set_far_distance(option("far", str(world.far_distance)).to_float())
	await _shoot("panel")
	await _type()
	_scene.hud.hide()
	_scene.get_node("BackButton").queue_free()
	(_scene.get_node("Flock") as BoidFlock).hide()
	for title: String in Examples.WORLDS:
		_scene.show_example(title)
		await _shoot(title.to_lower())
		await check_settles("%s verifies" % title, world)


func _type() -> void:
	root.disable_3d = true
	var code: TextEdit = _scene.get_node("%Code")
	var error: Label = _scene.get_node("%Error")
	code.select_all()
	code.insert_text_at_caret("distance = y - 7")
	await _scene.panel.formula_edited
	var is_flat: Callable = func() -> bool:
		return is_equal_approx(_scene.world.get_surface_point(Vector3.ZERO).y, 7.0)
	check("a typed formula starts a world", is_flat.call() and not error.visible)
	code.insert_text_at_caret(" +")
	await _scene.panel.formula_edited
	check("a mistake is shown, and keeps it", is_flat.call() and "Line 1" in error.text, error.text)


func _shoot(title: String) -> void:
	# 3D rendering is slow in software, so it waits for the world and for the lights to adapt.
	root.disable_3d = true
	await create_timer(FADE_SECONDS).timeout
	await settle(_scene.world)
	root.disable_3d = false
	await save_picture(title)
