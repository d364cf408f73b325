extends "res://disk_case.gd"
## Tests prefabs, and bringing a GridMap's level over.

const Shapes = preload("res://shape_types.gd")

const SIZE = Vector3i(3, 1, 2)
const SITE = Vector3i(30, 30, -2)
const LOOT = {gold = 3}


func test_a_turned_prefab_turns_its_blocks_and_keeps_their_data():
	var world = _add_room()
	var prefab = world.copy_prefab(Vector3i.ZERO, SIZE)
	expect_eq(prefab.get_size(), SIZE)
	var around = [SITE, Vector3i.ONE * 3]
	var before = world.callv("export_region", around)
	for orientation in 24:
		var turn = Shapes.basis_of(orientation)
		var corner = (turn * Vector3(SIZE - Vector3i.ONE)).min(Vector3.ZERO)
		var place = func(cell): return SITE + Vector3i(turn * cell - corner)
		var edit = world.paste_prefab(prefab, SITE, orientation)
		expect_eq(edit.added, {world.find_type(&"stairs"): 1.0, BRICK: 1.0})
		var stairs = Shapes.basis_of(world.get_orientation(place.call(Vector3.ZERO)))
		expect_eq(stairs, turn * Shapes.basis_of(16))
		var chest = place.call(Vector3(2, 0, 1))
		expect_eq(world.callv("find_cell_data", around), [chest] as Array[Vector3i])
		expect_eq(world.get_cell_data(chest), LOOT)
		expect_eq(world.get_damage(chest), world.get_damage(Vector3i(2, 0, 1)))
		world.import_region(before)
		expect_eq(world.callv("export_region", around), before)


func test_air_is_pasted_only_if_the_prefab_says_so():
	var world = _add_room()
	var prefab = world.copy_prefab(Vector3i.ZERO, SIZE)
	prefab.paste_air = false
	expect_eq(world.paste_prefab(prefab, Vector3i(0, -5, 0)).removed, {STONE: 2.0})
	prefab.paste_air = true
	expect_eq(world.paste_prefab(prefab, Vector3i(0, -9, 0)).removed, {STONE: 6.0})


func test_a_saved_prefab_finds_its_types_in_another_catalog():
	var prefab = _add_room().copy_prefab(Vector3i.ZERO, SIZE)
	for file in [path("room.tres"), path("room.res")]:
		expect_eq(ResourceSaver.save(prefab, file), OK)
		var catalog = Shapes.catalog()
		catalog.types.reverse()
		var world = add_flat_world({catalog = catalog})
		world.paste_prefab(load(file).duplicate(), SITE)
		expect_eq(world.get_voxel(SITE), world.find_type(&"stairs"))
		expect_eq(
			[world.get_orientation(SITE), world.get_cell_data(SITE + SIZE - Vector3i.ONE)],
			[16, LOOT]
		)


func test_a_prefab_that_cannot_be_pasted_changes_nothing():
	var prefab = _add_room().copy_prefab(Vector3i.ZERO, SIZE)
	var world = add_flat_world()
	for case in [[prefab, 0, "stairs"], [prefab, 24, "orientation"], [null, 0, "prefab is null"]]:
		expect_eq(world.paste_prefab(case[0], SITE, case[1]).size, Vector3i.ZERO)
		expect_error(case[2])
	expect_eq(world.paste_prefab(VoxelPrefab.new(), SITE).size, Vector3i.ZERO)
	var cut = prefab._data.slice(0, 30)
	prefab._data = cut
	expect_error("prefab")
	expect_eq(prefab._data, cut)
	expect_eq(world.paste_prefab(prefab, SITE).size, Vector3i.ZERO)
	expect_error("prefab")


func test_a_grid_map_keeps_its_geometry():
	var map = add_at(GridMap.new(), Vector3.ZERO)
	map.mesh_library = _library()
	for orientation in 24:
		map.set_cell_item(Vector3i(orientation, 2, -3), 4, orientation)
	var world = add_flat_world({catalog = VoxelCatalog.create_default(), voxel_size = 2.0})
	expect_eq(world.catalog.add_mesh_library(map.mesh_library), OK)
	world.paste_prefab(VoxelPrefab.from_grid_map(map), Vector3i(0, 2, -3))
	var meshes = map.get_meshes()
	expect_eq(meshes.size(), 48)
	for index in range(0, meshes.size(), 2):
		var placed = meshes[index]
		for offset in [Vector3(0.2, 0, 0.1), Vector3(-0.2, 0, -0.1)]:
			var from = placed.origin + offset + Vector3.UP * 3.0
			var to = from + Vector3.DOWN * 5.0
			var wanted = Shapes.first_hit(placed * meshes[index + 1].get_faces(), from, to)
			var hit = world.intersect_ray(from, to)
			expect(hit.position.distance_to(wanted) < 0.01 if hit else wanted == null, placed)


