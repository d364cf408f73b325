@tool
extends RefCounted
## A sculpting tool and its settings. Applies itself to a world at a ray hit.

enum Tool { NONE = -1, DIG, FILL, SMOOTH, PAINT, PLACE }

## A brush changes densities this many cells beyond its shape, rounding included.
const FALLOFF_CELLS: int = 3

var tool: Tool = Tool.NONE
## The brush's radius, in cells.
var size: float = 3.0
var type: int = 1
## Whether the Place tool removes a block instead of adding one.
var removes: bool = false
## How the Place tool turns its block.
var rotation: Basis = Basis.IDENTITY


func title() -> String:
	return str(Tool.find_key(tool)).capitalize()


## Returns whether the tool moves the surface, so that a stroke's later rays would hit its own
## edits.
func moves_surface() -> bool:
	return tool in [Tool.DIG, Tool.FILL, Tool.PLACE]


## Returns the brush's radius in a world, in metres.
func radius_in(world: VoxelWorld) -> float:
	var cell_size: Vector3 = world.global_basis.get_scale().abs() * world.voxel_size
	return cell_size[cell_size.min_axis_index()] * (0.5 if tool == Tool.PLACE else size)


func center(world: VoxelWorld, hit: Dictionary) -> Vector3:
	return world.map_to_global(_target_cell(hit)) if tool == Tool.PLACE else hit.position


## Returns how many cells from its [method center] the brush may change.
func reach() -> int:
	return 0 if tool == Tool.PLACE else ceili(size) + FALLOFF_CELLS


func apply(world: VoxelWorld, hit: Dictionary) -> void:
	match tool:
		Tool.DIG:
			world.carve_sphere(hit.position, radius_in(world))
		Tool.FILL:
			world.fill_sphere(hit.position, radius_in(world), type)
		Tool.SMOOTH:
			world.smooth_sphere(hit.position, radius_in(world))
		Tool.PAINT when not _is_liquid(world):
			world.paint_sphere(hit.position, radius_in(world), type)
		Tool.PLACE:
			world.set_voxel(_target_cell(hit), 0 if removes else type, -1, _orientation())


func _is_liquid(world: VoxelWorld) -> bool:
	var chosen: VoxelType = world.catalog.types[type - 1] if world.catalog else null
	return chosen and chosen.kind == VoxelType.KIND_LIQUID


## Gives the placed block a quarter turn about one of the world's axes.
func turn(axis: Vector3) -> void:
	var turned: Basis = rotation.rotated(axis, PI / 2.0)
	rotation = Basis(turned.x.round(), turned.y.round(), turned.z.round())


func _orientation() -> int:
	var grid: GridMap = GridMap.new()
	var index: int = grid.get_orthogonal_index_from_basis(rotation)
	grid.free()
	return index


func _target_cell(hit: Dictionary) -> Vector3i:
	return hit.cell if removes else hit.adjacent_cell
