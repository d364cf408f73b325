extends "res://eval/volume_driver.gd"
## Takes screenshots of the park or the room. Compares the ray-marched volume with a mesh, and glass
## with a calculated colour.

## A pixel counts as different if any channel differs by more than this, out of 255.
const TOLERANCE: int = 8
const MAX_DIFFERENT_FRACTION: float = 0.005


func _run() -> void:
	await open_scene()
	await save_picture(option("scene"))
	var original: VoxelModel = volume.model
	var pixel: Vector2 = Vector2(root.size) * Vector2(0.7, 0.5)
	var cell: Vector3i = cast(pixel).cell
	click(pixel)
	check(
		"a click carves a copy", volume.model.get_voxel(cell) == 0 and original.get_voxel(cell) > 0
	)
	await save_picture("carved")
	press(KEY_R)
	check("R restores the model", volume.model == original)
	if current_scene.has_node("Balls"):
		press(KEY_B)
		check("B throws a ball", current_scene.get_node("Balls").get_child_count() == 7)
	paused = true
	await _compare_with_mesh()
	paused = false
	await _check_glass()


## Compares the volume with a mesh of its model. Glass is made opaque in both, since a mesh has no
## thickness to tint by.
func _compare_with_mesh() -> void:
	volume.model = volume.model.duplicate()
	for index: int in range(1, 256):
		if volume.model.get_kind(index) == VoxelModel.KIND_GLASS:
			volume.model.set_kind(index, VoxelModel.KIND_DIFFUSE)
	var marched: Image = await capture()
	var mesh: MeshInstance3D = MeshInstance3D.new()
	mesh.mesh = QuarryInspector.create_mesh(volume.model, volume.voxel_size)
	volume.add_sibling(mesh)
	# Hide only the volume's boxes, so that its lights stay on.
	for box: MeshInstance3D in volume.find_children("*", "MeshInstance3D", false, false):
		box.hide()
	var meshed: Image = await capture()
	marched.save_png(output_path("volume.png"))
	meshed.save_png(output_path("mesh.png"))
	report.different_pixels = _different_fraction(marched, meshed)
	print("  %.3f%% of pixels differ from the mesh's" % (100.0 * report.different_pixels))
	# In the Compatibility renderer a volume receives no shadows, so the images differ.
	if report.renderer != "gl_compatibility":
		check("it looks as a mesh does", report.different_pixels < MAX_DIFFERENT_FRACTION)


func _different_fraction(first: Image, second: Image) -> float:
	first.convert(Image.FORMAT_RGB8)
	second.convert(Image.FORMAT_RGB8)
	var own: PackedByteArray = first.get_data()
	var other: PackedByteArray = second.get_data()
	var count: int = 0
	for at: int in range(0, own.size(), 3):
		var red: int = absi(own[at] - other[at])
		var green: int = absi(own[at + 1] - other[at + 1])
		count += int(maxi(maxi(red, green), absi(own[at + 2] - other[at + 2])) > TOLERANCE)
	return 3.0 * count / own.size()


## Checks the colour of a plain background seen at 45 degrees through three cells of glass.
func _check_glass() -> void:
	var tint: Color = Color8(240, 200, 120)
	var behind: Color = Color(0.9, 0.8, 1.0)
	var pane: VoxelModel = VoxelModel.create(Vector3i(40, 40, 3))
	pane.set_color(1, tint)
	pane.set_kind(1, VoxelModel.KIND_GLASS, 0.5)
	for at: int in 40 * 40 * 3:
		@warning_ignore("integer_division")
		pane.set_voxel(Vector3i(at % 40, at / 40 % 40, at / 1600), 1)
	volume = VoxelVolume.new()
	volume.model = pane
	volume.position = Vector3(0, -2, -5)
	volume.rotation.y = PI / 4.0
	camera = Camera3D.new()
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = behind
	camera.add_child(volume)
	unload_current_scene()
	root.add_child(camera)
	var image: Image = await capture()
	var seen: Color = image.get_pixelv(Vector2(image.get_size()) / 2.0)
	var expected: Color = behind.srgb_to_linear()
	for channel: int in 3:
		expected[channel] *= pow(tint.srgb_to_linear()[channel], 0.5 * 3.0 * sqrt(2.0))
	expected = expected.linear_to_srgb()
	report.glass = {seen = seen.to_html(false), calculated = expected.to_html(false)}
	var error: Color = seen - expected
	check(
		"glass has the calculated colour",
		Vector3(error.r, error.g, error.b).length() < 0.04,
		report.glass
	)
	camera.free()
