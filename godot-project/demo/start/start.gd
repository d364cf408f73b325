extends Control
## The start menu, with a button for each demo scene, in front of the overworld preset.

## In radians a second.
const TURN_SPEED: float = 0.02
## Each scene's path, with its title and what it shows.
const SCENES: Dictionary[String, Array] = {
	"res://demo/overworld/overworld.tscn":
	["Overworld", "Twelve biomes, rivers, villages and ruins, to dig and build in."],
	"res://demo/highlands/highlands.tscn":
	["Highlands", "Eroded mountains, lakes, a coast and a road, as smooth ground."],
	"res://demo/survival/survival.tscn":
	["Survival", "A whole game for friends: gather, build, and last the night."],
	"res://demo/coop/coop.tscn":
	["Co-op", "Host the overworld, or join a friend's, and dig together."],
	"res://demo/blocky/blocky.tscn": ["Blocky world", "The built-in recipe, out to the horizon."],
	"res://demo/smooth/smooth.tscn": ["Smooth world", "The same cells, as rolling ground."],
	"res://demo/homestead/homestead.tscn":
	["Homestead", "Stairs, doors, ladders and fences, and wheat that grows."],
	"res://demo/mine/mine.tscn":
	["Mine", "Dark caves, torches and coloured lamps, by day or night."],
	"res://demo/burrow/burrow.tscn": ["Burrow", "Moles that follow you into the tunnels you dig."],
	"res://demo/water/water.tscn":
	["Water", "A waterfall, lava, a dam to break, and a lake to swim in."],
	"res://demo/formulas/formulas.tscn":
	["Formulas", "Dunes, mesas and floating islands, from lines that you can edit."],
	"res://demo/collapse/collapse.tscn": ["Collapse", "A bridge, a tower, and explosives."],
	"res://demo/park/park.tscn": ["Park", "A MagicaVoxel model, ray-marched in the sun."],
	"res://demo/room/room.tscn": ["Room", "Its own lamps, coloured glass, and balls that bounce."],
	"res://demo/flock/flock.tscn":
	["Flock", "Up to 100,000 birds and a hawk, in Rust or GDScript."],
	"res://baseline/voxel/voxel.tscn": ["GDScript world", "Blocks with no addon, to compare."],
}


func _ready() -> void:
	for path: String in SCENES:
		var button: Button = Button.new()
		var summary: Label = Label.new()
		button.text = SCENES[path][0]
		button.custom_minimum_size = Vector2(170, 32)
		button.pressed.connect(get_tree().change_scene_to_file.bind(path))
		summary.text = SCENES[path][1]
		%Scenes.add_child(button)
		%Scenes.add_child(summary)


func _process(delta: float) -> void:
	($Camera as Camera3D).rotate_y(TURN_SPEED * delta)
