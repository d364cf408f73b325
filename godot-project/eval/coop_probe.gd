extends "res://eval/driver.gd"
## Plays the multiplayer demo on loopback, with a host and a guest, and takes screenshots of both.

const Coop = preload("res://demo/coop/coop.gd")
const Loopback = preload("res://eval/loopback.gd")

const TIMEOUT_MSEC: int = 60_000

var _folder: DirAccess = DirAccess.create_temp("quarry")


func _run() -> void:
	var host: Coop = _add_player()
	var guest: Coop = _add_player()
	guest.lobby.address.text = "what: is this"
	_press(guest, "Join")
	check("a bad address gets a message", guest.lobby.message.visible)
	await _shoot(guest, "lobby")
	for player: Coop in [host, guest]:
		player.lobby.address.text = " localhost:%d " % (40_000 + OS.get_process_id() % 20_000)
	_press(host, "Host")
	_press(guest, "Join")
	await _check_soon("the guest joins", func() -> bool: return not guest.lobby.visible)
	await _check_digging(host, guest)
	_press(host, "Leave")
	await _check_soon("the guest hears that the host left", guest.lobby.message.is_visible_in_tree)
	for player: Coop in [host, guest]:
		player.get_viewport().free()


func _check_digging(host: Coop, guest: Coop) -> void:
	var ground: Vector3 = host.camera.position + Vector3.DOWN * Coop.EYE_HEIGHT
	var ahead: Vector3 = -host.camera.basis.z
	var pit: Vector3 = host.world.get_surface_point(ground + ahead * 3.5 + host.camera.basis.x * 2)
	var stand: Vector3 = host.world.get_surface_point(ground + ahead * 6.0) + Vector3.UP * 1.7
	guest.camera.look_at_from_position(stand, pit)
	host.camera.look_at(stand + Vector3.DOWN)
	guest.tools.selected = guest.tools.items.find(&"drill")
	for use: int in 24:
		guest.tools.use()
		await process_frame
	await _check_soon("the server credits the guest", func() -> bool: return !!guest.tools.mined)
	var from: Vector3i = Vector3i(pit) - Vector3i.ONE * 12
	var cells: Callable = func(it: Coop) -> PackedInt32Array:
		return it.world.get_voxels(from, Vector3i.ONE * 24)
	await _check_soon(
		"both have the same cells", func() -> bool: return cells.call(host) == cells.call(guest)
	)
	guest.camera.look_at(host.camera.position + Vector3.DOWN)
	for player: Coop in [host, guest]:
		var title: String = "host" if player == host else "guest"
		await check_settles("the %s's world verifies" % title, player.world)
		check("the %s sees the other" % title, player.session.avatars.size() == 1)
		await _shoot(player, title)


func _add_player() -> Coop:
	var viewport: SubViewport = Loopback.add_branch(root)
	viewport.size = root.size
	viewport.msaa_3d = root.msaa_3d
	var player: Coop = (load("res://demo/coop/coop.tscn") as PackedScene).instantiate()
	player.save_path = _folder.get_current_dir().path_join("hosted.quarry")
	viewport.add_child(player)
	player.set_view_distance(option("view", str(player.world.view_distance)).to_float())
	player.set_far_distance(option("far", str(player.world.far_distance)).to_float())
	return player


func _press(player: Coop, button: String) -> void:
	(player.lobby.get_node("%" + button) as Button).pressed.emit()


func _check_soon(what: String, is_met: Callable) -> void:
	var deadline: int = Time.get_ticks_msec() + TIMEOUT_MSEC
	while not is_met.call() and Time.get_ticks_msec() < deadline:
		await process_frame
	var has_happened: bool = is_met.call()
	check(what, has_happened)


func _shoot(player: Coop, title: String) -> void:
	await settle(player.world)
	await create_timer(0.5).timeout
	var viewport: SubViewport = player.get_viewport()
	for frame: int in 2:
		viewport.render_target_update_mode = SubViewport.UPDATE_ONCE
		await RenderingServer.frame_post_draw
	var saved: Error = viewport.get_texture().get_image().save_png(output_path(title + ".png"))
	check("%s.png is saved" % title, saved == OK)
