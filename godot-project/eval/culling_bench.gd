extends "res://eval/driver.gd"
## Draws the built-in world with cave culling and without from `--poses=N` random poses, half of
## them in caves, and compares the pixels and the draw calls. `--style=smooth` picks that style.
## With `--plain` the world without culling has no LOD either, and only draw calls are compared.

const SEED: int = 20260911
const SIZE := Vector2i(320, 180)
const TOLERANCE: float = 16.0 / 255.0
## Where three faces meet, the order of drawing can give a pixel a colour that none beside it has.
const MAX_TIED_PIXELS: int = 1
const DRAW_CALLS := Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME

var _viewports: Array[SubViewport] = []
var _worlds: Array[VoxelWorld] = []
var _rng := RandomNumberGenerator.new()


func _run() -> void:
	_rng.seed = SEED
	var is_plain: bool = OS.get_cmdline_user_args().has("--plain")
	_add_view(true, 128.0)
	_add_view(false, 0.0 if is_plain else 128.0)
	var calls: Dictionary = {outdoors = [0, 0], under_ground = [0, 0]}
	var poses: int = option("poses", "50").to_int()
	var differences: Array[int] = []
	for index: int in poses:
		var place: String = calls.keys()[index % 2]
		var pictures: Array[Image] = await _draw(_random_pose(place == "under_ground"))
		for side: int in 2:
			for type: Viewport.RenderInfoType in [
				Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_TYPE_SHADOW
			]:
				calls[place][side] += _viewports[side].get_render_info(type, DRAW_CALLS)
		differences.append(0 if is_plain else _count_differences(pictures, index))
	for place: String in calls:
		report[place] = {
			culled = calls[place][0] * 2.0 / poses, whole = calls[place][1] * 2.0 / poses
		}
	report.poses = poses
	report.different_pixels = differences
	if not is_plain:
		check("every picture is the same", differences.max() <= MAX_TIED_PIXELS, differences)


func _add_view(culls: bool, lod_distance: float) -> void:
	var viewport := SubViewport.new()
	viewport.size = SIZE
	viewport.own_world_3d = true
	viewport.positional_shadow_atlas_size = 0
	viewport.render_target_update_mode = SubViewport.UPDATE_DISABLED
	root.add_child(viewport)
	var camera := Camera3D.new()
	camera.environment = preload("res://eval/gap_finder.gd").magenta_sky()
	camera.environment.ambient_light_energy = 0.4
	viewport.add_child(camera)
	var sun := DirectionalLight3D.new()
	sun.rotation_degrees = Vector3(-55.0, 30.0, 0.0)
	sun.shadow_enabled = true
	viewport.add_child(sun)
	var world := VoxelWorld.new()
	world.seed = SEED
	world.style = (
		VoxelWorld.STYLE_SMOOTH if option("style") == "smooth" else VoxelWorld.STYLE_BLOCKY
	)
	world.cave_culling = culls
	world.lod_distance = lod_distance
	world.collision_enabled = false
	world.frame_budget_ms = 50.0
	viewport.add_child(world)
	_viewports.append(viewport)
	_worlds.append(world)


func _random_pose(is_in_cave: bool) -> Transform3D:
	var turn := Vector3(_rng.randf_range(-0.5, 0.2), _rng.randf() * TAU, 0.0)
	var eye: Vector3 = Vector3.INF
	while not eye.is_finite():
		var place := Vector3(_rng.randf_range(-90.0, 90.0), 0.0, _rng.randf_range(-90.0, 90.0))
		var surface: Vector3 = _worlds[0].get_surface_point(place)
		var deep: Vector3 = surface + Vector3.DOWN * _rng.randf_range(20.0, 100.0)
		if not is_in_cave:
			eye = surface + Vector3.UP * _rng.randf_range(1.7, 30.0)
		elif deep.y > -90.0 and _is_roomy(_worlds[0].global_to_map(deep)):
			eye = deep
	return Transform3D(Basis.from_euler(turn), eye)


func _is_roomy(cell: Vector3i) -> bool:
	return _worlds[0].get_voxels(cell - Vector3i.ONE, Vector3i.ONE * 3).count(0) == 27


func _draw(pose: Transform3D) -> Array[Image]:
	for viewport: SubViewport in _viewports:
		viewport.get_camera_3d().transform = pose
	await process_frame
	await process_frame
	for world: VoxelWorld in _worlds:
		await settle(world)
	for viewport: SubViewport in _viewports:
		viewport.render_target_update_mode = SubViewport.UPDATE_ONCE
	await RenderingServer.frame_post_draw
	return [_viewports[0].get_texture().get_image(), _viewports[1].get_texture().get_image()]


## Counts the pixels that differ, and saves the pictures if any do.
func _count_differences(pictures: Array[Image], pose: int) -> int:
	if pictures[0].get_data() == pictures[1].get_data():
		return 0
	var count: int = 0
	for y: int in SIZE.y:
		for x: int in SIZE.x:
			var color: Color = pictures[0].get_pixel(x, y)
			count += int(not _is_near(color, pictures[1], Vector2i(x, y)))
	if count == 0:
		return 0
	pictures[0].save_png(output_path("%d_culled.png" % pose))
	pictures[1].save_png(output_path("%d_whole.png" % pose))
	return count


## Returns whether a picture has a colour at a pixel or beside it. Where two meshes meet, either may
## win a pixel, by the order in which the engine happens to draw them.
func _is_near(color: Color, picture: Image, pixel: Vector2i) -> bool:
	for step: Vector2i in [
		Vector2i.ZERO, Vector2i.LEFT, Vector2i.RIGHT, Vector2i.UP, Vector2i.DOWN
	]:
		var other: Color = picture.get_pixelv(
			(pixel + step).clamp(Vector2i.ZERO, SIZE - Vector2i.ONE)
		)
		if Vector3(color.r - other.r, color.g - other.g, color.b - other.b).length() < TOLERANCE:
			return true
	return false
