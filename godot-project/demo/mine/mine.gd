extends "res://demo/common/landscape.gd"
## The light demo: a timbered tunnel that leads down to a cavern of torches and coloured lamps.

const FlyCamera = preload("res://demo/common/fly_camera.gd")
const Workings = preload("res://demo/mine/workings.gd")

## The x and z of the tunnel's mouth.
const SITE: Vector3 = Vector3(-40.5, 0, 40.5)

var workings: Workings


func _start() -> void:
	workings = Workings.new(world, world.global_to_map(world.get_surface_point(SITE)))
	workings.build()
	camera.look_at_from_position(
		workings.point_in_tunnel(Workings.TUNNEL_LENGTH + 2), workings.cavern + Vector3.DOWN * 3.0
	)
	(camera as FlyCamera).is_flying = false
	_place_flock()
