extends RefCounted
## Finds a place for a player to start.

## The places that are tried lie on a spiral, which reaches about 4 km.
const TRIES: int = 600
## No tree or boulder stands within this many metres.
const CLEARING: float = 7.0
const GOLDEN_ANGLE: float = 2.39996


## Returns dry, open and nearly level ground near a point, facing the furthest view. With none,
## it returns the surface at that point.
static func find(world: VoxelWorld, near: Vector3) -> Transform3D:
	for step: int in TRIES:
		var offset: Vector3 = Vector3.FORWARD.rotated(Vector3.UP, step * GOLDEN_ANGLE)
		var ground: Vector3 = world.get_surface_point(near + offset * pow(step, 1.3))
		if _is_good(world, ground):
			return Transform3D(Basis.looking_at(_best_view(world, ground)), ground)
	var bed: Vector3 = world.get_surface_point(near)
	var depth: float = world.sample_liquid(bed + Vector3.UP * 0.1).get("depth", 0.0)
	return Transform3D(Basis.IDENTITY, bed + Vector3.UP * depth)


## Returns whether a point on the surface is on terrain, and not on a tree or a roof.
static func is_on_terrain(world: VoxelWorld, ground: Vector3) -> bool:
	var type: int = world.get_voxel(
		world.global_to_map(ground + Vector3.DOWN * 0.6 * world.voxel_size)
	)
	var types: Array = world.catalog.types if world.catalog else []
	return type > types.size() or type > 0 and types[type - 1].kind == VoxelType.KIND_TERRAIN


static func _is_good(world: VoxelWorld, ground: Vector3) -> bool:
	if not is_on_terrain(world, ground):
		return false
	for turn: int in 12:
		var distance: float = 3.0 + 2.0 * (turn % 3)
		var offset: Vector3 = Vector3.FORWARD.rotated(Vector3.UP, turn * TAU / 12.0) * distance
		var beside: Vector3 = world.get_surface_point(ground + offset)
		if absf(beside.y - ground.y) > distance * 0.4 or _is_wet(world, beside):
			return false
	return not _is_wet(world, ground) and not _is_overgrown(world, ground)


static func _is_overgrown(world: VoxelWorld, ground: Vector3) -> bool:
	var clearing: AABB = AABB(ground, Vector3.ZERO).grow(CLEARING)
	for child: Node in world.get_children():
		var foliage := child as VoxelFoliage
		if foliage and foliage.collision_shape and foliage.get_instances(clearing):
			return true
	return false


static func _is_wet(world: VoxelWorld, ground: Vector3) -> bool:
	return not world.sample_liquid(ground + Vector3.UP * 0.1).is_empty()


static func _best_view(world: VoxelWorld, ground: Vector3) -> Vector3:
	var eye: Vector3 = ground + Vector3.UP * 2.0
	var best: Vector3 = Vector3.ZERO
	for turn: int in 8:
		var ahead: Vector3 = Vector3.FORWARD.rotated(Vector3.UP, turn * TAU / 8.0) * 96.0
		var view: Vector3 = world.intersect_ray(eye, eye + ahead).get("position", eye + ahead) - eye
		if view.length() > best.length():
			best = view
	return best if best else Vector3.FORWARD
