extends "res://eval/driver.gd"
## Blows up the collapse demo's bridge and tower, and takes screenshots.

const CollapseScene = preload("res://demo/collapse/collapse.gd")
const LevelBuilder = preload("res://demo/collapse/level_builder.gd")

var _scene: CollapseScene
var _fallen: Dictionary[int, float] = {}


func _run() -> void:
	change_scene_to_file("res://demo/collapse/collapse.tscn")
	await scene_changed
	_scene = current_scene
	var world: VoxelWorld = _scene.world
	world.piece_detached.connect(_count)
	await _wait(0.0)
	var supports: Array = _scene.support_overlay.cells.map(world.get_support)
	check("all that is built is held", supports.min() > 0.0 and _fallen.is_empty(), supports.min())
	await save_picture("whole")
	press(KEY_V)
	await save_picture("strain")
	press(KEY_V)
	click(root.get_camera_3d().unproject_position(Vector3(0.5, -3, 2)))
	await _wait(2.0)
	check("a charge brings down the bridge", _fallen.has(world.find_type(&"planks")), _fallen)
	await save_picture("bridge")
	_fallen.clear()
	for leg: Vector3 in [
		Vector3(-2, 3, -2), Vector3(-2, 3, 3), Vector3(3, 3, 3), Vector3(3, 3, -2)
	]:
		_scene.plant(Vector3(LevelBuilder.TOWER) + leg)
		await _wait(0.4)
	await _wait(2.0)
	check("four bring down the tower", _fallen.get(world.find_type(&"brick"), 0.0) > 400.0, _fallen)
	await save_picture("fallen")
	press(KEY_T)
	press(KEY_R)
	await _wait(0.1)
	check("R clears the debris", world.find_children("*", "RigidBody3D", false, false).is_empty())
	await check_settles("and builds it again", world)
	await save_picture("smooth")


## Waits for some seconds, and then for the world to settle. 3D rendering is off meanwhile, since it
## is slow in software.
func _wait(seconds: float) -> void:
	root.disable_3d = true
	await create_timer(seconds, true, true).timeout
	await settle(_scene.world)
	root.disable_3d = false


func _count(_body: RigidBody3D, contents: Dictionary) -> void:
	for type: int in contents:
		_fallen[type] = _fallen.get(type, 0.0) + contents[type]
