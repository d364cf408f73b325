extends Node3D
## The player's hands. The left button digs, the right one builds, and the wheel or a digit picks
## the block.

## Emitted with the name of the block that is now held.
signal held_changed(type_name: StringName)

## The orientation for each quarter turn about y, anticlockwise from above.
const YAWS: Array[int] = [0, 16, 10, 22]

@export var player: VoxelWalker
## The blocks to build with. Any that the world's catalog lacks is left out.
@export var blocks: Array[StringName] = [
	&"planks",
	&"cobblestone",
	&"brick",
	&"glass",
	&"plank_stairs",
	&"ladder",
	&"torch",
	&"dirt",
	&"water"
]
## In metres.
@export var reach: float = 6.0
## The seconds between uses while a button is held.
@export var interval: float = 0.18
## How many strikes remove a tree or a boulder of a [VoxelFoliage].
@export var chops_to_fell: int = 5

var held: int = 0:
	set(index):
		held = posmod(index, maxi(blocks.size(), 1))
		held_changed.emit(blocks[held] if blocks else &"")

var _cooldown: float = 0.0
## Whether the click that captured the mouse has been released.
var _is_armed: bool = false
## The foot of the instance that was last struck, and how often in a row.
var _chopped: Vector3
var _chops: int = 0


func _ready() -> void:
	await player.ready
	var is_known := func(block: StringName) -> bool: return player.world.find_type(block) > 0
	blocks = blocks.filter(is_known) if player.world else blocks
	held = 0


func _unhandled_input(event: InputEvent) -> void:
	var key := event as InputEventKey
	var click := event as InputEventMouseButton
	if key and key.pressed and key.physical_keycode - KEY_1 in range(mini(blocks.size(), 9)):
		held = key.physical_keycode - KEY_1
	elif click and click.pressed and click.button_index == MOUSE_BUTTON_WHEEL_DOWN:
		held += 1
	elif click and click.pressed and click.button_index == MOUSE_BUTTON_WHEEL_UP:
		held -= 1


func _physics_process(delta: float) -> void:
	var buttons: int = (
		Input.get_mouse_button_mask() & (MOUSE_BUTTON_MASK_LEFT | MOUSE_BUTTON_MASK_RIGHT)
	)
	_is_armed = Input.mouse_mode == Input.MOUSE_MODE_CAPTURED and (_is_armed or buttons == 0)
	_cooldown = _cooldown - delta if buttons else 0.0
	if _is_armed and buttons and _cooldown <= 0.0:
		_cooldown = interval
		if buttons & MOUSE_BUTTON_MASK_LEFT:
			dig()
		else:
			build()


## Returns what the player is looking at, as [method VoxelWorld.intersect_ray] gives it.
func target() -> Dictionary:
	return player.world.intersect_ray(global_position, global_position - global_basis.z * reach)


func dig() -> void:
	var hit: Dictionary = target()
	if _chop(hit.get("position", global_position - global_basis.z * reach)):
		return
	if hit and _is_smooth(hit.type):
		player.world.carve_sphere(hit.position, 1.4, 0.35)
	elif hit:
		player.world.strike(hit.cell, 1.5)


func build() -> void:
	var hit: Dictionary = target()
	if not hit or hit.inside or not blocks:
		return
	var world: VoxelWorld = player.world
	var type: int = world.find_type(blocks[held])
	var facing: Vector3 = -global_basis.z
	var is_wall: bool = absf(hit.normal.y) < 0.5
	if is_wall and blocks[held] in [&"torch", &"ladder"]:
		facing = -hit.normal
		type = maxi(type, world.find_type(&"wall_torch")) if blocks[held] == &"torch" else type
	var turns: int = posmod(roundi(atan2(-facing.x, -facing.z) / (PI / 2.0)), 4)
	var cell: Vector3i = hit.adjacent_cell
	var before: PackedByteArray = world.export_region(cell, Vector3i.ONE)
	world.set_voxel(cell, type, -1, YAWS[turns])
	# The player must not be walled in.
	if not player.can_fit(player.size):
		world.import_region(before)


## Strikes any tree or boulder on the way to a point, and returns whether there was one.
func _chop(point: Vector3) -> bool:
	var ray := PhysicsRayQueryParameters3D.create(global_position, point)
	var hit: Dictionary = get_world_3d().direct_space_state.intersect_ray(ray)
	var foliage := hit.get("collider") as VoxelFoliage
	if foliage:
		var foot: Vector3 = foliage.get_collider_instance(hit.rid, hit.shape).origin
		_chops = _chops + 1 if foot == _chopped else 1
		_chopped = foot
		if _chops >= chops_to_fell:
			foliage.remove_instances(AABB(foot, Vector3.ZERO))
	return foliage != null


func _is_smooth(type: int) -> bool:
	var types: Array = player.world.catalog.types if player.world.catalog else []
	var is_terrain: bool = type > types.size() or types[type - 1].kind == VoxelType.KIND_TERRAIN
	return is_terrain and player.world.style == VoxelWorld.STYLE_SMOOTH
