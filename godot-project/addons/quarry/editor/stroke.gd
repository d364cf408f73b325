@tool
extends RefCounted
## One brush stroke, from mouse press to release, with the data to undo it.

const Brush := preload("brush.gd")
const Selection := preload("selection.gd")
## A brush changes densities up to this many cells beyond its shape.
const RAMP_CELLS: int = 8
const CHUNK: Vector3i = Vector3i.ONE * VoxelWorld.CHUNK_SIZE

var _world: VoxelWorld
var _brush: Brush
## The bytes from before the stroke of each chunk that it has reached, by the chunk's first cell.
var _before: Dictionary[Vector3i, PackedByteArray] = {}
## A world of only the chunks in `_before`, for raycasts. Without it a fill would hit its own edits
## and grow towards the camera.
var _snapshot: VoxelWorld


func _init(world: VoxelWorld, brush: Brush) -> void:
	_world = world
	_brush = brush
	if brush.moves_surface():
		_snapshot = VoxelWorld.new()
		_snapshot.recipe = VoxelRecipe.create_flat(world.min_height)
		if world.catalog:
			_snapshot.recipe.stages[0].set(&"rock_type", world.catalog.types[0].type_name)
		_snapshot.transform = world.global_transform
		for property: StringName in [&"catalog", &"style", &"voxel_size"]:
			_snapshot.set(property, world.get(property))
		_snapshot.min_height = world.min_height
		_snapshot.max_height = world.max_height


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and _snapshot:
		_snapshot.free()


## Casts a ray as [method VoxelWorld.intersect_ray] does, against the terrain as it was when the
## stroke began.
func intersect_ray(from: Vector3, to: Vector3) -> Dictionary:
	var current_hit: Dictionary = _world.intersect_ray(from, to)
	var snapshot_hit: Dictionary = _snapshot.intersect_ray(from, to) if _snapshot else {}
	if not snapshot_hit or not _before.has(_chunk_of(snapshot_hit.cell)):
		return current_hit
	var is_occluded: bool = (
		current_hit
		and not _before.has(_chunk_of(current_hit.cell))
		and from.distance_to(current_hit.position) < from.distance_to(snapshot_hit.position)
	)
	return current_hit if is_occluded else snapshot_hit


## Applies the brush once at a ray hit, after saving the chunks that it may change.
func dab(hit: Dictionary) -> void:
	var bounds: AABB = _brush.placement(_world, hit) * _brush.outline().get_aabb()
	var cells: AABB = Selection.cells_around(_world, bounds).grow(RAMP_CELLS)
	var first: Vector3i = _chunk_of(Vector3i(cells.position))
	var last := Vector3i(cells.end)
	for y: int in range(first.y, last.y + 1, CHUNK.y):
		for z: int in range(first.z, last.z + 1, CHUNK.z):
			for x: int in range(first.x, last.x + 1, CHUNK.x):
				_save_chunk(Vector3i(x, y, z))
	_brush.apply(_world, hit)


## Returns a pair of exported regions, `[before, after]`, for each chunk that the stroke changed.
func changes() -> Array[Array]:
	var pairs: Array[Array] = []
	for chunk: Vector3i in _before:
		var after: PackedByteArray = _world.export_region(chunk, CHUNK)
		if after != _before[chunk]:
			pairs.append([_before[chunk], after])
	return pairs


func _save_chunk(chunk: Vector3i) -> void:
	if not _before.has(chunk):
		_before[chunk] = _world.export_region(chunk, CHUNK)
		if _snapshot:
			_snapshot.import_region(_before[chunk])


static func _chunk_of(cell: Vector3i) -> Vector3i:
	var mask: int = -VoxelWorld.CHUNK_SIZE
	return Vector3i(cell.x & mask, cell.y & mask, cell.z & mask)
