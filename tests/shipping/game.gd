extends Node3D
## Runs the level as a game, from the editor or exported, and checks it. Prints whether its edit
## from an earlier run was saved.

const Snapshot = preload("snapshot.gd")
const HeightMaps = preload("height_maps.gd")
const Models = preload("models.gd")
## A cell far from everything that was sculpted.
const HOLE = Vector3i(2000, -90, 0)


func _ready():
	var world = $World
	var expected = Snapshot.read()
	$Camera3D.look_at_from_position(expected.spot + Vector3(0, 16, 8), expected.spot)
	await world.settled
	await get_tree().physics_frame
	var checks = {
		cells = Snapshot.cells_around(world, expected.spot) == expected.cells,
		collision =
		(
			Snapshot.heights_around(world, expected.spot) == expected.heights
			and not null in expected.heights
		),
		height_maps = HeightMaps.are_intact(),
		models = await Models.are_intact(self),
	}
	if DisplayServer.get_name() != "headless":
		await RenderingServer.frame_post_draw
		var image = get_viewport().get_texture().get_image()
		image.save_png(OS.get_environment("QUARRY_PICTURES").path_join("game.png"))
		image.resize(1, 1, Image.INTERPOLATE_LANCZOS)
		# The sky is magenta, and unlit ground is black.
		checks.terrain = image.get_pixel(0, 0).g > image.get_pixel(0, 0).b + 0.05
	if not OS.has_feature("editor"):
		checks.pack = (
			ResourceLoader.exists("res://addons/quarry/shaders/terrain.gdshader")
			and not ResourceLoader.exists("res://addons/quarry/editor/tools.gd")
			and not FileAccess.file_exists("res://drafts/red.quarry")
			and not FileAccess.file_exists("res://typed.vox")
		)
	if checks.values().has(false):
		push_error("The game is wrong: %s" % checks)
	print("the hole is ", "new" if world.get_voxel(HOLE) else "saved")
	world.set_voxel(HOLE, 0)
	get_tree().quit()
