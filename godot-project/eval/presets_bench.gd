extends "res://eval/driver.gd"
## Times whole columns of the presets and of the built-in recipe, and searches for structures. Each
## round has a new seed, and so starts with nothing cached.

const SEEDS: int = 9
## The side of the square of columns, which is wide enough to have many biomes.
const SIDE: int = 48
const SEARCH: AABB = AABB(Vector3(-2048, -512, -2048), Vector3(4096, 1024, 4096))


func _run() -> void:
	var times: Dictionary = {default = [], overworld = [], highlands = []}
	for world_seed: int in SEEDS:
		for title: String in times:
			var world: VoxelWorld = _started(title, world_seed)
			times[title].append(QuarryInspector.time_columns(world, SIDE))
			world.free()
	report.column_usec = {}
	for title: String in times:
		report.column_usec[title] = percentile(times[title], 0.5)
	report.searches = {}
	for stage: String in ["village", "cottage", "ruin"]:
		report.searches[stage] = _time_search(stage)


func _time_search(stage: String) -> Dictionary:
	var times: PackedFloat64Array = []
	var counts: PackedFloat64Array = []
	for world_seed: int in SEEDS:
		var world: VoxelWorld = _started("overworld", world_seed)
		var start: int = Time.get_ticks_usec()
		counts.append(world.find_features(stage, SEARCH).size())
		times.append((Time.get_ticks_usec() - start) / 1000.0)
		world.free()
	check("each search finds a %s" % stage, not counts.has(0.0))
	return {msec = percentile(times, 0.5), found = int(percentile(counts, 0.5))}


func _started(title: String, world_seed: int) -> VoxelWorld:
	var world: VoxelWorld = VoxelWorld.new() if title == "default" else new_preset(title)
	world.seed = world_seed
	# The first query builds the generator.
	world.get_biome(Vector3.ZERO)
	return world
