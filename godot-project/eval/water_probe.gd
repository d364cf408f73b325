extends "res://eval/driver.gd"
## Takes screenshots of the water demo in both styles, breaks its dam, and has its player swim.

const Water = preload("res://demo/water/water.gd")
const FlyCamera = preload("res://demo/common/fly_camera.gd")

const FADE_SECONDS: float = 0.7
const BELOW_DAM: Vector3i = Vector3i(17, 3, -24)

var _scene: Water


func _run() -> void:
	change_scene_to_file("res://demo/water/water.tscn")
	await scene_changed
	_scene = current_scene
	var world: VoxelWorld = _scene.world
	_scene.set_view_distance(option("view", str(world.view_distance)).to_float())
	_scene.set_far_distance(option("far", str(world.far_distance)).to_float())
	await _shoot("start", _scene.camera.position, Vector3(-2, 5, -26))
	_scene.hud.hide()
	(_scene.get_node("Flock") as BoidFlock).hide()
	for crate: RigidBody3D in _scene.tools.crates.get_children():
		check("a crate floats", absf(crate.position.y - 0.5) < 0.5, crate.position)
	check("the dam holds", world.get_liquid(BELOW_DAM) == 0)
	press(KEY_B)
	for style: int in [VoxelWorld.STYLE_SMOOTH, VoxelWorld.STYLE_BLOCKY]:
		world.style = style
		var prefix: String = ["blocky", "smooth"][style]
		await _shoot(prefix + "_falls", Vector3(0, 12, -3), Vector3(0, 7, -26))
		await _shoot(prefix + "_shore", Vector3(-22, 6, 44), Vector3(4, 0, 14))
		await check_settles("the %s lake verifies" % prefix, world)
	check("the broken dam spills", world.get_liquid(BELOW_DAM) != 0)
	world.style = VoxelWorld.STYLE_SMOOTH
	await _shoot("underwater", Vector3(4, -3, 14), Vector3(0, 0, 4))
	await _swim()


## Drops the player into the lake, where it must come up to breathe.
func _swim() -> void:
	root.disable_3d = true
	check("the view is tinted under water", _scene.camera.environment != null)
	(_scene.camera as FlyCamera).is_flying = false
	await create_timer(5.0).timeout
	var walker: VoxelWalker = _scene.get_node("PlayerWalker")
	var floats: bool = walker.get_submersion() > 0.5 and _scene.camera.environment == null
	check("the player floats with its head out", floats, walker.position)


func _shoot(title: String, eye: Vector3, target: Vector3) -> void:
	_scene.camera.look_at_from_position(eye, target)
	# 3D rendering is slow in software, so it waits for the world and for the lights to adapt.
	root.disable_3d = true
	await create_timer(FADE_SECONDS).timeout
	await settle(_scene.world)
	root.disable_3d = false
	await save_picture(title)
