extends "res://demo/common/landscape.gd"
## The navigation demo: moles that follow the player into whatever is dug. They start on a plot and
## a ramp that two brushes have made.

const FlyCamera = preload("res://demo/common/fly_camera.gd")
const Mole = preload("res://demo/burrow/mole.gd")

## The x and z of the plot.
const SITE: Vector3 = Vector3(-40.5, 0, 52.5)
const MOLES: int = 6

var plot: Vector3
var moles: Array[Mole] = []


func _start() -> void:
	plot = world.get_surface_point(SITE).round()
	var brush := VoxelBrush.new()
	brush.mode = VoxelBrush.MODE_FLATTEN
	brush.shape = CylinderShape3D.new()
	world.apply_brush(brush, Transform3D(Basis.from_scale(Vector3(22, 12, 22)), plot))
	var from: Vector3 = plot + Vector3.RIGHT * 9.0
	var to: Vector3 = world.get_surface_point(plot + Vector3.RIGHT * 30.0)
	var ramp := Transform3D(Basis.looking_at(to - from), from.lerp(to, 0.5))
	brush.shape = BoxShape3D.new()
	world.apply_brush(brush, ramp.scaled_local(Vector3(5, 16, from.distance_to(to))))
	for index: int in MOLES:
		var mole := Mole.new()
		mole.world = world
		mole.leader = camera
		mole.position = plot + Vector3(1.5 * index - 4.0, 0.1, -5.0 - index % 2)
		add_child(mole)
		moles.append(mole)
	camera.look_at_from_position(plot + Vector3(0, EYE_HEIGHT, 7), plot)
	(camera as FlyCamera).is_flying = false
	tools.selected = tools.items.find(&"drill")
	_place_flock()
