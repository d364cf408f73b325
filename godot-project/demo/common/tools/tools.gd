extends Node3D
## The player's held item: a pick, a drill, a trowel or a block to place. It acts on the cell in
## front of the camera, and counts what it mines.

## Emitted when [member selected] or [member mined] changes.
signal changed

const Crates = preload("res://demo/common/tools/crates.gd")
const FlyCamera = preload("res://demo/common/fly_camera.gd")
const Highlight = preload("res://demo/common/tools/highlight.gd")

## Three tools, and then the names of types to place.
const ITEMS: Array[StringName] = [
	&"pick", &"drill", &"trowel", &"dirt", &"stone", &"brick", &"planks", &"glass"
]
const REACH: float = 12.0
const RADIUS: float = 1.8
const DRILL_STRENGTH: float = 0.12
## Seconds between uses of the pick or a block while the button is held.
const SWING_INTERVAL: float = 0.22
## Seconds between uses of the drill or the trowel while the button is held.
const CONTINUOUS_INTERVAL: float = 0.04

@export var world: VoxelWorld
@export var camera: FlyCamera

## The index of the held item in [constant ITEMS].
var selected: int = 0:
	set(value):
		selected = posmod(value, ITEMS.size())
		changed.emit()
## The volume mined of each type id, in cubic metres.
var mined: Dictionary[int, float] = {}
## The demo's types, which are the built-in ones.
var types: Array[VoxelType] = VoxelCatalog.create_default().types

var _cooldown: float = 0.0

@onready var crates: Crates = $Crates
@onready var highlight: Highlight = $Highlight


func _ready() -> void:
	camera.fired.connect(use)
	world.voxels_changed.connect(highlight.invalidate.unbind(2))


func _process(delta: float) -> void:
	_cooldown -= delta
	if camera.is_firing() and _cooldown <= 0.0:
		use()
	var hit: Dictionary = target()
	highlight.visible = not hit.is_empty()
	if hit:
		var cell: Vector3i = hit.cell
		var is_terrain: bool = types[hit.type - 1].kind == VoxelType.KIND_TERRAIN
		highlight.mark(world, cell, is_terrain and world.style == VoxelWorld.STYLE_SMOOTH)


func _unhandled_input(event: InputEvent) -> void:
	var key: InputEventKey = event as InputEventKey
	var click: InputEventMouseButton = event as InputEventMouseButton
	if not event.is_pressed():
		return
	if key and key.physical_keycode >= KEY_1 and key.physical_keycode < KEY_1 + ITEMS.size():
		selected = key.physical_keycode - KEY_1
	elif click and click.button_index in [MOUSE_BUTTON_WHEEL_UP, MOUSE_BUTTON_WHEEL_DOWN]:
		selected += 1 if click.button_index == MOUSE_BUTTON_WHEEL_DOWN else -1


## Returns the [method VoxelWorld.intersect_ray] hit in front of the camera, or an empty one if
## nothing is within reach.
func target() -> Dictionary:
	var eye: Vector3 = camera.global_position
	return world.intersect_ray(eye, eye - camera.global_basis.z * REACH)


func use() -> void:
	var item: StringName = ITEMS[selected]
	_cooldown = CONTINUOUS_INTERVAL if item in [&"drill", &"trowel"] else SWING_INTERVAL
	var hit: Dictionary = target()
	if not hit:
		return
	var cell: Vector3i = hit.cell
	var hit_position: Vector3 = hit.position
	var free_cell: Vector3i = hit.adjacent_cell
	match item:
		&"pick":
			_add_mined(world.strike(cell))
		&"drill":
			_add_mined(world.carve_sphere(hit_position, RADIUS, DRILL_STRENGTH))
		&"trowel":
			world.smooth_sphere(hit_position, RADIUS * 1.5)
		_ when not hit.inside and free_cell != world.global_to_map(camera.global_position):
			world.set_voxel(free_cell, world.find_type(item))


## Clears the crates and the mined totals, for a new world.
func reset() -> void:
	crates.clear()
	mined.clear()
	changed.emit()


func _add_mined(edit: VoxelEdit) -> void:
	for type: int in edit.removed:
		mined[type] = mined.get(type, 0.0) + edit.removed[type]
		changed.emit()
