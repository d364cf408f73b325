extends "res://disk_case.gd"
## Tests the hooks in `rust/godot/src/entry/`. Each test fails if its hook stops matching gdext.
##
## The hook for the editor's help needs an editor, so the check of the class reference covers it.

const EXTENSION = "res://addons/quarry/quarry.gdextension"
## A game that prints whether scripts can name the inspector.
const GAME = """extends SceneTree
func _initialize():
	var script = GDScript.new()
	script.source_code = "var count = QuarryInspector.count_rids()"
	Engine.print_error_messages = false
	var compiles = script.reload() == OK
	Engine.print_error_messages = true
	print("has addon: %s, has inspector: %s" % [ClassDB.class_exists("VoxelWorld"), compiles])
	quit()
"""


## A stage that calls a Callable for each chunk.
class Custom:
	extends VoxelStageScript

	var work

	func _init(given):
		work = given

	func _generate(_chunk):
		work.call()


func test_every_stage_inherits_the_abstract_stage():
	var stages = Array(ClassDB.get_class_list()).filter(
		func(type): return type.begins_with("VoxelStage") and type != "VoxelStage"
	)
	expect("VoxelStageScript" in stages and "VoxelStageTerrain" in stages, stages)
	for type in stages:
		expect(ClassDB.get_parent_class(type) == &"VoxelStage", type)
		expect(ClassDB.instantiate(type) is VoxelStage, type)
	expect_eq(ClassDB.get_parent_class("VoxelStage"), &"Resource")
	expect(not ClassDB.can_instantiate("VoxelStage"))


## Godot logs an error if a class is unregistered twice, or before the classes that inherit it.
func test_the_stages_are_unregistered_before_their_parent():
	var output = _run_new_project("")
	expect("has addon: true" in output and "ERROR" not in output, output)


func test_arguments_that_are_keywords_in_rust_have_no_underscore():
	var arguments = {}
	for method in ClassDB.class_get_method_list("VoxelWorld", true):
		arguments[method.name] = method.args.map(func(argument): return argument.name)
		for argument in arguments[method.name]:
			expect(not argument.begins_with("_") and not argument.ends_with("_"), method.name)
	expect_eq(arguments.fill_box, ["box", "type"])
	expect_eq(arguments.set_voxel, ["cell", "type", "density", "orientation"])
	var ticked = ClassDB.class_get_signal("VoxelWorld", "cells_ticked")
	expect_eq(ticked.args.map(func(argument): return argument.name), ["type", "cells"])


func test_the_inspector_is_hidden_unless_the_project_asks_for_it():
	var output = _run_new_project("")
	expect("has addon: true, has inspector: false" in output, output)
	output = _run_new_project("[quarry]\nexpose_inspector=true\n")
	expect("has addon: true, has inspector: true" in output, output)


func test_an_untyped_accessor_is_refused_in_a_script_stage():
	var world = add_flat_world({seed = 5})
	_expect_refusal("get_seed", func(): return world.seed)
	_expect_refusal("set_seed", func(): world.seed = 6)
	expect_eq(world.seed, 5)


## GDScript calls a method of a known class through another entry, the pointer call.
func test_a_typed_accessor_is_refused_in_a_script_stage():
	var world: VoxelWorld = add_flat_world({seed = 5})
	_expect_refusal("get_seed", func(): return world.get_seed())
	_expect_refusal("set_seed", func(): world.set_seed(6))
	expect_eq(world.seed, 5)


func test_a_notification_is_refused_in_a_script_stage():
	var world = add_flat_world()
	_expect_refusal("notification", func(): world.notification(NOTIFICATION_APPLICATION_PAUSED))


func test_the_property_list_is_refused_in_a_script_stage():
	var world = add_flat_world()
	_expect_refusal("get_property_list", func(): return world.get_property_list())


func test_a_walker_has_a_velocity_property():
	var properties = ClassDB.class_get_property_list("VoxelWalker", true)
	var velocities = properties.filter(func(property): return property.name == "velocity")
	expect_eq(velocities.map(func(property): return property.type), [TYPE_VECTOR3])
	var walker = add_at(VoxelWalker.new(), Vector3.ZERO)
	walker.velocity = Vector3(1, 2, 3)
	expect_eq(walker.get_velocity(), Vector3(1, 2, 3))
	walker.set_velocity(Vector3.UP)
	expect_eq(walker.velocity, Vector3.UP)
	walker.set("velocity", Vector3i(4, 5, 6))
	walker.set("velocity", "north")
	expect_eq(walker.velocity, Vector3(4, 5, 6))


## Runs `use` in a script stage of another world, and expects the guard to refuse `member`.
func _expect_refusal(member, use):
	var recipe = VoxelRecipe.create_flat(0)
	recipe.stages.append(Custom.new(use))
	add_world({recipe = recipe}).get_voxel(Vector3i.ZERO)
	expect_error("VoxelWorld.%s: a script stage cannot use a world" % member)


## Runs [constant GAME] in a project that has the addon and these settings, and returns its log.
func _run_new_project(settings):
	var extension = ProjectSettings.globalize_path(EXTENSION)
	DirAccess.make_dir_recursive_absolute(path(".godot"))
	write(path(".godot/extension_list.cfg"), extension.to_utf8_buffer())
	write(path("project.godot"), ("config_version=5\n" + settings).to_utf8_buffer())
	write(path("game.gd"), GAME.to_utf8_buffer())
	var output = []
	var arguments = ["--headless", "--path", path(""), "--script", "res://game.gd"]
	OS.execute(OS.get_executable_path(), arguments, output, true)
	return output[0]
