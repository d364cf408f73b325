@tool
extends "editor_case.gd"
## Tests duplicating nodes, switching tabs and baking, in separate scenes.


func run():
	await _switch_tabs()
	await _duplicate()
	await _keep_unsaved_sculpting()
	await _dig_from_above()
	await _bake()
	EditorInterface.open_scene_from_path("res://level.tscn")
	await frames(3)


func _switch_tabs():
	var colors = {red = Color.RED, green = Color.GREEN, blue = Color.BLUE}
	DirAccess.make_dir_absolute("res://drafts")
	for title in colors:
		var root = Node3D.new()
		root.name = title
		var world = VoxelWorld.new()
		world.view_distance = 40.0
		# Each world is lower than the last, so terrain left over from another tab would show.
		world.recipe = VoxelRecipe.create_flat(-colors.keys().find(title))
		world.material_override = StandardMaterial3D.new()
		world.material_override.albedo_color = colors[title]
		root.add_child(world, true)
		world.owner = root
		var scene = PackedScene.new()
		scene.pack(root)
		ResourceSaver.save(scene, "res://drafts/%s.tscn" % title)
		root.free()
	for title in ["red", "green", "blue", "green", "red"]:
		EditorInterface.open_scene_from_path("res://drafts/%s.tscn" % title)
		await frames(3)
		await look(Vector3(10, 14, 14), Vector3(10, 0, 5))
		await settle(level().get_child(0))
		var seen = viewport_image().get_pixel(200, 300)
		var is_own = Vector3(seen.r, seen.g, seen.b).max_axis_index() == colors.keys().find(title)
		await check("the %s tab shows its own terrain" % title, is_own, seen)


func _duplicate():
	var world = level().get_child(0)
	world.material_override = null
	await _dig(world, Vector3(4, 0, 4))
	var volume = add(VoxelVolume.new(), "Volume")
	volume.model = load("res://typed.vox")
	volume.voxel_size = 0.6
	volume.position = Vector3(10, 0, 3)
	var flock = add(BoidFlock.new(), "Flock")
	flock.count = 200
	flock.settings = FlockSettings.new()
	flock.settings.size = Vector3(16, 4, 8)
	flock.position = Vector3(10, 5, 2)
	var start = flock.get_positions()
	await save()
	await check("a flock flies", flock.get_positions() != start)
	await press(KEY_ESCAPE)
	await drag([pixel_of(volume.position + Vector3.UP * 2.0)])
	await check(
		"a click selects a volume", EditorInterface.get_selection().get_selected_nodes() == [volume]
	)
	await screenshot("volume and flock")

	await _dig(world, Vector3(4, 0, -4))
	for node in [world, volume, flock]:
		await select(node)
		await press(KEY_D, true)
	var copies = ["VoxelWorld2", "Volume2", "Flock2"].map(func(it): return level().get_node(it))
	await _dig(copies[0], Vector3(15, 0, 4))
	copies[1].carve_sphere(volume.position, 100.0)
	copies[2].count = 3
	await save()
	var text = FileAccess.get_file_as_string("res://drafts/red.tscn")
	await check(
		"the scene has only its six nodes",
		text.count("[node ") == 7 and text.count("[sub_resource") == 4,
		text
	)
	EditorInterface.reload_scene_from_path("res://drafts/red.tscn")
	await frames(5)
	var contents = level().get_children().map(_describe)
	var expected = [[0, 0, 2], [0, 0, 0], 4, 0, 200, 3]
	await check("duplicates are independent", contents == expected, contents)
	for index in range(5, 0, -1):
		level().get_child(index).free()


## Tests that unsaved sculpting survives cut and paste, and a scene rebuild. In both the editor
## creates a new node and copies only its properties.
func _keep_unsaved_sculpting():
	await _dig(level().get_child(0), Vector3(10, 0, -4))
	await select(level().get_child(0))
	await click_button("Dig")
	EditorInterface.get_base_control().find_children("*", "SceneTreeEditor", true, false).map(
		_focus
	)
	await press(KEY_X, true)
	await check("a world can be cut", level().get_child_count() == 0)
	await select(level())
	await press(KEY_V, true)
	await check(
		"and pasted with its sculpting", level().get_child(0).get_voxel(Vector3i(10, -1, -4)) == 0
	)

	var part = PackedScene.new()
	var root = Marker3D.new()
	root.name = "Part"
	part.pack(root)
	root.free()
	ResourceSaver.save(part, "res://drafts/part.tscn")
	add(load("res://drafts/part.tscn").instantiate(PackedScene.GEN_EDIT_STATE_INSTANCE), "Part")
	var before = level().get_instance_id()
	EditorInterface.open_scene_from_path("res://drafts/part.tscn")
	await frames(3)
	level().position.y = 1.0
	# The editor detects a change by the file's modification time, in whole seconds.
	await get_tree().create_timer(1.1).timeout
	await save()
	EditorInterface.open_scene_from_path("res://drafts/red.tscn")
	await frames(3)
	await check("a changed part rebuilds the scene", level().get_instance_id() != before)
	await save()
	await _dig(level().get_child(0), Vector3(16, 0, -4))
	EditorInterface.reload_scene_from_path("res://drafts/red.tscn")
	await frames(5)
	var cells = [Vector3i(10, -1, -4), Vector3i(16, -1, -4)].map(level().get_child(0).get_voxel)
	await check("which keeps sculpting, where reloading drops it", cells == [0, 2], cells)


func _focus(dock):
	if dock.is_visible_in_tree():
		dock.find_children("*", "Tree", true, false)[0].grab_focus()


func _dig_from_above():
	var world = level().get_child(0)
	await _dig(world, Vector3(4, -2, 4))
	await press(KEY_KP_7)
	await until(
		"the view turns",
		func(): return camera().global_position.y > 1000.0 and camera().global_basis.z.y > 0.9999
	)
	await settle(world)
	var middle = camera().global_position * Vector3(1, 0, 1)
	await check("an orthogonal view has ground", world.is_area_ready(AABB(middle, Vector3.ZERO)))
	var height = world.get_surface_point(middle).y
	await _dig(world, middle)
	await check("and can dig it", world.get_surface_point(middle).y < height)


func _describe(node):
	if node is VoxelWorld:
		return [Vector3i(4, -1, 4), Vector3i(4, -1, -4), Vector3i(15, -1, 4)].map(node.get_voxel)
	return node.count if node is BoidFlock else node.model.get_used_cells().size()


func _dig(world, point):
	await select(world)
	if not control("Button", "Dig").button_pressed:
		await click_button("Dig")
	await drag([pixel_of(point)])


func _bake():
	var world = level().get_child(0)
	await select(world)
	await check("an endless world cannot be baked", control("Button", "Bake").disabled)
	world.world_size = Vector2i(1024, 1024)
	await frames(2)
	await click_button("Bake")
	var bar = control("ProgressBar")
	await until("the bar moves", func(): return bar.ratio > 0.0)
	await screenshot("baking")
	await until("the bake ends", func(): return not bar.visible)
	await save()
	var game = VoxelWorld.new()
	game.base_path = world.base_path
	var cells = [Vector3i(4, -1, 4), Vector3i(500, -1, 500)].map(game.get_voxel)
	var runs = Array(QuarryInspector.get_stage_runs(game))
	await check(
		"a baked world needs no generator", cells == [0, 2] and runs.max() == 0, [cells, runs]
	)
	game.free()
