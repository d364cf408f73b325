extends "res://test_case.gd"
## Tests catalogs and custom types.

const MARK = Vector3i(3, 9, 3)


func test_every_built_in_type_has_a_texture_or_the_colour_of_its_name():
	var world = add_world()
	var types = VoxelCatalog.create_default().types
	for index in types.size():
		expect_eq(world.find_type(types[index].type_name), index + 1)
		if types[index].type_name == "color_" + types[index].color.to_html(false):
			continue
		var image = types[index].side_texture.get_image()
		var colors = {}
		for at in 64:
			colors[image.get_pixel(at % 32, at / 2)] = true
		expect(colors.size() > 1, types[index].type_name)
	expect_eq(types.slice(4, 8).map(func(type): return type.kind), [0, 1, 1, 1])
	expect_eq(types[7].transparency, VoxelType.TRANSPARENCY_BLENDED)


func test_a_type_can_be_looked_up_before_the_recipe_is_set():
	var world = add_world({catalog = new_catalog([new_type(&"stone"), new_type(&"cheese")])})
	expect_eq([world.find_type(&"cheese"), world.find_type(&"grass")], [2, -1])
	world.recipe = VoxelRecipe.create_flat(0)
	expect_eq(world.get_voxel(Vector3i(0, -96, 0)), 1)
	world.set_voxel(MARK, 3)
	expect_error("0 to 2")


func test_4096_types():
	add_camera()
	var catalog = VoxelCatalog.create_default()
	var world = add_world({catalog = catalog})
	await frames(1)
	while catalog.types.size() < 4096:
		catalog.types.append(new_type(str(catalog.types.size()), {transparency = randi() % 3}))
	var types = PackedInt32Array(range(1, 4097))
	expect_eq(world.set_voxels(MARK, Vector3i.ONE * 16, types), OK)
	await expect_settles(world)
	expect_eq(world.get_voxels(MARK, Vector3i.ONE * 16), types)
	expect_eq(world.find_type(&"4095"), 4096)


func test_reordering_keeps_edits_by_name():
	add_camera()
	# Which hidden caves have meshes depends on what has been seen before.
	var world = add_world({catalog = VoxelCatalog.create_default(), cave_culling = false})
	world.set_voxel(MARK, BRICK)
	await settle(world)
	world.catalog.types.reverse()
	var fresh = add_world({catalog = world.catalog, cave_culling = false})
	fresh.set_voxel(MARK, fresh.find_type(&"brick"))
	expect_eq(world.get_voxel(MARK), fresh.get_voxel(MARK))
	await expect_settles(world)
	await settle(fresh)
	expect_eq(QuarryInspector.hash_meshes(world), QuarryInspector.hash_meshes(fresh))


func test_a_type_that_leaves_the_catalog_stays_in_edits_and_comes_back():
	var world = add_flat_world()
	world.set_voxel(MARK, BRICK)
	world.catalog = new_catalog([new_type(&"stone")])
	expect_eq([world.find_type(&"brick"), world.get_voxel(MARK)], [-1, 2])
	world.catalog = null
	expect_eq([world.get_voxel(MARK), world.get_voxel(Vector3i.DOWN)], [BRICK, STONE])


func test_faces_between_see_through_types():
	add_camera()
	var world = add_flat_world({recipe = VoxelRecipe.create_flat(-90)})
	var quads = []
	for pair in [["glass", "glass"], ["glass", "leaves"], ["glass", "brick"], ["stone", "brick"]]:
		world.set_voxels(MARK, Vector3i(2, 1, 1), pair.map(world.find_type))
		await settle(world)
		quads.append(world.get_stats().triangles / 2)
	expect_eq(quads, [6, 12, 11, 10])


func test_a_bad_catalog_is_reported_once_and_loses_nothing():
	var world = add_flat_world({catalog = VoxelCatalog.create_default()})
	var types = world.catalog.types
	world.set_voxel(MARK, BRICK)
	for row in [
		['duplicate name "stone"', types[5], "type_name", &"stone"],
		["type 6 of the catalog has no name", types[5], "type_name", &""],
		['"stone", and the catalog has no such', types[1], "type_name", &"rock"],
		["transparency is 7", types[5], "transparency", 7],
		["color", types[5], "color", Color(NAN, 0, 0)],
		["types[1] is null", world.catalog, "types", [types[0], null]],
		["has 0 types", world, "catalog", VoxelCatalog.new()],
	]:
		var old = row[1].get(row[2])
		row[1].set(row[2], row[3])
		await frames(3)
		expect_error(row[0])
		expect(row[0] in QuarryInspector.get_warnings(world)[0].to_lower())
		expect(world.get_voxel(Vector3i.DOWN * 40) > 0)
		row[1].set(row[2], old)
		expect_eq([world.get_voxel(MARK), world.get_voxel(Vector3i.DOWN)], [BRICK, STONE])
