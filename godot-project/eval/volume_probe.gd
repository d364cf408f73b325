extends "res://eval/volume_driver.gd"
## Takes pictures of the park or the room. It holds the volume against a mesh, and glass against a
## calculated colour.

## A pixel differs if any of its parts does by more than this, out of 255.
const TOLERANCE: int = 8
const MOST_DIFFERENT: float = 0.005


func _run() -> void:
	await open_scene()
	await save_picture(option("scene"))
	var whole: VoxelModel = volume.model
	var pixel: Vector2 = Vector2(root.size) * Vector2(0.7, 0.5)
	var cell: Vector3i = cast(pixel).cell
	click(pixel)
	check("a click carves a copy", volume.model.get_voxel(cell) == 0 and whole.get_voxel(cell) > 0)
	await save_picture("carved")
	press(KEY_R)
	check("R mends it", volume.model == whole)
	if current_scene.has_node("Balls"):
		press(KEY_B)
		check("B throws a ball", current_scene.get_node("Balls").get_child_count() == 7)
	paused = true
	await _compare_with_mesh()
	paused = false
	await _check_glass()


## A mesh has no thickness to tint by, so both show the glass as opaque.
func _compare_with_mesh() -> void:
	volume.model = volume.model.duplicate()
	for index: int in range(1, 256):
		if volume.model.get_kind(index) == VoxelModel.KIND_GLASS:
			volume.model.set_kind(index, VoxelModel.KIND_DIFFUSE)
	var marched: Image = await picture()
	var mesh: MeshInstance3D = MeshInstance3D.new()
	mesh.mesh = QuarryInspector.create_mesh(volume.model, volume.voxel_size)
	volume.add_sibling(mesh)
	# Its lights stay.
	for box: MeshInstance3D in volume.find_children("*", "MeshInstance3D", false, false):
		box.hide()
	var meshed: Image = await picture()
	marched.save_png(output_path("volume.png"))
	meshed.save_png(output_path("mesh.png"))
	report.different_pixels = _share_that_differs(marched, meshed)
	print("  %.3f%% of pixels differ from the mesh's" % (100.0 * report.different_pixels))
	# There a volume receives no shadows.
	if report.renderer != "gl_compatibility":
		check("it looks as a mesh does", report.different_pixels < MOST_DIFFERENT)


func _share_that_differs(first: Image, second: Image) -> float:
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


## Looks at a plain background through three cells of glass, at a slant.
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
	var image: Image = await picture()
	var seen: Color = image.get_pixelv(Vector2(image.get_size()) / 2.0)
	var expected: Color = behind.srgb_to_linear()
	for part: int in 3:
		expected[part] *= pow(tint.srgb_to_linear()[part], 0.5 * 3.0 * sqrt(2.0))
	expected = expected.linear_to_srgb()
	report.glass = {seen = seen.to_html(false), calculated = expected.to_html(false)}
	var error: Color = seen - expected
	check(
		"glass has the calculated colour",
		Vector3(error.r, error.g, error.b).length() < 0.04,
		report.glass
	)
	camera.free()
