extends "res://manual_case.gd"
## Runs the manual's examples of shapes, prefabs and behaviours.

const Shapes = preload("res://shape_types.gd")


func test_the_stairs_rise_to_the_west():
	var texture = ImageTexture.create_from_image(Image.create_empty(4, 4, false, Image.FORMAT_RGB8))
	texture.take_over_path(path("oak.png"))
	write_text("oak.png", "")
	var world = add_flat_world()
	add_game(example("docs/blocks.md", "add_stairs")).add_stairs(world)
	expect_eq(
		[0.25, 0.75].map(func(x): return world.get_surface_point(Vector3(x, 0, 0.5)).y),
		[61.0, 60.5]
	)


func test_placed_stairs_rise_away_from_the_camera():
	var world = add_flat_world({catalog = Shapes.catalog()})
	var game = add_game(example("docs/blocks.md", "YAWS"))
	var camera = add_camera()
	for away in [Vector3.FORWARD, Vector3.LEFT, Vector3.BACK, Vector3.RIGHT]:
		var spot = away * 10.0 + Vector3(0.5, 0, 0.5)
		camera.look_at_from_position(spot - away * 2.0 + Vector3.UP * 2.0, spot)
		game.place(world, camera, world.find_type(&"stairs"))
		expect_eq(world.get_surface_point(spot + away * 0.25).y, 1.0)
		expect_eq(world.get_surface_point(spot - away * 0.25).y, 0.5)


func test_the_table_of_orientations_is_grid_maps():
	var fronts = [Vector3.FORWARD, Vector3.LEFT, Vector3.BACK, Vector3.RIGHT]
	for row in [["Upright", Vector3.UP], ["Upside down", Vector3.DOWN]]:
		var line = page("docs/blocks.md").get_slice("| %s |" % row[0], 1).get_slice("\n", 0)
		var turns = Array(line.split_floats("|", false)).map(Shapes.basis_of)
		expect_eq(
			turns.map(func(turn): return [-turn.z, turn.y]),
			fronts.map(func(it): return [it, row[1]])
		)


func test_a_house_is_copied_and_built_again():
	var world = add_flat_world()
	var game = add_game(example("docs/blocks.md", "copy_house"))
	world.set_voxel(Vector3i(8, 5, 0), BRICK)
	game.copy_house(world)
	game.build_house(world, Vector3i(100, -6, 0))
	expect_eq(
		world.get_voxels(Vector3i(100, -1, 0), Vector3i(2, 1, 1)), PackedInt32Array([BRICK, STONE])
	)


func test_a_grid_map_is_brought_over():
	var map = add_at(GridMap.new(), Vector3.ZERO)
	map.mesh_library = MeshLibrary.new()
	map.mesh_library.create_item(0)
	map.mesh_library.set_item_mesh(0, BoxMesh.new())
	map.set_cell_item(Vector3i.ZERO, 0)
	var world = add_flat_world()
	add_game(example("docs/blocks.md", "bring_over")).bring_over(world, map)
	expect_eq(world.get_surface_point(Vector3.ONE).y, 1.5)


func test_wheat_ripens():
	add_camera()
	var catalog = load("res://addons/quarry/presets/catalog.tres")
	var world = add_flat_world({catalog = catalog, random_tick_interval = 0.05})
	add_game(example("docs/blocks.md", "cells_ticked"), {world = world})
	world.set_voxel(Vector3i.ZERO, world.find_type(&"wheat_1"))
	await expect_soon(func(): return world.get_voxel(Vector3i.ZERO) == world.find_type(&"wheat_4"))


func test_a_crouching_walker_stands_up_only_where_there_is_room():
	var walker = add_at(
		compile(example("docs/collision.md", "can_fit")).new(), Vector3(0.5, 0, 0.5)
	)
	walker.world = add_flat_world()
	walker.crouch(true)
	walker.world.set_voxel(Vector3i.UP, BRICK)
	walker.crouch(false)
	expect_eq(walker.size, walker.CROUCHING)
	walker.world.set_voxel(Vector3i.UP, 0)
	walker.crouch(false)
	expect_eq(walker.size, walker.STANDING)
