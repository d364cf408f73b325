extends MultiMeshInstance3D
## [BoidFlock]'s rules and step in GDScript, for comparison. It does not avoid ground.

const STEP: float = 1.0 / 60.0
const MAX_STEPS: int = 6
const MAX_EFFORT_USEC: int = 20_000
const WHIMS: PackedInt64Array = [0x9e3779b1, 0x7f4a7c15, 0x2c9277b5]

var settings: FlockSettings = FlockSettings.new()
var predator: Node3D
var running: bool = true
var positions: PackedVector3Array = []
var velocities: PackedVector3Array = []
## What was last handed to the MultiMesh.
var transforms: PackedFloat32Array = []

var _whims: PackedVector3Array = []
var _neighbors: int = 0
var _step_usec: int = 0
var _ahead: float = 0.0
var _clock: float = 0.0


func _init() -> void:
	physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = QuarryInspector.create_bird()


func _process(delta: float) -> void:
	if running:
		_ahead += minf(delta / STEP, MAX_STEPS)
		var start: int = Time.get_ticks_usec()
		for due: int in int(_ahead):
			if Time.get_ticks_usec() - start < MAX_EFFORT_USEC:
				_simulate()
		_ahead = fmod(_ahead, 1.0)
		_submit(1.0 - _ahead)


func set_state(new_positions: PackedVector3Array, new_velocities: PackedVector3Array) -> void:
	positions = new_positions.duplicate()
	velocities = new_velocities.duplicate()
	if multimesh.instance_count != positions.size():
		multimesh.instance_count = positions.size()
		transforms.resize(positions.size() * 12)
		_whims = range(positions.size()).map(_whim_of)


func step() -> void:
	_simulate()
	_submit(0.0)


func get_stats() -> Dictionary:
	var count: int = positions.size()
	return {count = count, mean_neighbors = _neighbors / maxf(count, 1.0), step_usec = _step_usec}


static func _whim_of(id: int) -> Vector3:
	var whim: Vector3
	for axis: int in 3:
		whim[axis] = (((((id + 1) * WHIMS[axis]) >> 16) & 0xffff) + 0.5) / 32768.0 - 1.0
	return whim


func _simulate() -> void:
	var start: int = Time.get_ticks_usec()
	var forces: PackedVector3Array = _flocking()
	var limit: float = settings.max_acceleration
	var top_speed: float = settings.max_speed
	var least_speed: float = minf(settings.min_speed, top_speed)
	var half: Vector3 = settings.size / 2.0
	var margin: Vector3 = (settings.size / 4.0).minf(top_speed * 0.75).maxf(0.001)
	var inner: Vector3 = (half - margin).maxf(0.0)
	var stiffness: Vector3 = Vector3.ONE * limit / margin
	var is_hunted: bool = is_instance_valid(predator) and predator.is_inside_tree()
	var hunter: Vector3 = to_local(predator.global_position) if is_hunted else Vector3.ZERO
	var fear_radius: float = settings.predator_radius if is_hunted else 0.0
	var fear: float = settings.predator_weight
	for id: int in positions.size():
		var place: Vector3 = positions[id]
		var walls: Vector3 = (place.clamp(-inner, inner) - place) * stiffness
		var force: Vector3 = forces[id] + walls.limit_length(limit)
		var distance: float = place.distance_to(hunter)
		if distance < fear_radius:
			var away: Vector3 = (place - hunter if distance > 0.0 else _whims[id]).normalized()
			force += away * minf((1.0 - distance / fear_radius) * fear, limit)
		var velocity: Vector3 = velocities[id] + force.limit_length(limit) * STEP
		var speed: float = velocity.length()
		if speed < least_speed or speed > top_speed:
			var heading: Vector3 = (velocity if speed > 0.0 else _whims[id]).normalized()
			velocity = heading * clampf(speed, least_speed, top_speed)
		var wanted: Vector3 = place + velocity * STEP
		place = wanted.clamp(-half, half)
		if place != wanted:
			for axis: int in 3:
				if (wanted[axis] - place[axis]) * velocity[axis] > 0.0:
					velocity[axis] = -velocity[axis]
		positions[id] = place
		velocities[id] = velocity
	_clock += STEP
	_step_usec = Time.get_ticks_usec() - start


