extends Node3D
## Hosts or joins a game of survival, from its menu or from a script. Playing alone is hosting.

@export var save_path: String = "user://survival.quarry"
@export var menu_port: int = 7777

@onready var world: VoxelWorld = $World
## An open save shows its own recipe in the world, so the game's is kept here.
@onready var _latest_recipe: VoxelRecipe = world.recipe


func _ready() -> void:
	multiplayer.connection_failed.connect(leave.bind("Nobody is hosting there."), CONNECT_DEFERRED)
	multiplayer.server_disconnected.connect(leave.bind("The connection ended."), CONNECT_DEFERRED)
	world.storage_failed.connect(
		func(_error: int, message: String) -> void: $Warning.text = message
	)


func host(address: String, port: int, player_name: String = "Robin") -> void:
	var peer: ENetMultiplayerPeer = ENetMultiplayerPeer.new()
	peer.set_bind_ip(address)
	if _start(peer, peer.create_server(port), player_name):
		multiplayer.server_relay = false  # Clients must not call each other's methods.
		world.save_path = save_path
		world.upgrade_recipe(_latest_recipe)
		$Daylight.hour = world.get_user_data("hour", 8.0)
		$NightTimer.start()
		$Roster.introduce()


func join(address: String, port: int, player_name: String) -> void:
	var peer: ENetMultiplayerPeer = ENetMultiplayerPeer.new()
	_start(peer, peer.create_client(address, port), player_name)


## Takes a client back to the menu. A host leaves by freeing the scene, which saves the world.
func leave(reason: String = "") -> void:
	multiplayer.multiplayer_peer.close()
	multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
	multiplayer.server_relay = true
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	%Message.text = reason
	$Menu.show()


func _start(peer: ENetMultiplayerPeer, error: Error, player_name: String) -> bool:
	%Message.text = "That address cannot be used." if error else "Connecting..."
	$Roster.own_name = player_name
	multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new() if error else peer
	return error == OK


func _on_menu_pressed(method: StringName) -> void:
	call(method, %Address.text, menu_port, %Name.text)
