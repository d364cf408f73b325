extends MultiMeshInstance3D
## Colours [member cells] by their support, from green (grounded) to red (barely supported).

@export var world: VoxelWorld

var cells: Array[Vector3i] = []

var _is_stale: bool = true


func _ready() -> void:
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.vertex_color_use_as_albedo = true
	material.vertex_color_is_srgb = true
	var cube: BoxMesh = BoxMesh.new()
	cube.size = Vector3.ONE * 1.04
	cube.material = material
	multimesh = MultiMesh.new()
	multimesh.transform_format = MultiMesh.TRANSFORM_3D
	multimesh.use_colors = true
	multimesh.mesh = cube
	world.voxels_changed.connect(func(_from: Vector3i, _size: Vector3i) -> void: _is_stale = true)


func _process(_delta: float) -> void:
	if not visible or not _is_stale:
		return
	_is_stale = false
	var solid_cells: Array[Vector3i] = cells.filter(
		func(cell: Vector3i) -> bool: return world.get_voxel(cell) != 0
	)
	multimesh.instance_count = solid_cells.size()
	for at: int in solid_cells.size():
		var color: Color = Color.from_hsv(0.33 * world.get_support(solid_cells[at]), 0.75, 0.66)
		multimesh.set_instance_transform(
			at, Transform3D(Basis.IDENTITY, world.map_to_global(solid_cells[at]))
		)
		multimesh.set_instance_color(at, color)
