extends "res://demo/common/landscape.gd"
## The highlands preset, with a road that finds its own way from under the camera.

const PRESET: String = "res://addons/quarry/presets/highlands.tscn"
const POINTS: int = 40
## The distance between the road's points, and the most that it climbs from one to the next.
const STRIDE: float = 36.0
const MAX_CLIMB: float = 5.0
## The least height of the road over the sea.
const FREEBOARD: float = 3.0

@onready var _stages: Array = world.recipe.stages.duplicate()


func _start() -> void:
	_plant()
	_lay_road()
	super()


func generate(world_seed: int) -> void:
	super(world_seed)
	_lay_road()


## Takes the preset's grass, trees and rocks.
func _plant() -> void:
	var preset: Node = (load(PRESET) as PackedScene).instantiate()
	for foliage: Node in preset.find_children("*", "VoxelFoliage"):
		foliage.owner = null
		foliage.reparent(world, false)
	preset.free()
	($PlayerWalker as VoxelWalker).blocking_layers = 1


func _lay_road() -> void:
	# The road is surveyed on land that has none.
	world.recipe = VoxelRecipe.new()
	world.recipe.stages = _stages
	var road := VoxelStageRoad.new()
	road.curve = _survey(camera.position, -camera.basis.z.slide(Vector3.UP).normalized())
	world.recipe.stages = _stages + [road]


## Returns a curve that keeps roughly to a direction, and turns to wherever the land is most level.
func _survey(start: Vector3, direction: Vector3) -> Curve3D:
	var curve := Curve3D.new()
	var point: Vector3 = world.get_surface_point(start)
	point.y = maxf(point.y, FREEBOARD)
	var heading: Vector3 = direction
	for index: int in POINTS:
		var best := Vector3(0.0, INF, 0.0)
		for turn: float in [0.0, -0.25, 0.25, -0.5, 0.5]:
			var way: Vector3 = heading.slerp(direction, 0.2).rotated(Vector3.UP, turn)
			var step: Vector3 = world.get_surface_point(point + way * STRIDE) - point
			best = step if absf(step.y) < absf(best.y) else best
		best.y = clampf(best.y, maxf(-MAX_CLIMB, FREEBOARD - point.y), MAX_CLIMB)
		var next_heading: Vector3 = best.slide(Vector3.UP).normalized()
		var handle: Vector3 = (heading + next_heading) * STRIDE / 6.0 + Vector3.UP * best.y / 6.0
		curve.add_point(point, -handle, handle)
		point += best
		heading = next_heading
	return curve
