extends RefCounted
## One world of a soak, with the ledger of its cells.

const Ledger = preload("res://eval/soak/ledger.gd")
const Referee = preload("res://eval/soak/referee.gd")

var title: String
var world: VoxelWorld
var ledger: Ledger
var is_flat: bool = false
## By id, the names of the types in its catalog.
var names: Array[StringName]
## What `export_region` gave for the ledger's copied cells.
var exported: PackedByteArray

var _referee: Referee
var _shown: Dictionary[Vector3i, bool] = {}
var _changes: int = 0


func _init(own_title: String, referee: Referee) -> void:
	title = own_title
	_referee = referee


## Gives the site a new node, which is not in the tree yet.
func replace_node() -> void:
	_referee.note("%s = VoxelWorld.new()" % title)
	world = VoxelWorld.new()
	world.name = title
	world.view_distance = 24.0
	world.collision_distance = 8.0
	world.memory_limit_mb = 16
	world.set_meta(&"state", _state)
	world.voxels_changed.connect(_on_voxels_changed)
	world.chunk_loaded.connect(_on_chunk.bind(true))
	world.chunk_unloaded.connect(_on_chunk.bind(false))
	_shown.clear()


## Starts a ledger for a world that has no edits.
func survey() -> void:
	_referee.assign(world, &"world_size", Vector2i.ZERO)
	var ground: Vector3 = world.get_surface_point(world.map_to_global(Vector3i.ZERO))
	ledger = Ledger.new(world.min_height, world.max_height, world.global_to_map(ground).y)
	ledger.may_fall = world.collapse_enabled
	if is_flat:
		ledger.level(names.find(&"stone"), names.find(&"bedrock"))
	audit()


func audit() -> void:
	for plot: Ledger.Plot in ledger.plots:
		audit_plot(plot)


func audit_plot(plot: Ledger.Plot) -> void:
	var found: PackedInt32Array = _referee.accept(world, &"get_voxels", [plot.from, plot.size])
	var difference: String = ledger.audit(plot, found)
	_referee.expect(difference.is_empty(), "%s to match its ledger, but" % title, difference)


## From cells to global metres, worked out without the addon.
func to_metres() -> Transform3D:
	return world.transform.scaled_local(Vector3.ONE * world.voxel_size)


func _state() -> Array:
	var state: Array = [_changes]
	for plot: Ledger.Plot in ledger.plots if ledger else []:
		state.append(world.export_region(plot.from, plot.size))
	return state


# A handler may call anything on the world, so these do.
func _on_voxels_changed(from: Vector3i, _size: Vector3i) -> void:
	_changes += 1
	world.get_voxel(from)


func _on_chunk(from: Vector3i, is_loaded: bool) -> void:
	_referee.expect(_shown.has(from) != is_loaded, "a chunk to load and unload in turn:", from)
	if is_loaded:
		_shown[from] = true
	else:
		_shown.erase(from)
	world.get_stats()
