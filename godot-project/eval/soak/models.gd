extends "res://eval/soak/action_group.gd"
## Actions on models, their files, and the volumes that show them.

const PROPERTIES: Dictionary = {
	voxel_size = [[0.001, 0.1, 1.0, 16.0], Invalid.AMOUNTS],
	generate_collision = BOOLEANS,
	collision_layer = LAYERS,
	collision_mask = LAYERS,
	generate_lights = BOOLEANS,
	max_lights = [[0, 1, 8, 512], Invalid.INTEGERS],
	light_energy = [[0.0, 1.0, 1e6], Invalid.AMOUNTS],
	light_shadows = BOOLEANS,
	generate_occluders = BOOLEANS,
	texture_cells = [[0.125, 8.0, 256.0], Invalid.AMOUNTS],
}
const INVALID_ENTRIES: Array = [-1, 0, 256, (1 << 32) + 1]
## The palette entries in use. There are few, so that a palette change usually affects some cells.
const ENTRIES: Array = [1, 2, 3, 255]
const MAX_VOLUMES: int = 4

var _model: VoxelModel
## The expected palette index of each solid cell of `_model`.
var _cells: Dictionary[Vector3i, int] = {}
var _volumes: Array[VoxelVolume] = []


func _init(own_context: Context) -> void:
	super(own_context)
	_create()
	_add_volume()


func actions() -> Array[Callable]:
	var list: Array[Callable] = property_actions(_any_volume, PROPERTIES)
	list.append_array([_create, _load, _paint, _paint, _paint, _palette, _palette, _add_volume])
	list.append_array([_set_model, _set_appearance, _carve, _carve, _ray, _ray])
	return list


func _any_volume() -> VoxelVolume:
	return rng.pick(_volumes)


func _create() -> void:
	var size: Vector3i = Vector3i.ONE + rng.cell(Vector3i.ONE * rng.pick([2, 12, 12, 70]))
	_model = invoke(&"VoxelModel", &"create", [size], [Invalid.SIZES.slice(0, 4)])
	_cells.clear()
	checker.expect(invoke(_model, &"get_size", []) == size, "the size", size)


func _paint() -> void:
	var size: Vector3i = _model.get_size()
	for count: int in 12:
		var cell: Vector3i = rng.cell(size)
		_cells[cell] = rng.pick(ENTRIES + [0])
		var invalid: Array = (
			[Invalid.CELLS + [size], Invalid.INTEGERS + [256]] if count == 0 else []
		)
		invoke(_model, &"set_voxel", [cell, _cells[cell]], invalid)
		if _cells[cell] == 0:
			_cells.erase(cell)
	_expect_cells(_model, _cells)
	checker.expect(invoke(_model, &"get_voxel", [rng.pick(Invalid.CELLS)]) == 0, "nothing outside")


func _palette() -> void:
	var index: int = rng.pick(ENTRIES)
	var color: Color = Color.hex(rng.randi() | 0xFF)
	invoke(_model, &"set_color", [index, color], [INVALID_ENTRIES, Invalid.COLORS])
	checker.expect(
		invoke(_model, &"get_color", [index]).is_equal_approx(color), "the colour", color
	)
	var kind: int = rng.randi_range(0, 3)
	var invalid: Array = [
		INVALID_ENTRIES, Invalid.INTEGERS + [4], Invalid.RADII.slice(2), Invalid.FRACTIONS
	]
	invoke(_model, &"set_kind", [index, kind, rng.randf(), rng.randf()], invalid)
	checker.expect(
		invoke(_model, &"get_kind", [index], [INVALID_ENTRIES]) == kind, "the kind", kind
	)
	set_random(_model, &"types", [[{}, {1: &"brick"}], []])


