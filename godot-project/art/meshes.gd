extends SceneTree
## Builds the highlands' trees, plants and rocks, each with a simpler twin for the distance.

const Sculpture = preload("res://art/sculpture.gd")

## The parts of the trees' atlas.
const OAK_LEAVES: Rect2 = Rect2(0.015, 0.015, 0.47, 0.465)
const BIRCH_LEAVES: Rect2 = Rect2(0.515, 0.015, 0.47, 0.46)
const PINE_SPRAY: Rect2 = Rect2(0.025, 0.515, 0.45, 0.47)
const ROUGH_BARK: Rect2 = Rect2(0.51, 0.51, 0.23, 0.48)
const BIRCH_BARK: Rect2 = Rect2(0.76, 0.51, 0.23, 0.48)
const GOLDEN_ANGLE: float = 2.39996

var _random: RandomNumberGenerator = RandomNumberGenerator.new()


func _initialize() -> void:
	for is_near: bool in [true, false]:
		var suffix: String = "" if is_near else "_distant"
		_random.seed = 1
		_pine(is_near).save("pine" + suffix, "tree")
		_broadleaf(is_near, Vector3(4.8, 3.9, 7.4), 0.42, OAK_LEAVES).save("oak" + suffix, "tree")
		_broadleaf(is_near, Vector3(2.5, 4.6, 8.4), 0.19, BIRCH_LEAVES).save(
			"birch" + suffix, "tree"
		)
		_grass(is_near).save("grass" + suffix, "plant")
		_heather(is_near).save("heather" + suffix, "plant")
		_rock(28 if is_near else 9).save("rock" + suffix, "rock", true)
	_flowers().save("flowers", "plant")
	quit()


## Returns a level direction. Successive turns spread evenly round the compass.
func _compass(turn: float) -> Vector3:
	return Vector3.RIGHT.rotated(Vector3.UP, turn * GOLDEN_ANGLE)


func _anywhere() -> Vector3:
	return Vector3(_random.randfn(), _random.randfn(), _random.randfn()).normalized()


## Adds a trunk that starts under the ground, flares at the roots, and wanders a little.
func _trunk(mesh: Sculpture, height: float, radius: float, is_near: bool, bark: Rect2) -> void:
	var steps: Array = [-0.07, 0.04, 0.16, 0.3, 0.45, 0.6, 0.8, 1.0] if is_near else [-0.07, 1.0]
	for step: int in steps.size() - 1:
		var ends: Array[Vector3] = []
		var radii := Vector2.ZERO
		for end: int in 2:
			var share: float = steps[step + end]
			ends.append(Vector3(0.1 * sin(9.0 * share), height * share, 0.08 * sin(6.0 * share)))
			radii[end] = radius * (1.6 if share < 0.0 and is_near else 1.05 - share)
		mesh.limb(ends[0], ends[1] + Vector3.UP * 0.03, radii, 9 if is_near else 3, bark)


func _pine(is_near: bool) -> Sculpture:
	const HEIGHT: float = 15.0
	var mesh := Sculpture.new()
	_trunk(mesh, HEIGHT, 0.27, is_near, ROUGH_BARK)
	var shading := func(point: Vector3) -> Vector3:
		var outwards: Vector3 = point.slide(Vector3.UP) / (3.6 * (1.05 - point.y / HEIGHT))
		return (outwards + Vector3.UP * 0.6).normalized() * (0.4 + 0.7 * outwards.length())
	var count: int = 130 if is_near else 34
	for bough: int in count:
		var share: float = (bough + 1.0) / count
		var reach: float = lerpf(3.5, 0.6, share) * _random.randf_range(0.75, 1.1)
		var foot: Vector3 = Vector3.UP * lerpf(3.6 if is_near else 4.6, HEIGHT, share)
		var outwards: Vector3 = _compass(bough + 0.2 * _random.randf())
		var droop: float = lerpf(0.5, -0.3, share * share) if is_near else 0.85
		var tip: Vector3 = foot + (outwards + Vector3.DOWN * droop) * reach
		var across: Vector3 = outwards.cross(Vector3.UP) * reach * (0.8 if is_near else 1.35)
		for roll: float in [-0.6, 0.6] if is_near else [0.0]:
			var rolled: Vector3 = across.rotated((tip - foot).normalized(), roll)
			mesh.card(foot, tip, rolled, PINE_SPRAY, shading)
	for across: Vector3 in [Vector3.RIGHT, Vector3.BACK]:
		var top: Vector3 = Vector3.UP * (HEIGHT + 0.9)
		mesh.card(top + Vector3.DOWN * 2.4, top, across, PINE_SPRAY, shading)
	return mesh


