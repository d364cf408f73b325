extends "res://eval/soak/suit.gd"
## Recipes, stages, catalogs and types. A world judges these as a whole, so each value is tried
## in one that is made for it, outside the tree.

const Coverage = preload("res://eval/soak/coverage.gd")
const Pillars = preload("res://eval/soak/pillars.gd")

const STAGES: Array[StringName] = [
	&"VoxelStageTerrain", &"VoxelStageCaves", &"VoxelStageSeams", &"VoxelStageScatter"
]
const BAD_NUMBERS: Array = [NAN, INF, -INF, 1e30, -1e30]
const NAMES: Array = [&"stone", &"dirt", &"brick", &"glass", &"gold_ore"]
const MARK: Vector3i = Vector3i(3, 0, 3)


func cards() -> Array[Callable]:
	var made: Array[Callable] = [_script_stage, _lists]
	for type: StringName in STAGES + ([&"VoxelStratum", &"VoxelType"] as Array[StringName]):
		for property: Dictionary in Coverage.properties_of(type):
			made.append(_try.bind(type, property))
	return made


## A recipe for a world that is shown: the built-in one, with some of its stages and a script.
func compose() -> VoxelRecipe:
	var recipe: VoxelRecipe = play(&"VoxelRecipe", &"create_default", [])
	var stages: Array = recipe.stages.filter(
		func(stage: Resource) -> bool: return stage is VoxelStageTerrain or dice.chance(0.5)
	)
	stages[0].overhang = dice.pick([0.0, 4.0])
	stages[0].terrace_strength = dice.randf()
	if dice.chance(0.4):
		stages.append(Pillars.new())
	referee.assign(recipe, &"stages", stages)
	return recipe


## Gives one property a bad value, which must leave the world as it was, and then any good one.
func _try(type: StringName, property: Dictionary) -> void:
	var resource: Resource = ClassDB.instantiate(type)
	var world: VoxelWorld = _world_with(resource)
	var values: Array = _values(resource, property)
	if values[1] and dice.chance(BAD_SHARE):
		_expect_refusal(world, resource, property.name, dice.pick(values[1]), property.name)
	referee.assign(resource, property.name, dice.pick(values[0]))
	play(world, &"get_voxel", [dice.cell(Vector3i(9000, 64, 9000)) - Vector3i(4500, 32, 4500)])
	world.free()


