extends Node3D
## The multiplayer demo's dedicated server. Its nodes are at the same paths as a player's. It
## listens on `--address=HOST:PORT`, or else on loopback, and saves to `--save=PATH`.

const Address = preload("res://demo/coop/address.gd")
const Session = preload("res://demo/coop/session.gd")

const SAVE_PATH: String = "user://worlds/coop/Server.quarry"

@onready var world: VoxelWorld = $VoxelWorld
@onready var session: Session = $Session


func _ready() -> void:
	Engine.max_fps = 60
	var address := Address.new(_option("address", ""))
	var problem: String = session.host(address)
	if problem:
		printerr(problem)
		get_tree().quit(1)
		return
	world.save_path = _option("save", SAVE_PATH)
	if await _opens_world():
		print("Serving %s on %s." % [ProjectSettings.globalize_path(world.save_path), address])
		multiplayer.peer_connected.connect(func(peer: int) -> void: print("%d joined." % peer))
		multiplayer.peer_disconnected.connect(func(peer: int) -> void: print("%d left." % peer))
	else:
		get_tree().quit(1)


## Returns whether the world's file can be written. The world logs why not.
func _opens_world() -> bool:
	var task: VoxelTask = world.save()
	await task.completed
	return task.error == OK


func _option(option: String, fallback: String) -> String:
	for argument: String in OS.get_cmdline_user_args():
		if argument.begins_with("--%s=" % option):
			return argument.substr(option.length() + 3)
	return fallback
