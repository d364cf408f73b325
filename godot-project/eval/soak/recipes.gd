extends "res://eval/soak/action_group.gd"
## Actions on recipes, stages, catalogs and types. A world validates these as a whole, so each value
## is tried in a temporary world outside the tree.

const Coverage = preload("res://eval/soak/coverage.gd")
const Pillars = preload("res://eval/soak/pillars.gd")

const STAGES: Array[StringName] = [
	&"VoxelStageTerrain", &"VoxelStageCaves", &"VoxelStageSeams", &"VoxelStageScatter"
]
const BAD_NUMBERS: Array = [NAN, INF, -INF, 1e30, -1e30]
const NAMES: Array = [&"stone", &"dirt", &"brick", &"glass", &"gold_ore"]
const FORMULAS: Array = [
	"distance = max(distance, noise(x, y, z) - 0.4)",
	"distance = min(distance, length(x, y - 50, z) - 9 / noise(x, z) % 5)",
	"type = 'dirt' if noise(x, z) > 0 else type",
]
const CELL: AABB = AABB(Vector3.ZERO, Vector3.ONE)
const EDITED_CELL: Vector3i = Vector3i(3, 0, 3)


func actions() -> Array[Callable]:
	var list: Array[Callable] = [_script_stage, _formula_stage, _try_invalid_lists]
	for type: StringName in STAGES + ([&"VoxelStratum", &"VoxelType"] as Array[StringName]):
		for property: Dictionary in Coverage.properties_of(type):
			list.append(_try_property.bind(type, property))
	return list


## Returns a recipe for a visible world: the built-in one with a random subset of its stages, and
## sometimes a script stage.
func compose() -> VoxelRecipe:
	var recipe: VoxelRecipe = invoke(&"VoxelRecipe", &"create_default", [])
	var stages: Array = recipe.stages.filter(
		func(stage: Resource) -> bool: return stage is VoxelStageTerrain or rng.chance(0.5)
	)
	stages[0].overhang = rng.pick([0.0, 4.0])
	stages[0].terrace_strength = rng.randf()
	stages[0].erosion = rng.pick([0.0, 0.7])
	if rng.chance(0.3):
		stages.insert(1, _new_formula())
	if rng.chance(0.4):
		stages.append(Pillars.new())
	checker.set_valid(recipe, &"stages", stages)
	return recipe


## Sets one property to an invalid value, which must leave the world unchanged, and then to a valid
## one.
func _try_property(type: StringName, property: Dictionary) -> void:
	var resource: Resource = ClassDB.instantiate(type)
	var world: VoxelWorld = _world_with(resource)
	var values: Array = _values(resource, property)
	if values[1] and rng.chance(INVALID_CHANCE):
		_expect_refusal(world, resource, property.name, rng.pick(values[1]), property.name)
	checker.set_valid(resource, property.name, rng.pick(values[0]))
	invoke(world, &"get_voxel", [rng.cell(Vector3i(9000, 64, 9000)) - Vector3i(4500, 32, 4500)])
	world.free()


func _try_invalid_lists() -> void:
	var type: VoxelType = VoxelType.new()
	var world: VoxelWorld = _world_with(type)
	var terrain: Resource = world.recipe.stages[0]
	var case: Array = (
		rng
		. pick(
			[
				[world.recipe, &"stages", [], "stages"],
				[world.recipe, &"stages", [terrain, null], "stages"],
				[world.recipe, &"stages", [terrain, VoxelStageScript.new()], "_generate"],
				[world.catalog, &"types", [], "types"],
				[world.catalog, &"types", [type, null], "types"],
				[world.catalog, &"types", [type, type], "duplicate"],
				[world, &"min_height", 160, "min_height"],
			]
		)
	)
	_expect_refusal(world, case[0], case[1], case[2], case[3])
	checker.set_invalid(world.recipe, &"stages", [Resource.new()])
	checker.set_invalid(world.catalog, &"types", [7])
	world.free()


func _formula_stage() -> void:
	var stage: VoxelStageFormula = _new_formula()
	var world: VoxelWorld = _world_with(stage)
	checker.set_valid(stage, &"enabled", true)
	checker.expect(invoke(stage, &"get_error", []) == "", "a formula to compile")
	if rng.chance(0.5):
		_expect_refusal(
			world, stage, &"formula", rng.pick(["", "distance = (", "type = 1"]), "line"
		)
	else:
		_expect_refusal(world, stage, &"inputs", {noise = rng.pick([NAN, "", null])}, "input")
	world.free()


