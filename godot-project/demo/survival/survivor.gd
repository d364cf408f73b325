extends VoxelWalker
## One player's place, health and inventory. The server owns and saves them, and peers get copies.

const Items = preload("items.gd")
const Spawn = preload("res://addons/quarry/presets/player/spawn.gd")

const FULL_HEALTH: float = 10.0
## The server lets a player cover this many metres in a second.
const TOP_SPEED: float = 14.0

@export var player_scene: PackedScene

var player_name: String
var health: float = FULL_HEALTH
var items: Dictionary = {}
## The first-person controller, which exists only on this survivor's own peer.
var player: VoxelWalker

var _metres_left: float = 0.0

@onready var peer: int = name.to_int()


func _ready() -> void:
	world = $"../../World"
	$Model/Name.text = player_name
	if multiplayer.is_server():
		var saved: Dictionary = world.get_user_data("player/" + player_name, {})
		transform = saved.place if saved else Spawn.find(world, Vector3.ZERO)
		health = saved.get("health", FULL_HEALTH)
		items = Items.unpack(world, saved.get("items"))
		world.saving.connect(_store)
		tree_exiting.connect(_store)
	if peer == multiplayer.get_unique_id():
		$Model.hide()
		player = player_scene.instantiate()
		player.transform = transform
		add_child(player)


func _physics_process(delta: float) -> void:
	_metres_left = minf(_metres_left + TOP_SPEED * delta, TOP_SPEED)
	health = minf(health + 0.1 * delta, FULL_HEALTH)
	if player:
		move.rpc_id(1, player.position, player.camera.global_rotation)
	elif multiplayer.is_server() and peer not in multiplayer.get_peers():
		queue_free()


func hurt(damage: float) -> void:
	health -= damage
	if health <= 0.0:
		$"../../Night".propagate_call(&"vanish")  # Nothing may lie in wait at the start.
		health = FULL_HEALTH
		position = Spawn.find(world, Vector3.ZERO).origin
		_teleport.rpc_id(peer, position)


## Takes the place that the player reports, unless only a cheat could have got there so soon.
@rpc("any_peer", "call_local", "unreliable_ordered")
func move(place: Vector3, angles: Vector3) -> void:
	if multiplayer.get_remote_sender_id() != peer or not (place + angles).is_finite():
		return
	# Falling is free.
	var metres: float = (place - position).max(Vector3(-INF, 0.0, -INF)).length()
	if metres > _metres_left:
		_teleport.rpc_id(peer, position)
		return
	_metres_left -= metres
	transform = Transform3D(Basis(Vector3.UP, angles.y), place)
	$Actions.rotation.x = angles.x


@rpc("call_local")
func _teleport(place: Vector3) -> void:
	player.position = place


func _store() -> void:
	var state: Dictionary = {place = transform, health = health, items = items}
	world.set_user_data("player/" + player_name, state)
