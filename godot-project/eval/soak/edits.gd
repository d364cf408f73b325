extends "res://eval/soak/suit.gd"
## Each way to change cells, done to a world and to its ledger.

const OPEN: int = Ledger.OPEN
## A cell whose centre is this many cells from a brush's surface, or fewer, may round either way.
const ROUNDING: float = 0.005
const PASTED: Dictionary = {1: &"brick", 2: &"dirt", 3: &"glass"}


func cards() -> Array[Callable]:
	var once: Array[Callable] = [_set_voxel, _set_voxels, _strike, _paste, _export, _import]
	for method: StringName in [&"carve_sphere", &"fill_sphere", &"paint_sphere", &"smooth_sphere"]:
		once.append(_sphere.bind(method))
	once.append_array([_box.bind(&"carve_box"), _box.bind(&"fill_box"), _capsule])
	return once + once + once + once


func _set_voxel() -> void:
	var site: Site = any_site()
	var plot: Ledger.Plot = any_plot(site)
	var cell: Vector3i = cell_in(plot)
	var type: int = dice.pick([0, _solid_type(site)])
	var density: int = dice.pick([-1, 0, 127] + ([128, 200, 255] if type else []))
	var bad: Array = [Bad.CELLS, Bad.TYPES, Bad.INTEGERS + [256]]
	play(site.world, &"set_voxel", [cell, type, density], bad)
	site.ledger.write(plot, cell, Vector3i.ONE, _always(type if density not in [0, 127] else 0))


func _set_voxels() -> void:
	var site: Site = any_site()
	var plot: Ledger.Plot = any_plot(site)
	var block: Ledger.Plot = Ledger.Plot.new(
		cell_in(plot), Vector3i.ONE + dice.cell(Vector3i.ONE * 7)
	)
	var types: Array = [0, _solid_type(site), _solid_type(site)]
	for index: int in block.types.size():
		block.types[index] = dice.pick(types)
	var unknown: PackedInt32Array = block.types.duplicate()
	unknown[-1] = dice.pick([-1, 4000])
	var bad: Array = [Bad.CELLS, Bad.SIZES, [unknown, block.types.slice(1)]]
	play(site.world, &"set_voxels", [block.from, block.size, block.types], bad)
	_write_block(site, plot, block, Vector3i.ZERO)


func _strike() -> void:
	var site: Site = any_site()
	var plot: Ledger.Plot = any_plot(site)
	var cell: Vector3i = cell_in(plot)
	var power: float = dice.pick([0.0, 0.3, 1.0, 127.0, 1e308])
	var edit: VoxelEdit = play(site.world, &"strike", [cell, power], [Bad.CELLS, Bad.LENGTHS])
	var rule: Callable = func(_cell: Vector3i, old: int) -> int:
		if old == 0 or power == 0.0 or old == site.names.find(&"bedrock"):
			return old
		return 0 if power >= 127.0 or edit.removed else old
	_apply(site, plot, edit, [cell, Vector3i.ONE], rule)


func _paste() -> void:
	var site: Site = any_site()
	var plot: Ledger.Plot = any_plot(site)
	var size: Vector3i = Vector3i.ONE + dice.cell(Vector3i.ONE * 6)
	var model: VoxelModel = VoxelModel.create(size)
	model.types = PASTED.duplicate()
	var orientation: int = dice.randi_range(0, 23)
	var grid: GridMap = GridMap.new()
	var turn: Basis = grid.get_basis_with_orthogonal_index(orientation)
	grid.free()
	var from: Vector3i = cell_in(plot)
	var corner: Vector3 = (turn * Vector3(size - Vector3i.ONE)).min(Vector3.ZERO)
	var types: Dictionary[Vector3i, int] = {}
	for count: int in 20:
		var cell: Vector3i = dice.cell(size)
		var index: int = dice.pick(PASTED.keys())
		model.set_voxel(cell, index)
		types[from + Vector3i(turn * Vector3(cell) - corner)] = site.names.find(PASTED[index])
	var bad: Array = [[null], Bad.CELLS, Bad.INTEGERS + [24]]
	var edit: VoxelEdit = play(site.world, &"paste_model", [model, from, orientation], bad)
	var rule: Callable = func(cell: Vector3i, old: int) -> int: return types.get(cell, old)
	_apply(site, plot, edit, [from, Vector3i.ONE * 6], rule)


func _export(site: Site = any_site()) -> void:
	var plot: Ledger.Plot = any_plot(site)
	var size: Vector3i = Vector3i.ONE + dice.cell(Vector3i.ONE * 8)
	var from: Vector3i = plot.from + dice.cell(plot.size - size)
	site.exported = play(site.world, &"export_region", [from, size], [Bad.CELLS, Bad.SIZES])
	site.ledger.copy(plot, from, size)


func _import() -> void:
	var site: Site = any_site()
	if not site.ledger.copied:
		_export(site)
	var plot: Ledger.Plot = any_plot(site)
	var offset: Vector3i = cell_in(plot) - site.ledger.copied.from
	var bad: Array = [[dice.damaged(site.exported)], [Vector3i.MAX, Vector3i.MIN]]
	play(site.world, &"import_region", [site.exported, offset], bad)
	_write_block(site, plot, site.ledger.copied, offset)


