extends Node3D
## A bridge and a tower to bring down. A click plants a charge, V shows the strain, T switches the
## style, and R builds it all again.

const Charge = preload("res://demo/collapse/charge.gd")
const Daylight = preload("res://demo/common/daylight.gd")
const Site = preload("res://demo/collapse/site.gd")
const Strain = preload("res://demo/collapse/strain.gd")

@onready var world: VoxelWorld = $VoxelWorld
@onready var strain: Strain = $Strain


func _ready() -> void:
	($Daylight as Daylight).fade_out_at(world.view_distance)
	_build()


func _unhandled_key_input(event: InputEvent) -> void:
	var key: InputEventKey = event
	if not key.pressed or key.echo:
		return
	match key.physical_keycode:
		KEY_V:
			strain.visible = not strain.visible
		KEY_T:
			world.style = 1 - world.style
		KEY_R:
			_build()


func plant(place: Vector3) -> void:
	var charge: Charge = Charge.new()
	charge.world = world
	charge.position = place
	add_child(charge)


## Another recipe starts a new world. Nothing falls while it is half built.
func _build() -> void:
	world.collapse_enabled = false
	world.recipe = world.recipe.duplicate()
	strain.cells = Site.new(world).build()
	world.collapse_enabled = true


func _on_clicked(from: Vector3, to: Vector3) -> void:
	var hit: Dictionary = world.intersect_ray(from, to)
	if hit:
		plant(hit.position)
