extends "res://eval/driver.gd"
## Takes settled pictures of the blocky demo, and holds the engine's bytes against ours.

const Demo = preload("res://demo/blocky/blocky.gd")
const Sights = preload("res://eval/sights.gd")
const DEMO: PackedScene = preload("res://demo/blocky/blocky.tscn")

const NORMALS: Array[Vector3] = [
	Vector3.RIGHT, Vector3.LEFT, Vector3.UP, Vector3.DOWN, Vector3.BACK, Vector3.FORWARD
]

var _demo: Demo


func _run() -> void:
	_demo = DEMO.instantiate()
	root.add_child(_demo)
	var world: VoxelWorld = _demo.world
	_demo.generate(option("seed", str(world.seed)).to_int())
	print("%s on %s, meshed with %s" % [report.renderer, report.adapter, report.simd_level])
	await _photograph("start")
	report.stats = world.get_stats()
	(_demo.get_node("Hud") as CanvasLayer).hide()
	await _photograph("landscape")

	var ground: Vector3 = world.get_surface_point(_demo.camera.position)
	await _photograph("types", _exhibit(world, ground + Vector3.UP * 20.0))
	await _photograph("cliff", Sights.cliff(world))
	var lamp: OmniLight3D = OmniLight3D.new()
	lamp.omni_range = 70.0
	lamp.light_color = Color(1.0, 0.8, 0.55)
	lamp.light_energy = 2.5
	lamp.omni_attenuation = 0.2
	_demo.camera.add_child(lamp)
	await _photograph("cave", Sights.cave(world))
	lamp.free()
	_demo.camera.look_at_from_position(ground + Vector3(4, 6, 7), ground)
	_demo.dig()
	await _photograph("dig")

	await check_settles("uploaded bytes and boxes read back equal", world)
	world.world_size = Vector2i(256, 256)
	await _photograph(
		"edge",
		[world.get_surface_point(Vector3(70, 0, 70)) + Vector3.UP * 30.0, Vector3(200, -20, 160)]
	)
	_demo.free()
	await _check_normals()


## Sets out a block of each type, and returns where to see them from.
func _exhibit(world: VoxelWorld, corner: Vector3) -> Array[Vector3]:
	var count: int = VoxelCatalog.create_default().types.size()
	for index: int in count:
		var row: float = floorf(index / 7.0)
		var place: Vector3 = corner + Vector3(index % 7 * 2, row * 1.0, row * -2.0)
		world.set_voxel(world.global_to_map(place), index + 1)
	return [corner + Vector3(6.5, 5.0, 6.5), corner + Vector3(6.5, 1.0, -1.0)]


func _photograph(title: String, sight: Array[Vector3] = []) -> void:
	if sight:
		_demo.camera.look_at_from_position(sight[0], sight[1])
	# Software renderers take seconds over a frame, and loading needs frames.
	root.disable_3d = true
	var has_settled: bool = await settle(_demo.world)
	root.disable_3d = false
	for frame: int in 2:
		await RenderingServer.frame_post_draw
	var image: Image = root.get_texture().get_image()
	var saved: Error = image.save_png(output_path(title + ".png"))
	check("%s.png is of settled terrain" % title, has_settled and saved == OK and _has_ground())


func _has_ground() -> bool:
	var kind: Viewport.RenderInfoType = Viewport.RENDER_INFO_TYPE_VISIBLE
	return root.get_render_info(kind, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME) > 1000


## Meshes one lone cube, and has ArrayMesh compress the same faces.
func _check_normals() -> void:
	var world: VoxelWorld = VoxelWorld.new()
	world.recipe = VoxelRecipe.create_flat(-64)
	root.add_child(world)
	world.set_voxel(Vector3i(5, 6, 7), world.find_type(&"stone"))
	var task: VoxelTask = world.load_area(AABB(Vector3.ONE, Vector3.ONE))
	await task.completed
	var mesh: RID = QuarryInspector.get_meshes(world)[Vector3i.ZERO]
	var ours: Dictionary = RenderingServer.mesh_get_surface(mesh, 0)
	var corners: PackedVector3Array = RenderingServer.mesh_surface_get_arrays(mesh, 0)[0]
	for normal: Vector3 in NORMALS:
		var found: Array[PackedInt32Array] = []
		for first: int in range(0, corners.size(), 4):
			# Front faces are clockwise, as Plane takes them.
			var face: Plane = Plane(corners[first], corners[first + 1], corners[first + 2])
			if face.normal.dot(normal) > 0.99:
				found.append(_frame_of(ours, first))
		var expected: PackedInt32Array = _engine_frame(normal)
		var what: String = "normal %s is encoded as ArrayMesh does it" % Vector3i(normal)
		check(what, found == [expected], [found, expected])
	world.free()


func _engine_frame(normal: Vector3) -> PackedInt32Array:
	var tangent: Vector3 = Vector3.RIGHT if normal.y else Vector3.UP.cross(normal)
	var frame: Array[float] = [tangent.x, tangent.y, tangent.z, 1.0]
	var arrays: Array = []
	arrays.resize(Mesh.ARRAY_MAX)
	arrays[Mesh.ARRAY_VERTEX] = PackedVector3Array([Vector3.ZERO, tangent, normal.cross(tangent)])
	arrays[Mesh.ARRAY_NORMAL] = PackedVector3Array([normal, normal, normal])
	arrays[Mesh.ARRAY_TANGENT] = PackedFloat32Array(frame + frame + frame)
	var mesh: ArrayMesh = ArrayMesh.new()
	var flags: int = Mesh.ARRAY_FLAG_COMPRESS_ATTRIBUTES
	mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays, [], {}, flags)
	return _frame_of(RenderingServer.mesh_get_surface(mesh.get_rid(), 0), 0)


## A compressed vertex's normal and tangent: an angle after its position, and an axis after all
## positions.
func _frame_of(surface: Dictionary, vertex: int) -> PackedInt32Array:
	var bytes: PackedByteArray = surface.vertex_data
	var axis: int = surface.vertex_count * 8 + vertex * 4
	return [bytes.decode_u16(vertex * 8 + 6), bytes.decode_u16(axis), bytes.decode_u16(axis + 2)]