func _new_formula() -> VoxelStageFormula:
	var noise: FastNoiseLite = FastNoiseLite.new()
	noise.noise_type = rng.randi_range(0, 5) as FastNoiseLite.NoiseType
	noise.fractal_octaves = 2
	var stage: VoxelStageFormula = VoxelStageFormula.new()
	checker.set_valid(stage, &"inputs", {noise = noise})
	checker.set_valid(stage, &"formula", rng.pick(FORMULAS))
	return stage


## Tests a script stage and VoxelChunk. The chunk is used after `_generate` has returned, because
## only then is every error logged.
func _script_stage() -> void:
	var stage: Pillars = Pillars.new()
	stage.keeps_chunk = true
	var world: VoxelWorld = _world_with(stage)
	world.seed = rng.randi()
	for is_enabled: bool in [false, true]:
		checker.set_valid(stage, &"enabled", is_enabled)
		var is_brick: bool = (
			invoke(world, &"get_voxel", [Vector3i.ZERO]) == world.find_type(&"brick")
		)
		checker.expect(is_brick == is_enabled, "a pillar while the stage is enabled")
	var chunk: VoxelChunk = stage.last_chunk
	checker.expect(checker.read(chunk, &"seed") == world.seed, "the world's seed")
	checker.expect(checker.read(chunk, &"from") % 32 == Vector3i.ZERO, "a chunk's first cell")
	world.free()
	checker.expect(
		invoke(chunk, &"get_surface_heights", []).size() == 1024, "a height for each line"
	)
	checker.expect(invoke(chunk, &"get_biome", [rng.randi(), 0]) == &"", "no biome")
	var types: PackedInt32Array = invoke(chunk, &"get_types", [])
	var unknown: PackedInt32Array = types.duplicate()
	unknown[rng.randi() % types.size()] = rng.pick([-1, 4000])
	types[rng.randi() % types.size()] = invoke(chunk, &"find_type", [rng.pick(NAMES)])
	invoke(chunk, &"set_types", [types], [[unknown, types.slice(1), PackedInt32Array()]])
	checker.expect(chunk.get_types() == types, "a chunk to keep its types")
	var densities: PackedByteArray = invoke(chunk, &"get_densities", [])
	densities[rng.randi() % densities.size()] = rng.randi() % 256
	invoke(chunk, &"set_densities", [densities], [[densities.slice(1), PackedByteArray()]])
	checker.expect(chunk.get_densities() == densities, "a chunk to keep its densities")
	var turns: PackedByteArray = invoke(chunk, &"get_orientations", [])
	turns[densities.find(255)] = rng.randi_range(0, 23)
	invoke(chunk, &"set_orientations", [turns], [[turns.slice(1), PackedByteArray()]])
	checker.expect(chunk.get_orientations() == turns, "a chunk to keep its orientations")
	var liquids: PackedInt32Array = invoke(chunk, &"get_liquids", [])
	var levels: PackedByteArray = invoke(chunk, &"get_liquid_levels", [])
	invoke(
		chunk, &"set_liquids", [liquids, levels], [[unknown, liquids.slice(1)], [levels.slice(1)]]
	)


## Sets an invalid value. Expects the world's next use to log one error, and the world to keep its
## edits.
func _expect_refusal(
	world: VoxelWorld, target: Object, property: StringName, value: Variant, word: String
) -> void:
	var planks: int = world.find_type(&"planks")
	invoke(world, &"set_voxel", [EDITED_CELL, planks])
	checker.set_unchecked(target, property, value)
	var type: int = checker.call_unchecked(world, &"get_voxel", [EDITED_CELL])
	checker.expect_error(word)
	checker.expect(type == planks, "a bad recipe or catalog to keep an edit")


