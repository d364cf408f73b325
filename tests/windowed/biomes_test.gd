extends "res://windowed/screen.gd"
## How biomes tint the ground.

const TINTS = {red = Color(1, 0.2, 0.2), blue = Color(0.2, 0.2, 1)}


func test_the_tint_on_screen_is_that_of_the_biome_there_near_and_far_in_both_styles():
	_camera.projection = Camera3D.PROJECTION_ORTHOGONAL
	_camera.size = 240.0
	_camera.position = Vector3(5000, 24, -3000)
	_sun.light_specular = 0.0
	for style in [VoxelWorld.STYLE_BLOCKY, VoxelWorld.STYLE_SMOOTH]:
		var world = _add_world(style)
		await expect_settles(world)
		var image = await _screenshot()
		var seen = {}
		for at in 400:
			var place = _camera.position + Vector3(at % 20 - 10, 0, at / 20 - 10) * 11.0
			var biome = world.get_biome(place)
			# Tints blend along borders.
			var around = range(24).map(func(it): return Vector3.LEFT.rotated(Vector3.UP, it) * it)
			if around.all(func(it): return world.get_biome(place + it) == biome):
				var color = image.get_pixelv(_camera.unproject_position(place.slide(Vector3.UP)))
				expect(color.r > color.b if biome == &"red" else color.b > color.r, [place, color])
				seen[biome] = true
		expect_eq(seen.size(), 2)
		world.free()


func _add_world(style):
	var stage = VoxelStageBiomes.new()
	stage.biome_size = 70.0
	stage.blend = 0.02
	for biome_name in TINTS:
		var biome = VoxelBiome.new()
		biome.biome_name = biome_name
		biome.tint = TINTS[biome_name]
		biome.temperature = 0.2 + 0.6 * stage.biomes.size()
		biome.humidity = biome.temperature
		biome.base_height = 0.0
		biome.hill_height = 0.0
		biome.topsoil_type = &"chalk"
		stage.biomes.append(biome)
	var catalog = VoxelCatalog.create_default()
	catalog.types.append(new_type(&"chalk", {biome_tint = true, color = Color.GRAY}))
	var recipe = VoxelRecipe.new()
	recipe.stages = [stage]
	return add_world({recipe = recipe, catalog = catalog, style = style, far_distance = 200.0})
