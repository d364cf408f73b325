extends "res://eval/landscape_driver.gd"
## Takes screenshots of a preset's demo: from the air and the ground, of its structures or its road,
## and by night.

const Spawn = preload("res://addons/quarry/presets/player/spawn.gd")

const SEARCH: AABB = AABB(Vector3(-1500, -500, -1500), Vector3(3000, 1000, 3000))


func _run() -> void:
	open_demo()
	demo.generate(option("seed", str(world.seed)).to_int())
	demo.set_view_distance(option("view", str(world.view_distance)).to_float())
	demo.set_far_distance(option("far", str(world.far_distance)).to_float())
	await _shoot("start")
	demo.hud.hide()
	(demo.get_node("Flock") as BoidFlock).hide()
	demo.camera.rotation.x = -0.25
	await _shoot("air")
	await check_settles("the land verifies", world)
	if report.scene == "overworld":
		await _visit("ruin", Vector3(4, 2.5, 3))
		await _visit("village", Vector3(24, 20, 32))
	else:
		var road: Curve3D = world.recipe.stages.back().curve
		var eye: Vector3 = road.get_point_position(3) + Vector3.UP * 12.0
		demo.camera.look_at_from_position(eye, road.get_point_position(6))
		await _shoot("road")
		press(KEY_H)
		check("H gives the world the demo's shader", world.material_override != null)
		await _shoot("wet")
		press(KEY_H)
		check("foliage is drawn", world.get_stats().foliage_instances > 0)
	demo.daylight.hour = 22.0
	await _shoot("night")
	demo.daylight.hour = 10.0
	demo.camera.transform = Spawn.find(world, Vector3.ZERO).translated(Vector3.UP * 1.7)
	await _shoot("ground")
	check("no water moves", world.get_stats().flowed_cells == 0, world.get_stats())


## Looks at a stage's structure that is nearest to the origin, from an offset.
func _visit(stage: String, offset: Vector3) -> void:
	var nearest: Vector3 = Vector3.INF
	for place: Transform3D in world.find_features(stage, SEARCH):
		nearest = place.origin if place.origin.length() < nearest.length() else nearest
	check("there is a %s" % stage, nearest.is_finite())
	demo.camera.look_at_from_position(nearest + offset, nearest + Vector3.UP * 2.0)
	await _shoot(stage)


func _shoot(title: String) -> void:
	var picture: Image = await capture()
	root.disable_3d = true
	check("%s.png is saved" % title, picture.save_png(output_path(title + ".png")) == OK)
