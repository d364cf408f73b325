extends Node3D
## The level as a game: from the editor, and exported. It prints how each visit went.

const Facts = preload("facts.gd")
const Models = preload("models.gd")
## Far from all that was sculpted.
const HOLE = Vector3i(2000, -90, 0)


func _ready():
	var world = $World
	var facts = Facts.read()
	$Camera3D.look_at_from_position(facts.spot + Vector3(0, 16, 8), facts.spot)
	await world.settled
	await get_tree().physics_frame
	var checks = {
		cells = Facts.cells_around(world, facts.spot) == facts.cells,
		collision =
		Facts.heights_around(world, facts.spot) == facts.heights and not null in facts.heights,
		models = await Models.are_whole(self),
	}
	if DisplayServer.get_name() != "headless":
		await RenderingServer.frame_post_draw
		var picture = get_viewport().get_texture().get_image()
		picture.save_png(OS.get_environment("QUARRY_PICTURES").path_join("game.png"))
		picture.resize(1, 1, Image.INTERPOLATE_LANCZOS)
		# The sky is magenta, and unlit ground is black.
		checks.terrain = picture.get_pixel(0, 0).g > picture.get_pixel(0, 0).b + 0.05
	if not OS.has_feature("editor"):
		checks.pack = (
			ResourceLoader.exists("res://addons/quarry/shaders/ground.gdshader")
			and not ResourceLoader.exists("res://addons/quarry/editor/tools.gd")
			and not FileAccess.file_exists("res://drafts/red.quarry")
			and not FileAccess.file_exists("res://typed.vox")
		)
	if checks.values().has(false):
		push_error("The game is wrong: %s" % checks)
	print("the hole is ", "new" if world.get_voxel(HOLE) else "saved")
	world.set_voxel(HOLE, 0)
	get_tree().quit()
