extends "res://eval/soak/suit.gd"
## Models and their files, and the volumes that show them.

const PROPERTIES: Dictionary = {
	voxel_size = [[0.001, 0.1, 1.0, 16.0], Bad.AMOUNTS],
	generate_collision = SWITCH,
	collision_layer = LAYERS,
	collision_mask = LAYERS,
	generate_lights = SWITCH,
	max_lights = [[0, 1, 8, 512], Bad.INTEGERS],
	light_energy = [[0.0, 1.0, 1e6], Bad.AMOUNTS],
	light_shadows = SWITCH,
	generate_occluders = SWITCH,
	texture_cells = [[0.125, 8.0, 256.0], Bad.AMOUNTS],
}
const BAD_ENTRIES: Array = [-1, 0, 256, (1 << 32) + 1]
## Few, so that cells have the entries that are changed.
const ENTRIES: Array = [1, 2, 3, 255]
const MOST_VOLUMES: int = 4

var _model: VoxelModel
## The cells that it should have.
var _cells: Dictionary[Vector3i, int] = {}
var _volumes: Array[VoxelVolume] = []


func _init(own_table: Table) -> void:
	super(own_table)
	_create()
	_add_volume()


func cards() -> Array[Callable]:
	var made: Array[Callable] = property_cards(_any_volume, PROPERTIES)
	made.append_array([_create, _load, _paint, _paint, _paint, _palette, _palette, _add_volume])
	made.append_array([_show, _dress, _carve, _carve, _ray, _ray])
	return made


func _any_volume() -> VoxelVolume:
	return dice.pick(_volumes)


func _create() -> void:
	var size: Vector3i = Vector3i.ONE + dice.cell(Vector3i.ONE * dice.pick([2, 12, 12, 70]))
	_model = play(&"VoxelModel", &"create", [size], [Bad.SIZES.slice(0, 4)])
	_cells.clear()
	referee.expect(play(_model, &"get_size", []) == size, "the size", size)


func _paint() -> void:
	var size: Vector3i = _model.get_size()
	for count: int in 12:
		var cell: Vector3i = dice.cell(size)
		_cells[cell] = dice.pick(ENTRIES + [0])
		var bad: Array = [Bad.CELLS + [size], Bad.INTEGERS + [256]] if count == 0 else []
		play(_model, &"set_voxel", [cell, _cells[cell]], bad)
		if _cells[cell] == 0:
			_cells.erase(cell)
	_audit(_model, _cells)
	referee.expect(play(_model, &"get_voxel", [dice.pick(Bad.CELLS)]) == 0, "nothing outside")


func _palette() -> void:
	var index: int = dice.pick(ENTRIES)
	var color: Color = Color.hex(dice.randi() | 0xFF)
	play(_model, &"set_color", [index, color], [BAD_ENTRIES, Bad.COLORS])
	referee.expect(play(_model, &"get_color", [index]).is_equal_approx(color), "the colour", color)
	var kind: int = dice.randi_range(0, 3)
	var bad: Array = [BAD_ENTRIES, Bad.INTEGERS + [4], Bad.RADII.slice(2), Bad.SHARES]
	play(_model, &"set_kind", [index, kind, dice.randf(), dice.randf()], bad)
	referee.expect(play(_model, &"get_kind", [index], [BAD_ENTRIES]) == kind, "the kind", kind)
	vary(_model, &"types", [[{}, {1: &"brick"}], []])


## Writes a file of two frames, and reads it whole, cut short, and with a bit flipped.
func _load() -> void:
	var frames: Array[Dictionary] = [{Vector3i.ZERO: 1}, {Vector3i.ZERO: 2}]
	var chunks: PackedByteArray = []
	for cells: Dictionary in frames:
		for count: int in 30:
			cells[dice.cell(Vector3i.ONE * 9)] = dice.pick(ENTRIES)
		var bytes: PackedByteArray = _integers([cells.size()])
		for cell: Vector3i in cells:
			bytes.append_array([cell.x, 8 - cell.z, cell.y, cells[cell]])
		chunks += _chunk("SIZE", _integers([9, 9, 9]), []) + _chunk("XYZI", bytes, [])
	var file: PackedByteArray = "VOX ".to_ascii_buffer() + _integers([150])
	file += _chunk("MAIN", [], _chunk("PACK", _integers([2]), []) + chunks)
	var path: String = table.folder.path_join("model.vox")
	referee.refuse(
		"absent.vox", &"VoxelModel", &"load_vox", [path.replace("model.vox", "absent.vox")]
	)
	FileAccess.open(path, FileAccess.WRITE).store_buffer(dice.damaged(file))
	# The format has no checksum, so damage may give another model.
	if not referee.attempt(&"VoxelModel", &"load_vox", [path]):
		referee.expect_error("model.vox")
	FileAccess.open(path, FileAccess.WRITE).store_buffer(file)
	_model = play(&"VoxelModel", &"load_vox", [path])
	referee.expect(referee.read(_model, &"frame_count") == 2, "two frames")
	vary(_model, &"frame", [[0, 1], Bad.INTEGERS + [2]])
	_cells.assign(frames[_model.frame])
	_audit(_model, _cells)


