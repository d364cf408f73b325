@tool
extends MeshInstance3D
## The brush cursor: shows the shape that the brush would edit, and the block that the Place
## tool would add.

const Brush := preload("brush.gd")
const Selection := preload("selection.gd")
## The cursor's colour for each `Brush.Tool`.
const COLORS: Array[Color] = [
	Color("ff5f45"),
	Color("6be585"),
	Color("5fb8ff"),
	Color("ffd24d"),
	Color("ffa24d"),
	Color("ffa24d"),
	Color("d08cff"),
	Color("4de1e8"),
	Color("ffffff"),
	Color("ffe9a8"),
	Color("6be585"),
]
## A box is drawn this much larger, so that the faces of cubes do not hide it.
const BOX_GROWTH: float = 1.004

var _material: ShaderMaterial = ShaderMaterial.new()
var _block: MeshInstance3D = MeshInstance3D.new()
## The world, type id and voxel size that the block's mesh is for. It is empty while that is hidden.
var _block_key: Array = []


func _init() -> void:
	_material.shader = preload("cursor.gdshader")
	material_override = _material
	cast_shadow = SHADOW_CASTING_SETTING_OFF
	_block.cast_shadow = SHADOW_CASTING_SETTING_OFF
	add_child(_block)
	hide()


## Shows the brush at a ray hit, or hides it if `hit` is empty. The Select tool shows its selection
## instead. Sets only the properties that have changed, because any setter makes the editor redraw.
func show_brush(world: VoxelWorld, brush: Brush, hit: Dictionary) -> void:
	var selected: AABB = brush.selection.cells
	var shows_selection: bool = brush.tool == Brush.Tool.SELECT and selected.has_volume()
	shows_selection = shows_selection and not brush.start
	visible = shows_selection or not hit.is_empty()
	if not visible:
		_block_key = []
		return
	var placement: Transform3D = (
		Selection.transform_of(world, selected) if shows_selection else brush.placement(world, hit)
	)
	if brush.outline() is BoxMesh:
		placement = placement.scaled_local(Vector3.ONE * BOX_GROWTH)
	var can_remove: bool = brush.tool in [Brush.Tool.STAMP, Brush.Tool.LIQUID, Brush.Tool.PLACE]
	var color: Color = COLORS[Brush.Tool.DIG if can_remove and brush.removes else brush.tool]
	_show_block(world, brush.type if brush.tool == Brush.Tool.PLACE and not brush.removes else 0)
	if placement != transform:
		transform = placement
	if mesh != brush.outline():
		mesh = brush.outline()
	if _material.get_shader_parameter(&"tint") != color:
		_material.set_shader_parameter(&"tint", color)


func _show_block(world: VoxelWorld, type: int) -> void:
	var key: Array = [world.get_instance_id(), type, world.voxel_size]
	if key != _block_key:
		_block_key = key
		_block.mesh = world.get_type_mesh(maxi(type, 0))
		_block.scale = Vector3.ONE / world.voxel_size / (BOX_GROWTH * BOX_GROWTH)
