extends "res://test_case.gd"
## Holds this build to each release in `fixtures/release_*/`, which `release/record.gd` recorded.
##
## A failure here breaks users' scripts, scenes or saves. Fix the code, never the fixtures.

const Api = preload("res://release/api.gd")
const Facts = preload("res://release/facts.gd")
const Release = preload("res://release/release.gd")

const MAX_MESSAGES = 10

var _releases = []


func _ready():
	for folder in DirAccess.get_directories_at("res://fixtures"):
		if folder.begins_with("release_"):
			_releases.append(Release.new("res://fixtures/" + folder, self))


func test_the_public_api_is_kept():
	var current = Api.describe()
	for release in _releases:
		_expect_facts(release, "api", current)


func test_only_optional_arguments_may_be_added_to_a_method():
	var methods = ClassDB.class_get_method_list("VoxelWorld", true)
	var method = methods.filter(func(it): return it.name == "strike")[0]
	var before = Api.of_method("strike()", method)
	method.args.append(method.args[-1])
	method.default_args.append(method.default_args[-1])
	var with_optional = Api.of_method("strike()", method)
	expect_eq(Facts.compare(before, with_optional), [])
	expect_eq(Facts.compare(with_optional, before).size(), 1)
	method.default_args.pop_front()
	expect("requires" in Facts.compare(before, Api.of_method("strike()", method))[0])


func test_a_range_may_widen_but_not_narrow():
	var narrow = {"spacing hint": "3,1024,exp"}
	var wide = {"spacing hint": "1,8192,exp"}
	expect_eq([Facts.compare(narrow, wide).size(), Facts.compare(wide, narrow).size()], [0, 1])


func test_shaders_that_use_the_public_includes_compile_and_keep_their_uniforms():
	for release in _releases:
		_expect_facts(release, "shaders", release.describe_shaders())


func test_saved_scenes_load_with_every_value():
	for release in _releases:
		for file_name in Release.SCENE_FILES:
			_expect_facts(release, "scene", release.describe_scene(file_name), file_name)


func test_saved_resources_load_with_every_value():
	for release in _releases:
		for extension in ["tres", "res"]:
			_expect_facts(release, "resources", release.describe_resources(extension), extension)


func test_seeds_give_the_same_cells():
	for release in _releases:
		_expect_facts(release, "generated", release.describe_generated())


func test_edits_give_the_same_cells_and_results():
	for release in _releases:
		_expect_facts(release, "edits", release.describe_edits())


func test_an_exported_region_imports_and_exports_to_the_same_bytes():
	for release in _releases:
		_expect_facts(release, "region", release.describe_region())


func test_saved_worlds_open_with_the_same_cells_and_take_new_edits():
	var cell = Vector3i(30, 30, 30)
	for release in _releases:
		_expect_facts(release, "worlds", release.describe_worlds())
		var properties = {save_path = release.copy_of("edited.quarry")}
		var world = release.add_world(properties)
		world.set_voxel(cell, BRICK)
		world.free()
		_expect_facts(release, "worlds", release.describe_worlds(), "after a save")
		expect_eq(release.add_world(properties).get_voxel(cell), BRICK)


func test_stored_far_tiles_are_loaded_and_not_generated():
	# From this high, distant terrain is wanted and no chunk is.
	add_camera(Vector3(0, 2000, 0))
	for release in _releases:
		var scripted = Release.scripted_properties()
		for files in [
			{save_path = release.copy_of("edited.quarry")},
			{base_path = release.copy_of("base.quarry")},
			scripted.merged({save_path = release.copy_of("script_tiles.quarry")}),
		]:
			var world = release.add_world(files.merged({far_distance = 300.0}))
			await settle(world)
			var runs = QuarryInspector.get_stage_runs(world)
			expect(runs.count(0) == runs.size(), "%s ran stages: %s" % [files, runs])
			expect(world.get_stats().far_triangles > 0, files)
			await expect_settles(world)
			world.free()


func test_a_pending_collapse_check_runs_when_the_world_opens():
	add_camera()
	for release in _releases:
		var file = release.copy_of("collapse.quarry")
		var world = release.add_world({save_path = file, collapse_enabled = true})
		var pieces = []
		world.piece_detached.connect(func(_body, contents): pieces.append(contents))
		await settle(world)
		await frames(1)
		expect_eq(pieces, [{BRICK: Release.FLOATING_BLOCK.get_volume()}])
		expect_eq(world.get_voxel(Vector3i(Release.FLOATING_BLOCK.position)), 0)


func _expect_facts(release, topic, current, variant = ""):
	var recorded = release.recorded(topic)
	var source = ("%s %s" % [release.path(topic + ".json"), variant]).strip_edges()
	expect(not recorded.is_empty(), source + " has no facts")
	var messages = Facts.compare(recorded, current)
	var shown = "\n            ".join(messages.slice(0, MAX_MESSAGES))
	expect(
		messages.is_empty(), "%d differ from %s:\n            %s" % [messages.size(), source, shown]
	)
