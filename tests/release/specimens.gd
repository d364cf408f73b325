extends RefCounted
## Builds the scene and resources that `record.gd` saves, with properties away from their defaults.

const Facts = preload("res://release/facts.gd")
const MarkerStage = preload("res://release/marker_stage.gd")
const Vox = preload("res://fixtures/vox.gd")


## Returns a model with two frames, each kind of palette entry, and types for two entries.
static func make_model():
	var folder = DirAccess.create_temp("quarry")
	var file = folder.get_current_dir().path_join("model.vox")
	var colors = {1: Color.ORANGE, 2: Color.TEAL, 3: Color.SILVER, 255: Color.RED}
	var model = VoxelModel.load_vox(Vox.write(file, Vox.encode([Vox.ARMS, Vox.ARMS], colors)))
	model.frame = 1
	for step in 7:
		model.set_voxel(Vector3i(step % 3, step, step % 5), 1 + step % 4)
	model.set_kind(2, VoxelModel.KIND_GLASS, 0.5)
	model.set_kind(3, VoxelModel.KIND_METAL, 0.75, 0.25)
	model.set_kind(255, VoxelModel.KIND_EMISSIVE, 3.0)
	model.types = {1: &"planks", 4: &"dirt"}
	return model


## Returns a recipe with a height map, and every kind of stage but a script.
static func make_recipe():
	var terrain = _vary(VoxelStageTerrain.new())
	terrain.base_height = -9.0
	terrain.hill_height = 5.0
	terrain.mountain_height = 3.0
	terrain.cliff_height = 2.0
	terrain.height_map = _make_image(Image.FORMAT_RF)
	terrain.height_map_height = 14.0
	terrain.height_map_scale = 9.0
	terrain.sand_height = -7.0
	terrain.topsoil_type = &"clay"
	terrain.strata = [_vary(VoxelStratum.new(), {type_name = &"slate", height = -20.0})]
	var on_anything = {ground_types = PackedStringArray(), min_height = -50.0, coverage = 0.8}
	var recipe = VoxelRecipe.new()
	recipe.stages = [
		terrain,
		_vary(VoxelStageCaves.new()),
		_vary(VoxelStageCaves.new(), {enabled = false}),
		_vary(VoxelStageSeams.new(), {type_name = &"gold_ore", host_types = ["stone"]}),
		_vary(VoxelStageScatter.new(), on_anything.merged({leaf_type = &"needles"})),
		_vary(VoxelStageScatter.new(), on_anything.merged({model = make_model()})),
	]
	return recipe


static func make_catalog():
	var catalog = VoxelCatalog.new()
	var texture = ImageTexture.create_from_image(_make_image(Image.FORMAT_RGBA8))
	var textured = {
		type_name = &"mármol",
		color = Color.PLUM,
		emission = Color.NAVY_BLUE,
		top_texture = texture,
		side_texture = texture,
		bottom_texture = texture,
	}
	var stone = VoxelType.new()
	stone.type_name = &"stone"
	catalog.types = [stone, _vary(VoxelType.new(), textured)]
	return catalog


static func make_flock_settings():
	return _vary(FlockSettings.new(), {size = Vector3(10, 20, 30)})


## Returns a scene with one node of each class.
static func make_scene():
	var recipe = make_recipe()
	recipe.stages.append(_vary(MarkerStage.new(), {enabled = false}))
	var material = StandardMaterial3D.new()
	var resources = {recipe = recipe, catalog = make_catalog(), material_override = material}
	var world = _vary(VoxelWorld.new(), resources.merged({world_size = Vector2i(300, 200)}))
	var anchor = _vary(VoxelAnchor.new(), {view_distance = 24.0})
	var flock_links = {settings = make_flock_settings(), predator = anchor, world = world}
	var nodes = [
		world,
		anchor,
		_vary(VoxelWalker.new(), {world = world, size = Vector3(1, 2, 3)}),
		_vary(VoxelVolume.new(), {model = make_model(), material_override = material}),
		_vary(BoidFlock.new(), flock_links.merged({mesh = BoxMesh.new()})),
	]
	var scene = Node3D.new()
	scene.name = "Scene"
	for node in nodes:
		node.name = node.get_class()
		scene.add_child(node)
		node.owner = scene
	return scene


## Changes each exported number and flag of an object but `enabled`, and then sets `properties`.
static func _vary(object, properties = {}):
	for property in Facts.exported_properties(object.get_class()):
		var value = null if property in properties else object.get(property)
		if value is bool and property != "enabled":
			object.set(property, not value)
		elif value is int:
			object.set(property, value + 1)
		elif value is float:
			object.set(property, value * 1.25 if value else 200.0)
	for property in properties:
		object.set(property, properties[property])
	return object


static func _make_image(format):
	var image = Image.create_empty(8, 6, false, format)
	for y in 6:
		for x in 8:
			image.set_pixel(x, y, Color((x * 5 + y * 3) % 11 / 10.0, y / 5.0, x / 7.0))
	return image
