extends SceneTree
## Records the fixtures that pin a release, with that release's addon in `tests/addons/`:
##
##     godot --headless --path tests --script res://release/record.gd -- COMMIT
##
## They go to `fixtures/release_COMMIT/`, which must not exist. Never record a release again.

const Api = preload("res://release/api.gd")
const Edits = preload("res://release/edits.gd")
const Facts = preload("res://release/facts.gd")
const Release = preload("res://release/release.gd")
const Specimens = preload("res://release/specimens.gd")

const SHADERS = "res://addons/quarry/shaders/"
const SHADER_HEAD = 'shader_type spatial;\n\n#include "%smodel.gdshaderinc"\n\n' % SHADERS
const SAMPLER = """VoxelBrick own_brick(ivec3 cell, int wanted) {
	VoxelBrick brick = voxel_brick(cell, wanted);
	return VoxelBrick(brick.side, brick.low, brick.high, brick.flags, brick.block);
}

int own_cell(VoxelBrick brick, ivec3 cell) {
	return voxel_cell(brick, cell);
}

#define VOXEL_BRICK own_brick
#define VOXEL_CELL own_cell
#include "%svolume.gdshaderinc"
"""

var _release


func _initialize():
	await process_frame
	var arguments = OS.get_cmdline_user_args()
	var folder = "res://fixtures/release_" + "".join(arguments)
	if arguments.size() != 1 or DirAccess.make_dir_absolute(folder) != OK:
		printerr("Give one argument: the commit of a release that has no fixtures yet.")
		quit(1)
		return
	_release = Release.new(folder, root)
	_write_facts("api", Api.describe())
	_record_shaders()
	_record_scene_and_resources()
	_write_facts("generated", _release.describe_generated())
	_record_edits()
	await _record_worlds()
	_record_pending_collapse()
	print("Recorded ", folder)
	quit()


## Writes shaders as a user would. The copy of `volume.gdshaderinc` uses every public name.
func _record_shaders():
	var fragment = FileAccess.get_file_as_string(SHADERS + "volume.gdshaderinc")
	fragment = fragment.replace('#include "', '#include "' + SHADERS)
	fragment = RegEx.create_from_string("(?m)^\\s*//.*\\n").sub(fragment, "", true)
	_write_text("custom_sampler.gdshader", SHADER_HEAD + SAMPLER % SHADERS)
	_write_text("custom_fragment.gdshader", SHADER_HEAD + fragment)
	_write_text(
		"custom_textured.gdshader", SHADER_HEAD + "#define VOXEL_TEXTURES\n" + SAMPLER % SHADERS
	)
	_write_facts("shaders", _release.describe_shaders())


## The facts come from the objects before they are saved, so they also show a loss in saving.
func _record_scene_and_resources():
	var scene = Specimens.make_scene()
	var packed = PackedScene.new()
	packed.pack(scene)
	for file_name in Release.SCENE_FILES:
		ResourceSaver.save(packed, _release.path(file_name))
	_write_facts("scene", Facts.of_value("scene", scene))
	scene.free()
	var facts = {}
	for resource_name in Release.RESOURCE_NAMES:
		var resource = Callable(Specimens, "make_" + resource_name).call()
		facts.merge(Facts.of_value(resource_name, resource))
		for extension in [".tres", ".res"]:
			ResourceSaver.save(resource, _release.path(resource_name + extension))
	_write_facts("resources", facts)


