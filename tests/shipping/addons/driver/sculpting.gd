@tool
extends "editor_case.gd"
## Tests each tool with the mouse, and then undo, redo and saving with the keyboard.

const Snapshot = preload("res://snapshot.gd")

var _world
var _spot
## The cells around `_spot` at the start, and after each stroke.
var _states = []


func run():
	_world = level().get_node("World")
	_world.save_path = "user://player.quarry"
	_spot = Snapshot.find_spot(_world)
	await look(_spot + Vector3(6, 20, 22), _spot)
	await settle(_world)
	await select(_world)
	_states.append(_cells())
	await _use_tools()
	await _undo_and_redo()

	await save()
	await check("saving makes the file", FileAccess.file_exists("res://level.quarry"))
	var text = FileAccess.get_file_as_string("res://level.tscn")
	await check("the scene has nothing generated", text.length() < 1000, text)
	await check("the player's save is left alone", not FileAccess.file_exists(_world.save_path))
	var seeds = _world.get_property_list().filter(func(it): return it.name == "seed")
	await check("the seed is locked", seeds[0].usage & PROPERTY_USAGE_READ_ONLY != 0)
	EditorInterface.reload_scene_from_path("res://level.tscn")
	await frames(5)
	_world = level().get_node("World")
	await check("it is there when the scene is opened again", _cells() == _states[-1])


func _use_tools():
	await _stroke("Dig", [_at(-9, 3), _at(-4, 5), _at(1, 6)])
	var line = [_at(-9, 3), _at(-4, 5), _at(1, 6)]
	await check("a stroke gives the world a file", _world.base_path == "res://level.quarry")
	await check("digging leaves a trench", line.all(func(it): return it.y < _spot.y - 1.0), line)

	var height = _at(4, -8).y
	await _stroke("Fill", [_at(-8, -8), _at(-2, -8), _at(4, -8), _at(10, -8)])
	var rise = _at(4, -8).y - height
	await check("a fill follows the ground", rise >= 2.0 and rise <= 4.0, rise)
	await _stroke("Smooth", [_at(4, -8), _at(10, -8)])

	var types = control("OptionButton")
	types.select(types.get_item_index(_world.find_type(&"brick")))
	await press(KEY_BRACKETLEFT)
	await check("a key shrinks the brush", control("EditorSpinSlider").value < 3.0)
	var painted = _world.global_to_map(_at(9, 3) + Vector3.DOWN * 0.5)
	await _stroke("Paint", [_at(9, 3)])
	await check(
		"painting changes the type", _world.get_voxel(painted) == _world.find_type(&"brick")
	)

	var block = _world.global_to_map(_at(3, 0) + Vector3.UP * 0.5)
	await _stroke("Place", [_at(3, 0)])
	await check("a block is placed", _world.get_voxel(block) == _world.find_type(&"brick"))
	await drag([pixel_of(_at(3, 0))], true)
	_states.append(_cells())
	await check("and taken away with Shift", _world.get_voxel(block) == 0)
	await click_button("Turn")
	await hover(pixel_of(_at(3, 0)))
	await press(KEY_Y)
	await drag([pixel_of(_at(3, 0))])
	_states.append(_cells())
	await check("a button and a key turn it", _world.get_orientation(block) == 10)

	await click_button("Fill")
	await hover(pixel_of(_at(-2, -1)))
	await settle(_world)
	var with_cursor = viewport_image().get_data()
	await screenshot("sculpting")
	await press(KEY_ESCAPE)
	await check("Escape puts the cursor away", viewport_image().get_data() != with_cursor)


func _undo_and_redo():
	for step in range(_states.size() - 2, -1, -1):
		await press(KEY_Z, true)
		await check("undo gives state %d" % step, _cells() == _states[step])
	await check("and takes the file away", _world.base_path == "")
	for step in range(1, _states.size()):
		await press(KEY_Z, true, true)
		await check("redo gives state %d" % step, _cells() == _states[step])


func _stroke(tool, points):
	await click_button(tool)
	await drag(points.map(pixel_of))
	await check(tool + " changes cells", _cells() != _states[-1])
	_states.append(_cells())


## Returns the surface point at an offset from `_spot`.
func _at(x, z):
	return _world.get_surface_point(_spot + Vector3(x, 0, z))


func _cells():
	return Snapshot.cells_around(_world, _spot)
