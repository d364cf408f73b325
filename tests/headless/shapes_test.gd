extends "res://disk_case.gd"
## Tests shapes and orientations through the API.

const Shapes = preload("res://shape_types.gd")

const CELL = Vector3i(31, 0, -1)
const ABOVE = Vector3(31.5, 3, -0.5)


class Turner:
	extends VoxelStageScript

	func _generate(chunk):
		var types = chunk.get_types()
		var orientations = chunk.get_orientations()
		types[0] = chunk.find_type(&"stairs")
		orientations[0] = 22
		orientations[1] = 5
		chunk.set_types(types)
		chunk.set_orientations(orientations)


func test_orientations_are_set_read_and_saved():
	var world = open({catalog = Shapes.catalog()})
	var stairs = world.find_type(&"stairs")
	var types = PackedInt32Array([stairs, 0, BRICK])
	expect_eq(world.set_voxels(CELL, Vector3i(3, 1, 1), types, PackedByteArray([23, 7, 1])), OK)
	expect_eq(world.set_voxel(CELL + Vector3i.LEFT, stairs, -1, 16), OK)
	world.free()
	world = open({catalog = Shapes.catalog()})
	var found = world.get_orientations(CELL + Vector3i.LEFT, Vector3i(5, 1, 1))
	expect_eq(found, PackedByteArray([16, 23, 0, 1, 0]))
	world.paint_sphere(world.map_to_global(CELL), 0.4, BRICK)
	expect_eq(world.get_orientation(CELL), 0)


func test_an_orientation_out_of_range_changes_nothing():
	var world = _add_world()
	for orientation in [-1, 24, 256 + 3]:
		expect_eq(world.set_voxel(CELL, BRICK, -1, orientation), ERR_INVALID_PARAMETER)
		expect_error("orientation is %d" % orientation)
	for orientations in [PackedByteArray([24]), PackedByteArray([1, 1])]:
		var error = world.set_voxels(CELL, Vector3i.ONE, PackedInt32Array([BRICK]), orientations)
		expect_eq(error, ERR_INVALID_PARAMETER)
		expect_error("orientations")
	expect_eq(world.get_voxel(CELL), 0)


func test_a_bad_shape_is_named_and_the_last_catalog_stays():
	var world = _add_world()
	var sphere = SphereMesh.new()
	var large = BoxMesh.new()
	large.size = Vector3(1, 2, 1)
	var many = range(33).map(func(_index): return Shapes.BOXES[0])
	for case in [
		[&"mesh", &"mesh", sphere, 'in type "mesh", mesh is too detailed: it has 4224 triangles'],
		[&"mesh", &"mesh", large, "mesh is too large"],
		[&"mesh", &"mesh", ArrayMesh.new(), "mesh has no triangles"],
		[&"mesh", &"mesh", null, "mesh is null"],
		[&"boxes", &"boxes", [], "boxes is empty"],
		[&"boxes", &"boxes", many, "33 boxes"],
		[&"boxes", &"boxes", [AABB(Vector3.ZERO, Vector3(1, NAN, 1))], "boxes is too large"],
		[
			&"slab",
			&"collision_boxes",
			[AABB(Vector3.ZERO, Vector3(1, 0, 1))],
			"collision_boxes has"
		],
		[&"slab", &"shape", 10, "shape is 10"],
	]:
		var type = Shapes.type_of(world, case[0])
		var old = type.get(case[1])
		old = old.duplicate() if old is Array else old
		world.set_voxel(CELL, world.find_type(&"slab"))
		type.set(case[1], case[2])
		expect_eq(world.get_surface_point(ABOVE).y, 0.5)
		expect_error(case[3])
		type.set(case[1], old)


func test_rays_meet_each_shape_where_its_type_mesh_is():
	var random = RandomNumberGenerator.new()
	random.seed = 1
	var point = func():
		return Vector3(random.randf(), random.randf(), random.randf()) - Vector3.ONE / 2
	for style in [VoxelWorld.STYLE_BLOCKY, VoxelWorld.STYLE_SMOOTH]:
		var world = _add_world({style = style})
		var cell = CELL + Vector3i.UP * 31
		for type_name in [&"slab", &"stairs", &"ramp", &"cross", &"panel", &"boxes", &"mesh"]:
			var faces = world.get_type_mesh(world.find_type(type_name)).get_faces()
			for orientation in 24:
				world.set_voxel(cell, world.find_type(type_name), -1, orientation)
				var placed = Transform3D(Shapes.basis_of(orientation), world.map_to_global(cell))
				for ray in 6:
					var from = placed.origin + point.call().normalized() * 2.0
					var to = placed.origin + point.call()
					var wanted = Shapes.first_hit(placed * faces, from, to)
					var found = world.intersect_ray(from, to).get("position")
					var is_near = wanted and found and wanted.distance_to(found) < 0.003
					expect(is_near or wanted == found, [type_name, orientation, wanted, found])


