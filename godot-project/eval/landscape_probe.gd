extends "res://eval/landscape_driver.gd"
## Takes screenshots of the settled landscape demo, and checks that the engine's mesh bytes equal
## Quarry's.

const Viewpoints = preload("res://eval/viewpoints.gd")

const FLIGHT_STEPS: int = 6
const FLIGHT_STEP: Vector3 = Vector3(24.0, 0.0, -32.0)
const NORMALS: Array[Vector3] = [
	Vector3.RIGHT, Vector3.LEFT, Vector3.UP, Vector3.DOWN, Vector3.BACK, Vector3.FORWARD
]


func _run() -> void:
	open_demo()
	demo.generate(option("seed", str(world.seed)).to_int())
	demo.set_view_distance(option("view", str(world.view_distance)).to_float())
	demo.set_far_distance(option("far", str(world.far_distance)).to_float())
	print("%s on %s, meshed with %s" % [report.renderer, report.adapter, report.simd_level])
	await _screenshot("start")
	report.stats = world.get_stats()
	demo.hud.hide()
	await _screenshot("landscape")
	await check_no_sky("no sky shows through the landscape")
	if world.far_distance > 0.0:
		var start: Transform3D = demo.camera.transform
		await _screenshot("horizon", Viewpoints.summit(world))
		demo.camera.transform = start
		await settle(world)
		await _check_flight()

	var ground: Vector3 = world.get_surface_point(demo.camera.position)
	await _screenshot("types", _place_type_samples(ground + Vector3.UP * 20.0))
	await _screenshot("cliff", Viewpoints.cliff(world))
	await _screenshot("cave", Viewpoints.cave(world))
	await check_no_sky("no sky shows in the cave")
	await _screenshot("tunnel", _dig_tunnel())
	demo.camera.look_at_from_position(ground + Vector3(4, 6, 7), ground)
	dig()
	await _screenshot("dig")
	demo.hud.show()
	await _screenshot("yard", _build_yard())
	demo.hud.hide()
	await check_no_sky("no sky shows where blocks meet the ground")

	await check_settles("uploaded bytes and boxes read back equal", world)
	world.world_size = Vector2i(256, 256)
	await _screenshot(
		"edge",
		[world.get_surface_point(Vector3(70, 0, 70)) + Vector3.UP * 30.0, Vector3(200, -20, 160)]
	)
	demo.free()
	await _check_normals()


## Places a block of each textured type, and returns a viewpoint for them.
func _place_type_samples(corner: Vector3) -> Array[Vector3]:
	for index: int in world.find_type(&"color_000000") - 1:
		var row: float = floorf(index / 7.0)
		var place: Vector3 = corner + Vector3(index % 7 * 2, row * 1.0, row * -2.0)
		world.set_voxel(world.global_to_map(place), index + 1)
	return [corner + Vector3(6.5, 5.0, 6.5), corner + Vector3(6.5, 1.0, -1.0)]


## Digs a bent tunnel into a cliff, with ore in its wall, and returns a viewpoint for it.
func _dig_tunnel() -> Array[Vector3]:
	var viewpoint: Array[Vector3] = Viewpoints.cliff(world)
	var mouth: Vector3 = (
		world.intersect_ray(viewpoint[0], viewpoint[0].lerp(viewpoint[1], 3.0)).position
	)
	var inwards: Vector3 = (viewpoint[1] - viewpoint[0]).slide(Vector3.UP).normalized()
	var right: Vector3 = inwards.cross(Vector3.UP)
	for step: int in 9:
		var middle: Vector3 = mouth + inwards * step * 1.6 + right * step * step * 0.07
		world.carve_sphere(middle + Vector3.UP * 0.3 * sin(step * 2.0), 2.3 + 0.3 * cos(step * 3.0))
	world.paint_sphere(mouth + inwards * 6.0 - right * 1.8, 1.5, world.find_type(&"gold_ore"))
	return [mouth + inwards + right * 0.5, mouth + inwards * 16.0]


