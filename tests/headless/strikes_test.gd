extends "res://disk_case.gd"
## Tests strikes, toughness and damage.

const CELL = Vector3i(3, -9, 3)


func test_a_full_cell_takes_its_toughness_in_either_style():
	var catalog = VoxelCatalog.create_default()
	for toughness in range(1, 128):
		catalog.types.append(new_type("t%d" % toughness, {toughness = toughness}))
	for style in [VoxelWorld.STYLE_BLOCKY, VoxelWorld.STYLE_SMOOTH]:
		var world = add_flat_world({catalog = catalog, style = style, voxel_size = 2.0})
		for toughness in range(1, 128):
			var type = world.find_type("t%d" % toughness)
			world.set_voxel(CELL, type)
			for strike in toughness - 1:
				world.strike(CELL)
			expect(is_equal_approx(world.get_damage(CELL), 1.0 - 1.0 / toughness))
			expect_eq(world.strike(CELL).removed, {type: 8.0})
			expect_eq([world.get_density(CELL), world.get_damage(CELL)], [0, 0.0])


func test_a_crack_uploads_no_mesh_and_has_a_buffer_only_while_it_shows():
	add_camera()
	var world = add_flat_world()
	world.set_voxel(CELL + Vector3i.UP, 0)
	await expect_settles(world)
	var before = world.get_stats()
	var changes = []
	world.voxels_changed.connect(func(from, size): changes.append([from, size]))
	var edit = world.strike(CELL, 0.5)
	expect_eq([edit.from, edit.size, edit.removed], [CELL, Vector3i.ONE, {}])
	expect_eq(changes, [[CELL, Vector3i.ONE]])
	expect_eq(world.verify().size(), 1)
	await expect_settles(world)
	var after = world.get_stats()
	expect_eq([after.upload_bytes, after.rids], [before.upload_bytes, before.rids + 2])
	world.strike(CELL, 99.0)
	await expect_settles(world)
	expect_eq(world.get_stats().rids, before.rids)


func test_damage_alone_is_kept_through_unloading_and_reopening():
	var camera = add_camera()
	var world = add_flat_world({save_path = path("cracked")})
	world.strike(CELL, 2.0)
	for x in [0.0, 900.0, 0.0]:
		camera.position.x = x
		await expect_settles(world)
		await world.save().completed
	expect(is_equal_approx(world.get_damage(CELL), 0.4))
	world.free()
	world = add_world({save_path = path("cracked")})
	expect(is_equal_approx(world.get_damage(CELL), 0.4))
	await expect_settles(world)


func test_a_toughness_out_of_range_is_one_error():
	for toughness in [0, 128, -1]:
		var catalog = VoxelCatalog.create_default()
		catalog.types[1].toughness = toughness
		expect_eq(add_flat_world({catalog = catalog}).strike(CELL).error, OK)
		expect_error('in type "stone", toughness is %d' % toughness)
