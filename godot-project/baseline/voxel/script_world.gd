extends Node3D
## A streamed, diggable blocky world in GDScript, for comparison. Chunks are generated and meshed on
## the WorkerThreadPool, and each is an ArrayMesh. It has no collision and no saving.

const Generator = preload("res://baseline/voxel/generator.gd")
const Mesher = preload("res://baseline/voxel/mesher.gd")

const SIDE: int = Mesher.SIDE
const PADDED: int = Mesher.PADDED
## The chunk y coordinates that are loaded, which cover the highest hills.
const CHUNK_LAYERS: PackedInt32Array = [0, -1, 1, -2]

@export var view_distance: float = 128.0
@export var world_seed: int = 20260911

var generator: Generator

## The types of each chunk that is in view or edited, with a halo of one cell.
var _cells: Dictionary[Vector3i, PackedByteArray] = {}
var _edited: Dictionary[Vector3i, bool] = {}
var _shown: Dictionary[Vector3i, MeshInstance3D] = {}
## The chunks that wait for meshing. The last entry is dispatched first.
var _queue: Array[Vector3i] = []
var _jobs: Dictionary[Vector3i, Job] = {}
var _center: Vector3i = Vector3i.MAX
var _material: StandardMaterial3D = StandardMaterial3D.new()


## Generates and meshes one chunk on a worker thread.
class Job:
	var task: int
	var cells: PackedByteArray
	var arrays: Array

	func run(generator: Generator, chunk: Vector3i) -> void:
		if cells.is_empty():
			cells = generator.generate(chunk)
		if cells.count(Generator.AIR) % cells.size() != 0:
			arrays = Mesher.new(Generator.PALETTE).mesh(cells)


func _ready() -> void:
	generator = Generator.new(world_seed)
	_material.vertex_color_use_as_albedo = true
	_material.vertex_color_is_srgb = true
	_material.metallic_specular = 0.1


func _process(_delta: float) -> void:
	_update_view(get_viewport().get_camera_3d().global_position)
	for chunk: Vector3i in _jobs.keys():
		if WorkerThreadPool.is_task_completed(_jobs[chunk].task):
			_apply_job(chunk)
	# Dispatch enough jobs to keep every core busy until the next frame.
	for at: int in range(_queue.size() - 1, -1, -1):
		if _jobs.size() >= 4 * OS.get_processor_count():
			break
		if not _jobs.has(_queue[at]):
			_start_job(_queue[at])
			_queue.remove_at(at)


func _exit_tree() -> void:
	for job: Job in _jobs.values():
		WorkerThreadPool.wait_for_task_completion(job.task)
	_jobs.clear()
	_center = Vector3i.MAX


func is_settled() -> bool:
	return _center != Vector3i.MAX and _queue.is_empty() and _jobs.is_empty()


func get_stats() -> Dictionary:
	return {resident_chunks = _shown.size(), queue_depth = _queue.size() + _jobs.size()}


func is_solid(cell: Vector3i) -> bool:
	var chunk: Vector3i = _chunk_of(cell)
	return _cells.has(chunk) and _cells[chunk][_index_of(cell, chunk)] != Generator.AIR


## Returns the first solid cell along a ray, or null.
func cast(from: Vector3, direction: Vector3, reach: float) -> Variant:
	var cell: Vector3i = Vector3i(from.floor())
	var step_length: Vector3 = Vector3.ONE / direction.abs().maxf(1e-9)
	var next: Vector3 = (
		(Vector3(cell) + direction.sign().maxf(0.0) - from).abs().maxf(1e-9) * step_length
	)
	while not is_solid(cell):
		var axis: int = next.min_axis_index()
		if next[axis] > reach:
			return null
		cell[axis] += int(signf(direction[axis]))
		next[axis] += step_length[axis]
	return cell