## Builds a tree with boughs that end in clumps of leaves. `crown` has the crown's radius, half its
## height, and the height of its middle.
func _broadleaf(is_near: bool, crown: Vector3, radius: float, leaves: Rect2) -> Sculpture:
	const BOUGHS: int = 18
	var mesh := Sculpture.new()
	var bark: Rect2 = BIRCH_BARK if leaves == BIRCH_LEAVES else ROUGH_BARK
	var middle: Vector3 = Vector3.UP * crown.z
	var radii := Vector3(crown.x, crown.y, crown.x)
	_trunk(mesh, crown.z + 0.6 * crown.y, radius, is_near, bark)
	for bough: int in BOUGHS:
		var rise: float = lerpf(-0.75, 0.97, bough / (BOUGHS - 1.0))
		var way: Vector3 = _compass(bough) * sqrt(1.0 - rise * rise) + Vector3.UP * rise
		var clump: Vector3 = middle + way * radii * (0.7 + 0.14 * sin(bough * 1.7))
		var shading := func(point: Vector3) -> Vector3:
			var outwards: Vector3 = (point - middle) / radii
			var normal: Vector3 = outwards + 0.25 * (point - clump) + Vector3.UP * 0.4
			return normal.normalized() * (0.25 + 0.65 * outwards.length() + 0.2 * outwards.y)
		if is_near:
			var fork := Vector3(0.0, lerpf(0.36 * crown.z, crown.z, rise / 2.0 + 0.4), 0.0)
			var elbow: Vector3 = fork.lerp(clump, 0.5) + 0.35 * _anywhere()
			mesh.limb(fork, elbow, Vector2(0.36, 0.22) * radius, 5, bark)
			mesh.limb(elbow, clump, Vector2(0.22, 0.05) * radius, 4, bark)
		var size: float = (1.1 + 0.24 * crown.x) * (1.0 if is_near else 1.75)
		for card: int in 13 if is_near else 3:
			var center: Vector3 = clump + _anywhere() * crown.x * (0.23 if is_near else 0.08)
			var turn := Basis.looking_at(_anywhere() + 0.7 * way)
			var along: Vector3 = turn.y * size / 2.0
			mesh.card(center - along, center + along, turn.x * size, leaves, shading)
	return mesh


func _grass(is_near: bool) -> Sculpture:
	var mesh := Sculpture.new()
	var count: int = 26 if is_near else 8
	for blade: int in count:
		var foot: Vector3 = (
			_compass(blade) * 0.36 * sqrt((blade + 0.5) / count) + Vector3.DOWN * 0.05
		)
		var height: float = _random.randf_range(0.2, 0.46)
		var lean: Vector3 = _anywhere().slide(Vector3.UP) * 0.25 + foot.slide(Vector3.UP) * 0.2
		var tip_color: Color = Color(0.15, 0.25, 0.04).lerp(
			Color(0.3, 0.31, 0.08), _random.randf() ** 3.0
		)
		var colors: Array[Color] = [Color(0.055, 0.1, 0.02), tip_color]
		var tip: Vector3 = foot + lean + Vector3.UP * height
		mesh.blade(foot, tip, 0.022 if is_near else 0.085, 2 if is_near else 1, colors)
	return mesh