## Separation, alignment and cohesion. The birds of one cell share a list of candidates.
func _flocking() -> PackedVector3Array:
	var forces: PackedVector3Array = []
	forces.resize(positions.size())
	var limit: float = settings.max_acceleration
	var separation: float = settings.separation_weight
	var alignment: float = settings.alignment_weight
	var cohesion: float = settings.cohesion_weight
	var reach: float = settings.perception_radius * settings.perception_radius
	var close: float = reach / 4.0
	var softness: float = reach * 1e-6
	var grid: Dictionary[Vector3i, PackedInt32Array] = _sort()
	var places: PackedVector3Array = positions
	var motions: PackedVector3Array = velocities
	_neighbors = 0
	for cell: Vector3i in grid:
		var candidates: PackedInt32Array = _around(grid, cell)
		for id: int in grid[cell]:
			var place: Vector3 = places[id]
			# Each bird meets itself too, which is quicker to take out afterwards than to test for.
			var count: int = -1
			var offsets: Vector3 = Vector3.ZERO
			var headings: Vector3 = -motions[id]
			var crowding: Vector3 = Vector3.ZERO
			for other: int in candidates:
				var distance: float = place.distance_squared_to(places[other])
				if distance <= reach:
					var offset: Vector3 = places[other] - place
					count += 1
					offsets += offset
					headings += motions[other]
					if distance < close:
						crowding += offset * (1.0 / (distance + softness) - 1.0 / close)
			if count > 0:
				_neighbors += count
				forces[id] = (
					((_whims[id] * 0.01 - crowding) * separation).limit_length(limit)
					+ ((headings / count - motions[id]) * alignment).limit_length(limit)
					+ (offsets / count * cohesion).limit_length(limit)
				)
	return forces


func _sort() -> Dictionary[Vector3i, PackedInt32Array]:
	var grid: Dictionary[Vector3i, PackedInt32Array] = {}
	var per_metre: float = 1.0 / maxf(settings.perception_radius * 1.001, 0.01)
	for id: int in positions.size():
		var cell: Vector3i = Vector3i((positions[id] * per_metre).floor())
		if grid.has(cell):
			grid[cell].append(id)
		else:
			grid[cell] = PackedInt32Array([id])
	return grid


func _around(grid: Dictionary[Vector3i, PackedInt32Array], cell: Vector3i) -> PackedInt32Array:
	var ids: PackedInt32Array = []
	for y: int in range(cell.y - 1, cell.y + 2):
		for z: int in range(cell.z - 1, cell.z + 2):
			for x: int in range(cell.x - 1, cell.x + 2):
				var other: Vector3i = Vector3i(x, y, z)
				if grid.has(other):
					ids.append_array(grid[other])
	return ids


func _submit(lag: float) -> void:
	var at: int = 0
	for id: int in positions.size():
		var velocity: Vector3 = velocities[id]
		var back: Vector3 = -velocity.normalized() if velocity else Vector3.BACK
		var right: Vector3 = Vector3(back.z, 0.0, -back.x)
		right = right.normalized() if right else Vector3.RIGHT
		var up: Vector3 = back.cross(right)
		var origin: Vector3 = positions[id] - velocity * (lag * STEP)
		transforms[at] = right.x
		transforms[at + 1] = up.x
		transforms[at + 2] = back.x
		transforms[at + 3] = origin.x
		transforms[at + 5] = up.y
		transforms[at + 6] = back.y
		transforms[at + 7] = origin.y
		transforms[at + 8] = right.z
		transforms[at + 9] = up.z
		transforms[at + 10] = back.z
		transforms[at + 11] = origin.z
		at += 12
	if at > 0:
		multimesh.custom_aabb = AABB(settings.size / -2.0, settings.size).grow(1.0)
		multimesh.buffer = transforms
		var plumage: ShaderMaterial = multimesh.mesh.surface_get_material(0)
		plumage.set_shader_parameter(&"clock", fmod(_clock - lag * STEP, 600.0))
