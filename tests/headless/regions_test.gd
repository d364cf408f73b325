extends "res://test_case.gd"
## Tests `export_region` and `import_region`.

const FROM = Vector3i(-13, -9, -40)
const SIZE = Vector3i(20, 30, 11)


func test_a_region_undoes_an_edit():
	add_camera()
	var world = add_world()
	var before = _cells(world, FROM)
	var bytes = world.export_region(FROM, SIZE)
	world.fill_sphere(Vector3(FROM + SIZE / 2), 2.7, BRICK)
	expect(_cells(world, FROM) != before)
	var changes = []
	world.voxels_changed.connect(func(from, _size): changes.append(from))
	expect_eq([world.import_region(bytes), changes.size()], [OK, 1])
	expect(_cells(world, FROM) == before)
	await expect_settles(world)


func test_a_region_goes_to_another_place_in_a_world_with_other_ids():
	var source = add_world()
	source.carve_sphere(Vector3(FROM), 6.3)
	var target = add_flat_world({catalog = VoxelCatalog.create_default()})
	target.catalog.types.reverse()
	var offset = Vector3i(1000, 17, -5)
	expect_eq(target.import_region(source.export_region(FROM, SIZE), offset), OK)
	expect(_cells(target, FROM + offset) == _cells(source, FROM))


func test_bad_bytes_change_nothing():
	var source = add_flat_world()
	source.set_voxel(FROM, BRICK)
	var good = source.export_region(FROM, SIZE)
	var newer = good.duplicate()
	newer[8] = 3
	var world = add_flat_world({catalog = new_catalog([new_type(&"stone")])})
	var before = _cells(world, FROM)
	var rows = [
		[PackedByteArray(), "no exported region"],
		[good.slice(0, -1), "bad checksum"],
		[newer, "needs region format 3"],
		[good, 'the type "brick"'],
	]
	for row in rows:
		expect_eq(world.import_region(row[0]), ERR_INVALID_DATA)
		expect_error(row[1])
	expect(_cells(world, FROM) == before)


func test_limits():
	var world = add_flat_world()
	for size in [Vector3i(-1, 1, 1), Vector3i(256, 257, 256)]:
		expect_eq(world.export_region(FROM, size), PackedByteArray())
		expect_error("size")
	expect_eq(world.import_region(world.export_region(Vector3i.MAX, Vector3i.ZERO)), OK)
	var bytes = world.export_region(FROM, SIZE)
	expect_eq(world.import_region(bytes, Vector3i.MIN), ERR_INVALID_PARAMETER)
	expect_error("offset")


## Returns the density and the type name of each cell in the test box at `from`.
func _cells(world, from):
	var types = (world.catalog if world.catalog else VoxelCatalog.create_default()).types
	var cells = []
	for index in SIZE.x * SIZE.y * SIZE.z:
		var cell = from + Vector3i(index % SIZE.x, index / SIZE.x % SIZE.y, index / SIZE.x / SIZE.y)
		var id = world.get_voxel(cell)
		cells.append([world.get_density(cell), types[id - 1].type_name if id else &""])
	return cells
