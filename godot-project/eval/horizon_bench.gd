extends "res://eval/driver.gd"
## Measures how far sampled tiles of distant terrain are from true ones, over `--seeds=N` seeds of
## the built-in recipe or of `--preset=NAME`.

## For each level, after how many seeds another tile is measured. Each has four times the cells.
const INTERVALS: Dictionary[int, int] = {4: 1, 5: 2, 6: 6, 7: 24}


func _run() -> void:
	var world: VoxelWorld = new_preset(option("preset")) if option("preset") else VoxelWorld.new()
	world.follow_camera = false
	root.add_child(world)
	var rng := RandomNumberGenerator.new()
	var all: PackedFloat64Array = []
	for level: int in INTERVALS:
		var errors: PackedFloat64Array = []
		for index: int in range(0, option("seeds", "48").to_int(), INTERVALS[level]):
			rng.seed = 1000 * level + index
			world.seed = rng.randi()
			await process_frame
			var cell := Vector2i(rng.randi_range(-9000, 9000), rng.randi_range(-9000, 9000))
			errors.append_array(QuarryInspector.measure_sampling(world, cell, level))
		report["level_%d" % level] = _summarise_errors(errors)
		all.append_array(errors)
	report.all = _summarise_errors(all)


func _summarise_errors(errors: PackedFloat64Array) -> Dictionary:
	var summary: Dictionary = summarise(errors)
	errors.sort()
	summary.vertices = errors.size()
	summary.over_one_pixel = errors.size() - errors.bsearch(1.0)
	return summary