func _heather(is_near: bool) -> Sculpture:
	var mesh := Sculpture.new()
	var count: int = 110 if is_near else 22
	for sprig: int in count:
		var spread: float = sqrt((sprig + 0.5) / count)
		var foot: Vector3 = _compass(sprig) * 0.36 * spread + Vector3.DOWN * 0.05
		var height: float = _random.randf_range(0.42, 0.6) - 0.22 * spread * spread
		var tip: Vector3 = foot * 1.5 + _anywhere() * 0.06 + Vector3.UP * height
		var bloom: Color = Color(0.13, 0.06, 0.11).lerp(Color(0.28, 0.14, 0.25), _random.randf())
		var colors: Array[Color] = [Color(0.035, 0.055, 0.02), bloom]
		mesh.blade(foot, tip, 0.035 if is_near else 0.16, 2 if is_near else 1, colors)
	return mesh


func _flowers() -> Sculpture:
	const PETALS: Array[Color] = [Color(0.85, 0.85, 0.8), Color(0.85, 0.62, 0.04)]
	var mesh := Sculpture.new()
	for flower: int in 6:
		var foot: Vector3 = _compass(flower) * 0.16 * sqrt(flower + 0.5)
		var head: Vector3 = foot + _anywhere() * 0.08 + Vector3.UP * _random.randf_range(0.32, 0.5)
		mesh.blade(foot, head, 0.012, 1, [Color(0.06, 0.11, 0.02), Color(0.14, 0.24, 0.04)])
		var turn := Basis(Quaternion(Vector3.UP, (Vector3.UP + 0.7 * _anywhere()).normalized()))
		for petal: int in 6:
			mesh.vertex(head, Vector3.UP, Color(0.8, 0.5, 0.03))
			for edge: float in [0.0, 0.8]:
				var rim: Vector3 = Vector3(0.034, 0.008, 0.0).rotated(
					Vector3.UP, (petal + edge) * TAU / 6.0
				)
				mesh.vertex(head + turn * rim, Vector3.UP, PETALS[flower % 3 >> 1])
	return mesh


## Builds a boulder of about a metre's radius: a ball with slices cut off it.
func _rock(segments: int) -> Sculpture:
	var ball := SphereMesh.new()
	ball.radial_segments = segments
	ball.rings = segments * 2 / 3
	var corners: PackedVector3Array = ball.get_faces()
	var mesh := Sculpture.new()
	for first: int in range(0, corners.size(), 3):
		var facing: Vector3 = corners[first] + corners[first + 1] + corners[first + 2]
		var axis: int = facing.abs().max_axis_index()
		for corner: Vector3 in corners.slice(first, first + 3):
			var way: Vector3 = corner.normalized()
			var point: Vector3 = _rock_point(way)
			var step: Vector3 = way.cross(Vector3(0.3, 0.5, 0.8)).normalized() * 2.0 / segments
			var sides: Array[Vector3] = []
			for offset: Vector3 in [step, way.cross(step)]:
				sides.append(_rock_point(way + offset) - _rock_point(way - offset))
			var uv := Vector2(point.z if axis == 0 else point.x, point.z if axis == 1 else -point.y)
			var light: float = clampf(0.75 + 0.5 * point.y, 0.5, 1.0)
			mesh.vertex(point, sides[0].cross(sides[1]), Color(light, light, light), 0.22 * uv)
	return mesh


func _rock_point(way: Vector3) -> Vector3:
	var radius: float = 1.25
	for cut: int in 22:
		var rise: float = 1.0 - (cut + 0.5) / 11.0
		var normal: Vector3 = _compass(cut * 1.03) * sqrt(1.0 - rise * rise) + Vector3.UP * rise
		var facing: float = maxf(normal.dot(way.normalized()), 0.01)
		radius = minf(radius, (0.88 + 0.13 * sin(cut * cut * 1.3)) / facing)
	return way.normalized() * radius * Vector3(1.15, 0.75, 0.9) + Vector3.UP * 0.15
