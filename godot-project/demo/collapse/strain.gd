extends MultiMeshInstance3D
## Colours some cells by their support: green if they are grounded, to red if they barely hold.

@export var world: VoxelWorld

var cells: Array[Vector3i] = []

var _is_outdated: bool = true


func _ready() -> void:
	var paint: StandardMaterial3D = StandardMaterial3D.new()
	paint.vertex_color_use_as_albedo = true
	paint.vertex_color_is_srgb = true
	var cube: BoxMesh = BoxMesh.new()
	cube.size = Vector3.ONE * 1.04
	cube.material = paint
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.use_colors = true
	multimesh.mesh = cube
	world.voxels_changed.connect(
		func(_from: Vector3i, _size: Vector3i) -> void: _is_outdated = true
	)


func _process(_delta: float) -> void:
	if not visible or not _is_outdated:
		return
	_is_outdated = false
	var left: Array[Vector3i] = cells.filter(
		func(cell: Vector3i) -> bool: return world.get_voxel(cell) != 0
	)
	multimesh.instance_count = left.size()
	for at: int in left.size():
		var color: Color = Color.from_hsv(0.33 * world.get_support(left[at]), 0.75, 0.66)
		multimesh.set_instance_transform(
			at, Transform3D(Basis.IDENTITY, world.map_to_global(left[at]))
		)
		multimesh.set_instance_color(at, color)
