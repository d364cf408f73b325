extends "res://eval/soak/action_group.gd"
## Actions that edit cells. Each edit is applied to a world and to its oracle.

const UNKNOWN: int = Oracle.UNKNOWN
## A cell whose centre is this many cells from a brush's surface, or fewer, may round either way.
const ROUNDING: float = 0.005
const PASTED: Dictionary = {1: &"brick", 2: &"dirt", 3: &"glass"}


func actions() -> Array[Callable]:
	var once: Array[Callable] = [_set_voxel, _set_voxels, _strike, _paste, _export, _import]
	for method: StringName in [&"carve_sphere", &"fill_sphere", &"paint_sphere", &"smooth_sphere"]:
		once.append(_sphere.bind(method))
	once.append_array([_box.bind(&"carve_box"), _box.bind(&"fill_box"), _capsule])
	return once + once + once + once


func _set_voxel() -> void:
	var fixture: WorldFixture = any_fixture()
	var sample: Oracle.CellBox = any_sample(fixture)
	var cell: Vector3i = cell_in(sample)
	var type: int = rng.pick([0, _solid_type(fixture)])
	var density: int = rng.pick([-1, 0, 127] + ([128, 200, 255] if type else []))
	var invalid: Array = [Invalid.CELLS, Invalid.TYPES, Invalid.INTEGERS + [256]]
	invoke(fixture.world, &"set_voxel", [cell, type, density], invalid)
	fixture.oracle.write(
		sample, cell, Vector3i.ONE, _constant_rule(type if density not in [0, 127] else 0)
	)


func _set_voxels() -> void:
	var fixture: WorldFixture = any_fixture()
	var sample: Oracle.CellBox = any_sample(fixture)
	var block: Oracle.CellBox = Oracle.CellBox.new(
		cell_in(sample), Vector3i.ONE + rng.cell(Vector3i.ONE * 7)
	)
	var types: Array = [0, _solid_type(fixture), _solid_type(fixture)]
	for index: int in block.types.size():
		block.types[index] = rng.pick(types)
	var unknown: PackedInt32Array = block.types.duplicate()
	unknown[-1] = rng.pick([-1, 4000])
	var invalid: Array = [Invalid.CELLS, Invalid.SIZES, [unknown, block.types.slice(1)]]
	invoke(fixture.world, &"set_voxels", [block.from, block.size, block.types], invalid)
	_write_block(fixture, sample, block, Vector3i.ZERO)


func _strike() -> void:
	var fixture: WorldFixture = any_fixture()
	var sample: Oracle.CellBox = any_sample(fixture)
	var cell: Vector3i = cell_in(sample)
	var power: float = rng.pick([0.0, 0.3, 1.0, 127.0, 1e308])
	var edit: VoxelEdit = invoke(
		fixture.world, &"strike", [cell, power], [Invalid.CELLS, Invalid.LENGTHS]
	)
	var rule: Callable = func(_cell: Vector3i, old: int) -> int:
		if old == 0 or power == 0.0 or old == fixture.names.find(&"bedrock"):
			return old
		return 0 if power >= 127.0 or edit.removed else old
	_check_edit(fixture, sample, edit, cell, Vector3i.ONE, rule)


func _paste() -> void:
	var fixture: WorldFixture = any_fixture()
	var sample: Oracle.CellBox = any_sample(fixture)
	var size: Vector3i = Vector3i.ONE + rng.cell(Vector3i.ONE * 6)
	var model: VoxelModel = VoxelModel.create(size)
	model.types = PASTED.duplicate()
	var orientation: int = rng.randi_range(0, 23)
	var grid: GridMap = GridMap.new()
	var orientation_basis: Basis = grid.get_basis_with_orthogonal_index(orientation)
	grid.free()
	var from: Vector3i = cell_in(sample)
	var corner: Vector3 = (orientation_basis * Vector3(size - Vector3i.ONE)).min(Vector3.ZERO)
	var types: Dictionary[Vector3i, int] = {}
	for count: int in 20:
		var cell: Vector3i = rng.cell(size)
		var index: int = rng.pick(PASTED.keys())
		model.set_voxel(cell, index)
		var offset: Vector3i = Vector3i(orientation_basis * Vector3(cell) - corner)
		types[from + offset] = fixture.names.find(PASTED[index])
	var invalid: Array = [[null], Invalid.CELLS, Invalid.INTEGERS + [24]]
	var edit: VoxelEdit = invoke(fixture.world, &"paste_model", [model, from, orientation], invalid)
	var rule: Callable = func(cell: Vector3i, old: int) -> int: return types.get(cell, old)
	_check_edit(fixture, sample, edit, from, Vector3i.ONE * 6, rule)


