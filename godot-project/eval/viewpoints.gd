extends RefCounted
## Finds scenery for screenshots in any world. A viewpoint is `[camera position, target]`.

const RANGE: int = 320
const STEP: int = 16
const DIRECTIONS: Array[Vector3] = [Vector3.BACK, Vector3.RIGHT, Vector3.LEFT, Vector3.FORWARD]


## Returns a viewpoint of the steepest cliff above low ground that faces the sun or is side-on to
## it.
static func cliff(world: VoxelWorld) -> Array[Vector3]:
	var grass: int = world.find_type(&"grass")
	var best: float = -INF
	var viewpoint: Array[Vector3] = []
	for place: Vector3 in _grid():
		var top: Vector3 = world.get_surface_point(place)
		if world.get_voxel(world.global_to_map(top + Vector3.DOWN * 0.5)) != grass:
			continue
		for outwards: Vector3 in DIRECTIONS.slice(0, 3):
			var foot: Vector3 = world.get_surface_point(place + outwards * 8.0)
			var stand: Vector3 = world.get_surface_point(place + outwards * 36.0)
			var score: float = top.y - 1.3 * maxf(foot.y, stand.y)
			if score > best:
				best = score
				viewpoint = [
					Vector3(stand.x, maxf(foot.y, stand.y) + 10.0, stand.z), top.lerp(foot, 0.5)
				]
	return viewpoint


## Returns the viewpoint with the longest horizontal view in a cavern, up to the headlamp's range.
static func cave(world: VoxelWorld) -> Array[Vector3]:
	var best: float = -INF
	var viewpoint: Array[Vector3] = []
	for place: Vector3 in _grid():
		var eye: Vector3 = place + Vector3.DOWN * 62.0
		for direction: Vector3 in DIRECTIONS:
			var hit: Dictionary = world.intersect_ray(eye, eye + direction * 48.0)
			if hit and eye.distance_to(hit.position) > best:
				best = eye.distance_to(hit.position)
				viewpoint = [eye + direction * 4.0, hit.position + Vector3.DOWN * 6.0]
	return viewpoint


## Returns the centre of the flattest patch of open grass.
static func meadow(world: VoxelWorld) -> Vector3:
	var grass: int = world.find_type(&"grass")
	var least: float = INF
	var best: Vector3 = Vector3.ZERO
	for place: Vector3 in _grid():
		var middle: Vector3 = world.get_surface_point(place)
		if world.get_voxel(world.global_to_map(middle + Vector3.DOWN * 0.5)) == grass:
			var unevenness: float = 0.0
			for turn: int in 12:
				var around: Vector3 = (
					Vector3.RIGHT.rotated(Vector3.UP, turn) * (3.0 + turn % 3 * 2.0)
				)
				unevenness += absf(world.get_surface_point(place + around).y - middle.y)
			if unevenness < least:
				least = unevenness
				best = middle
	return best


## Returns a viewpoint above the highest ground that looks towards the lowest.
static func summit(world: VoxelWorld) -> Array[Vector3]:
	var top: Vector3 = Vector3.DOWN * INF
	var bottom: Vector3 = Vector3.UP * INF
	for place: Vector3 in _grid():
		var ground: Vector3 = world.get_surface_point(place)
		top = ground if ground.y > top.y else top
		bottom = ground if ground.y < bottom.y else bottom
	var eye: Vector3 = top + Vector3.UP * 16.0
	return [eye, eye + (bottom - top).slide(Vector3.UP).normalized() + Vector3.DOWN * 0.22]


static func _grid() -> PackedVector3Array:
	var places: PackedVector3Array = []
	for z: int in range(-RANGE, RANGE, STEP):
		for x: int in range(-RANGE, RANGE, STEP):
			places.append(Vector3(x + 0.5, 0.0, z + 0.5))
	return places
