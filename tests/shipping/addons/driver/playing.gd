@tool
extends "editor_case.gd"
## Presses Play twice, with the preview running. The game digs, saves, and finds its hole again.

const Snapshot = preload("res://snapshot.gd")


func run():
	var world = level().get_node("World")
	var spot = Snapshot.find_spot(world)
	await look(spot + Vector3(6, 20, 22), spot)
	await settle(world)
	await select(world)
	await click_button("Fill")
	# Play must save this.
	await drag([pixel_of(world.get_surface_point(spot + Vector3(-12, 0, -2)))])
	var snapshot = {
		spot = spot,
		cells = Snapshot.cells_around(world, spot),
		heights = Snapshot.heights_around(world, spot),
	}
	Snapshot.write(snapshot)
	for visit in 2:
		await press(KEY_F5)
		await until("the game starts", EditorInterface.is_playing_scene)
		await until("the game ends", func(): return not EditorInterface.is_playing_scene())
		await check(
			"the preview is as it was", Snapshot.cells_around(world, spot) == snapshot.cells
		)