func _export(fixture: WorldFixture = any_fixture()) -> void:
	var sample: Oracle.CellBox = any_sample(fixture)
	var size: Vector3i = Vector3i.ONE + rng.cell(Vector3i.ONE * 8)
	var from: Vector3i = sample.from + rng.cell(sample.size - size)
	fixture.exported = invoke(
		fixture.world, &"export_region", [from, size], [Invalid.CELLS, Invalid.SIZES]
	)
	fixture.oracle.copy(sample, from, size)


func _import() -> void:
	var fixture: WorldFixture = any_fixture()
	if not fixture.oracle.copied:
		_export(fixture)
	var sample: Oracle.CellBox = any_sample(fixture)
	var offset: Vector3i = cell_in(sample) - fixture.oracle.copied.from
	var invalid: Array = [[rng.damaged(fixture.exported)], [Vector3i.MAX, Vector3i.MIN]]
	invoke(fixture.world, &"import_region", [fixture.exported, offset], invalid)
	_write_block(fixture, sample, fixture.oracle.copied, offset)


func _sphere(method: StringName) -> void:
	var fixture: WorldFixture = any_fixture()
	var sample: Oracle.CellBox = near_sample(fixture)
	var center: Vector3 = point_in(fixture, sample)
	var radius: float = rng.randf_range(0.1, 5.0) * fixture.world.voxel_size
	var arguments: Array = [center, radius]
	var invalid: Array = [Invalid.POSITIONS, Invalid.RADII]
	var type: int = _solid_type(fixture) if method in [&"fill_sphere", &"paint_sphere"] else 0
	var strength: float = _strength()
	if type:
		arguments.append(type)
		invalid.append(Invalid.TYPES)
	var new_type: Callable = _fill_rule(type, strength)
	if method == &"paint_sphere":
		new_type = func(old: int) -> int: return type if old else 0
	else:
		arguments.append(strength)
		invalid.append(Invalid.FRACTIONS)
	if method == &"smooth_sphere":
		new_type = func(old: int) -> int: return UNKNOWN if strength else old
	var edit: VoxelEdit = invoke(fixture.world, method, arguments, invalid)
	var depth: Callable = func(point: Vector3) -> float: return radius - point.distance_to(center)
	_check_brush(fixture, sample, edit, AABB(center, Vector3.ZERO).grow(radius), depth, new_type)


func _box(method: StringName) -> void:
	var fixture: WorldFixture = any_fixture()
	var sample: Oracle.CellBox = near_sample(fixture)
	var box: AABB = AABB(
		point_in(fixture, sample), rng.vector(7.0 * fixture.world.voxel_size).abs()
	)
	var type: int = _solid_type(fixture) if method == &"fill_box" else 0
	var arguments: Array = [box, type] if type else [box]
	var invalid: Array = [Invalid.SHAPE_BOXES, Invalid.TYPES].slice(0, arguments.size())
	var edit: VoxelEdit = invoke(fixture.world, method, arguments, invalid)
	var depth: Callable = func(point: Vector3) -> float:
		var within: Vector3 = (point - box.position).min(box.end - point)
		return within[within.min_axis_index()]
	_check_brush(fixture, sample, edit, box, depth, _fill_rule(type, 1.0))


func _capsule() -> void:
	var fixture: WorldFixture = any_fixture()
	var sample: Oracle.CellBox = near_sample(fixture)
	var from: Vector3 = point_in(fixture, sample)
	var to: Vector3 = from + rng.vector(6.0 * fixture.world.voxel_size)
	var radius: float = rng.randf_range(0.1, 2.5) * fixture.world.voxel_size
	var strength: float = _strength()
	var invalid: Array = [Invalid.POSITIONS, Invalid.POINTS, Invalid.RADII, Invalid.FRACTIONS]
	var edit: VoxelEdit = invoke(
		fixture.world, &"carve_capsule", [from, to, radius, strength], invalid
	)
	var depth: Callable = func(point: Vector3) -> float:
		return radius - point.distance_to(Geometry3D.get_closest_point_to_segment(point, from, to))
	var box: AABB = AABB(from, to - from).abs().grow(radius)
	_check_brush(fixture, sample, edit, box, depth, _fill_rule(0, strength))