func _add_volume() -> void:
	if _volumes.size() == MOST_VOLUMES:
		var old: VoxelVolume = _volumes.pop_at(dice.randi() % MOST_VOLUMES)
		discard(old.get_parent())
	var parent: Node3D = ClassDB.instantiate(dice.pick([&"Node3D", &"StaticBody3D"]))
	var volume: VoxelVolume = VoxelVolume.new()
	referee.assign(volume, &"model", _model)
	parent.transform = Transform3D(Basis.from_euler(dice.vector(PI)), dice.vector(30.0))
	parent.add_child(volume)
	table.add_child(parent)
	_volumes.append(volume)


func _show() -> void:
	vary(_any_volume(), &"model", [[null, _model, _model, _any_volume().model], []])


func _dress() -> void:
	var volume: VoxelVolume = _any_volume()
	vary(volume, &"material_override", [[null, StandardMaterial3D.new()], []])
	var layers: Texture2DArray = Texture2DArray.new()
	layers.create_from_images([texture(4, Color.GRAY).get_image()])
	for property: StringName in [&"albedo_textures", &"normal_textures", &"orm_textures"]:
		vary(volume, property, [[null, layers], []])


## The volume loses the cells in the sphere, and the model that it shared loses none.
func _carve() -> void:
	var volume: VoxelVolume = _any_volume()
	referee.assign(volume, &"model", _model)
	var center: Vector3 = _center_of(volume, dice.cell(_model.get_size()))
	# No distance between two cells is near one of these.
	var radius: float = dice.pick([0.5, 1.2, 2.1, 1e300]) * volume.voxel_size
	play(volume, &"carve_sphere", [center, radius], [Bad.POINTS, Bad.LENGTHS])
	var left: Dictionary[Vector3i, int] = {}
	for cell: Vector3i in _cells:
		if _center_of(volume, cell).distance_to(center) > radius:
			left[cell] = _cells[cell]
	_audit(volume.model, left)
	_audit(_model, _cells)


func _ray() -> void:
	var volume: VoxelVolume = _any_volume()
	referee.assign(volume, &"model", _model)
	var cell: Vector3i = dice.pick(_cells.keys() + [Vector3i.ZERO])
	var to: Vector3 = _center_of(volume, cell)
	var ends: Array = [to + dice.vector(50.0 * volume.voxel_size), to]
	var hit: Dictionary = play(volume, &"intersect_ray", ends, [Bad.POINTS, Bad.POINTS])
	referee.expect(_cells.get(hit.cell) == hit.type if hit else not _cells.has(cell), "a hit:", hit)


func _audit(model: VoxelModel, cells: Dictionary[Vector3i, int]) -> void:
	var found: Dictionary[Vector3i, int] = {}
	for cell: Vector3i in play(model, &"get_used_cells", []):
		found[cell] = model.get_voxel(cell)
	referee.expect(found == cells, "a model to have its cells:", [found, cells])


static func _center_of(volume: VoxelVolume, cell: Vector3i) -> Vector3:
	var foot: Vector3 = Vector3(volume.model.get_size()) * Vector3(0.5, 0.0, 0.5)
	return volume.to_global((Vector3(cell) + Vector3.ONE * 0.5 - foot) * volume.voxel_size)


static func _chunk(id: String, own: PackedByteArray, children: PackedByteArray) -> PackedByteArray:
	return id.to_ascii_buffer() + _integers([own.size(), children.size()]) + own + children


static func _integers(values: PackedInt32Array) -> PackedByteArray:
	return values.to_byte_array()
