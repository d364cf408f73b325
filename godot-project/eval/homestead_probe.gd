extends "res://eval/driver.gd"
## Takes close-up screenshots of the homestead demo's blocks, in both styles.

const Homestead = preload("res://demo/homestead/homestead.gd")
const FlyCamera = preload("res://demo/common/fly_camera.gd")

## The eye and the target of each screenshot, relative to the cottage's corner.
const VIEWS: Dictionary[String, Array] = {
	"cottage": [Vector3(-11, 6, 20), Vector3(1, 3.5, 6)],
	"porch": [Vector3(6.5, 3.6, 12), Vector3(4, 3, 7)],
	"room": [Vector3(6.8, 3.6, 5.4), Vector3(3.5, 3, 1)],
	"cracks": [Vector3(0.2, 2.6, 10.2), Vector3(-0.5, 1.6, 7.5)],
}


func _run() -> void:
	change_scene_to_file("res://demo/homestead/homestead.tscn")
	await scene_changed
	var scene: Homestead = current_scene
	var world: VoxelWorld = scene.world
	(scene.camera as FlyCamera).is_flying = true
	world.random_tick_interval = 0.0
	world.view_distance = option("view", str(world.view_distance)).to_float()
	world.far_distance = option("far", str(world.far_distance)).to_float()
	for cell: Vector3i in [Vector3i(-1, 1, 7), Vector3i(-2, 1, 8), Vector3i(0, 3, 2)]:
		world.strike(Homestead.SITE + cell, 0.9)
	for style: int in [VoxelWorld.STYLE_BLOCKY, VoxelWorld.STYLE_SMOOTH]:
		world.style = style
		var prefix: String = ["blocky", "smooth"][style]
		for title: String in VIEWS:
			var view: Array = VIEWS[title]
			var site: Vector3 = Homestead.SITE
			scene.camera.look_at_from_position(site + view[0], site + view[1])
			# 3D rendering is slow in software, so it waits for the world.
			root.disable_3d = true
			await process_frame
			await settle(world)
			root.disable_3d = false
			await save_picture("%s_%s" % [prefix, title])
		await check_settles("the %s homestead verifies" % prefix, world)