## Writes a `.vox` file of two frames. Loads it both damaged (truncated, or with a bit flipped) and
## intact.
func _load() -> void:
	var frames: Array[Dictionary] = [{Vector3i.ZERO: 1}, {Vector3i.ZERO: 2}]
	var chunks: PackedByteArray = []
	for cells: Dictionary in frames:
		for count: int in 30:
			cells[rng.cell(Vector3i.ONE * 9)] = rng.pick(ENTRIES)
		var bytes: PackedByteArray = _integers([cells.size()])
		for cell: Vector3i in cells:
			bytes.append_array([cell.x, 8 - cell.z, cell.y, cells[cell]])
		chunks += _chunk("SIZE", _integers([9, 9, 9]), []) + _chunk("XYZI", bytes, [])
	var file: PackedByteArray = "VOX ".to_ascii_buffer() + _integers([150])
	file += _chunk("MAIN", [], _chunk("PACK", _integers([2]), []) + chunks)
	var path: String = context.folder.path_join("model.vox")
	checker.call_invalid(
		"absent.vox", &"VoxelModel", &"load_vox", [path.replace("model.vox", "absent.vox")]
	)
	FileAccess.open(path, FileAccess.WRITE).store_buffer(rng.damaged(file))
	# The format has no checksum, so damage may give another model.
	if not checker.call_unchecked(&"VoxelModel", &"load_vox", [path]):
		checker.expect_error("model.vox")
	FileAccess.open(path, FileAccess.WRITE).store_buffer(file)
	_model = invoke(&"VoxelModel", &"load_vox", [path])
	checker.expect(checker.read(_model, &"frame_count") == 2, "two frames")
	set_random(_model, &"frame", [[0, 1], Invalid.INTEGERS + [2]])
	_cells.assign(frames[_model.frame])
	_expect_cells(_model, _cells)


func _add_volume() -> void:
	if _volumes.size() == MAX_VOLUMES:
		var old: VoxelVolume = _volumes.pop_at(rng.randi() % MAX_VOLUMES)
		discard(old.get_parent())
	var parent: Node3D = ClassDB.instantiate(rng.pick([&"Node3D", &"StaticBody3D"]))
	var volume: VoxelVolume = VoxelVolume.new()
	checker.set_valid(volume, &"model", _model)
	parent.transform = Transform3D(Basis.from_euler(rng.vector(PI)), rng.vector(30.0))
	parent.add_child(volume)
	context.add_child(parent)
	_volumes.append(volume)


func _set_model() -> void:
	set_random(_any_volume(), &"model", [[null, _model, _model, _any_volume().model], []])


func _set_appearance() -> void:
	var volume: VoxelVolume = _any_volume()
	set_random(volume, &"material_override", [[null, StandardMaterial3D.new()], []])
	var layers: Texture2DArray = Texture2DArray.new()
	layers.create_from_images([texture(4, Color.GRAY).get_image()])
	for property: StringName in [&"albedo_textures", &"normal_textures", &"orm_textures"]:
		set_random(volume, property, [[null, layers], []])


## Carves a volume, which must lose the cells in the sphere while the model that it shared loses
## none.
func _carve() -> void:
	var volume: VoxelVolume = _any_volume()
	checker.set_valid(volume, &"model", _model)
	var center: Vector3 = _center_of(volume, rng.cell(_model.get_size()))
	# No distance between two cell centres is close to one of these radii, so rounding cannot
	# matter.
	var radius: float = rng.pick([0.5, 1.2, 2.1, 1e300]) * volume.voxel_size
	invoke(volume, &"carve_sphere", [center, radius], [Invalid.POINTS, Invalid.LENGTHS])
	var left: Dictionary[Vector3i, int] = {}
	for cell: Vector3i in _cells:
		if _center_of(volume, cell).distance_to(center) > radius:
			left[cell] = _cells[cell]
	_expect_cells(volume.model, left)
	_expect_cells(_model, _cells)


func _ray() -> void:
	var volume: VoxelVolume = _any_volume()
	checker.set_valid(volume, &"model", _model)
	var cell: Vector3i = rng.pick(_cells.keys() + [Vector3i.ZERO])
	var to: Vector3 = _center_of(volume, cell)
	var ends: Array = [to + rng.vector(50.0 * volume.voxel_size), to]
	var hit: Dictionary = invoke(volume, &"intersect_ray", ends, [Invalid.POINTS, Invalid.POINTS])
	checker.expect(_cells.get(hit.cell) == hit.type if hit else not _cells.has(cell), "a hit:", hit)


func _expect_cells(model: VoxelModel, cells: Dictionary[Vector3i, int]) -> void:
	var found: Dictionary[Vector3i, int] = {}
	for cell: Vector3i in invoke(model, &"get_used_cells", []):
		found[cell] = model.get_voxel(cell)
	checker.expect(found == cells, "a model to have its cells:", [found, cells])


static func _center_of(volume: VoxelVolume, cell: Vector3i) -> Vector3:
	var origin: Vector3 = Vector3(volume.model.get_size()) * Vector3(0.5, 0.0, 0.5)
	return volume.to_global((Vector3(cell) + Vector3.ONE * 0.5 - origin) * volume.voxel_size)


static func _chunk(id: String, own: PackedByteArray, children: PackedByteArray) -> PackedByteArray:
	return id.to_ascii_buffer() + _integers([own.size(), children.size()]) + own + children


static func _integers(values: PackedInt32Array) -> PackedByteArray:
	return values.to_byte_array()
