extends "res://manual_case.gd"
## Builds the game that the tutorial describes, and plays it.

## The mouse movement, in pixels, that turns the view 45 degrees down or right.
const EIGHTH_TURN = PI / 4 / 0.003

var _game
var _world
var _player


func test_it_starts_on_open_grass_in_daylight():
	_build()
	await _start()
	var feet = _world.global_to_map(_player.position)
	expect_eq(_world.get_voxel(feet + Vector3i.DOWN), _world.find_type(&"grass"))
	var eye = _player.camera.global_position
	expect_near(eye - _player.position, Vector3.UP * 1.6)
	for direction in [Vector3.UP, Vector3.FORWARD]:
		expect_eq(_world.intersect_ray(eye, eye + direction * 30.0), {})
	expect(get_viewport().get_camera_3d() == _player.camera)
	expect(_player.camera.far > _world.far_distance and _world.far_distance > _world.view_distance)
	expect(get_world_3d().environment.sky.sky_material != null)
	expect(_game.find_children("", "DirectionalLight3D", true, false)[0].basis.z.y > 0.5)
	var crosshair = _game.find_children("", "Label", true, false)[0].get_global_rect()
	expect(crosshair.get_center().distance_to(get_viewport().get_visible_rect().get_center()) < 1.0)
	await expect_soon(is_ready_at.bind(_world, _player.position))


func test_the_keys_walk_the_way_that_the_mouse_looks_and_jump():
	_build()
	await _start()
	_look(2, 1)
	expect_near(-_player.camera.global_basis.z, Vector3(1, -1, 0).normalized())
	var directions = {
		KEY_W: Vector3.RIGHT, KEY_S: Vector3.LEFT, KEY_D: Vector3.BACK, KEY_A: Vector3.FORWARD
	}
	for key in directions:
		var start = _player.position
		press_key(key)
		await expect_soon(func(): return _player.position.distance_to(start) > 0.3)
		press_key(key, false)
		expect_near(
			start.direction_to(_player.position).slide(Vector3.UP).normalized(), directions[key]
		)
	var ground = _player.position.y
	press_key(KEY_SPACE)
	await expect_soon(func(): return _player.position.y > ground + 1.0)
	press_key(KEY_SPACE, false)


func test_a_hole_a_brick_and_the_player_are_there_at_the_next_start():
	_build()
	await _start()
	var changes = []
	_world.voxels_changed.connect(func(from, _size): changes.append(from))
	_look(0.5, -1)
	_click(MOUSE_BUTTON_LEFT)
	_click(MOUSE_BUTTON_RIGHT)
	expect_eq(changes, [])
	_look(0, 1.5)
	var hole = _aim().cell
	_click(MOUSE_BUTTON_LEFT)
	_look(4, 0)
	var brick = _aim().adjacent_cell
	_click(MOUSE_BUTTON_RIGHT)
	expect_eq([hole, brick].map(_world.get_voxel), [0, BRICK])
	var place = _player.transform
	_game.free()
	await _start()
	expect_eq([hole, brick].map(_world.get_voxel), [0, BRICK])
	expect(_player.transform.is_equal_approx(place), [_player.transform, place])


func test_escape_ends_the_game_and_keeps_its_last_dig():
	_build()
	var output = []
	var project = ["--headless", "--path", ProjectSettings.globalize_path("res://")]
	var script = ["--script", "res://fixtures/dig_and_quit.gd", "--", path("game.tscn")]
	expect_eq(OS.execute(OS.get_executable_path(), project + script, output, true), 0)
	expect("ERROR" not in output[0], output)
	await _start()
	var untouched = add_world({seed = _world.seed}).get_surface_point(_player.position)
	expect(_player.position.y < untouched.y - 0.9, [_player.position, untouched])


## Saves the scripts, and a scene with the page's table of nodes and its Inspector settings.
func _build():
	var digging = example("docs/tutorial.md", "carve_sphere")
	write_text("player.gd", example("docs/tutorial.md", "extends VoxelWalker") + digging)
	write_text("daylight.gd", example("docs/tutorial.md", "const HAZE"))
	write_text("game.gd", example("docs/tutorial.md", "extends Node3D"))
	var text = page("docs/tutorial.md")
	var nodes = {}
	var rows = RegEx.create_from_string(r"(?m)^\| `(\w+)` \|(?: `(\w+)`)? \|(?: `(\S+)`)? \|$")
	for row in rows.search_all(text):
		var node = ClassDB.instantiate(row.get_string(1))
		node.name = row.get_string(1)
		nodes[row.get_string(1)] = node
		if row.get_string(2):
			nodes[row.get_string(2)].add_child(node)
			node.owner = nodes.Node3D
		if row.get_string(3):
			node.set_script(load(path(row.get_string(3))))
	for setting in RegEx.create_from_string(r"\*\*([\w ]+)\*\* to `(.+?)`").search_all(text):
		var property = setting.get_string(1).to_snake_case()
		var type = typeof(nodes.VoxelWorld.get(property))
		expect(type != TYPE_NIL, property)
		nodes.VoxelWorld.set(property, type_convert(relocate(setting.get_string(2)), type))
	var scene = PackedScene.new()
	scene.pack(nodes.Node3D)
	expect_eq(ResourceSaver.save(scene, path("game.tscn")), OK)
	nodes.Node3D.free()


func _start():
	_game = add_at(load(path("game.tscn")).instantiate(), Vector3.ZERO)
	_world = _game.get_node("VoxelWorld")
	_player = _game.get_node("VoxelWalker")
	await expect_soon(_player.is_on_floor)


## Moves the mouse, in eighths of a turn.
func _look(right, down):
	var event = InputEventMouseMotion.new()
	event.screen_relative = Vector2(right, down) * EIGHTH_TURN
	send(event)


func _click(button):
	press_button(button)
	press_button(button, false)


func _aim():
	var camera = _player.camera
	return _world.intersect_ray(camera.global_position, camera.to_global(Vector3.FORWARD * 8.0))
