extends "res://windowed/screen.gd"
## How LOD and distant terrain reach the screen. It runs in each renderer.

const STYLES = [VoxelWorld.STYLE_BLOCKY, VoxelWorld.STYLE_SMOOTH]
const FAR = {far_distance = 8192.0, world_size = Vector2i(512, 512), collision_enabled = false}


func _ready():
	super()
	_camera.far = 20_000.0


## Streams around a point of its own, so that the camera can look from anywhere.
func _add_watched_world(properties):
	var world = add_flat_world(properties.merged(FAR).merged({follow_camera = false}))
	return [world, add_at(VoxelAnchor.new(), Vector3.ZERO)]


func test_a_crater_and_a_thin_tower_show_at_every_level_after_a_restart():
	var folder = DirAccess.create_temp("quarry")
	var properties = {save_path = folder.get_current_dir().path_join("world.quarry")}
	var first = add_flat_world(properties.merged(FAR))
	first.carve_sphere(Vector3(0, 10, 0), 90.0)
	first.fill_box(AABB(Vector3(150, 0, 0), Vector3(1, 120, 1)), BRICK)
	first.free()
	var pair = _add_watched_world(properties)
	# It is seen only if the ground is lower than this.
	var marker = add_at(MeshInstance3D.new(), Vector3(0, -35, 0))
	marker.mesh = SphereMesh.new()
	marker.scale = Vector3(40, 2, 40)
	marker.material_override = StandardMaterial3D.new()
	marker.material_override.albedo_color = Color.GREEN
	for distance in [6000.0, 3000.0, 1500.0, 700.0, 300.0, 100.0, 0.0]:
		pair[1].position.x = distance
		await _settle_unseen(pair[0])
		_camera.look_at_from_position(Vector3(0, 100, 0.1), Vector3.ZERO)
		var color = await _middle_color()
		expect(color.g > 0.5 and color.r < 0.2, [distance, color])
		expect_eq(await _sky_share(), 0.0)
		_camera.look_at_from_position(Vector3(150.5, 100, 40), Vector3(150.5, 100, 0))
		var image = await _screenshot()
		var row = range(image.get_width()).map(
			func(x): return image.get_pixel(x, image.get_height() / 2).b < 0.8
		)
		expect(row.has(true) and row.has(false), distance)
	pair[0].free()


func test_a_plain_material_has_no_gaps_and_no_sheets_along_a_flight():
	for style in STYLES:
		var plain = {material_override = StandardMaterial3D.new(), style = style}
		var world = add_flat_world(plain.merged({world_size = Vector2i(4096, 1024)}).merged(FAR))
		world.recipe.stages[0].hill_height = 30.0
		_camera.position = Vector3(0, 50, 0)
		await _settle_unseen(world)
		for frame in 10:
			_camera.position.x = frame * 40.0
			_camera.look_at(_camera.position + Vector3(1, -1.3, 0))
			expect_eq(await _sky_share(), 0.0)
		_camera.rotation = Vector3(_camera.fov * PI / 360.0, 0, 0)
		expect_eq(await _sky_share(), 1.0)
		world.free()


func test_no_gap_opens_between_levels_along_a_flight():
	for style in STYLES:
		for cell in [1.0, 0.25]:
			var anchor = add_at(VoxelAnchor.new(), Vector3.ZERO)
			var world = add_world(
				{
					style = style,
					voxel_size = cell,
					view_distance = 256.0 * cell,
					lod_distance = 16.0 * cell,
					follow_camera = false,
					collision_enabled = false,
					material_override = StandardMaterial3D.new(),
				}
			)
			await _settle_unseen(world)
			# It sees the rings around the anchor, and no further than the view was at first.
			_camera.look_at_from_position(Vector3(9, 150, 40) * cell, Vector3.ZERO)
			_camera.fov = 50.0
			for frame in 12:
				anchor.position += Vector3(7, 0, -5) * cell
				expect_eq([style, cell, await _sky_share()], [style, cell, 0.0])
			world.free()
			anchor.free()


