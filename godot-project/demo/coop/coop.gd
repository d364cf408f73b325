extends "res://demo/common/landscape.gd"
## The multiplayer demo: the overworld, with a lobby from which to host it or to join another's.

const Address = preload("res://demo/coop/address.gd")
const FlyCamera = preload("res://demo/common/fly_camera.gd")
const Lobby = preload("res://demo/coop/lobby.gd")
const Session = preload("res://demo/coop/session.gd")

## Where the world that this player hosts is saved.
@export var save_path: String = "user://worlds/coop/Hosted.quarry"

@onready var lobby: Lobby = $Lobby
@onready var session: Session = $Session
@onready var synchronizer: VoxelSynchronizer = $VoxelWorld/Synchronizer


func _start() -> void:
	hud.world_menu_requested.disconnect(menu.open)
	hud.world_menu_requested.connect(lobby.open)
	session.mined.connect(tools.gather)
	_lift_camera()
	lobby.open()


func host(typed: String) -> void:
	leave()
	var problem: String = session.host(Address.new(typed))
	if problem:
		lobby.open(problem)
	else:
		world.save_path = save_path
		_play("Hosting on %s" % Address.new(typed))


func join(typed: String) -> void:
	leave()
	var problem: String = session.join(Address.new(typed))
	if problem:
		lobby.open(problem)
	else:
		lobby.show_status("Joining %s" % Address.new(typed), false)


func leave() -> void:
	session.leave()
	world.save_path = ""
	hud.is_guest = false
	lobby.show_status("", false)


func _on_joined() -> void:
	_play("Joined")
	# So that players do not start inside each other.
	var aside: Vector3 = camera.basis.z.rotated(Vector3.UP, randf_range(-1.0, 1.0)) * 3.0
	camera.position = world.get_surface_point(camera.position + aside) + Vector3.UP * EYE_HEIGHT


func _on_ended(message: String) -> void:
	lobby.show_status("", false)
	lobby.open(message)


func _on_lobby_toggled() -> void:
	_set_in_menu(lobby.visible)


func _play(status: String) -> void:
	hud.is_guest = not multiplayer.is_server()
	tools.counts_yield = multiplayer.is_server()
	tools.reset()
	(camera as FlyCamera).is_flying = false
	lobby.show_status(status, true)
	lobby.hide()
	_on_entered(null)