## Builds a wall on open ground, cracks it and drills beside it. Returns a viewpoint for it.
func _build_yard() -> Array[Vector3]:
	var middle: Vector3 = Viewpoints.meadow(world)
	var corner: Vector3i = world.global_to_map(middle) + Vector3i(-1, -2, -2)
	for x: int in 6:
		for y: int in 5:
			var type: StringName = &"planks" if y == 4 else &"brick"
			world.set_voxel(corner + Vector3i(x, y, 0), world.find_type(type))
			world.set_voxel(corner + Vector3i(5, y, x), world.find_type(type))
	world.set_voxel(corner + Vector3i(5, 3, 2), world.find_type(&"glass"))
	for x: int in 4:
		world.strike(corner + Vector3i(x, 3, 0), 1.0 + 1.4 * x)
	var eye: Vector3 = middle + Vector3(-1.5, 2.6, 5.0)
	demo.tools.selected = demo.tools.items.find(&"drill")
	for tick: int in 60:
		demo.camera.look_at_from_position(eye, middle + Vector3(-3.0, 0.0, 0.5))
		demo.tools.use()
	demo.camera.look_at_from_position(eye, middle + Vector3(3.0, 0.0, -1.0))
	demo.tools.crates.throw()
	return [eye, middle + Vector3(0.5, 0.0, 0.0)]


func _screenshot(title: String, viewpoint: Array[Vector3] = []) -> void:
	if viewpoint:
		demo.camera.look_at_from_position(viewpoint[0], viewpoint[1])
	var image: Image = await capture()
	var saved: Error = image.save_png(output_path(title + ".png"))
	check(
		"%s.png is of settled terrain" % title, world.is_settled() and saved == OK and has_ground()
	)


## Flies faster than chunks can load, and checks unsettled frames for gaps.
func _check_flight() -> void:
	var start: Transform3D = demo.camera.transform
	var worst: Array[Vector2] = []
	demo.camera.environment = GapFinder.magenta_sky()
	for step: int in FLIGHT_STEPS:
		var ground: Vector3 = world.get_surface_point(start.origin + FLIGHT_STEP * step)
		var ahead: Vector3 = FLIGHT_STEP.normalized().rotated(Vector3.UP, step * 2.4)
		var eye: Vector3 = ground + Vector3.UP * (25.0 + step % 3 * 60.0)
		demo.camera.look_at_from_position(eye, eye + ahead + Vector3.DOWN * 0.4)
		await process_frame
		await RenderingServer.frame_post_draw
		var image: Image = root.get_texture().get_image()
		var holes: Array[Vector2] = gap_finder.far_gaps(GapFinder.sky_edge_pixels(image))
		if step == 0 or holes.size() > worst.size():
			worst = holes
			image.save_png(output_path("flight.png"))
	var passed: bool = has_ground() and worst.size() <= allowed_holes()
	check("no sky shows below the skyline in flight", passed, [worst.size(), worst.slice(0, 5)])
	demo.camera.environment = null
	demo.camera.transform = start


## Checks that a single cube's normals are encoded exactly as ArrayMesh compresses the same faces.
func _check_normals() -> void:
	var lone: VoxelWorld = VoxelWorld.new()
	lone.recipe = VoxelRecipe.create_flat(-64)
	root.add_child(lone)
	lone.set_voxel(Vector3i(5, 6, 7), lone.find_type(&"stone"))
	var task: VoxelTask = lone.load_area(AABB(Vector3.ONE, Vector3.ONE))
	await task.completed
	var mesh: RID = QuarryInspector.get_meshes(lone)[Vector3i.ZERO]
	var ours: Dictionary = RenderingServer.mesh_get_surface(mesh, 0)
	var corners: PackedVector3Array = RenderingServer.mesh_surface_get_arrays(mesh, 0)[0]
	for normal: Vector3 in NORMALS:
		var found: Array[PackedInt32Array] = []
		for first: int in range(0, corners.size(), 4):
			# Front faces are clockwise, which is the winding that Plane expects.
			var face: Plane = Plane(corners[first], corners[first + 1], corners[first + 2])
			if face.normal.dot(normal) > 0.99:
				found.append(_tangent_frame_of(ours, first))
		var expected: PackedInt32Array = _engine_tangent_frame(normal)
		var what: String = "normal %s is encoded as ArrayMesh does it" % Vector3i(normal)
		check(what, found == [expected], [found, expected])
	lone.free()


func _engine_tangent_frame(normal: Vector3) -> PackedInt32Array:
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
	return _tangent_frame_of(RenderingServer.mesh_get_surface(mesh.get_rid(), 0), 0)


## Returns a compressed vertex's encoded normal and tangent: an angle, stored after its position,
## and an axis, stored after all positions.
func _tangent_frame_of(surface: Dictionary, vertex: int) -> PackedInt32Array:
	var bytes: PackedByteArray = surface.vertex_data
	var axis: int = surface.vertex_count * 8 + vertex * 4
	return [bytes.decode_u16(vertex * 8 + 6), bytes.decode_u16(axis), bytes.decode_u16(axis + 2)]
