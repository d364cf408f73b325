extends RefCounted
## Digs a sloping tunnel and a cavern at its end, and lights them.

const Builder = preload("res://addons/quarry/presets/player/builder.gd")

## The tunnel runs towards -z, and drops a cell in every two.
const TUNNEL_LENGTH: int = 64
const FRAME_SPACING: int = 8
## The hollows that make up the cavern: each one's offset from its middle, and its radius.
const HOLLOWS: Array[Vector4] = [
	Vector4(0, 0, 9, 8),
	Vector4(0, 1, -2, 11),
	Vector4(-11, 0, -6, 9),
	Vector4(11, 1, -5, 9),
	Vector4(-3, 0, -15, 9),
	Vector4(9, 0, -17, 7),
]
## Where rock is left standing from floor to roof, relative to the cavern's middle.
const PILLARS: Array[Vector3] = [Vector3(-6, 0, -3), Vector3(6, 0, -10)]
## The lights on the cavern's floor, likewise.
const LIGHTS: Dictionary[Vector3, StringName] = {
	Vector3(-4, 0, 9): &"torch",
	Vector3(7, 0, 3): &"torch",
	Vector3(-4, 0, 0): &"torch",
	Vector3(4, 0, -7): &"torch",
	Vector3(-15, 0, -9): &"blue_lamp",
	Vector3(15, 0, -8): &"green_lamp",
	Vector3(-2, 0, -20): &"red_lamp",
}

## The middle of the cavern, some cells over its floor.
var cavern: Vector3

var _world: VoxelWorld
var _builder: Builder
var _mouth: Vector3i


func _init(world: VoxelWorld, mouth: Vector3i) -> void:
	_world = world
	_builder = Builder.new(world)
	_mouth = mouth
	cavern = point_in_tunnel(TUNNEL_LENGTH) + Vector3(0, 0, -15)


## Returns the point at eye height over the tunnel's floor, some cells from its mouth.
func point_in_tunnel(distance: int) -> Vector3:
	return _world.map_to_global(_floor_at(distance)) + Vector3.UP * 1.2


func build() -> void:
	for hollow: Vector4 in HOLLOWS:
		_world.carve_sphere(cavern + Vector3(hollow.x, hollow.y, hollow.z), hollow.w)
	var stone: int = _world.find_type(&"stone")
	_world.fill_box(AABB(cavern + Vector3(-22, -12, -26), Vector3(44, 8, 42)), stone)
	for pillar: Vector3 in PILLARS:
		for height: int in range(-5, 12):
			var radius: float = 1.2 + 0.03 * (height - 3) * (height - 3)
			_world.fill_sphere(cavern + pillar + Vector3.UP * height, radius, stone)
	_dig_tunnel()
	for place: Vector3 in LIGHTS:
		var from: Vector3 = cavern + place
		var hit: Dictionary = _world.intersect_ray(from, from + Vector3.DOWN * 16.0)
		if hit:
			_builder.put(hit.adjacent_cell, LIGHTS[place])


func _floor_at(distance: int) -> Vector3i:
	return _mouth + Vector3i(0, -floori(distance / 2.0), -distance)


func _dig_tunnel() -> void:
	for distance: int in TUNNEL_LENGTH + 4:
		var middle: Vector3i = _floor_at(distance)
		for x: int in range(-2, 3):
			for y: int in 5:
				_world.set_voxel(middle + Vector3i(x, y, 0), 0)
			_builder.put(middle + Vector3i(x, -1, 0), &"planks")
			# Boards keep the gravel above from falling in.
			if _builder.name_at(middle + Vector3i(x, 5, 0)) in [&"gravel", &"sand"]:
				_builder.put(middle + Vector3i(x, 5, 0), &"planks")
			if distance % 2 == 0 and distance > 0:
				_builder.put(middle + Vector3i(x, 0, 0), &"plank_slab")
	for distance: int in range(FRAME_SPACING + 1, TUNNEL_LENGTH + 2, FRAME_SPACING):
		_raise_frame(_floor_at(distance))
		if distance > 2 * FRAME_SPACING:
			var side: int = 1 if distance % (2 * FRAME_SPACING) == 1 else -1
			var facing: int = Builder.YAWS[Builder.turns_towards(Vector3.RIGHT * side)]
			_builder.put(_floor_at(distance) + Vector3i(side, 2, 0), &"wall_torch", facing)


func _raise_frame(middle: Vector3i) -> void:
	for y: int in 4:
		for x: int in [-2, 2]:
			_builder.put(middle + Vector3i(x, y, 0), &"log")
	for x: int in range(-2, 3):
		_builder.put(middle + Vector3i(x, 4, 0), &"log", Builder.LOG_AXES[Vector3.AXIS_X])