func _sphere(method: StringName) -> void:
	var site: Site = any_site()
	var plot: Ledger.Plot = near_plot(site)
	var center: Vector3 = point_in(site, plot)
	var radius: float = dice.randf_range(0.1, 5.0) * site.world.voxel_size
	var arguments: Array = [center, radius]
	var bad: Array = [Bad.PLACES, Bad.RADII]
	var type: int = _solid_type(site) if method in [&"fill_sphere", &"paint_sphere"] else 0
	var strength: float = _strength()
	if type:
		arguments.append(type)
		bad.append(Bad.TYPES)
	var stroke: Callable = _fill(type, strength)
	if method == &"paint_sphere":
		stroke = func(old: int) -> int: return type if old else 0
	else:
		arguments.append(strength)
		bad.append(Bad.SHARES)
	if method == &"smooth_sphere":
		stroke = func(old: int) -> int: return OPEN if strength else old
	var edit: VoxelEdit = play(site.world, method, arguments, bad)
	var depth: Callable = func(point: Vector3) -> float: return radius - point.distance_to(center)
	_brush(site, plot, edit, AABB(center, Vector3.ZERO).grow(radius), depth, stroke)


func _box(method: StringName) -> void:
	var site: Site = any_site()
	var plot: Ledger.Plot = near_plot(site)
	var box: AABB = AABB(point_in(site, plot), dice.vector(7.0 * site.world.voxel_size).abs())
	var type: int = _solid_type(site) if method == &"fill_box" else 0
	var arguments: Array = [box, type] if type else [box]
	var bad: Array = [Bad.SOLIDS, Bad.TYPES].slice(0, arguments.size())
	var edit: VoxelEdit = play(site.world, method, arguments, bad)
	var depth: Callable = func(point: Vector3) -> float:
		var within: Vector3 = (point - box.position).min(box.end - point)
		return within[within.min_axis_index()]
	_brush(site, plot, edit, box, depth, _fill(type, 1.0))


func _capsule() -> void:
	var site: Site = any_site()
	var plot: Ledger.Plot = near_plot(site)
	var from: Vector3 = point_in(site, plot)
	var to: Vector3 = from + dice.vector(6.0 * site.world.voxel_size)
	var radius: float = dice.randf_range(0.1, 2.5) * site.world.voxel_size
	var strength: float = _strength()
	var bad: Array = [Bad.PLACES, Bad.POINTS, Bad.RADII, Bad.SHARES]
	var edit: VoxelEdit = play(site.world, &"carve_capsule", [from, to, radius, strength], bad)
	var depth: Callable = func(point: Vector3) -> float:
		return radius - point.distance_to(Geometry3D.get_closest_point_to_segment(point, from, to))
	_brush(site, plot, edit, AABB(from, to - from).abs().grow(radius), depth, _fill(0, strength))


## `depth(point)` is how many metres within the shape a point is, and `stroke(type)` what a cell
## there becomes.
func _brush(
	site: Site, plot: Ledger.Plot, edit: VoxelEdit, box: AABB, depth: Callable, stroke: Callable
) -> void:
	var to_metres: Transform3D = site.to_metres()
	var margin: float = ROUNDING * site.world.voxel_size
	var cells: AABB = (to_metres.affine_inverse() * box).grow(1.0)
	var rule: Callable = func(cell: Vector3i, old: int) -> int:
		var metres: float = depth.call(to_metres * (Vector3(cell) + Vector3.ONE * 0.5))
		return old if metres < -margin else (OPEN if metres < margin else stroke.call(old))
	_apply(site, plot, edit, [Vector3i(cells.position.floor()), Vector3i(cells.size.ceil())], rule)


## Edits a box of the ledger, and holds the world and the edit's own account against that.
func _apply(site: Site, plot: Ledger.Plot, edit: VoxelEdit, box: Array, rule: Callable) -> void:
	var before: PackedInt32Array = plot.types.duplicate()
	site.ledger.write(plot, box[0], box[1], rule)
	site.audit_plot(plot)
	var touched: Ledger.Plot = Ledger.Plot.new(
		referee.read(edit, &"from"), referee.read(edit, &"size")
	)
	var account: Array = [referee.read(edit, &"removed"), referee.read(edit, &"added")]
	if site.ledger.may_fall or (touched.size and not plot.encloses(touched.from, touched.size)):
		return
	var counts: Array[Dictionary] = [{}, {}]
	for index: int in before.size():
		if before[index] != plot.types[index]:
			var cell: Vector3i = plot.cell_at(index)
			referee.expect(touched.encloses(cell, Vector3i.ONE), "the edit's box to hold", cell)
			counts[0][before[index]] = counts[0].get(before[index], 0) + 1
			counts[1][plot.types[index]] = counts[1].get(plot.types[index], 0) + 1
	for side: int in 2:
		counts[side].erase(0)
		var cells: Dictionary = {}
		for type: int in account[side]:
			cells[type] = roundi(account[side][type] / site.world.voxel_size ** 3)
		referee.expect(cells == counts[side], "these cells removed and added:", [counts, account])


func _write_block(site: Site, plot: Ledger.Plot, block: Ledger.Plot, offset: Vector3i) -> void:
	var rule: Callable = func(cell: Vector3i, _old: int) -> int:
		return block.types[block.index_of(cell - offset)]
	site.ledger.write(plot, block.from + offset, block.size, rule)


func _solid_type(site: Site) -> int:
	return site.names.find(table.built_in_names[dice.randi_range(1, 24)])


func _strength() -> float:
	return dice.pick([1.0, 1.0, 1.0, 0.0, dice.randf_range(0.01, 0.99)])


## What a fill makes of a cell. The ledger has no densities, so a weak one may or may not tip it.
static func _fill(type: int, strength: float) -> Callable:
	return func(old: int) -> int:
		if strength == 0.0:
			return old
		return type if strength == 1.0 or (old == 0) == (type == 0) else OPEN


static func _always(type: int) -> Callable:
	return func(_cell: Vector3i, _old: int) -> int: return type
