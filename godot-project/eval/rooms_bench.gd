extends "res://eval/driver.gd"
## For `bench model`: the steps that rays take in the demo's room, and frames of 64 rooms.

const VIEWS: int = 8
const FRAMES: int = 7
const EYE: Vector3 = Vector3(1.0, 1.5, 1.8)

var _model: VoxelModel = VoxelModel.load_vox("res://demo/room/room.vox")
var _camera: Camera3D = Camera3D.new()


func _run() -> void:
	root.msaa_3d = Viewport.MSAA_DISABLED
	DisplayServer.window_set_vsync_mode(DisplayServer.VSYNC_DISABLED)
	root.add_child(_camera)
	report.resolution = "%d x %d" % [root.size.x, root.size.y]
	await _count_steps()
	await _time_rooms()


func _add_room(place: Vector3) -> VoxelVolume:
	var room: VoxelVolume = VoxelVolume.new()
	room.model = _model
	room.voxel_size = 0.0625
	room.position = place
	root.add_child(room)
	return room


## From where the demo starts, looking all around.
func _count_steps() -> void:
	var room: VoxelVolume = _add_room(Vector3.ZERO)
	var material: ShaderMaterial = ShaderMaterial.new()
	material.shader = load("res://eval/steps.gdshader")
	room.material_override = material
	await process_frame
	for box: MeshInstance3D in room.find_children("*", "MeshInstance3D", false, false):
		box.visible = box.material_override == material
	_camera.position = EYE
	for key: String in ["steps_with_bricks", "steps_with_cells"]:
		material.set_shader_parameter("uses_bricks", key == "steps_with_bricks")
		var sum: Vector3 = Vector3.ZERO
		for view: int in VIEWS:
			_camera.rotation = Vector3(-0.1, TAU * view / VIEWS, 0.0)
			sum += await _mean_levels() / VIEWS
		report[key] = sum.x + 16.0 * sum.y
		check("%s meet the same cells" % key, sum.z > 14.99, sum.z)
	room.free()


func _mean_levels() -> Vector3:
	for frame: int in 2:
		await RenderingServer.frame_post_draw
	var image: Image = root.get_texture().get_image()
	var sum: Vector3i = Vector3i.ZERO
	var count: int = 0
	for y: int in range(0, image.get_height(), 4):
		for x: int in range(0, image.get_width(), 4):
			var color: Color = image.get_pixel(x, y) * 15.0
			sum += Vector3i(roundi(color.r), roundi(color.g), roundi(color.b))
			count += 1
	return Vector3(sum) / count


## Eight by eight, with their lights, under a sun that has shadows.
func _time_rooms() -> void:
	var sun: DirectionalLight3D = DirectionalLight3D.new()
	sun.rotation = Vector3(-0.9, 0.5, 0.0)
	sun.shadow_enabled = true
	root.add_child(sun)
	for at: int in 64:
		_add_room(Vector3(at % 8 * -8.0, 0.0, floorf(at / 8.0) * -7.0))
	report.texture_bytes = QuarryInspector.get_atlas_stats().bytes
	_camera.look_at_from_position(Vector3(-28, 26, 14), Vector3(-28, 0, -20))
	report.above_msec = await _time_frames("above")
	_camera.look_at_from_position(EYE, Vector3(0.0, 1.3, 0.0))
	report.inside_msec = await _time_frames("inside")


func _time_frames(title: String) -> float:
	await save_picture(title)
	var samples: PackedFloat64Array = []
	for frame: int in FRAMES + 1:
		var start: int = Time.get_ticks_usec()
		await RenderingServer.frame_post_draw
		samples.append((Time.get_ticks_usec() - start) / 1000.0)
	return percentile(samples.slice(1), 0.5)
