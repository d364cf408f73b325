@tool
extends "editor_case.gd"
## Tests the tools that shape larger things, and the selection. Each is undone again.

var _world
var _spot
var _states = []


func run():
	_world = load("res://addons/quarry/presets/overworld.tscn").instantiate()
	var catalog = _world.catalog
	_world.free()
	_world = VoxelWorld.new()
	_world.catalog = catalog
	_world.recipe = VoxelRecipe.create_flat(0)
	_world.style = VoxelWorld.STYLE_SMOOTH
	_world.view_distance = 48.0
	_world.position.x = 2000.0
	_spot = _world.position
	level().get_node("World").hide()
	add(_world, "Plain")
	await look(_spot + Vector3(4, 22, 26), _spot)
	await settle(_world)
	await select(_world)
	var size = _slider("Size").value
	var type = control("OptionButton").selected
	_states.append(_cells())
	await _shape()
	await _copy_and_paste()
	await _sculpt_afar()
	for step in range(_states.size() - 2, -1, -1):
		await press(KEY_Z, true)
		await check("undo gives shaping state %d" % step, _cells() == _states[step])
	_slider("Size").value = size
	control("OptionButton").select(type)
	await press(KEY_ESCAPE)
	EditorInterface.get_selection().clear()
	_world.free()
	level().get_node("World").show()


func _shape():
	await click_button("Fill")
	_slider("Size").value = 5.0
	await _stroke("", [_at(-10, -6)])
	await _stroke("Flatten", [_at(-10, -2), _at(-10, -6)])
	var level_top = _at(-10, -6).y
	await check("flattening levels a hill", absf(_at(-8, -6).y - level_top) < 0.05, level_top)
	_slider("Size").value = 2.0
	await _stroke("Ramp", [_at(3, -6), _at(-3, -6), _at(-8, -6)])
	await check("a ramp slopes", absf(_at(-2.5, -6).y - level_top / 2.0) < 0.4, _at(-2.5, -6))

	await click_button("Dig")
	_slider("Size").value = 5.0
	_slider("Strength").value = 0.3
	_slider("Falloff").value = 1.0
	await _stroke("", [_at(10, -8)])
	await check("a weak, soft brush digs a dimple", _at(10, -8).y > -2.5 and _at(14, -8).y > -0.3)
	_slider("Strength").value = 1.0
	_slider("Falloff").value = 0.0
	await _stroke("", [_at(10, 6)])
	await _stroke("Liquid", [_at(10, 0.5), _at(10, 4), _at(10, 6)])
	await check("liquid fills the pit", _world.sample_liquid(_spot + Vector3(10, -2, 6)).size() > 0)
	await _stroke("Stamp", [_at(-10, 7)])
	await check("a ring is stamped", _at(-6.5, 7).y > 0.5 and _at(-10, 7).y < 0.3)


func _copy_and_paste():
	var types = control("OptionButton")
	types.select(types.get_item_index(_world.find_type(&"brick")))
	await _stroke("Place", [_at(-1.5, 3.5), _at(0.5, 3.5)])
	await click_button("Select")
	_slider("Size").value = 1.0
	await drag([_at(-2.5, 2.5), _at(0, 4), _at(1.5, 5.5)].map(pixel_of))
	await settle(_world)
	await screenshot("shaping")
	await click_button("Save as Prefab...")
	var dialog = control("EditorFileDialog")
	dialog.hide()
	dialog.file_selected.emit("res://wall.tres")
	await check("it is saved as a prefab", load("res://wall.tres").get_size() == Vector3i(5, 2, 4))
	await hover(pixel_of(_at(0, 9)))
	await click_button("Copy")
	await click_button("Turn")
	await _stroke("", [_at(0.5, 10.5)])
	var pasted = _world.get_voxels(Vector3i(-2, 0, 8), Vector3i(4, 1, 5))
	var first = pasted.find(_world.find_type(&"brick"))
	await check(
		"a copy is pasted, turned", first >= 0 and pasted[first + 4] == pasted[first], pasted
	)
	for quarter in 3:
		await click_button("Turn")
	DirAccess.remove_absolute("res://wall.tres")


func _sculpt_afar():
	_world.far_distance = 400.0
	await look(_spot + Vector3(0, 150, 200), _spot)
	await _stroke("Fill", [_at(4, 0)])


func _stroke(tool, points):
	if tool:
		await click_button(tool)
	await drag(points.map(pixel_of))
	await check("%s changes cells" % tool, _cells() != _states[-1])
	_states.append(_cells())


func _slider(label):
	var sliders = control("EditorSpinSlider").get_parent().get_children()
	return sliders.filter(func(it): return it.get("label") == label)[0]


func _at(x, z):
	return _world.get_surface_point(_spot + Vector3(x, 0, z))


func _cells():
	return _world.export_region(Vector3i.ONE * -24, Vector3i.ONE * 48)
