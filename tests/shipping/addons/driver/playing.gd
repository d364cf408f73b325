@tool
extends "hands.gd"
## Presses Play twice, with the preview running. The game digs, saves, and finds its hole again.

const Facts = preload("res://facts.gd")


func run():
	var world = level().get_node("World")
	var spot = Facts.find_spot(world)
	await look(spot + Vector3(6, 20, 22), spot)
	await settle(world)
	await select(world)
	await push("Fill")
	# Play must save this.
	await drag([pixel_of(world.get_surface_point(spot + Vector3(-12, 0, -2)))])
	var facts = {
		spot = spot,
		cells = Facts.cells_around(world, spot),
		heights = Facts.heights_around(world, spot),
	}
	Facts.write(facts)
	for visit in 2:
		await press(KEY_F5)
		await until("the game starts", EditorInterface.is_playing_scene)
		await until("the game ends", func(): return not EditorInterface.is_playing_scene())
		await check("the preview is as it was", Facts.cells_around(world, spot) == facts.cells)
