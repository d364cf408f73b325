extends "res://eval/volume_driver.gd"
## Carves the park or the room at random, and checks after each cut that its colliders match its
## cells.

const CUTS: int = 40
const RAYS: int = 50

var _random: RandomNumberGenerator = RandomNumberGenerator.new()


func _run() -> void:
	await open_scene()
	_random.seed = 1
	await capture()
	var frames: PackedFloat64Array = []
	var wrong: int = 0
	var uploaded: int = QuarryInspector.get_atlas_stats().uploaded_bytes
	var count: int = volume.model.get_used_cells().size()
	for cut: int in CUTS:
		var start: int = Time.get_ticks_usec()
		click(_random_pixel())
		await RenderingServer.frame_post_draw
		frames.append((Time.get_ticks_usec() - start) / 1000.0)
		await physics_frame
		for ray: int in RAYS:
			wrong += int(not _rays_agree(_random_pixel()))
	report.frame_msec = summarise(frames)
	report.uploaded_bytes = QuarryInspector.get_atlas_stats().uploaded_bytes - uploaded
	report.carved_cells = count - volume.model.get_used_cells().size()
	check("the clicks carve", report.carved_cells > 100 * CUTS / 4.0, report.carved_cells)
	check("physics rays end where the volume's do", wrong <= CUTS * RAYS / 200.0, wrong)
	await save_picture("carved")


func _random_pixel() -> Vector2:
	return (
		Vector2(root.size) * Vector2(_random.randf_range(0.1, 0.9), _random.randf_range(0.1, 0.9))
	)


## Returns whether a physics ray and the volume's own ray hit the same point. A ray that grazes an
## edge may not.
func _rays_agree(pixel: Vector2) -> bool:
	var from: Vector3 = camera.project_ray_origin(pixel)
	var to: Vector3 = from + camera.project_ray_normal(pixel) * 100.0
	var query: PhysicsRayQueryParameters3D = PhysicsRayQueryParameters3D.create(from, to)
	var solid: Dictionary = root.world_3d.direct_space_state.intersect_ray(query)
	if solid and solid.collider != volume:
		return true
	var cell: Dictionary = cast(pixel)
	return (solid.get("position", to) as Vector3).distance_to(cell.get("position", to)) < 0.01
