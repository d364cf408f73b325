extends RefCounted
## Builds a mesh of one surface from limbs, cards and blades.

var _tool: SurfaceTool = SurfaceTool.new()


func _init() -> void:
	_tool.begin(Mesh.PRIMITIVE_TRIANGLES)


## Adds a vertex. Three of them, clockwise, make a triangle. The colour is linear.
func vertex(point: Vector3, normal: Vector3, color: Color, uv: Vector2 = Vector2.ZERO) -> void:
	_tool.set_normal(normal.normalized())
	_tool.set_color(color)
	_tool.set_uv(uv)
	_tool.add_vertex(point)


## Adds a tapering tube, which shows a part of the atlas once.
func limb(from: Vector3, to: Vector3, radii: Vector2, sides: int, part: Rect2) -> void:
	var axis: Vector3 = (to - from).normalized()
	var first: Vector3 = axis.cross(Vector3(0.1, 0.0, 1.0)).normalized()
	for side: int in sides:
		for corner: int in [0, 3, 1, 0, 2, 3]:
			var uv := Vector2(float(side + corner % 2) / sides, corner >> 1)
			var outwards: Vector3 = first.rotated(axis, TAU * uv.x)
			var point: Vector3 = from.lerp(to, uv.y) + outwards * lerpf(radii.x, radii.y, uv.y)
			vertex(point, outwards, Color(0.8, 0.8, 0.8), part.position + part.size * uv)


## Adds a card that shows a part of the atlas, from its foot to its tip. `shading` maps a point to
## its normal, and the length of that is its brightness.
func card(foot: Vector3, tip: Vector3, across: Vector3, part: Rect2, shading: Callable) -> void:
	for corner: int in [0, 3, 1, 0, 2, 3]:
		var uv := Vector2(corner % 2, corner >> 1)
		var point: Vector3 = tip.lerp(foot, uv.y) + across * (uv.x - 0.5)
		var normal: Vector3 = shading.call(point)
		var light: float = minf(normal.length(), 1.0)
		vertex(point, normal, Color(light, light, light), part.position + part.size * uv)


## Adds a blade that arches from its foot to its tip. It is lit as the ground under it is.
func blade(foot: Vector3, tip: Vector3, width: float, segments: int, colors: Array[Color]) -> void:
	var lean: Vector3 = (tip - foot).slide(Vector3.UP)
	var across: Vector3 = lean.cross(Vector3.UP).normalized() * width / 2.0
	var normal: Vector3 = Vector3.UP + 0.3 * lean.normalized()
	for segment: int in segments:
		for corner: int in [0, 2, 1] if segment == segments - 1 else [0, 3, 1, 0, 2, 3]:
			var along: float = float(segment + (corner >> 1)) / segments
			var spine: Vector3 = foot + lean * along * along + Vector3.UP * (tip.y - foot.y) * along
			var edge: Vector3 = across * (corner % 2 * 2 - 1) * (1.0 - along * along)
			vertex(spine + edge, normal, colors[0].lerp(colors[1], along))


func save(name: String, material: String, has_tangents: bool = false) -> void:
	const FOLDER: String = "res://addons/quarry/presets/highlands/"
	_tool.index()
	if has_tangents:
		_tool.generate_tangents()
	_tool.set_material(load(FOLDER + material + ".tres"))
	ResourceSaver.save(_tool.commit(), FOLDER + "meshes/%s.res" % name, ResourceSaver.FLAG_COMPRESS)
