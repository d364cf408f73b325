extends Node
## Makes its parent world playable by itself. It adds the presets' daylight if the scene has no sky
## and no sun, and their player if nothing else is there to see the world. Delete it to do without.

const DAYLIGHT: String = "res://addons/quarry/presets/daylight.tscn"
const PLAYER: String = "res://addons/quarry/presets/player.tscn"


func _ready() -> void:
	# By the first frame, the rest of the scene is ready too.
	get_tree().process_frame.connect(_add_what_is_missing, CONNECT_ONE_SHOT)


func _add_what_is_missing() -> void:
	if not is_inside_tree() or _is_dedicated_server():
		return
	if not _scene_has("WorldEnvironment") and not _scene_has("DirectionalLight3D"):
		add_child((load(DAYLIGHT) as PackedScene).instantiate())
	if not get_viewport().get_camera_3d() and not _scene_has("VoxelAnchor"):
		add_child((load(PLAYER) as PackedScene).instantiate())


func _is_dedicated_server() -> bool:
	var is_online: bool = multiplayer.has_multiplayer_peer()
	is_online = is_online and multiplayer.multiplayer_peer is not OfflineMultiplayerPeer
	return is_online and multiplayer.is_server() and DisplayServer.get_name() == "headless"


func _scene_has(type: String) -> bool:
	return not get_viewport().find_children("*", type, true, false).is_empty()