func test_coarse_smooth_ground_keeps_its_daylight_and_a_thin_floor():
	# These surfaces are just over a border between octants, and just over the world's bottom.
	for height in [1, 3, -95]:
		var world = add_world(
			{
				recipe = VoxelRecipe.create_flat(height),
				style = VoxelWorld.STYLE_SMOOTH,
				view_distance = 320.0,
				lod_distance = 16.0,
				light_enabled = true,
				follow_camera = false,
			}
		)
		var anchor = add_at(VoxelAnchor.new(), Vector3.UP * height)
		_camera.position.y = height + 190.0
		await _settle_unseen(world)
		expect_eq(await _sky_share(), 0.0)
		var image = await _screenshot()
		var row = range(image.get_width()).map(func(x): return image.get_pixel(x, 100).v)
		expect(row.min() > 0.4 * row.max(), [height, row.min(), row.max()])
		world.free()
		anchor.free()


func test_a_thin_pillar_of_stone_stands_at_every_level():
	for style in STYLES:
		var pair = _add_watched_world(
			{style = style, view_distance = 600.0, lod_distance = 16.0, far_distance = 0.0}
		)
		pair[0].fill_box(AABB(Vector3(5, 0, 5), Vector3(1, 40, 1)), STONE)
		_camera.look_at_from_position(Vector3(5.5, 24, 30), Vector3(5.5, 24, 5))
		for distance in [0.0, 100.0, 200.0, 500.0]:
			pair[1].position.x = distance
			await _settle_unseen(pair[0])
			var color = await _middle_color()
			expect(color.r < 0.9, [style, distance])
		pair.map(func(node): node.free())


func test_a_floating_island_has_sky_under_it_from_every_distance():
	for style in STYLES:
		var pair = _add_watched_world({style = style, view_distance = 256.0, lod_distance = 32.0})
		pair[0].fill_sphere(Vector3(16, 90, 16), 24.0, STONE)
		_camera.look_at_from_position(Vector3(16, 60, 120), Vector3(16, 60, 16))
		for distance in [100.0, 200.0, 500.0, 3000.0]:
			pair[1].position.x = distance
			await _settle_unseen(pair[0])
			var island = await _color_at(Vector3(16, 90, 16))
			var below = await _color_at(Vector3(16, 62, 16))
			expect(island.r < 0.9 and below.r > 0.9 and below.g < 0.1, [style, distance])
		pair.map(func(node): node.free())


func test_it_never_shows_in_a_near_cave_or_hole():
	_camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	_camera.environment.ambient_light_color = Color.WHITE
	for style in STYLES:
		var world = add_flat_world({style = style, world_size = FAR.world_size})
		world.carve_sphere(Vector3(0, -30, 0), 20.0)
		world.carve_capsule(Vector3(9, -30, 3), Vector3(9, 5, 3), 2.0)
		for viewpoint in [
			[Vector3(9, 3, 3.1), Vector3(9, -30, 3)], [Vector3(9, -30, 9), Vector3(0, -30, 0)]
		]:
			_camera.look_at_from_position(viewpoint[0], viewpoint[1])
			var screenshots = []
			for distance in [0.0, 300.0]:
				world.far_distance = distance
				await _settle_unseen(world)
				screenshots.append((await _screenshot()).get_data())
			expect(screenshots[0] == screenshots[1], [style, viewpoint])
		world.free()


func test_colours_match_across_the_hand_over():
	for style in STYLES:
		var pair = _add_watched_world({style = style})
		pair[0].fill_box(
			AABB(Vector3(-64, -4, -64), Vector3(128, 4, 128)), pair[0].find_type("grass")
		)
		_camera.position.y = 30.0
		var colors = []
		for distance in [0.0, 250.0]:
			pair[1].position.x = distance
			await _settle_unseen(pair[0])
			colors.append(await _mean_color())
		var difference = colors[0] - colors[1]
		expect(Vector3(difference.r, difference.g, difference.b).length() < 0.03, colors)
		pair.map(func(node): node.free())


func test_level_ground_looks_the_same_at_an_odd_height():
	var means = []
	for height in [0, 1]:
		var world = add_world(FAR.merged({recipe = VoxelRecipe.create_flat(height)}))
		_camera.look_at_from_position(Vector3(9, 120 + height, 60), Vector3(-30, height, -10))
		await _settle_unseen(world)
		means.append(await _mean_color())
		world.free()
	expect(absf(means[0].g - means[1].g) < 0.01, means)


func _mean_color():
	var image = await _screenshot()
	while image.get_height() > 1:
		image.shrink_x2()
	return image.get_pixel(0, 0)
