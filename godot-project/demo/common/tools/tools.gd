extends Node3D
## The player's held item: a pick, a drill, a trowel, a bucket or a block to place. It acts on the
## cell in front of the camera, and counts what it mines. E works doors and chests.

## Emitted when [member selected] or [member mined] changes.
signal changed

const Builder = preload("res://addons/quarry/presets/player/builder.gd")
const Crates = preload("res://demo/common/tools/crates.gd")
const FlyCamera = preload("res://demo/common/fly_camera.gd")
const Highlight = preload("res://demo/common/tools/highlight.gd")

## The tools, and the names of types to place or pour.
const ITEMS: Array[StringName] = [
	&"pick",
	&"drill",
	&"trowel",
	&"dirt",
	&"stone",
	&"brick",
	&"planks",
	&"glass",
	&"sand",
	&"log",
	&"plank_stairs",
	&"plank_slab",
	&"roof",
	&"window",
	&"door_lower",
	&"fence",
	&"ladder",
	&"chest",
	&"brick_stairs",
	&"brick_slab",
	&"roof_slab",
	&"barrel",
	&"daisy",
	&"soil",
	&"wheat_1",
	&"poppy",
	&"tall_grass",
	&"torch",
	&"lantern",
	&"red_lamp",
	&"green_lamp",
	&"blue_lamp",
	&"red_glass",
	&"leaves",
	&"gravel",
	&"snow",
	&"water",
	&"lava",
	&"bucket",
	&"basalt",
	&"clay",
	&"sandstone",
	&"limestone",
	&"slate",
	&"needles",
]
## The hotbar shows this many items at once.
const PAGE_SIZE: int = 9
const REACH: float = 12.0
const RADIUS: float = 1.8
const DRILL_STRENGTH: float = 0.12
## Seconds between uses of the pick or a block while the button is held.
const SWING_INTERVAL: float = 0.22
## Seconds between uses of the drill or the trowel while the button is held.
const CONTINUOUS_INTERVAL: float = 0.04

@export var world: VoxelWorld
@export var camera: FlyCamera

## The index of the held item in [member items].
var selected: int = 0:
	set(value):
		selected = posmod(value, items.size())
		changed.emit()
## The volume mined of each type, by name, in cubic metres. A chest's cell data has the same form.
var mined: Dictionary = {}
## Whether an edit's yield is counted at once. A client waits for the server to say what it got.
var counts_yield: bool = true

var _cooldown: float = 0.0

## What the player can hold: the tools, and the types of [constant ITEMS] that the catalog has.
@onready var items: Array[StringName] = ITEMS.filter(_is_available)
@onready var builder: Builder = Builder.new(world)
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
		var type: VoxelType = builder.type_at(cell)
		var is_terrain: bool = type and type.kind == VoxelType.KIND_TERRAIN
		highlight.mark(world, cell, is_terrain and world.style == VoxelWorld.STYLE_SMOOTH)


func _unhandled_input(event: InputEvent) -> void:
	var key: InputEventKey = event as InputEventKey
	var click: InputEventMouseButton = event as InputEventMouseButton
	if not event.is_pressed():
		return
	if key and key.physical_keycode >= KEY_1 and key.physical_keycode < KEY_1 + PAGE_SIZE:
		selected += key.physical_keycode - KEY_1 - selected % PAGE_SIZE
	elif key and not key.echo and key.physical_keycode == KEY_Q:
		selected += PAGE_SIZE
	elif key and not key.echo and key.physical_keycode == KEY_E:
		interact()
	elif click and click.button_index in [MOUSE_BUTTON_WHEEL_UP, MOUSE_BUTTON_WHEEL_DOWN]:
		selected += 1 if click.button_index == MOUSE_BUTTON_WHEEL_DOWN else -1


## Returns the [method VoxelWorld.intersect_ray] hit in front of the camera, or an empty one if
## nothing is within reach.
func target() -> Dictionary:
	var eye: Vector3 = camera.global_position
	var flags: int = VoxelWorld.RAY_LIQUIDS if items[selected] == &"bucket" else 0
	return world.intersect_ray(eye, eye - camera.global_basis.z * REACH, flags)


func use() -> void:
	var item: StringName = items[selected]
	_cooldown = CONTINUOUS_INTERVAL if item in [&"drill", &"trowel"] else SWING_INTERVAL
	var hit: Dictionary = target()
	if not hit:
		return
	var cell: Vector3i = hit.cell
	var hit_position: Vector3 = hit.position
	var free_cell: Vector3i = hit.adjacent_cell
	match item:
		&"pick":
			_add_mined(builder.strike(cell))
		&"drill":
			_add_mined(world.carve_sphere(hit_position, RADIUS, DRILL_STRENGTH))
		&"trowel":
			world.smooth_sphere(hit_position, RADIUS * 1.5)
		&"bucket":
			world.set_liquid(cell, 0)
		&"water", &"lava":
			world.set_liquid(free_cell, world.find_type(item))
		_ when not hit.inside and free_cell != world.global_to_map(camera.global_position):
			builder.place(item, hit, -camera.global_basis.z)


## Swings the door in front of the camera. At a chest, stores all that was mined, or else takes
## out what is there.
func interact() -> void:
	var hit: Dictionary = target()
	if not hit:
		return
	var cell: Vector3i = hit.cell
	builder.swing_door(cell)
	if builder.name_at(cell) == &"chest":
		var stores: bool = not mined.is_empty()
		gather(contents_at(cell))
		world.set_cell_data(cell, mined if stores else null)
		if stores:
			mined.clear()
		changed.emit()


## Returns what the chest in a cell holds, as [member mined] has it.
func contents_at(cell: Vector3i) -> Dictionary:
	var contents: Variant = world.get_cell_data(cell)
	return contents if contents is Dictionary else {}


## Adds to [member mined].
func gather(volumes: Dictionary) -> void:
	for type_name: StringName in volumes:
		mined[type_name] = mined.get(type_name, 0.0) + volumes[type_name]
		changed.emit()


## Clears the crates and the mined totals, for a new world.
func reset() -> void:
	crates.clear()
	mined.clear()
	changed.emit()


func _is_available(item: StringName) -> bool:
	return item in [&"pick", &"drill", &"trowel", &"bucket"] or world.find_type(item) > 0


func _add_mined(edit: VoxelEdit) -> void:
	var types: Array[VoxelType] = world.catalog.types
	for type: int in edit.removed:
		if counts_yield and type <= types.size():
			gather({types[type - 1].type_name: edit.removed[type]})
	for contents: Variant in edit.removed_data.values():
		if contents is Dictionary:
			gather(contents)
