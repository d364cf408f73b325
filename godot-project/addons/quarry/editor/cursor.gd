@tool
extends MeshInstance3D
## The brush cursor: shows the shape that the brush would edit, and the block that the Place
## tool would add.

const Brush := preload("brush.gd")
## The cursor's colour for each `Brush.Tool`.
const COLORS: Array[Color] = [
	Color("ff5f45"), Color("6be585"), Color("5fb8ff"), Color("ffd24d"), Color("ffffff")
]

var _sphere: SphereMesh = SphereMesh.new()
var _cube: BoxMesh = BoxMesh.new()
var _material: ShaderMaterial = ShaderMaterial.new()
var _block: MeshInstance3D = MeshInstance3D.new()
## The world, type id and voxel size that the block's mesh is for. It is empty while that is hidden.
var _block_key: Array = []


func _init() -> void:
	_sphere.radius = 1.0
	_sphere.height = 2.0
	_cube.size = Vector3.ONE * 1.02
	_material.shader = preload("cursor.gdshader")
	material_override = _material
	cast_shadow = SHADOW_CASTING_SETTING_OFF
	_block.cast_shadow = SHADOW_CASTING_SETTING_OFF
	add_child(_block)
	hide()


## Shows the brush at a ray hit, or hides it if `hit` is empty. Sets only the properties that have
## changed, because any setter makes the editor redraw.
func show_brush(world: VoxelWorld, brush: Brush, hit: Dictionary) -> void:
	visible = not hit.is_empty()
	if not hit:
		_block_key = []
		return
	var is_block: bool = brush.tool == Brush.Tool.PLACE
	var shape: Basis = Basis.from_scale(Vector3.ONE * brush.radius_in(world))
	_show_block(world, brush.type if is_block and not brush.removes else 0)
	if is_block:
		shape = world.global_basis * brush.rotation * world.voxel_size
	var placement: Transform3D = Transform3D(shape, brush.center(world, hit))
	var color: Color = COLORS[Brush.Tool.DIG if is_block and brush.removes else brush.tool]
	if placement != transform:
		transform = placement
	if is_block != (mesh == _cube) or not mesh:
		mesh = _cube as Mesh if is_block else _sphere as Mesh
	if _material.get_shader_parameter(&"tint") != color:
		_material.set_shader_parameter(&"tint", color)


func _show_block(world: VoxelWorld, type: int) -> void:
	var key: Array = [world.get_instance_id(), type, world.voxel_size]
	if key != _block_key:
		_block_key = key
		_block.mesh = world.get_type_mesh(maxi(type, 0))
		_block.scale = Vector3.ONE / world.voxel_size
