extends "res://eval/soak/recipes.gd"
## Actions on biomes, water, roads and structures, each in a temporary world.

const CATALOG: String = "res://addons/quarry/presets/catalog.tres"
const OVERWORLD: String = "res://addons/quarry/presets/overworld/recipe.tres"
const TYPES: Array[StringName] = [
	&"VoxelStageBiomes", &"VoxelBiome", &"VoxelStageWater", &"VoxelStageRoad"
]


func actions() -> Array[Callable]:
	var list: Array[Callable] = [_search]
	for type: StringName in TYPES:
		for property: Dictionary in Coverage.properties_of(type):
			list.append(_try_property.bind(type, property))
	return list


func _search() -> void:
	var world: VoxelWorld = VoxelWorld.new()
	world.catalog = load(CATALOG)
	world.recipe = load(OVERWORLD)
	world.seed = rng.randi()
	context.add_child(world)
	var box := AABB(rng.vector(1e5).slide(Vector3.UP), Vector3.ZERO).grow(300.0)
	var invalid: Array = [["", "castle"], Invalid.BOXES]
	for ruin: Transform3D in invoke(world, &"find_features", ["ruin", box], invalid).slice(0, 1):
		checker.expect(box.has_point(ruin.origin), "a ruin in the box:", ruin)
		var type: int = world.get_voxel(world.global_to_map(ruin.origin + Vector3.UP * 0.5))
		checker.expect(type != 0, "a floor at a ruin:", ruin)
	var biome: StringName = invoke(world, &"get_biome", [box.position], [Invalid.POINTS])
	checker.expect(not biome.is_empty(), "a biome everywhere")
	world.free()


func _world_with(resource: Resource) -> VoxelWorld:
	var world: VoxelWorld = VoxelWorld.new()
	world.name = "trial"
	world.catalog = load(CATALOG)
	var biomes: VoxelStageBiomes = (
		resource if resource is VoxelStageBiomes else VoxelStageBiomes.new()
	)
	biomes.biomes = [resource if resource is VoxelBiome else VoxelBiome.new()]
	var water: VoxelStageWater = resource if resource is VoxelStageWater else VoxelStageWater.new()
	var road: VoxelStageRoad = resource if resource is VoxelStageRoad else VoxelStageRoad.new()
	road.curve = _new_curve(2)
	world.recipe = VoxelRecipe.new()
	world.recipe.stages = [VoxelStageTerrain.new(), biomes, water, road]
	return world


func _other_values(resource: Resource, property: Dictionary) -> Array:
	match property.name:
		"biomes":
			return [[[VoxelBiome.new(), VoxelBiome.new()]], [[null], []]]
		"biome_name":
			return [[&"other"], [&""]]
		"tint":
			return [[Color.BLACK, Color(2, 1, 0.5)], Invalid.COLORS]
		"curve":
			return [[_new_curve(2), _new_curve(9)], [null, _new_curve(1)]]
		"type_name" when resource is VoxelStageWater:
			return [[&"water", &"lava"], [&"stone", &"no such type"]]
	return super(resource, property)


func _new_curve(points: int) -> Curve3D:
	var curve := Curve3D.new()
	for point: int in points:
		curve.add_point(
			rng.vector(4000.0) * Vector3(1, 0.02, 1), rng.vector(90.0), rng.vector(90.0)
		)
	return curve
