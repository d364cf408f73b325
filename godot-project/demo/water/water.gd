extends "res://demo/common/landscape.gd"
## The liquids demo: a lake under a cliff, with a waterfall, a stream of lava, crates that float,
## and a dam that B breaks.

## The cells that the lake may fill. Its highest are at y = 0.
const LAKE: AABB = AABB(Vector3(-64, -16, -40), Vector3(128, 17, 112))
const RESERVOIR: AABB = AABB(Vector3(12, 8, -46), Vector3(10, 9, 20))
const DAM: AABB = AABB(Vector3(11, 7, -27), Vector3(12, 11, 1))
const CRATES: int = 7


func _start() -> void:
	var water: int = world.find_type(&"water")
	world.fill_box(LAKE, water)
	_build_dam(water)
	_open_spring(Vector3(-6, 0, -31), 1.8, water)
	_open_spring(Vector3(-26, 0, -30), 1.0, world.find_type(&"lava"))
	for index: int in CRATES:
		tools.crates.add(Vector3(-9.0 + 3.1 * index, 3.0, 6.0 + 5.0 * sin(2.0 * index)))
	tools.selected = tools.items.find(&"water")
	camera.look_at_from_position(Vector3(16, 9, 26), Vector3(-2, 5, -26))
	_place_flock()


func _unhandled_key_input(event: InputEvent) -> void:
	var key: InputEventKey = event
	if key.pressed and not key.echo and key.physical_keycode == KEY_B:
		break_dam()


func break_dam() -> void:
	world.carve_sphere(DAM.get_center() + Vector3.UP * 2.0, 4.0)


func _build_dam(water: int) -> void:
	world.fill_box(
		RESERVOIR.grow(2.0).expand(DAM.position * Vector3(1, -1, 1)), world.find_type(&"stone")
	)
	world.carve_box(RESERVOIR.expand(RESERVOIR.end + Vector3(0, 12, 6)))
	world.fill_box(DAM, world.find_type(&"planks"))
	world.fill_box(RESERVOIR, water)


## Cuts a channel from a point on the cliff to its edge, and puts sources at its head.
func _open_spring(point: Vector3, radius: float, liquid: int) -> void:
	var head: Vector3 = world.get_surface_point(point)
	world.carve_capsule(head, head + Vector3(0, -3, 7), radius + 0.6)
	world.fill_sphere(head + Vector3.DOWN * radius, radius, liquid)
