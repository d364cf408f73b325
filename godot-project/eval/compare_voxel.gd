extends "res://eval/comparison.gd"
## Checks that the GDScript and Rust meshers cover the same faces, then times both `--frames` times
## on `--count` chunks. Generating and settling are timed too, though there the work is only
## similar.

const Generator = preload("res://baseline/voxel/generator.gd")
const Mesher = preload("res://baseline/voxel/mesher.gd")
const ScriptWorld = preload("res://baseline/voxel/script_world.gd")

const SEED: int = 20260911
const VIEW: float = 128.0


func _run() -> void:
	var world: VoxelWorld = VoxelWorld.new()
	world.seed = SEED
	var chunks: Array[PackedInt32Array] = _sample(world, option("count", "48").to_int())
	# The mesher multiplies colours by the light, so green is the light and red / green is the type.
	var palette: PackedColorArray = range(256).map(func(id: int) -> Color: return Color(id, 1, 0))
	var mesher: Mesher = Mesher.new(palette)
	_check_equivalence(chunks, mesher)
	_time_meshing(chunks, mesher, option("frames", "5").to_int())
	_time_generating(world)
	world.free()
	await _time_settling()


## Returns chunks of the default recipe that hold both air and ground, each with a halo of one cell.
func _sample(world: VoxelWorld, count: int) -> Array[PackedInt32Array]:
	var chunks: Array[PackedInt32Array] = []
	var index: int = 0
	while chunks.size() < count:
		var first: Vector3i = (
			Vector3i((index >> 3) % 8 * 9, index % 8 - 3, (index >> 6) * 9) * Mesher.SIDE
		)
		var own: PackedInt32Array = world.get_voxels(first, Vector3i.ONE * Mesher.SIDE)
		if own.count(0) % own.size() != 0:
			chunks.append(world.get_voxels(first - Vector3i.ONE, Vector3i.ONE * Mesher.PADDED))
		index += 1
	return chunks


func _check_equivalence(chunks: Array[PackedInt32Array], mesher: Mesher) -> void:
	var faces: int = 0
	var differing: int = 0
	for types: PackedInt32Array in chunks:
		var ours: Dictionary = QuarryInspector.mesh_cubes(types)
		var corners: PackedVector3Array = ours.corners
		var bytes: PackedByteArray = ours.colors
		var attributes: Array[Vector2i] = []
		for at: int in range(0, bytes.size(), 4):
			attributes.append(Vector2i(bytes[at], roundi(bytes[at + 2] / 85.0)))
		var expected: Dictionary[Vector4i, Array] = _faces(corners, attributes)
		faces += expected.size()
		differing += int(_script_faces(mesher.mesh(Array(types))) != expected)
	report.faces = faces
	check("both meshers cover the same %d faces, lit alike" % faces, faces > 0 and differing == 0)


func _script_faces(arrays: Array) -> Dictionary[Vector4i, Array]:
	var corners: PackedVector3Array = []
	var attributes: Array[Vector2i] = []
	if arrays:
		var indices: PackedInt32Array = arrays[Mesh.ARRAY_INDEX]
		var vertices: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
		var colors: PackedColorArray = arrays[Mesh.ARRAY_COLOR]
		for first: int in range(0, indices.size(), 6):
			for vertex: int in [0, 1, 2, 5].map(func(at: int) -> int: return indices[first + at]):
				var color: Color = colors[vertex]
				corners.append(vertices[vertex])
				attributes.append(Vector2i(roundi(color.r / color.g), Mesher.LIGHTS.find(color.g)))
	return _faces(corners, attributes)


## Splits quads into unit faces. A face's key is its low corner and the direction that its winding
## faces. Its value is the type and the light at its quad's corners.
func _faces(
	corners: PackedVector3Array, attributes: Array[Vector2i]
) -> Dictionary[Vector4i, Array]:
	var faces: Dictionary[Vector4i, Array] = {}
	for first: int in range(0, corners.size(), 4):
		var low: Vector3i = corners[first].min(corners[first + 2])
		var high: Vector3i = Vector3i(corners[first].max(corners[first + 2])).max(
			low + Vector3i.ONE
		)
		var normal: Vector3 = Plane(corners[first], corners[first + 1], corners[first + 2]).normal
		var lit: Array = []
		for at: int in range(first, first + 4):
			lit.append([(Vector3i(corners[at]) - low).sign(), attributes[at]])
		lit.sort()
		for y: int in range(low.y, high.y):
			for z: int in range(low.z, high.z):
				for x: int in range(low.x, high.x):
					faces[Vector4i(x, y, z, roundi(normal.dot(Vector3(1, 2, 3))))] = lit
	return faces


## Times meshing, from padded cells to arrays ready for upload. A sample is the mean over all
## chunks.
func _time_meshing(chunks: Array[PackedInt32Array], mesher: Mesher, rounds: int) -> void:
	var times: Array[PackedFloat64Array] = [[], []]
	for turn: int in rounds:
		var totals: PackedFloat64Array = [0.0, 0.0]
		for types: PackedInt32Array in chunks:
			var cells: PackedByteArray = Array(types)
			var start: int = Time.get_ticks_usec()
			mesher.mesh(cells)
			totals[0] += Time.get_ticks_usec() - start
		for types: PackedInt32Array in chunks:
			totals[1] += QuarryInspector.mesh_cubes(types).usec
		for side: int in 2:
			times[side].append(totals[side] / 1000.0 / chunks.size())
	add_row("Meshing a chunk", times, true)


## Times both generators. Each makes its own terrain, in columns of four chunks that are not cached
## yet.
func _time_generating(world: VoxelWorld) -> void:
	var generator: Generator = Generator.new(SEED)
	var times: Array[PackedFloat64Array] = [[], []]
	for row: int in 7:
		for side: int in 2:
			var start: int = Time.get_ticks_usec()
			for index: int in 32:
				var chunk: Vector3i = Vector3i(index >> 2, index % 4 - 2, -20 - row)
				if side:
					world.get_voxel(chunk * Mesher.SIDE)
				else:
					generator.generate(chunk)
			times[side].append((Time.get_ticks_usec() - start) / 1000.0 / 32.0)
	add_row("Generating a chunk", times, false)


## Times loading a view in both worlds at 60 fps, each with its default number of threads.
func _time_settling() -> void:
	OS.low_processor_usage_mode_sleep_usec = 0
	Engine.max_fps = 60
	root.add_child(Camera3D.new())
	var times: Array[PackedFloat64Array] = [[], []]
	for run: int in 6:
		var world: Node3D = ScriptWorld.new()
		if run % 2:
			world.free()
			world = VoxelWorld.new()
			world.set(&"seed", SEED)
			world.set(&"collision_enabled", false)
		world.set(&"view_distance", VIEW)
		var start: int = Time.get_ticks_usec()
		root.add_child(world)
		while not world.call(&"is_settled"):
			await process_frame
		times[run % 2].append((Time.get_ticks_usec() - start) / 1000.0)
		world.free()
	add_row("Settling a view of %d m" % VIEW, times, false)