func test_items_that_are_off_centre_or_start_at_a_corner_keep_their_place():
	for is_centered in [true, false]:
		var map = add_at(GridMap.new(), Vector3.ZERO)
		map.mesh_library = MeshLibrary.new()
		map.mesh_library.create_item(0)
		map.mesh_library.set_item_mesh(0, BoxMesh.new())
		map.cell_center_x = is_centered
		map.cell_center_z = is_centered
		var center = Vector3(0.5, 0, 0.5) if is_centered else Vector3(1.5, 0, 1.5)
		map.mesh_library.set_item_mesh_transform(0, Transform3D(Basis(), center))
		map.set_cell_item(Vector3i(0, 2, 0), 0, 0)
		map.set_cell_item(Vector3i(4, 2, 4), 0, 16)
		var world = add_flat_world({catalog = VoxelCatalog.create_default(), voxel_size = 2.0})
		expect_eq(world.catalog.add_mesh_library(map.mesh_library, map.cell_size), OK)
		world.paste_prefab(VoxelPrefab.from_grid_map(map), Vector3i(0, 2, 0))
		for placed in map.get_meshes().filter(func(it): return it is Transform3D):
			expect_eq(world.get_surface_point(placed.origin).y, placed.origin.y + 0.5)


func test_a_librarys_items_collide_as_they_did_and_can_be_added_again():
	var catalog = VoxelCatalog.create_default()
	var count = catalog.types.size()
	for again in 2:
		expect_eq(catalog.add_mesh_library(_library()), OK)
	var added = catalog.types.slice(count)
	expect_eq(
		added.map(func(type): return [type.type_name, type.collidable]),
		[[&"wedge", false], [&"item_9", true]]
	)
	expect_eq(
		added[1].collision_boxes, [AABB(Vector3(0, 0.25, 0), Vector3(1, 0.5, 1))] as Array[AABB]
	)


func test_a_bad_library_adds_nothing():
	var catalog = VoxelCatalog.create_default()
	var count = catalog.types.size()
	var clashing = _library()
	clashing.set_item_name(9, "stone")
	for case in [
		[null, Vector3.ZERO, "library is null"],
		[MeshLibrary.new(), Vector3.ZERO, "no item"],
		[_library(), Vector3.ONE, 'item "wedge" is too large'],
		[_library(), Vector3(2, -2, 2), "cell_size"],
		[clashing, Vector3.ZERO, 'item "stone"'],
	]:
		expect_eq(catalog.add_mesh_library(case[0], case[1]), ERR_INVALID_PARAMETER)
		expect_error(case[2])
	expect_eq(catalog.types.size(), count)


func test_a_grid_map_that_is_too_wide_is_refused():
	var map = add_at(GridMap.new(), Vector3.ZERO)
	expect(VoxelPrefab.from_grid_map(map) == null)
	expect_error("mesh_library")
	map.mesh_library = _library()
	expect_eq(VoxelPrefab.from_grid_map(map).get_size(), Vector3i.ZERO)
	map.set_cell_item(Vector3i.ZERO, 4)
	map.set_cell_item(Vector3i.ONE * 9000, 4)
	expect(VoxelPrefab.from_grid_map(map) == null)
	expect_error("map")


## Adds a world with turned stairs at the origin, and a cracked chest in the far corner of SIZE.
func _add_room():
	var world = add_flat_world({catalog = Shapes.catalog()})
	world.set_voxel(Vector3i.ZERO, world.find_type(&"stairs"), -1, 16)
	world.set_voxel(Vector3i(2, 0, 1), BRICK)
	world.set_cell_data(Vector3i(2, 0, 1), LOOT)
	world.strike(Vector3i(2, 0, 1))
	return world


## Returns items for cells of 2 m: a wedge, and a box with a collider and no name.
func _library():
	var library = MeshLibrary.new()
	var wedge = PrismMesh.new()
	wedge.size = Vector3(2, 2, 1.5)
	wedge.left_to_right = 0.25
	var box = BoxMesh.new()
	box.size = Vector3.ONE * 2.0
	var shape = BoxShape3D.new()
	shape.size = Vector3(2, 1, 2)
	for item in [
		[4, "wedge", wedge, []], [9, "", box, [shape, Transform3D()]], [12, "empty", null, []]
	]:
		library.create_item(item[0])
		library.set_item_name(item[0], item[1])
		library.set_item_mesh(item[0], item[2])
		library.set_item_shapes(item[0], item[3])
	return library
