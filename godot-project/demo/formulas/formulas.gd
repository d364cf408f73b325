extends "res://demo/common/landscape.gd"
## The formula demo: worlds of a few lines each, which change as their text is edited.

const Examples = preload("res://demo/formulas/examples.gd")
const FormulaPanel = preload("res://demo/formulas/panel.gd")

var _earlier_stages: Array

@onready var panel: FormulaPanel = $Hud/FormulaPanel


func _start() -> void:
	panel.list_examples(Examples.WORLDS.keys())
	show_example("Dunes")


## Starts one of the examples, by its title.
func show_example(title: String) -> void:
	var example: Array = Examples.WORLDS[title]
	world.save_path = ""
	world.bedrock_enabled = title not in Examples.FLOATING
	world.edge_walls = world.bedrock_enabled
	_earlier_stages = Examples.EARLIER_STAGES.get(title, []).map(load)
	panel.show_example(title, example[0])
	apply_formula(example[0])
	camera.look_at_from_position(example[1], example[2])
	daylight.hour = example[3]
	_place_flock()


## Gives the world a formula, unless it has a mistake.
func apply_formula(text: String) -> void:
	var stage: VoxelStageFormula = VoxelStageFormula.new()
	stage.inputs = {noise = FastNoiseLite.new()}
	stage.formula = text
	var error: String = stage.get_error()
	if error.is_empty():
		error = _check_types(text)
	panel.show_error(error)
	if error.is_empty():
		world.recipe = VoxelRecipe.new()
		world.recipe.stages = _earlier_stages + [stage]
		tools.reset()


## Keeps the camera where it is, since these worlds need not have a surface under it.
func _lift_camera() -> void:
	pass


func _check_types(text: String) -> String:
	for quoted: RegExMatch in RegEx.create_from_string('"(.*?)"').search_all(text):
		if world.find_type(quoted.get_string(1)) < 0:
			return "there is no type %s" % quoted.get_string()
	return ""