## Clears a sphere of cells, in the chunks that own them and in their neighbours' halos.
func carve_sphere(center: Vector3i, radius: float) -> void:
	var reach: Vector3i = Vector3i.ONE * ceili(radius)
	var sphere: Array[Vector3i] = _box(center - reach, center + reach).filter(
		func(cell: Vector3i) -> bool: return cell.distance_to(center) <= radius
	)
	reach += Vector3i.ONE
	for chunk: Vector3i in _box(_chunk_of(center - reach), _chunk_of(center + reach)):
		if chunk.y in CHUNK_LAYERS:
			var cells: PackedByteArray = (
				_cells[chunk] if _cells.has(chunk) else generator.generate(chunk)
			)
			var first: Vector3i = chunk * SIDE - Vector3i.ONE
			for cell: Vector3i in sphere:
				if cell == cell.clamp(first, first + Vector3i.ONE * (PADDED - 1)):
					cells[_index_of(cell, chunk)] = Generator.AIR
			_cells[chunk] = cells
			_edited[chunk] = true
			_queue.erase(chunk)
			_queue.append(chunk)


static func _box(low: Vector3i, high: Vector3i) -> Array[Vector3i]:
	var points: Array[Vector3i] = []
	for y: int in range(low.y, high.y + 1):
		for z: int in range(low.z, high.z + 1):
			for x: int in range(low.x, high.x + 1):
				points.append(Vector3i(x, y, z))
	return points


static func _chunk_of(cell: Vector3i) -> Vector3i:
	return Vector3i((Vector3(cell) / SIDE).floor())


static func _index_of(cell: Vector3i, chunk: Vector3i) -> int:
	var local: Vector3i = cell - chunk * SIDE + Vector3i.ONE
	return (local.y * PADDED + local.z) * PADDED + local.x


## Returns a chunk's horizontal distance from the camera, in chunks.
func _distance(chunk: Vector3i) -> float:
	return Vector2(chunk.x - _center.x, chunk.z - _center.z).length()


func _update_view(eye: Vector3) -> void:
	var center: Vector3i = _chunk_of(Vector3i(eye.floor())) * Vector3i(1, 0, 1)
	if center == _center:
		return
	_center = center
	var radius: float = view_distance / SIDE + 0.7
	for chunk: Vector3i in _shown.keys():
		if _distance(chunk) > radius + 1.0:
			_shown[chunk].queue_free()
			_shown.erase(chunk)
			if not _edited.has(chunk):
				_cells.erase(chunk)
	var stale: Array[Vector3i] = _queue.filter(
		func(at: Vector3i) -> bool: return at in _shown or at in _jobs
	)
	var reach: Vector3i = Vector3i(1, 0, 1) * ceili(radius)
	_queue.clear()
	for column: Vector3i in _box(center - reach, center + reach):
		for y: int in CHUNK_LAYERS:
			var chunk: Vector3i = column + Vector3i.UP * y
			if _distance(chunk) <= radius and not (_shown.has(chunk) or _jobs.has(chunk)):
				_queue.append(chunk)
	_queue.sort_custom(func(a: Vector3i, b: Vector3i) -> bool: return _distance(a) > _distance(b))
	_queue.append_array(stale)


func _start_job(chunk: Vector3i) -> void:
	var job: Job = Job.new()
	if _cells.has(chunk):
		job.cells = _cells[chunk].duplicate()
	job.task = WorkerThreadPool.add_task(job.run.bind(generator, chunk), true)
	_jobs[chunk] = job


func _apply_job(chunk: Vector3i) -> void:
	var job: Job = _jobs[chunk]
	WorkerThreadPool.wait_for_task_completion(job.task)
	_jobs.erase(chunk)
	_cells.get_or_add(chunk, job.cells)
	if not _shown.has(chunk):
		_shown[chunk] = MeshInstance3D.new()
		_shown[chunk].position = chunk * SIDE
		_shown[chunk].material_override = _material
		add_child(_shown[chunk])
	var mesh: ArrayMesh = ArrayMesh.new()
	if job.arrays:
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, job.arrays)
	_shown[chunk].mesh = mesh
