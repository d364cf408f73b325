extends "res://eval/driver.gd"
## Times a `get_voxel` at the surface of land that is not loaded, with and without a script stage.

const READS: int = 40


## A stage that looks at every cell.
class Looping:
	extends VoxelStageScript

	func _generate(chunk: VoxelChunk) -> void:
		var types: PackedInt32Array = chunk.get_types()
		for index: int in types.size():
			if types[index] == 4:
				types[index] = 6
		chunk.set_types(types)


func _run() -> void:
	report.built_in_msec = _time_reads(VoxelRecipe.create_default())
	for place: Array in [["script_last_msec", 8], ["script_before_scatter_msec", 5]]:
		var recipe: VoxelRecipe = VoxelRecipe.create_default()
		recipe.stages.insert(place[1], Looping.new())
		report[place[0]] = _time_reads(recipe)


func _time_reads(recipe: VoxelRecipe) -> float:
	var world: VoxelWorld = VoxelWorld.new()
	var scout: VoxelWorld = VoxelWorld.new()
	root.add_child(scout)
	world.recipe = recipe
	var times: PackedFloat64Array = []
	for index: int in READS:
		var cell: Vector3i = Vector3i(scout.get_surface_point(Vector3(index * 500, 0, 0)))
		var start: int = Time.get_ticks_usec()
		world.get_voxel(cell)
		times.append((Time.get_ticks_usec() - start) / 1000.0)
	world.free()
	scout.free()
	return percentile(times, 0.5)
