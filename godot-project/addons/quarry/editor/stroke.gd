@tool
extends RefCounted
## What one press of the mouse does to a world, and how to undo it.

const Brush := preload("brush.gd")
const CHUNK: Vector3i = Vector3i.ONE * VoxelWorld.CHUNK_SIZE

var _world: VoxelWorld
var _brush: Brush
## Each chunk that it has reached, by its first cell, as it was.
var _before: Dictionary[Vector3i, PackedByteArray] = {}
## Those chunks alone, for rays. Otherwise a fill would climb its own work towards the camera.
var _past: VoxelWorld


func _init(world: VoxelWorld, brush: Brush) -> void:
	_world = world
	_brush = brush
	if brush.reshapes():
		_past = VoxelWorld.new()
		_past.recipe = VoxelRecipe.create_flat(world.min_height)
		if world.catalog:
			_past.recipe.stages[0].set(&"rock_type", world.catalog.types[0].type_name)
		_past.transform = world.global_transform
		for property: StringName in [&"catalog", &"style", &"voxel_size"]:
			_past.set(property, world.get(property))
		_past.min_height = world.min_height
		_past.max_height = world.max_height


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and _past:
		_past.free()


## Like [method VoxelWorld.intersect_ray], for the ground as it was when the stroke began.
func intersect_ray(from: Vector3, to: Vector3) -> Dictionary:
	var now: Dictionary = _world.intersect_ray(from, to)
	var then: Dictionary = _past.intersect_ray(from, to) if _past else {}
	if not then or not _before.has(_chunk_of(then.cell)):
		return now
	var is_hidden: bool = (
		now
		and not _before.has(_chunk_of(now.cell))
		and from.distance_to(now.position) < from.distance_to(then.position)
	)
	return now if is_hidden else then


func dab(hit: Dictionary) -> void:
	var cell: Vector3i = _world.global_to_map(_brush.center(_world, hit))
	var first: Vector3i = _chunk_of(cell - Vector3i.ONE * _brush.reach())
	var last: Vector3i = cell + Vector3i.ONE * _brush.reach()
	for y: int in range(first.y, last.y + 1, CHUNK.y):
		for z: int in range(first.z, last.z + 1, CHUNK.z):
			for x: int in range(first.x, last.x + 1, CHUNK.x):
				_remember(Vector3i(x, y, z))
	_brush.apply(_world, hit)


## Each chunk that it has changed, as a pair: its bytes before, and after.
func changes() -> Array[Array]:
	var pairs: Array[Array] = []
	for chunk: Vector3i in _before:
		var after: PackedByteArray = _world.export_region(chunk, CHUNK)
		if after != _before[chunk]:
			pairs.append([_before[chunk], after])
	return pairs


func _remember(chunk: Vector3i) -> void:
	if not _before.has(chunk):
		_before[chunk] = _world.export_region(chunk, CHUNK)
		if _past:
			_past.import_region(_before[chunk])


static func _chunk_of(cell: Vector3i) -> Vector3i:
	var mask: int = -VoxelWorld.CHUNK_SIZE
	return Vector3i(cell.x & mask, cell.y & mask, cell.z & mask)
