extends "res://eval/driver.gd"
## Takes screenshots of the mine demo's light in both styles: inside, at its mouth, and at night.

const Mine = preload("res://demo/mine/mine.gd")
const FlyCamera = preload("res://demo/common/fly_camera.gd")

const FADE_SECONDS: float = 0.7

var _scene: Mine


func _run() -> void:
	change_scene_to_file("res://demo/mine/mine.tscn")
	await scene_changed
	_scene = current_scene
	var world: VoxelWorld = _scene.world
	(_scene.camera as FlyCamera).is_flying = true
	_scene.hud.hide()
	world.view_distance = option("view", str(world.view_distance)).to_float()
	world.far_distance = option("far", str(world.far_distance)).to_float()
	var at: Callable = _scene.workings.point_in_tunnel
	var mouth: Vector3 = at.call(0)
	for spot: Vector3 in [Vector3(-5, 0, 3), Vector3(6, 0, 0), Vector3(9, 0, -14)]:
		var ground: Vector3 = world.get_surface_point(mouth + spot) + Vector3.UP * 0.5
		_scene.tools.builder.put(world.global_to_map(ground), &"torch")
	for style: int in [VoxelWorld.STYLE_BLOCKY, VoxelWorld.STYLE_SMOOTH]:
		world.style = style
		var prefix: String = ["blocky", "smooth"][style]
		_scene.daylight.hour = 15.0
		await _shoot(prefix + "_cavern", at.call(66), _scene.workings.cavern + Vector3.DOWN * 2.0)
		await _shoot(prefix + "_tunnel", at.call(11), at.call(40))
		_scene.daylight.hour = 22.0 if style == VoxelWorld.STYLE_BLOCKY else 17.5
		await _shoot(prefix + "_evening", mouth + Vector3(4, 7, 14), at.call(4))
		await check_settles("the %s mine verifies" % prefix, world)


func _shoot(title: String, eye: Vector3, target: Vector3) -> void:
	_scene.camera.look_at_from_position(eye, target)
	# 3D rendering is slow in software, so it waits for the world and for the lights to adapt.
	root.disable_3d = true
	await create_timer(FADE_SECONDS).timeout
	await settle(_scene.world)
	root.disable_3d = false
	await save_picture(title)
