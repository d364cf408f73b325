extends "res://eval/survival_driver.gd"
## Takes screenshots of the survival demo: a house by day, its chest, and a creature by night.

const Builder = preload("res://addons/quarry/presets/player/builder.gd")


func _run() -> void:
	await _start()
	_level_site()
	_build_house()
	_real.items = {&"log": 5, &"planks": 24, &"torch": 6, &"dirt": 12, &"roof": 8, &"window": 2}
	_host.get_node("Roster/1").player.position = _at(-2, 0, -1)
	_host.get_node("Roster/1").player.rotation.y = -2.7
	_host.get_node("Roster/1").position = _at(-2, 0, -1)
	await _go(_at(0, 0, 4))
	await _aim(_at(0, 2, -3))
	var view: SubViewport = _client.get_viewport()
	view.size = root.size
	_client.world.view_distance = option("view", "256").to_float()
	await check_settles("the client's world verifies", _client.world)
	await _until(func() -> bool: return not _mine.player.get_node("Hud/Cover").visible, "it shows")
	await _shoot("day")

	_host.get_node("Daylight").hour = 23.0
	_host.get_node("NightTimer").stop()
	_host.get_node("Night").spawn_at(_at(8, 0, 8))
	var creature: VoxelWalker = _host.get_node("Night").get_child(0)
	creature.get_node("Think").stop()
	creature.transform = Transform3D(Basis(Vector3.UP, 2.5), _at(3, 0, 1))
	await _until(func() -> bool: return _client.get_node("Daylight").hour > 22.0, "night falls")
	await _shoot("night")

	await _go(_at(3, 0, 0))
	await _transfer(SITE + Vector3i(3, 0, -2), &"dirt", false)
	await _until(func() -> bool: return not _mine.items.has(&"dirt"), "the chest takes an item")
	await _shoot("chest")
	_end()


func _build_house() -> void:
	var builder := Builder.new(_host.world)
	builder.fill(SITE + Vector3i(-3, 0, -7), Vector3i(7, 3, 5), &"planks")
	_host.world.carve_box(AABB(SITE + Vector3i(-2, 0, -6), Vector3(5, 3, 3)))
	builder.fill(SITE + Vector3i(-3, 3, -6), Vector3i(7, 1, 3), &"planks")
	for course: int in 2:
		var row := Vector3i(7, 1, 1)
		builder.fill(SITE + Vector3i(-3, 3 + course, -3 - course), row, &"roof")
		builder.fill(SITE + Vector3i(-3, 3 + course, -7 + course), row, &"roof", Builder.YAWS[2])
	for side: int in [-1, 1]:
		builder.fill(SITE + Vector3i(3 * side, 0, -3), Vector3i(1, 3, 1), &"log")
		builder.put(SITE + Vector3i(2 * side, 1, -3), &"window")
		builder.put(SITE + Vector3i(side, 2, -2), &"wall_torch")
	_host.world.set_voxels(SITE + Vector3i(0, 0, -3), Vector3i(1, 2, 1), [0, 0])
	builder.put_door(SITE + Vector3i(0, 0, -3), 2)
	builder.put(SITE + Vector3i(3, 0, -2), &"chest", Builder.YAWS[2])


func _shoot(title: String) -> void:
	await settle(_client.world)
	var view: SubViewport = _client.get_viewport()
	for frame: int in 3:
		view.render_target_update_mode = SubViewport.UPDATE_ONCE
		await RenderingServer.frame_post_draw
	var saved: Error = view.get_texture().get_image().save_png(output_path(title + ".png"))
	check("%s.png is saved" % title, saved == OK)
