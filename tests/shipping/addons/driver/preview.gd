@tool
extends "editor_case.gd"
## Adds a world to the level, and tests that its preview follows the camera and each property.

const STAGE = """extends VoxelStageScript
func _generate(chunk):
	var types = chunk.get_types()
	types.fill(%d if chunk.from.y == -32 else 0)
	chunk.set_types(types)
"""


func run():
	var world = add(VoxelWorld.new(), "World")
	world.view_distance = 80.0
	await select(world)
	await settle(world)
	await check("a new world is drawn", world.get_stats().meshes > 0)
	await check("from above the ground", camera().global_position.y > 20.0)
	await check("it has no warning", QuarryInspector.get_warnings(world).is_empty())
	await screenshot("new world")

	await look(Vector3(900, -80, 0), Vector3(910, -85, 0))
	await click_button("Under ground")
	await settle(world)
	var eye = camera().global_position
	await check("a buried camera is lifted", eye.y > world.get_surface_point(eye).y, eye)
	var is_ready_at = func(point): return world.is_area_ready(AABB(point, Vector3.ZERO))
	await check(
		"it follows the camera", is_ready_at.call(eye) and not is_ready_at.call(Vector3.ZERO)
	)

	var before = QuarryInspector.hash_meshes(world)
	world.seed = 7
	await settle(world)
	await check("it follows the seed", QuarryInspector.hash_meshes(world) != before)
	await _change_resources(world)
	await _add_script_stage(world)
	world.recipe = null
	world.catalog = null
	world.seed = 0
	await _replace_library(world)


func _change_resources(world):
	await look(Vector3(20, 20, 20), Vector3(20, 0, 15))
	world.recipe = VoxelRecipe.create_flat(-10)
	await settle(world)
	world.recipe.stages[0].base_height += 4.0
	await settle(world)
	await check("it follows a stage", world.get_surface_point(Vector3.ZERO).y == -6.0)
	world.catalog = VoxelCatalog.create_default()
	await settle(world)
	world.catalog.types[1].color = Color.RED
	await settle(world)
	var color = viewport_image().get_pixel(200, 200)
	await check("it follows the catalog", color.r > 3.0 * color.g, color)


func _add_script_stage(world):
	var script = GDScript.new()
	script.source_code = STAGE % 6
	script.reload()
	var stage = VoxelStageScript.new()
	stage.set_script(script)
	world.recipe.stages.append(stage)
	await settle(world)
	var warnings = QuarryInspector.get_warnings(world)
	await check("a script with no @tool gets a warning", "@tool" in "".join(warnings), warnings)
	await check("and bars sculpting", control("Button", "Dig").disabled)

	world.recipe.stages.pop_back()
	script = GDScript.new()
	script.source_code = "@tool\n" + STAGE % 6
	script.reload()
	world.recipe.stages.append(script.new())
	await frames(3)
	await check("one with @tool runs", world.get_voxel(Vector3i.DOWN) == 6)
	await check("on the main thread alone", QuarryInspector.count_threads() == 0)
	script.source_code = "@tool\n" + STAGE % 7
	script.reload(true)
	await settle(world)
	await check("it follows that script's code", world.get_voxel(Vector3i.DOWN) == 7)


func _replace_library(world):
	await frames(1)
	var path = "res://addons/quarry/bin/" + DirAccess.get_files_at("res://addons/quarry/bin")[0]
	DirAccess.copy_absolute(path, path + ".new")
	DirAccess.rename_absolute(path + ".new", path)
	# This is when the editor reloads the extensions that allow it.
	get_tree().root.propagate_notification(NOTIFICATION_APPLICATION_FOCUS_IN)
	await settle(world)
	await check("a new library leaves the preview running", world.get_stats().meshes > 0)