func _lists() -> void:
	var type: VoxelType = VoxelType.new()
	var world: VoxelWorld = _world_with(type)
	var terrain: Resource = world.recipe.stages[0]
	var case: Array = (
		dice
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
	referee.reject(world.recipe, &"stages", [Resource.new()])
	referee.reject(world.catalog, &"types", [7])
	world.free()


## The chunk that a script was given is used after it has returned, where each error is logged.
func _script_stage() -> void:
	var stage: Pillars = Pillars.new()
	stage.keeps_chunk = true
	var world: VoxelWorld = _world_with(stage)
	world.seed = dice.randi()
	for is_enabled: bool in [false, true]:
		referee.assign(stage, &"enabled", is_enabled)
		var is_brick: bool = play(world, &"get_voxel", [Vector3i.ZERO]) == world.find_type(&"brick")
		referee.expect(is_brick == is_enabled, "a pillar while the stage is enabled")
	var chunk: VoxelChunk = stage.last_chunk
	referee.expect(referee.read(chunk, &"seed") == world.seed, "the world's seed")
	referee.expect(referee.read(chunk, &"from") % 32 == Vector3i.ZERO, "a chunk's first cell")
	world.free()
	var types: PackedInt32Array = play(chunk, &"get_types", [])
	var unknown: PackedInt32Array = types.duplicate()
	unknown[dice.randi() % types.size()] = dice.pick([-1, 4000])
	types[dice.randi() % types.size()] = play(chunk, &"find_type", [dice.pick(NAMES)])
	play(chunk, &"set_types", [types], [[unknown, types.slice(1), PackedInt32Array()]])
	referee.expect(chunk.get_types() == types, "a chunk to keep its types")
	var densities: PackedByteArray = play(chunk, &"get_densities", [])
	densities[dice.randi() % densities.size()] = dice.randi() % 256
	play(chunk, &"set_densities", [densities], [[densities.slice(1), PackedByteArray()]])
	referee.expect(chunk.get_densities() == densities, "a chunk to keep its densities")


## The world's next use logs one error, and it goes on with its edits.
func _expect_refusal(
	world: VoxelWorld, target: Object, property: StringName, value: Variant, word: String
) -> void:
	var planks: int = world.find_type(&"planks")
	play(world, &"set_voxel", [MARK, planks])
	referee.put(target, property, value)
	var type: int = referee.attempt(world, &"get_voxel", [MARK])
	referee.expect_error(word)
	referee.expect(type == planks, "a bad recipe or catalog to keep an edit")


func _world_with(resource: Resource) -> VoxelWorld:
	var world: VoxelWorld = VoxelWorld.new()
	world.name = "trial"
	world.recipe = VoxelRecipe.new()
	world.recipe.stages = [resource if resource is VoxelStageTerrain else VoxelStageTerrain.new()]
	if resource is VoxelType:
		resource.type_name = &"extra"
		world.catalog = VoxelCatalog.create_default()
		world.catalog.types.append(resource)
	elif resource is VoxelStratum:
		world.recipe.stages[0].strata = [resource]
	elif resource is not VoxelStageTerrain:
		world.recipe.stages.append(resource)
	elif dice.chance(0.5):
		world.recipe.stages.append(VoxelStageScatter.new())
	if resource is VoxelStageTerrain:
		# So that a recipe with this stage turned off still has one.
		world.recipe.stages.append(VoxelStageCaves.new())
	return world


## Good and bad values. Those of a number come from the range that the inspector offers.
func _values(resource: Resource, property: Dictionary) -> Array:
	var hints: PackedStringArray = property.hint_string.split(",")
	if property.hint == PROPERTY_HINT_ENUM:
		return [range(hints.size()), Bad.INTEGERS + [hints.size()]]
	if property.hint != PROPERTY_HINT_RANGE:
		return _other_values(resource, property)
	var low: float = resource.min_height if property.name == "max_height" else float(hints[0])
	var high: float = resource.max_height if property.name == "min_height" else float(hints[1])
	if property.type == TYPE_INT:
		return [[int(low), int(high), dice.randi_range(int(low), int(high))], Bad.INTEGERS]
	return [[low, high, dice.randf_range(low, high), resource.get(property.name)], BAD_NUMBERS]


func _other_values(resource: Resource, property: Dictionary) -> Array:
	var values: Array = [[], []]
	match property.type:
		TYPE_BOOL:
			values = SWITCH
		TYPE_COLOR:
			values = [[Color.BLACK, Color(0.2, 0.4, 0.6, 0.5), Color(9, 9, 9)], Bad.COLORS]
		TYPE_STRING_NAME:
			values = [[&"other"], []] if resource is VoxelType else [NAMES, [&"no such type"]]
		TYPE_PACKED_STRING_ARRAY:
			values = [
				[PackedStringArray(), PackedStringArray(NAMES)], [PackedStringArray(["none"])]
			]
		TYPE_ARRAY:
			values = [[[], [VoxelStratum.new(), VoxelStratum.new()]], [[null]]]
		TYPE_OBJECT:
			values = _resource_values(property.name)
	referee.expect(not values[0].is_empty(), "the soak to know values for", property.name)
	return values


func _resource_values(property: String) -> Array:
	var picture: ImageTexture = texture(dice.pick([1, 5, 16]), Color.GRAY)
	if property == "height_map":
		return [[null, picture.get_image()], [Image.new()]]
	if property == "model":
		var model: VoxelModel = VoxelModel.create(Vector3i(3, 5, 2))
		model.set_voxel(dice.cell(model.get_size()), dice.randi_range(1, 255))
		return [[null, model], [VoxelModel.create(Vector3i(1, 4000, 1))]]
	return [[null, picture], []]
