extends ColorRect
## Hides the world until the ground around the player has loaded, and then lists the controls.

## The ground within this many metres is waited for, if the world's view distance reaches that far.
const RADIUS: float = 64.0
const FADE_SECONDS: float = 0.5
const HINT_SECONDS: float = 8.0

@export var player: VoxelWalker


func _process(_delta: float) -> void:
	var radius: float = minf(RADIUS, player.world.view_distance / 2.0)
	if player.world.is_area_ready(AABB(player.global_position, Vector3.ZERO).grow(radius)):
		set_process(false)
		var tween: Tween = create_tween()
		tween.tween_property(self, ^"color:a", 0.0, FADE_SECONDS)
		tween.tween_property(self, ^"modulate:a", 0.0, FADE_SECONDS).set_delay(HINT_SECONDS)
		tween.tween_callback(hide)
