extends RefCounted
## Reads one release's fixtures with the current build, and describes what it finds as facts.
##
## `record.gd` stores these facts, and `headless/release_test.gd` compares them. A recorded fact
## depends on the function that made it, so add functions here, and do not change them.

const Api = preload("res://release/api.gd")
const Edits = preload("res://release/edits.gd")
const Facts = preload("res://release/facts.gd")
const MarkerStage = preload("res://release/marker_stage.gd")

const SCENE_FILES = ["scene.tscn", "scene.scn"]
const RESOURCE_NAMES = ["recipe", "catalog", "model", "flock_settings"]
const SHADER_NAMES = ["custom_sampler", "custom_fragment", "custom_textured"]
const SEEDS = [0, 1, -8123456789012345678]
const REGION_OFFSET = Vector3i(1000, 17, -5)
## A block that floats in `collapse.quarry`, whose check for support had not run when it was saved.
const FLOATING_BLOCK = AABB(Vector3(4, 9, 4), Vector3(2, 3, 2))

var folder

var _parent
var _copies = DirAccess.create_temp("quarry")


## Worlds become children of `parent`.
func _init(fixture_folder, parent):
	folder = fixture_folder
	_parent = parent


func path(file_name):
	return folder.path_join(file_name)


## Returns the facts that the release recorded under a topic.
func recorded(topic):
	return JSON.parse_string(FileAccess.get_file_as_string(path(topic + ".json")))


## Loads a scene or resource from its file, and never from the cache.
func load_fresh(file_name):
	return ResourceLoader.load(path(file_name), "", ResourceLoader.CACHE_MODE_IGNORE)


## Returns the path of a temporary copy of a world's file, since opening one can write to it.
func copy_of(file_name):
	var copy = _copies.get_current_dir().path_join(file_name)
	if not FileAccess.file_exists(copy):
		DirAccess.copy_absolute(path(file_name), copy)
	return copy


func add_world(properties):
	var world = VoxelWorld.new()
	world.view_distance = 32.0
	world.collision_enabled = false
	for key in properties:
		world.set(key, properties[key])
	_parent.add_child(world)
	return world


## Returns the properties of the world in `script_tiles.quarry` that its file does not keep.
static func scripted_properties():
	var recipe = VoxelRecipe.create_flat(0)
	recipe.stages.append(MarkerStage.new())
	recipe.stages[1].cell_index = 5
	return {recipe = recipe}


## Returns what the stored edits refer to by name.
func edit_assets():
	return {
		model = load_fresh("model.res"), region = FileAccess.get_file_as_bytes(path("brush.bin"))
	}


func describe_shaders():
	var facts = {}
	for shader_name in SHADER_NAMES:
		facts.merge(Api.of_shader(shader_name, load_fresh(shader_name + ".gdshader")))
	return facts


func describe_scene(file_name):
	var scene = load_fresh(file_name).instantiate()
	var facts = Facts.of_value("scene", scene)
	scene.free()
	return facts


func describe_resources(extension):
	var facts = {}
	for resource_name in RESOURCE_NAMES:
		facts.merge(Facts.of_value(resource_name, load_fresh(resource_name + "." + extension)))
	return facts


## Describes generated columns near the origin and far from it, for each seed and two recipes.
func describe_generated():
	var facts = {}
	var recipes = {"built-in": null, "saved": load_fresh("recipe.res")}
	for recipe_name in recipes:
		for world_seed in SEEDS:
			var world = add_world({seed = world_seed, recipe = recipes[recipe_name]})
			for corner in [Vector3i(-20, -96, -20), Vector3i(1_000_012, -96, -70_004)]:
				var key = "%s recipe, seed %d, at %s" % [recipe_name, world_seed, corner]
				var column = world.get_voxels(corner, Vector3i(40, 256, 40))
				facts[key + " column"] = Facts.digest(column.to_byte_array())
				var surface = world.global_to_map(world.get_surface_point(Vector3(corner)))
				var from = surface + Vector3i.DOWN * 40
				facts.merge(Facts.of_cells(key, world, from, Vector3i(12, 56, 12)))
			world.free()
	return facts


## Replays the stored calls of each section of `edits.cfg` in a world with its stored properties.
func describe_edits():
	var facts = {}
	var stored = ConfigFile.new()
	stored.load(path("edits.cfg"))
	for section in stored.get_sections():
		var world = add_world(stored.get_value(section, "properties"))
		var keys = Array(stored.get_section_keys(section)).slice(1)
		var calls = keys.map(func(key): return stored.get_value(section, key))
		facts.merge(Edits.replay(section, world, calls, edit_assets()))
		world.free()
	return facts


## Imports the exported region at an offset, and describes its cells and their export.
func describe_region():
	var world = add_world({recipe = VoxelRecipe.create_flat(0)})
	var error = world.import_region(FileAccess.get_file_as_bytes(path("region.bin")), REGION_OFFSET)
	var from = Edits.SITE_FROM + REGION_OFFSET
	var facts = Facts.of_cells("region", world, from, Edits.SITE_SIZE)
	facts["import_region()"] = error_string(error)
	facts["export_region()"] = Facts.digest(world.export_region(from, Edits.SITE_SIZE))
	world.free()
	return facts


## Describes the edited world, the base alone, and the player's save over that base.
func describe_worlds():
	var facts = {}
	var files = {
		edited = {save_path = copy_of("edited.quarry")},
		base = {base_path = copy_of("base.quarry")},
		player = {base_path = copy_of("base.quarry"), save_path = copy_of("player.quarry")},
	}
	for key in files:
		var world = add_world(files[key])
		facts.merge(describe_world(key, world))
		world.free()
	return facts


## Describes a world's definition, its edited site, and cells that no edit has stored.
static func describe_world(key, world):
	var facts = Edits.describe_site(key, world)
	for property in ["seed", "min_height", "max_height", "world_size"]:
		facts.merge(Facts.of_value(key + "." + property, world.get(property)))
	var untouched = world.get_voxels(Vector3i(40, -40, -80), Vector3i(40, 100, 40))
	facts[key + " untouched cells"] = Facts.digest(untouched.to_byte_array())
	return facts
