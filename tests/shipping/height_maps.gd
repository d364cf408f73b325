extends RefCounted
## Checks, in a running game, the height maps that `write_assets.gd` wrote.

const IMAGE = "res://heights.png"
const RECIPE = "res://mapped.tres"


## Checks a map that a resource names by its UID, one that a script names, and the texture.
static func are_intact():
	var scripted = VoxelRecipe.create_flat(0)
	scripted.stages[0].height_map_file = "res://heights.r16"
	return [load(RECIPE), scripted].map(height_of) == [64.0, 32.0] and load(IMAGE) is Texture2D


static func height_of(recipe):
	var world = VoxelWorld.new()
	world.recipe = recipe
	var height = range(100).filter(func(y): return world.get_voxel(Vector3i(0, y, 0))).size()
	world.free()
	return float(height)
