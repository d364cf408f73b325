extends "res://eval/stream_bench.gd"
## Times the settling of a world that is one formula: five octaves of hills, and a field of caves.

const FORMULA: String = """ground = 40 * hills(x, z) + 10
distance = max(y - ground, 24 * (caves(x, y, z) - 0.55))
type = "grass" if ground - y < 2 else "stone"
"""


func configure(world: VoxelWorld) -> void:
	var hills: FastNoiseLite = FastNoiseLite.new()
	hills.frequency = 0.005
	var caves: FastNoiseLite = FastNoiseLite.new()
	caves.frequency = 0.02
	caves.fractal_octaves = 1
	var stage: VoxelStageFormula = VoxelStageFormula.new()
	stage.formula = FORMULA
	stage.inputs = {hills = hills, caves = caves}
	world.recipe = VoxelRecipe.new()
	world.recipe.stages.append(stage)
