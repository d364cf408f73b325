extends "res://disk_case.gd"
## Tests loading, editing and storing models.

const Vox = preload("res://fixtures/vox.gd")


func _cells(model):
	var cells = {}
	for cell in model.get_used_cells():
		cells[cell] = model.get_voxel(cell)
	return cells


func test_a_file_is_cropped_upright_and_has_its_colours():
	var colors = {1: Color8(10, 20, 30), 255: Color8(128, 128, 128)}
	var model = VoxelModel.load_vox(Vox.write(path("a b é.VOX"), Vox.encode([Vox.ARMS], colors)))
	expect_eq(model.get_size(), Vector3i(3, 7, 5))
	var arms = {
		Vector3i(0, 0, 4): 255, Vector3i(2, 0, 4): 1, Vector3i(0, 0, 0): 2, Vector3i(0, 6, 4): 3
	}
	expect_eq(_cells(model), arms)
	expect_eq([model.get_color(1), model.get_color(255)], colors.values())
	model = VoxelModel.load_vox(Vox.write(path("plain.vox"), Vox.encode([Vox.ARMS])))
	expect_eq([model.get_color(1), model.get_color(255)], [Color.WHITE, Color8(17, 17, 17)])


func test_a_bad_file_gets_one_error_with_its_name_and_the_cause():
	var causes = {
		path("missing.vox"): "there is no such file",
		path(""): "there is no such file",
		Vox.write(path("empty.vox"), []): "it is not a MagicaVoxel file",
		Vox.write(path("cut.vox"), Vox.encode([Vox.ARMS]).slice(0, -1)): "it is cut off",
		"res://fixtures/none.vox": "there is no such file",
	}
	for file in causes:
		expect_eq(VoxelModel.load_vox(file), null)
		expect_error('"%s" cannot be read, since %s' % [file, causes[file]])


func test_frames_are_read_and_set_apart():
	var bytes = Vox.encode([{Vector3i(1, 1, 1): 1}, {Vector3i(3, 1, 1): 2}])
	var model = VoxelModel.load_vox(Vox.write(path("frames.vox"), bytes))
	model.frame = 1
	model.set_voxel(Vector3i(1, 0, 0), 9)
	model.frame = 2
	expect_error("frame is 2, and must be from 0 to 1")
	expect_eq([model.frame_count, _cells(model)], [2, {Vector3i(1, 0, 0): 9, Vector3i(2, 0, 0): 2}])
	model.frame = 0
	expect_eq(_cells(model), {Vector3i.ZERO: 1})


func test_it_is_saved_duplicated_and_loaded_on_a_thread():
	var model = VoxelModel.load_vox(Vox.write(path("a.vox"), Vox.encode([Vox.ARMS, Vox.ARMS])))
	var types: Dictionary[int, StringName] = {1: &"brick"}
	model.types = types
	model.frame = 1
	model.set_voxel(Vector3i.ONE, 7)
	model.set_color(7, Color.RED)
	model.set_kind(7, VoxelModel.KIND_EMISSIVE, 3.0)
	var copies = [model.duplicate()]
	for file in [path("a.tres"), path("a.res")]:
		ResourceSaver.save(model, file)
		ResourceLoader.load_threaded_request(file)
		copies.append(ResourceLoader.load_threaded_get(file))
	var cells = _cells(model)
	model.set_voxel(Vector3i.ONE, 0)
	for copy in copies:
		expect_eq([_cells(copy), copy.frame, copy.types], [cells, 1, {1: &"brick"}])
		expect_eq([copy.get_color(7), copy.get_kind(7)], [Color.RED, VoxelModel.KIND_EMISSIVE])


func test_bad_arguments_change_nothing():
	var model = new_model(Vector3i.ONE * 2)
	var before = model._data
	var calls = {
		"outside the size": model.set_voxel.bind(Vector3i(2, 0, 0), 1),
		"index is 256": model.set_voxel.bind(Vector3i.ZERO, 256),
		"index is 0": model.set_color.bind(0, Color.RED),
		"color is NaN": model.set_color.bind(1, Color(NAN, 0, 0)),
		"index is -1": model.get_kind.bind(-1),
		"kind is 4": model.set_kind.bind(1, 4),
		"strength is 2": model.set_kind.bind(1, VoxelModel.KIND_GLASS, 2.0),
		"cut off": model.set.bind("_data", before.slice(0, -1)),
		"must not be negative": func(): VoxelModel.create(Vector3i(1, -1, 1)),
		"cells along a side": func(): VoxelModel.create(Vector3i.MAX),
	}
	for cause in calls:
		calls[cause].call()
		expect_error(cause)
	expect_eq([model._data, model.get_voxel(Vector3i.MIN)], [before, 0])


func test_a_handler_of_changed_may_edit_it():
	var model = new_model(Vector3i(2, 1, 1))
	model.changed.connect(func(): model.set_voxel(Vector3i.RIGHT, 5), CONNECT_ONE_SHOT)
	var volume = add_volume(model)
	model.set_voxel(Vector3i.ZERO, 2)
	expect_eq(_cells(model).values(), [2, 5])
	volume.carve_sphere(Vector3.RIGHT, 0.8)
	var seen = []
	volume.model.changed.connect(
		func(): seen.append(volume.intersect_ray(Vector3(-9, 0.5, 0), Vector3(9, 0.5, 0)))
	)
	volume.carve_sphere(Vector3.LEFT, 0.8)
	expect_eq(seen, [{}])
