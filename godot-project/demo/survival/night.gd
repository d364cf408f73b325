extends MultiplayerSpawner
## Brings creatures out in the dark, and sends them away by day. Its timer runs only on the server.

const Spawn = preload("res://addons/quarry/presets/player/spawn.gd")

const DAWN: float = 5.5
const DUSK: float = 19.0
const CREATURES_PER_PLAYER: int = 3

@onready var _world: VoxelWorld = $"../World"


## Adds a creature on the ground at a point, unless a torch or a lamp lights it.
func spawn_at(point: Vector3) -> void:
	var ground: Vector3 = _world.get_surface_point(point)
	var place: Vector3 = ground + Vector3.UP * 0.5
	if Spawn.is_on_terrain(_world, ground) and _world.get_block_light(place).v < 0.1:
		var creature: VoxelWalker = load(get_spawnable_scene(0)).instantiate()
		creature.position = place
		add_child(creature, true)


func _on_timeout() -> void:
	_world.set_user_data("hour", %Daylight.hour)  # This also brings on an autosave of the players.
	if %Daylight.hour > DAWN and %Daylight.hour < DUSK:
		propagate_call(&"vanish")
	elif get_child_count() < CREATURES_PER_PLAYER * %Roster.get_child_count():
		var way: Vector3 = Vector3.FORWARD.rotated(Vector3.UP, randf() * TAU)
		spawn_at(%Roster.get_children().pick_random().position + way * randf_range(8.0, 20.0))
