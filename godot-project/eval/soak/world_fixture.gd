extends RefCounted
## One world under test, with the oracle that predicts its cells.

const Oracle = preload("res://eval/soak/oracle.gd")
const Checker = preload("res://eval/soak/checker.gd")

var title: String
var world: VoxelWorld
var oracle: Oracle
var is_flat: bool = false
## The names of the types in the world's catalog, indexed by id.
var names: Array[StringName]
## The bytes that `export_region` returned for the oracle's `copied` cells.
var exported: PackedByteArray

var _checker: Checker
var _loaded_chunks: Dictionary[Vector3i, bool] = {}
var _changes: int = 0


func _init(own_title: String, checker: Checker) -> void:
	title = own_title
	_checker = checker


## Replaces [member world] with a new node, which is not in the tree yet.
func replace_node() -> void:
	_checker.record("%s = VoxelWorld.new()" % title)
	world = VoxelWorld.new()
	world.name = title
	world.view_distance = 24.0
	world.collision_distance = 8.0
	world.memory_limit_mb = 16
	world.set_meta(&"state", _state)
	world.voxels_changed.connect(_on_voxels_changed)
	world.chunk_loaded.connect(_on_chunk.bind(true))
	world.chunk_unloaded.connect(_on_chunk.bind(false))
	_loaded_chunks.clear()


## Creates a new oracle for the world, which must have no edits.
func reset_oracle() -> void:
	_checker.set_valid(world, &"world_size", Vector2i.ZERO)
	var ground: Vector3 = world.get_surface_point(world.map_to_global(Vector3i.ZERO))
	oracle = Oracle.new(world.min_height, world.max_height, world.global_to_map(ground).y)
	oracle.may_collapse = world.collapse_enabled
	oracle.has_bedrock = world.bedrock_enabled
	if is_flat:
		var lowest: StringName = &"bedrock" if world.bedrock_enabled else &"stone"
		oracle.fill_flat(names.find(&"stone"), names.find(lowest))
	check_cells()


func check_cells() -> void:
	for sample: Oracle.CellBox in oracle.samples:
		check_sample(sample)


func check_sample(sample: Oracle.CellBox) -> void:
	var found: PackedInt32Array = _checker.call_valid(
		world, &"get_voxels", [sample.from, sample.size]
	)
	var difference: String = oracle.compare(sample, found)
	_checker.expect(difference.is_empty(), "%s to match its oracle, but" % title, difference)


## Returns the transform from cells to global metres, computed independently of the addon.
func cell_to_global() -> Transform3D:
	return world.transform.scaled_local(Vector3.ONE * world.voxel_size)


func _state() -> Array:
	var state: Array = [_changes]
	for sample: Oracle.CellBox in oracle.samples if oracle else []:
		state.append(world.export_region(sample.from, sample.size))
	return state


# A signal handler may call any method of the world, so these handlers do.
func _on_voxels_changed(from: Vector3i, _size: Vector3i) -> void:
	_changes += 1
	world.get_voxel(from)


func _on_chunk(from: Vector3i, is_loaded: bool) -> void:
	_checker.expect(
		_loaded_chunks.has(from) != is_loaded, "a chunk to load and unload in turn:", from
	)
	if is_loaded:
		_loaded_chunks[from] = true
	else:
		_loaded_chunks.erase(from)
	world.get_stats()