## Applies a brush to the oracle, and checks the world's `edit` against it. `depth(point)` returns
## how many metres inside the shape a point is, and `new_type(old_type)` what a cell inside becomes.
func _check_brush(
	fixture: WorldFixture,
	sample: Oracle.CellBox,
	edit: VoxelEdit,
	box: AABB,
	depth: Callable,
	new_type: Callable
) -> void:
	var cell_to_global: Transform3D = fixture.cell_to_global()
	var margin: float = ROUNDING * fixture.world.voxel_size
	var cells: AABB = (cell_to_global.affine_inverse() * box).grow(1.0)
	var rule: Callable = func(cell: Vector3i, old: int) -> int:
		var metres: float = depth.call(cell_to_global * (Vector3(cell) + Vector3.ONE * 0.5))
		return old if metres < -margin else (UNKNOWN if metres < margin else new_type.call(old))
	_check_edit(
		fixture, sample, edit, Vector3i(cells.position.floor()), Vector3i(cells.size.ceil()), rule
	)


## Applies `rule` to a box of the oracle. Then checks the world's cells, and the box and volumes
## that `edit` reports, against the result.
func _check_edit(
	fixture: WorldFixture,
	sample: Oracle.CellBox,
	edit: VoxelEdit,
	from: Vector3i,
	size: Vector3i,
	rule: Callable
) -> void:
	var before: PackedInt32Array = sample.types.duplicate()
	fixture.oracle.write(sample, from, size, rule)
	fixture.check_sample(sample)
	var edited: Oracle.CellBox = Oracle.CellBox.new(
		checker.read(edit, &"from"), checker.read(edit, &"size")
	)
	checker.read(edit, &"removed_data")
	var reported: Array = [checker.read(edit, &"removed"), checker.read(edit, &"added")]
	var leaves_sample: bool = edited.size and not sample.encloses(edited.from, edited.size)
	if fixture.oracle.may_collapse or leaves_sample:
		return
	var counts: Array[Dictionary] = [{}, {}]
	for index: int in before.size():
		if before[index] != sample.types[index]:
			var cell: Vector3i = sample.cell_at(index)
			checker.expect(edited.encloses(cell, Vector3i.ONE), "the edit's box to hold", cell)
			counts[0][before[index]] = counts[0].get(before[index], 0) + 1
			counts[1][sample.types[index]] = counts[1].get(sample.types[index], 0) + 1
	for side: int in 2:
		counts[side].erase(0)
		var cells: Dictionary = {}
		for type: int in reported[side]:
			cells[type] = roundi(reported[side][type] / fixture.world.voxel_size ** 3)
		checker.expect(cells == counts[side], "these cells removed and added:", [counts, reported])


func _write_block(
	fixture: WorldFixture, sample: Oracle.CellBox, block: Oracle.CellBox, offset: Vector3i
) -> void:
	var rule: Callable = func(cell: Vector3i, _old: int) -> int:
		return block.types[block.index_of(cell - offset)]
	fixture.oracle.write(sample, block.from + offset, block.size, rule)


func _solid_type(fixture: WorldFixture) -> int:
	return fixture.names.find(context.built_in_names[rng.randi_range(1, 24)])


func _strength() -> float:
	return rng.pick([1.0, 1.0, 1.0, 0.0, rng.randf_range(0.01, 0.99)])


## Returns the function from a cell's type to its type after a fill. The oracle has no densities, so
## it cannot tell whether a weak fill turns a cell between air and solid.
static func _fill_rule(type: int, strength: float) -> Callable:
	return func(old: int) -> int:
		if strength == 0.0:
			return old
		return type if strength == 1.0 or (old == 0) == (type == 0) else UNKNOWN


static func _constant_rule(type: int) -> Callable:
	return func(_cell: Vector3i, _old: int) -> int: return type
