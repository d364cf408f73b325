@tool
extends EditorNode3DGizmoPlugin
## Draws the bounding box of a volume, a flock, a walker or a bounded world. Clicking inside a
## volume's box selects it.

## The boxes of the selected nodes as last drawn, by instance id.
var _drawn_boxes: Dictionary[int, AABB] = {}


func _init() -> void:
	create_material("box", Color("ffc266"))


func _get_gizmo_name() -> String:
	return "Quarry"


func _has_gizmo(node: Node3D) -> bool:
	return node is VoxelWorld or node is VoxelVolume or node is BoidFlock or node is VoxelWalker


func _redraw(gizmo: EditorNode3DGizmo) -> void:
	gizmo.clear()
	var node: Node3D = gizmo.get_node_3d()
	var box: AABB = _box_of(node)
	if not box.has_volume():
		return
	var edges: PackedVector3Array = []
	for corner: int in 8:
		for bit: int in [1, 2, 4]:
			if not corner & bit:
				edges.append_array([box.get_endpoint(corner), box.get_endpoint(corner | bit)])
	if node is not VoxelVolume or node in EditorInterface.get_selection().get_selected_nodes():
		gizmo.add_lines(edges, get_material("box", gizmo))
	if node is VoxelVolume:
		gizmo.add_collision_triangles(_triangles_of(box))
	else:
		gizmo.add_collision_segments(edges)


## Redraws the gizmos whose boxes have changed, among the current and the previous selection.
func update_selection(selection: Array[Node]) -> void:
	var boxes: Dictionary[int, AABB] = {}
	for node: Node in selection:
		if node is Node3D and _has_gizmo(node):
			boxes[node.get_instance_id()] = _box_of(node)
	for id: int in boxes.merged(_drawn_boxes):
		if boxes.get(id) != _drawn_boxes.get(id) and is_instance_id_valid(id):
			(instance_from_id(id) as Node3D).update_gizmos()
	_drawn_boxes = boxes


static func _box_of(node: Node3D) -> AABB:
	if node is VoxelWorld:
		return _bounds_of(node)
	if node is BoidFlock:
		var settings: FlockSettings = (node as BoidFlock).settings
		var bounds_size: Vector3 = (settings if settings else FlockSettings.new()).size
		return AABB(bounds_size / -2.0, bounds_size)
	var size: Vector3 = Vector3.ZERO
	var volume: VoxelVolume = node as VoxelVolume
	if node is VoxelWalker:
		size = (node as VoxelWalker).size
	elif volume.model:
		size = volume.model.get_size() * volume.voxel_size
	return AABB(Vector3(size.x, 0.0, size.z) / -2.0, size)


static func _bounds_of(world: VoxelWorld) -> AABB:
	var sides: Vector2i = world.world_size
	var first: Vector3 = Vector3(-(sides.x >> 1), world.min_height, -(sides.y >> 1))
	var size: Vector3 = Vector3(sides.x, world.max_height - world.min_height, sides.y)
	return AABB(first * world.voxel_size, size * world.voxel_size)


static func _triangles_of(box: AABB) -> TriangleMesh:
	var cube: BoxMesh = BoxMesh.new()
	cube.size = box.size
	var arrays: Array = cube.get_mesh_arrays()
	var shift: Transform3D = Transform3D.IDENTITY.translated(box.get_center())
	arrays[Mesh.ARRAY_VERTEX] = shift * (arrays[Mesh.ARRAY_VERTEX] as PackedVector3Array)
	var mesh: ArrayMesh = ArrayMesh.new()
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
	return mesh.generate_triangle_mesh()
