@tool
extends RefCounted
## A sculpting tool and its settings. Applies itself to a world at a ray hit.

enum Tool {NONE = -1, DIG, FILL, SMOOTH, PAINT, FLATTEN, RAMP, STAMP, LIQUID, PLACE, SELECT, PASTE}

const Selection := preload("selection.gd")

var tool: Tool = Tool.NONE
## The brush's radius, in cells.
var size: float = 3.0
var strength: float = 1.0
var falloff: float = 0.0
var type: int = 1
## What the Stamp tool stamps.
var mesh: Mesh = TorusMesh.new()
## Whether the Stamp, Liquid and Place tools remove instead of adding.
var removes: bool = false
## How a block, a stamp or a paste is turned.
var rotation: Basis = Basis.IDENTITY
## The hit at which the stroke began. It is empty between strokes.
var start: Dictionary = {}
var selection: Selection = Selection.new()

## The outlines, each of which fits a cube with a side of 1.
var _ball: SphereMesh = SphereMesh.new()
var _disc: CylinderMesh = CylinderMesh.new()
var _cube: BoxMesh = BoxMesh.new()


func _init() -> void:
	_disc.height = 1.0


func title() -> String:
	return str(Tool.find_key(tool)).capitalize()


## Returns whether the tool moves the surface, so that a stroke's later rays would hit its own
## edits.
func moves_surface() -> bool:
	return tool in [Tool.DIG, Tool.FILL, Tool.PLACE]


## Returns whether the tool acts once, where the button is released.
func acts_on_release() -> bool:
	return tool in [Tool.RAMP, Tool.STAMP, Tool.SELECT, Tool.PASTE]


## Returns the brush's radius in a world, in metres.
func radius_in(world: VoxelWorld) -> float:
	var cell_size: Vector3 = world.global_basis.get_scale().abs() * world.voxel_size
	return cell_size[cell_size.min_axis_index()] * (0.5 if tool == Tool.PLACE else size)


## Returns a mesh of the volume that the tool acts on, under its [method placement].
func outline() -> Mesh:
	match tool:
		Tool.FLATTEN, Tool.LIQUID:
			return _disc
		Tool.RAMP, Tool.PLACE, Tool.SELECT, Tool.PASTE:
			return _cube
		Tool.STAMP when mesh:
			return mesh
	return _ball


## Returns the global transform of the [method outline] at a hit.
func placement(world: VoxelWorld, hit: Dictionary) -> Transform3D:
	var first: Dictionary = start if start else hit
	var upright: Basis = world.global_basis.orthonormalized()
	var width: float = 2.0 * radius_in(world)
	var placed := Transform3D(upright * width, hit.position)
	match tool:
		Tool.FLATTEN, Tool.LIQUID:
			placed.origin = Plane(upright.y, first.position as Vector3).project(placed.origin)
			# Liquid comes up to the level at which the stroke began.
			placed.origin -= upright.y * (width / 2.0 if tool == Tool.LIQUID else 0.0)
		Tool.RAMP:
			placed = _ramp(first.position, hit.position, upright.y, width)
		Tool.STAMP:
			var bounds: AABB = outline().get_aabb()
			placed.basis *= rotation / maxf(bounds.get_longest_axis_size(), 0.001)
			placed.origin -= placed.basis * bounds.get_center()
		Tool.PLACE:
			placed.basis = world.global_basis * rotation * world.voxel_size
			placed.origin = world.map_to_global(_target_cell(hit))
		Tool.SELECT:
			placed = Selection.transform_of(world, Selection.between(first, hit, 2.0 * size))
		Tool.PASTE:
			placed = Selection.transform_of(world, selection.pasted_at(hit, rotation))
	return placed


func apply(world: VoxelWorld, hit: Dictionary) -> void:
	var placed: Transform3D = placement(world, hit)
	match tool:
		Tool.PLACE:
			world.set_voxel(_target_cell(hit), 0 if removes else type, -1, _orientation())
		Tool.SELECT:
			selection.cells = Selection.between(start, hit, 2.0 * size)
		Tool.PASTE:
			var corner := Vector3i(selection.pasted_at(hit, rotation).position)
			world.paste_prefab(selection.copied, corner, _orientation())
		Tool.LIQUID when removes:
			var cells: AABB = Selection.cells_around(world, placed * _cube.get_aabb())
			world.clear_liquids(Vector3i(cells.position), Vector3i(cells.size))
		Tool.PAINT when _is_liquid(world, type):
			pass
		_:
			world.apply_brush(_voxel_brush(world), placed)


## Gives a block, a stamp or a paste a quarter turn about one of the world's axes.
func turn(axis: Vector3) -> void:
	var turned: Basis = rotation.rotated(axis, PI / 2.0)
	rotation = Basis(turned.x.round(), turned.y.round(), turned.z.round())


## Returns the id of the chosen type if it is a liquid, and otherwise that of the first, or 0.
func liquid_in(world: VoxelWorld) -> int:
	var ids: Array = [type] + range(1, world.catalog.types.size() + 1 if world.catalog else 0)
	var found: int = ids.find_custom(func(id: int) -> bool: return _is_liquid(world, id))
	return ids[found] if found >= 0 else 0


func _voxel_brush(world: VoxelWorld) -> VoxelBrush:
	var brush := VoxelBrush.new()
	brush.shape = SphereShape3D.new()
	brush.type = type
	if tool <= Tool.FLATTEN:
		brush.strength = strength
		brush.falloff = falloff
	match tool:
		Tool.FILL:
			brush.mode = VoxelBrush.MODE_FILL
		Tool.SMOOTH:
			brush.mode = VoxelBrush.MODE_SMOOTH
		Tool.PAINT:
			brush.mode = VoxelBrush.MODE_PAINT
		Tool.FLATTEN, Tool.RAMP:
			brush.mode = VoxelBrush.MODE_FLATTEN
			brush.shape = BoxShape3D.new() if tool == Tool.RAMP else _unit_cylinder()
			brush.type = 0
		Tool.STAMP:
			brush.mode = VoxelBrush.MODE_CARVE if removes else VoxelBrush.MODE_FILL
			brush.mesh = outline()
		Tool.LIQUID:
			brush.mode = VoxelBrush.MODE_FILL
			brush.shape = _unit_cylinder()
			brush.type = liquid_in(world)
	return brush


static func _unit_cylinder() -> Shape3D:
	var cylinder := CylinderShape3D.new()
	cylinder.height = 1.0
	return cylinder


## Returns the transform of a unit box whose xz plane slopes from one point to another.
static func _ramp(from: Vector3, to: Vector3, up: Vector3, width: float) -> Transform3D:
	var is_long: bool = (to - from).slide(up).length() > width / 8.0
	var basis: Basis = (
		Basis.looking_at(to - from, up) if is_long else Basis(Quaternion(Vector3.UP, up))
	)
	var sides := Vector3(width, 2.0 * width, from.distance_to(to) if is_long else width)
	return Transform3D(basis, from.lerp(to, 0.5)).scaled_local(sides)


static func _is_liquid(world: VoxelWorld, id: int) -> bool:
	var chosen: VoxelType = world.catalog.types[id - 1] if world.catalog else null
	return chosen and chosen.kind == VoxelType.KIND_LIQUID


func _orientation() -> int:
	var grid: GridMap = GridMap.new()
	var index: int = grid.get_orthogonal_index_from_basis(rotation)
	grid.free()
	return index


func _target_cell(hit: Dictionary) -> Vector3i:
	return hit.cell if removes else hit.adjacent_cell
