extends SubViewport
## Draws one block of a type, once, for use as an icon.


func _init(mesh: Mesh, side: int) -> void:
	size = Vector2i.ONE * side
	own_world_3d = true
	transparent_bg = true
	msaa_3d = Viewport.MSAA_4X
	render_target_update_mode = UPDATE_ONCE
	var block: MeshInstance3D = MeshInstance3D.new()
	block.mesh = mesh
	block.position = -mesh.get_aabb().get_center()
	var camera: Camera3D = Camera3D.new()
	camera.projection = Camera3D.PROJECTION_ORTHOGONAL
	camera.size = mesh.get_aabb().size.length()
	camera.transform = Transform3D(Basis.IDENTITY, Vector3(3.0, 2.2, 2.0)).looking_at(Vector3.ZERO)
	camera.environment = Environment.new()
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color(0.7, 0.7, 0.7)
	var sun: DirectionalLight3D = DirectionalLight3D.new()
	sun.basis = Basis.looking_at(Vector3(-0.5, -1.0, -0.15))
	sun.light_energy = 0.8
	for node: Node in [block, camera, sun]:
		add_child(node)
