@tool
extends RefCounted
## A sculpting tool with its settings, and what it does to a world at one hit of a ray.

enum Tool { NONE = -1, DIG, FILL, SMOOTH, PAINT, PLACE }

## A brush changes densities this many cells beyond its shape, rounding included.
const RAMP: int = 3

var tool: Tool = Tool.NONE
## A radius, in cells.
var size: float = 3.0
var type: int = 1
## Whether placing takes a block away instead.
var removes: bool = false


func title() -> String:
	return str(Tool.find_key(tool)).capitalize()


## Whether it moves the surface, so that a stroke would otherwise run into its own work.
func reshapes() -> bool:
	return tool in [Tool.DIG, Tool.FILL, Tool.PLACE]


## In metres.
func radius_in(world: VoxelWorld) -> float:
	var sides: Vector3 = world.global_basis.get_scale().abs() * world.voxel_size
	return sides[sides.min_axis_index()] * (0.5 if tool == Tool.PLACE else size)


func center(world: VoxelWorld, hit: Dictionary) -> Vector3:
	return world.map_to_global(_block(hit)) if tool == Tool.PLACE else hit.position


## How many cells from that it may change.
func reach() -> int:
	return 0 if tool == Tool.PLACE else ceili(size) + RAMP


func apply(world: VoxelWorld, hit: Dictionary) -> void:
	match tool:
		Tool.DIG:
			world.carve_sphere(hit.position, radius_in(world))
		Tool.FILL:
			world.fill_sphere(hit.position, radius_in(world), type)
		Tool.SMOOTH:
			world.smooth_sphere(hit.position, radius_in(world))
		Tool.PAINT:
			world.paint_sphere(hit.position, radius_in(world), type)
		Tool.PLACE:
			world.set_voxel(_block(hit), 0 if removes else type)


func _block(hit: Dictionary) -> Vector3i:
	return hit.cell if removes else hit.adjacent_cell
