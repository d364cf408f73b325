extends "res://eval/driver.gd"
## Digs a tunnel in the navigation demo, checks that the moles follow, and takes screenshots.

const Burrow = preload("res://demo/burrow/burrow.gd")

const TIMEOUT_MSEC: int = 60_000

var _scene: Burrow


func _run() -> void:
	root.disable_3d = true
	change_scene_to_file("res://demo/burrow/burrow.tscn")
	await scene_changed
	_scene = current_scene
	var world: VoxelWorld = _scene.world
	world.view_distance = option("view", str(world.view_distance)).to_float()
	world.far_distance = option("far", str(world.far_distance)).to_float()
	await _shoot("plot")
	var mouth: Vector3 = _scene.plot + Vector3(0, 1, 2)
	var end: Vector3 = mouth + Vector3(0, -9, -26)
	var side: Vector3 = end + Vector3.RIGHT * 10.0
	world.carve_capsule(mouth + Vector3.FORWARD * 2.0, end, 2.0)
	world.carve_capsule(end, side, 2.2)
	var torch: Vector3 = world.intersect_ray(side, side + Vector3(-3, -3, 1)).position
	world.set_voxel(world.global_to_map(torch + Vector3.UP * 0.3), world.find_type(&"torch"))
	_scene.camera.look_at_from_position(side, end + Vector3.DOWN * 4.0)
	await _shoot("tunnel")
	await check_settles("the burrow verifies", world)


func _shoot(title: String) -> void:
	var is_near: Callable = func(mole: Node3D) -> bool:
		return mole.global_position.distance_to(_scene.camera.position) < 5.5
	var deadline: int = Time.get_ticks_msec() + TIMEOUT_MSEC
	await settle(_scene.world)
	while not _scene.moles.all(is_near) and Time.get_ticks_msec() < deadline:
		await process_frame
	check("the moles have followed to the %s" % title, _scene.moles.all(is_near))
	root.disable_3d = false
	await save_picture(title)
	root.disable_3d = true
