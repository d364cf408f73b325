extends "res://addons/quarry/presets/player/hands.gd"
## The preset's hands, which here ask the server to act instead of editing the world.

const Actions = preload("actions.gd")

@onready var _actions: Actions = $"../../../Actions"


func dig() -> void:
	_actions.strike.rpc_id(1)


func build() -> void:
	if target().get("type") == player.world.find_type(&"chest"):
		%Screen.show_bag(true, true)
	else:
		_actions.use.rpc_id(1, blocks[held] if blocks else &"")
