@tool
extends RefCounted
## A snapshot of the level's world as the editor saw it, which the game compares with its own.

const PATH = "res://snapshot.tres"


static func write(snapshot):
	var resource = Resource.new()
	resource.set_meta(&"snapshot", snapshot)
	ResourceSaver.save(resource, PATH)


static func read():
	return load(PATH).get_meta(&"snapshot")


## Returns the centre of a cell's top face, on open and flat ground of the built-in landscape.
static func find_spot(world):
	var generated = VoxelWorld.new()
	generated.seed = world.seed
	var spot = Vector3(0.5, 0, 0.5)
	while true:
		spot = generated.get_surface_point(spot + Vector3.RIGHT * 16.0)
		var is_level = func(at):
			var beside = spot + Vector3(at % 9 - 4, 0, at / 9 - 4) * 3.0
			return absf(generated.get_surface_point(beside).y - spot.y) <= 1.0
		if range(81).all(is_level):
			break
	generated.free()
	return spot


static func cells_around(world, spot):
	return world.export_region(Vector3i(spot) - Vector3i.ONE * 24, Vector3i.ONE * 48)


## Returns the heights, in centimetres, at which a grid of physics rays hits the ground.
static func heights_around(world, spot):
	var height_at = func(at):
		var top = spot + Vector3(at % 9 - 4, 7, at / 9 - 4) * 2.0
		var ray = PhysicsRayQueryParameters3D.create(top, top + Vector3.DOWN * 30.0)
		var hit = world.get_world_3d().direct_space_state.intersect_ray(ray)
		return roundi(hit.position.y * 100.0) if hit else null
	return range(81).map(height_at)
