extends "res://eval/driver.gd"
## Runs the GDScript baseline scene, digs in it, and takes screenshots.

const Baseline = preload("res://baseline/voxel/voxel.gd")

var _scene: Baseline


func _run() -> void:
	_scene = (load("res://baseline/voxel/voxel.tscn") as PackedScene).instantiate()
	root.add_child(_scene)
	_scene.world.view_distance = option("view", str(_scene.world.view_distance)).to_float()
	await _settle()
	await save_picture("landscape")

	var corner: Vector3i = Vector3i(0, _scene.world.generator.height_at(0, 0), 0)
	_scene.camera.look_at_from_position(Vector3(corner) + Vector3(4, 9, 6), corner)
	var hit: Vector3i = _scene.world.cast(_scene.camera.position, -_scene.camera.basis.z, 64.0)
	_scene.camera.emit_signal(&"fired")
	check("a click digs", not _scene.world.is_solid(hit) and not _scene.world.is_settled())
	await _settle()
	await save_picture("dig")
	_scene.free()


func _settle() -> void:
	root.disable_3d = true
	await process_frame
	while not _scene.world.is_settled():
		await process_frame
	root.disable_3d = false
	check("it settles", _scene.world.get_stats().resident_chunks > 0)