func _world_with(resource: Resource) -> VoxelWorld:
	var world: VoxelWorld = VoxelWorld.new()
	world.name = "trial"
	world.recipe = VoxelRecipe.new()
	world.recipe.stages = [resource if resource is VoxelStageTerrain else VoxelStageTerrain.new()]
	if resource is VoxelType:
		resource.type_name = &"extra"
		resource.shape = VoxelType.SHAPE_BOXES
		resource.boxes = [CELL]
		resource.mesh = BoxMesh.new()
		world.catalog = VoxelCatalog.create_default()
		world.catalog.types.append(resource)
	elif resource is VoxelStratum:
		world.recipe.stages[0].strata = [resource]
	elif resource is not VoxelStageTerrain:
		world.recipe.stages.append(resource)
	elif rng.chance(0.5):
		world.recipe.stages.append(VoxelStageScatter.new())
	if resource is VoxelStageTerrain:
		# Keeps one stage enabled in the recipe when the terrain stage is turned off.
		world.recipe.stages.append(VoxelStageCaves.new())
		resource.splat_types = ["sand"]
	return world


## Returns `[valid values, invalid values]` for a property. A number's valid values come from its
## inspector range.
func _values(resource: Resource, property: Dictionary) -> Array:
	var hints: PackedStringArray = property.hint_string.split(",")
	if property.hint == PROPERTY_HINT_ENUM:
		return [range(hints.size()), Invalid.INTEGERS + [hints.size()]]
	if property.hint != PROPERTY_HINT_RANGE:
		return _other_values(resource, property)
	var low: float = resource.min_height if property.name == "max_height" else float(hints[0])
	var high: float = resource.max_height if property.name == "min_height" else float(hints[1])
	if property.type == TYPE_INT:
		return [[int(low), int(high), rng.randi_range(int(low), int(high))], Invalid.INTEGERS]
	return [[low, high, rng.randf_range(low, high), resource.get(property.name)], BAD_NUMBERS]


func _other_values(resource: Resource, property: Dictionary) -> Array:
	var values: Array = [[], []]
	match property.type:
		TYPE_BOOL:
			values = BOOLEANS
		TYPE_COLOR:
			values = [[Color.BLACK, Color(0.2, 0.4, 0.6, 0.5), Color(9, 9, 9)], Invalid.COLORS]
		TYPE_STRING_NAME when property.name == "near_stage":
			values = [[&""], [&"no such stage"]]
		TYPE_PACKED_STRING_ARRAY when property.name == "biomes":
			values = [[PackedStringArray()], [PackedStringArray(["no such biome"])]]
		TYPE_STRING_NAME:
			values = [[&"other"], []] if resource is VoxelType else [NAMES, [&"no such type"]]
		TYPE_PACKED_STRING_ARRAY when resource is VoxelType:
			values = [[PackedStringArray(["old"])], [PackedStringArray(["stone"])]]
		TYPE_STRING:
			values = [[""], ["res://no such file.png", "res://project.godot"]]
		TYPE_PACKED_STRING_ARRAY when property.name == "splat_types":
			values = [[PackedStringArray([""]), PackedStringArray(NAMES.slice(0, 3))], []]
		TYPE_PACKED_STRING_ARRAY:
			values = [
				[PackedStringArray(), PackedStringArray(NAMES)], [PackedStringArray(["none"])]
			]
		TYPE_ARRAY when resource is VoxelType:
			values = [[[CELL], [CELL, CELL.grow(-0.3)]], [[CELL.grow(1.0)], Invalid.BOXES]]
		TYPE_ARRAY:
			values = [[[], [VoxelStratum.new(), VoxelStratum.new()]], [[null]]]
		TYPE_DICTIONARY:
			values = [[{}], [{1: 2}]]
		TYPE_OBJECT:
			values = _resource_values(property.name)
	checker.expect(not values[0].is_empty(), "the soak to know values for", property.name)
	return values


func _resource_values(property: String) -> Array:
	var image_texture: ImageTexture = texture(rng.pick([1, 5, 16]), Color.GRAY)
	if property == "height_map":
		return [[null, image_texture.get_image()], [Image.new()]]
	if property == "mesh":
		return [[null, PrismMesh.new(), SphereMesh.new()], []]
	if property == "prefab":
		return [[null, load("res://addons/quarry/presets/overworld/acacia.tres")], []]
	if property == "model":
		var model: VoxelModel = VoxelModel.create(Vector3i(3, 5, 2))
		model.set_voxel(rng.cell(model.get_size()), rng.randi_range(1, 255))
		return [[null, model], [VoxelModel.create(Vector3i(1, 4000, 1))]]
	return [[null, image_texture], []]