func test_a_ray_can_ask_for_what_a_body_meets():
	var world = _add_world()
	var down = [ABOVE + Vector3(0.1, -2.5, 2), ABOVE + Vector3(0.1, -2.5, -2)]
	world.set_voxel(CELL, world.find_type(&"cross"))
	expect_eq(world.intersect_ray(down[0], down[1]).cell, CELL)
	expect_eq(world.intersect_ray(down[0], down[1], VoxelWorld.RAY_COLLIDABLE_ONLY), {})
	Shapes.type_of(world, &"cross").collision_boxes.append(AABB(Vector3.ZERO, Vector3(1, 1, 0.25)))
	var hit = world.intersect_ray(down[0], down[1], VoxelWorld.RAY_COLLIDABLE_ONLY)
	expect_near(hit.position, Vector3(31.6, 0.5, -0.75))
	expect_eq(world.intersect_ray(down[0], down[1], 64), {})
	expect_error("flags")


func test_a_replaceable_block_is_the_cell_to_build_in():
	var world = _add_world()
	world.set_voxel(CELL, world.find_type(&"slab"))
	expect_eq(
		world.intersect_ray(ABOVE, ABOVE + Vector3.DOWN * 5).adjacent_cell, CELL + Vector3i.UP
	)
	Shapes.type_of(world, &"slab").replaceable = true
	expect_eq(world.intersect_ray(ABOVE, ABOVE + Vector3.DOWN * 5).adjacent_cell, CELL)


func test_a_fence_lets_go_of_a_neighbour_in_another_chunk():
	add_camera(ABOVE)
	var world = _add_world()
	var rail = [Vector3(31.9, 0.75, 1), Vector3(31.9, 0.75, -2)]
	world.set_voxel(CELL, world.find_type(&"fence"))
	await expect_settles(world)
	var alone = QuarryInspector.hash_meshes(world)
	for neighbor in [world.find_type(&"fence"), BRICK]:
		world.set_voxel(CELL + Vector3i.RIGHT, neighbor)
		expect_eq(world.intersect_ray(rail[0], rail[1]).get("cell"), CELL)
		await expect_settles(world)
		world.set_voxel(CELL + Vector3i.RIGHT, 0)
		expect_eq(world.intersect_ray(rail[0], rail[1]), {})
		await expect_settles(world)
		expect_eq(QuarryInspector.hash_meshes(world), alone)


func test_changing_a_shape_or_its_mesh_rebuilds_the_blocks():
	add_camera(ABOVE)
	var world = _add_world()
	var type = Shapes.type_of(world, &"mesh")
	world.set_voxel(CELL, world.find_type(&"mesh"))
	type.mesh = BoxMesh.new()
	await expect_settles(world)
	expect_eq(world.get_surface_point(ABOVE).y, 1.0)
	type.mesh.size.y = 0.5
	await frames(2)
	await expect_settles(world)
	expect_eq(world.get_surface_point(ABOVE).y, 0.75)
	type.shape = VoxelType.SHAPE_SLAB
	await expect_settles(world)
	expect_eq(world.get_surface_point(ABOVE).y, 0.5)


func test_a_types_mesh_has_the_size_of_a_cell_and_its_textures():
	var world = _add_world({voxel_size = 0.5})
	var slab = world.get_type_mesh(world.find_type(&"slab"))
	expect_eq(slab.get_aabb(), AABB(-Vector3.ONE / 4.0, Vector3(0.5, 0.25, 0.5)))
	var grass = world.get_type_mesh(world.find_type(&"grass"))
	expect_eq(grass.get_surface_count(), 3)
	expect(grass.surface_get_material(0).albedo_texture is Texture2D)
	expect(world.get_type_mesh(0) == null and world.get_type_mesh(60_000) == null)
	expect_error("type")


func test_an_orientation_in_the_place_of_the_density_is_an_error():
	var world = _add_world()
	expect_eq(world.set_voxel(Vector3i.ZERO, world.find_type(&"stairs"), 16), ERR_INVALID_PARAMETER)
	expect_error("fourth argument")


func test_a_script_stage_turns_its_blocks():
	var recipe = VoxelRecipe.create_flat(0)
	recipe.stages.append(Turner.new())
	var world = add_world({recipe = recipe, catalog = Shapes.catalog(), max_height = 32})
	expect_eq(world.get_orientations(Vector3i.ZERO, Vector3i(2, 1, 1)), PackedByteArray([22, 0]))
	expect_eq(world.get_surface_point(Vector3(0.25, 0, 0.5)).y, 0.5)
	expect_eq(world.get_surface_point(Vector3(0.75, 0, 0.5)).y, 1.0)


func test_the_presets_catalog_starts_with_the_built_in_types():
	var names = func(catalog): return catalog.types.map(func(type): return type.type_name)
	var built_in = names.call(VoxelCatalog.create_default())
	var world = add_flat_world({catalog = load("res://addons/quarry/presets/catalog.tres")})
	expect_eq(names.call(world.catalog).slice(0, 21), built_in.slice(0, 21))
	expect(world.find_type(&"plank_stairs") > 0)
	expect_eq(QuarryInspector.get_warnings(world), PackedStringArray())


func _add_world(properties = {}):
	return add_flat_world(properties.merged({catalog = Shapes.catalog()}))
