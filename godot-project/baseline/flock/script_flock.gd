extends MultiMeshInstance3D
## A GDScript port of [BoidFlock]'s rules and time step, as a baseline for comparison. It has no
## ground avoidance.

const STEP: float = 1.0 / 60.0
const MAX_STEPS: int = 6
const FRAME_BUDGET_USEC: int = 20_000
const JITTER_MULTIPLIERS: PackedInt64Array = [0x9e3779b1, 0x7f4a7c15, 0x2c9277b5]

var settings: FlockSettings = FlockSettings.new()
var predator: Node3D
var running: bool = true
var positions: PackedVector3Array = []
var velocities: PackedVector3Array = []
## The instance buffer that was last submitted to the MultiMesh.
var transforms: PackedFloat32Array = []

## A fixed pseudo-random direction for each bird, which separates birds at the same position.
var _jitters: PackedVector3Array = []
var _neighbors: int = 0
var _step_usec: int = 0
var _pending_steps: float = 0.0
var _clock: float = 0.0


func _init() -> void:
	physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.mesh = QuarryInspector.create_bird()


func _process(delta: float) -> void:
	if running:
		_pending_steps += minf(delta / STEP, MAX_STEPS)
		var start: int = Time.get_ticks_usec()
		for due: int in int(_pending_steps):
			if Time.get_ticks_usec() - start < FRAME_BUDGET_USEC:
				_simulate()
		_pending_steps = fmod(_pending_steps, 1.0)
		_submit(1.0 - _pending_steps)


func set_state(new_positions: PackedVector3Array, new_velocities: PackedVector3Array) -> void:
	positions = new_positions.duplicate()
	velocities = new_velocities.duplicate()
	if multimesh.instance_count != positions.size():
		multimesh.instance_count = positions.size()
		transforms.resize(positions.size() * 12)
		_jitters = range(positions.size()).map(_jitter_of)


func step() -> void:
	_simulate()
	_submit(0.0)


func get_stats() -> Dictionary:
	var count: int = positions.size()
	return {count = count, mean_neighbors = _neighbors / maxf(count, 1.0), step_usec = _step_usec}


static func _jitter_of(id: int) -> Vector3:
	var jitter: Vector3
	for axis: int in 3:
		jitter[axis] = (
			(((((id + 1) * JITTER_MULTIPLIERS[axis]) >> 16) & 0xffff) + 0.5) / 32768.0 - 1.0
		)
	return jitter


func _simulate() -> void:
	var start: int = Time.get_ticks_usec()
	var forces: PackedVector3Array = _flocking_forces()
	var limit: float = settings.max_acceleration
	var max_speed: float = settings.max_speed
	var min_speed: float = minf(settings.min_speed, max_speed)
	var half: Vector3 = settings.size / 2.0
	var margin: Vector3 = (settings.size / 4.0).minf(max_speed * 0.75).maxf(0.001)
	var inner: Vector3 = (half - margin).maxf(0.0)
	var stiffness: Vector3 = Vector3.ONE * limit / margin
	var has_predator: bool = is_instance_valid(predator) and predator.is_inside_tree()
	var predator_position: Vector3 = (
		to_local(predator.global_position) if has_predator else Vector3.ZERO
	)
	var predator_radius: float = settings.predator_radius if has_predator else 0.0
	var predator_weight: float = settings.predator_weight
	for id: int in positions.size():
		var point: Vector3 = positions[id]
		var walls: Vector3 = (point.clamp(-inner, inner) - point) * stiffness
		var force: Vector3 = forces[id] + walls.limit_length(limit)
		var distance: float = point.distance_to(predator_position)
		if distance < predator_radius:
			var away: Vector3 = (
				(point - predator_position if distance > 0.0 else _jitters[id]).normalized()
			)
			force += away * minf((1.0 - distance / predator_radius) * predator_weight, limit)
		var velocity: Vector3 = velocities[id] + force.limit_length(limit) * STEP
		var speed: float = velocity.length()
		if speed < min_speed or speed > max_speed:
			var heading: Vector3 = (velocity if speed > 0.0 else _jitters[id]).normalized()
			velocity = heading * clampf(speed, min_speed, max_speed)
		var wanted: Vector3 = point + velocity * STEP
		point = wanted.clamp(-half, half)
		if point != wanted:
			for axis: int in 3:
				if (wanted[axis] - point[axis]) * velocity[axis] > 0.0:
					velocity[axis] = -velocity[axis]
		positions[id] = point
		velocities[id] = velocity
	_clock += STEP
	_step_usec = Time.get_ticks_usec() - start


## Returns each bird's sum of separation, alignment and cohesion. The birds in one grid cell share a
## list of candidate neighbours.
func _flocking_forces() -> PackedVector3Array:
	var forces: PackedVector3Array = []
	forces.resize(positions.size())
	var limit: float = settings.max_acceleration
	var separation: float = settings.separation_weight
	var alignment: float = settings.alignment_weight
	var cohesion: float = settings.cohesion_weight
	var radius_squared: float = settings.perception_radius * settings.perception_radius
	var separation_squared: float = radius_squared / 4.0
	var softness: float = radius_squared * 1e-6
	var grid: Dictionary[Vector3i, PackedInt32Array] = _build_grid()
	var points: PackedVector3Array = positions
	var old_velocities: PackedVector3Array = velocities
	_neighbors = 0
	for cell: Vector3i in grid:
		var candidates: PackedInt32Array = _candidates_around(grid, cell)
		for id: int in grid[cell]:
			var point: Vector3 = points[id]
			# The loop includes the bird itself. Subtracting it here is faster than testing for it.
			var count: int = -1
			var offsets: Vector3 = Vector3.ZERO
			var headings: Vector3 = -old_velocities[id]
			var crowding: Vector3 = Vector3.ZERO
			for other: int in candidates:
				var distance: float = point.distance_squared_to(points[other])
				if distance <= radius_squared:
					var offset: Vector3 = points[other] - point
					count += 1
					offsets += offset
					headings += old_velocities[other]
					if distance < separation_squared:
						crowding += (
							offset * (1.0 / (distance + softness) - 1.0 / separation_squared)
						)
			if count > 0:
				_neighbors += count
				forces[id] = (
					((_jitters[id] * 0.01 - crowding) * separation).limit_length(limit)
					+ ((headings / count - old_velocities[id]) * alignment).limit_length(limit)
					+ (offsets / count * cohesion).limit_length(limit)
				)
	return forces


func _build_grid() -> Dictionary[Vector3i, PackedInt32Array]:
	var grid: Dictionary[Vector3i, PackedInt32Array] = {}
	var per_metre: float = 1.0 / maxf(settings.perception_radius * 1.001, 0.01)
	for id: int in positions.size():
		var cell: Vector3i = Vector3i((positions[id] * per_metre).floor())
		if grid.has(cell):
			grid[cell].append(id)
		else:
			grid[cell] = PackedInt32Array([id])
	return grid


func _candidates_around(
	grid: Dictionary[Vector3i, PackedInt32Array], cell: Vector3i
) -> PackedInt32Array:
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
		var material: ShaderMaterial = multimesh.mesh.surface_get_material(0)
		material.set_shader_parameter(&"clock", fmod(_clock - lag * STEP, 600.0))