func _record_edits():
	var source = _release.add_world({recipe = VoxelRecipe.create_flat(0)})
	source.fill_sphere(Vector3(1.2, 0.4, 0.7), 1.9, source.find_type(&"dirt"))
	source.strike(Vector3i(1, 1, 0), 0.37)
	_write_bytes("brush.bin", source.export_region(Vector3i(0, -1, 0), Vector3i(4, 4, 3)))
	source.free()

	var stored = ConfigFile.new()
	var turned = Basis.from_euler(Vector3(0.3, 0.7, -0.2)).scaled(Vector3.ONE * 1.5)
	var moved = {transform = Transform3D(turned, Vector3(5.25, -3.5, 11.0)), voxel_size = 0.4}
	var mirrored = {transform = Transform3D.IDENTITY.scaled(Vector3(-2, 2, 2))}
	var sections = {
		blocky = {style = VoxelWorld.STYLE_BLOCKY},
		blocky_turned = moved.merged({style = VoxelWorld.STYLE_BLOCKY}),
		smooth_turned = moved.merged({style = VoxelWorld.STYLE_SMOOTH}),
		smooth_mirrored = mirrored.merged({style = VoxelWorld.STYLE_SMOOTH}),
		large_brushes = moved.merged({style = VoxelWorld.STYLE_SMOOTH}),
	}
	for section in sections:
		var world = _release.add_world(sections[section])
		var edits = Edits.new(world, section.hash())
		var calls = edits.make_large_calls() if "large" in section else edits.make_small_calls(4)
		stored.set_value(section, "properties", sections[section])
		for index in calls.size():
			stored.set_value(section, "call_%d" % index, calls[index])
		world.free()
	stored.save(_release.path("edits.cfg"))
	_write_facts("edits", _release.describe_edits())


## The facts come from the worlds before they are closed, so they also show a loss in saving.
func _record_worlds():
	var camera = Camera3D.new()
	# From this high, distant terrain is wanted and no chunk is.
	camera.position.y = 2000.0
	root.add_child(camera)
	var bounded = {world_size = Vector2i(200, 160), min_height = -40, max_height = 64}
	var definition = bounded.merged({recipe = Specimens.make_recipe(), far_distance = 300.0})

	var world = _create_world("edited.quarry", definition.merged({seed = -77}))
	_edit(world, 1)
	_write_bytes("region.bin", world.export_region(Edits.SITE_FROM, Edits.SITE_SIZE))
	var facts = Release.describe_world("edited", world)
	await _close_when_settled(world)

	world = _create_world("base.quarry", bounded.merged({seed = 12, far_distance = 300.0}))
	_edit(world, 2)
	facts.merge(Release.describe_world("base", world))
	await _close_when_settled(world)

	world = _create_world("player.quarry", {base_path = _release.copy_of("base.quarry")})
	# These stay in one chunk, so that the others come from the base.
	world.fill_sphere(Vector3(8, -7, 8), 3.3, world.find_type(&"brick"))
	world.carve_sphere(Vector3(9, -5, 7), 1.8)
	world.strike(Vector3i(8, -9, 8), 1.5)
	facts.merge(Release.describe_world("player", world))
	world.free()
	_write_facts("worlds", facts)
	_write_facts("region", _release.describe_region())

	var small = {
		world_size = Vector2i(64, 64), min_height = -8, max_height = 32, far_distance = 300.0
	}
	await _close_when_settled(
		_create_world("script_tiles.quarry", small.merged(Release.scripted_properties()))
	)


func _record_pending_collapse():
	var properties = {recipe = VoxelRecipe.create_flat(0), collapse_enabled = true}
	var world = _create_world("collapse.quarry", properties)
	world.fill_box(Release.FLOATING_BLOCK, world.find_type(&"brick"))
	world.free()


func _create_world(file_name, properties):
	var file = ProjectSettings.globalize_path(_release.path(file_name))
	return _release.add_world(properties.merged({save_path = file}))


func _edit(world, rng_seed):
	var assets = _release.edit_assets()
	for call in Edits.new(world, rng_seed).make_small_calls(3):
		Edits.apply(world, call, assets)


func _close_when_settled(world):
	while not world.is_settled():
		await process_frame
	world.free()


func _write_facts(topic, facts):
	_write_text(topic + ".json", JSON.stringify(facts, "\t", false) + "\n")


func _write_text(file_name, text):
	_write_bytes(file_name, text.to_utf8_buffer())


func _write_bytes(file_name, bytes):
	FileAccess.open(_release.path(file_name), FileAccess.WRITE).store_buffer(bytes)
