extends Node3D
## The collapse demo: a bridge and a tower to bring down. A click plants a charge, V shows the
## strain, T switches the style, and R rebuilds the level.

const Charge = preload("res://demo/collapse/charge.gd")
const Daylight = preload("res://demo/common/daylight.gd")
const LevelBuilder = preload("res://demo/collapse/level_builder.gd")
const SupportOverlay = preload("res://demo/collapse/support_overlay.gd")

@onready var world: VoxelWorld = $VoxelWorld
@onready var support_overlay: SupportOverlay = $SupportOverlay


func _ready() -> void:
	($Daylight as Daylight).fade_out_at(world.view_distance)
	_build()


func _unhandled_key_input(event: InputEvent) -> void:
	var key: InputEventKey = event
	if not key.pressed or key.echo:
		return
	match key.physical_keycode:
		KEY_V:
			support_overlay.visible = not support_overlay.visible
		KEY_T:
			world.style = 1 - world.style
		KEY_R:
			_build()


func plant(place: Vector3) -> void:
	var charge: Charge = Charge.new()
	charge.world = world
	charge.position = place
	add_child(charge)


## Builds the level in a new world, which assigning another recipe starts. Collapse is off
## meanwhile, so that nothing falls while half built.
func _build() -> void:
	world.collapse_enabled = false
	world.recipe = world.recipe.duplicate()
	support_overlay.cells = LevelBuilder.new(world).build()
	world.collapse_enabled = true


func _on_clicked(from: Vector3, to: Vector3) -> void:
	var hit: Dictionary = world.intersect_ray(from, to)
	if hit:
		plant(hit.position)
