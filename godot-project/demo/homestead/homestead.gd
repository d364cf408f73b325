extends "res://demo/common/landscape.gd"
## The blocks demo: a cottage and a garden, built of what the hotbar holds.

const Cottage = preload("res://demo/homestead/cottage.gd")
const FlyCamera = preload("res://demo/common/fly_camera.gd")

## The cell at the north-west corner of the cottage's floor.
const SITE: Vector3i = Vector3i(0, 7, 0)


func _start() -> void:
	Cottage.new(world, SITE).build()
	camera.look_at_from_position(
		Vector3(SITE) + Vector3(14, 2.7, 19), Vector3(SITE) + Vector3(3, 3, 5)
	)
	(camera as FlyCamera).is_flying = false
	_place_flock()
