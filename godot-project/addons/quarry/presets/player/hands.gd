extends Node3D
## The player's hands. The left button digs, the right one builds, and the wheel or a digit picks
## the block.

## Emitted with the name of the block that is now held.
signal held_changed(type_name: StringName)
## Emitted for each kind of block that a stroke has removed, with its cubic metres.
signal dug(type_name: StringName, amount: float)
## Emitted for each block that has been placed.
signal built(type_name: StringName)

const Builder = preload("builder.gd")

@export var player: VoxelWalker
## The blocks to build with. Any that the world's catalog lacks at the start is left out. The held
## block stays in hand when the list changes, if it is still there.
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
]:
	set(names):
		var index: int = names.find(blocks[held]) if held < blocks.size() else -1
		blocks = names
		if is_node_ready():
			# A held button must not go on to build with the block that takes this one's place.
			if index < 0 and Input.is_mouse_button_pressed(MOUSE_BUTTON_RIGHT):
				_is_armed = false
			held = index if index >= 0 else mini(held, blocks.size() - 1)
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
## Whether the buttons have been released since the mouse was captured or the held block ran out.
var _is_armed: bool = false
## The foot of the instance that was last struck, and how often in a row.
var _chopped: Vector3
var _chops: int = 0


func _ready() -> void:
	if not player.is_node_ready():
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
	if _chop(hit.get("position", global_position - global_basis.z * reach)) or not hit:
		return
	var world: VoxelWorld = player.world
	var edit: VoxelEdit = (
		world.carve_sphere(hit.position, 1.4, 0.35)
		if _is_smooth(hit.cell)
		else Builder.new(world).strike(hit.cell, 1.5)
	)
	for type: int in edit.removed:
		dug.emit(Builder.item_of(world.get_type_name(type)), edit.removed[type])


## Swings the door that the player is looking at, or else places the held block.
func build() -> void:
	var hit: Dictionary = target()
	var builder := Builder.new(player.world)
	if hit and builder.door_at(hit.cell):
		builder.swing_door(hit.cell)
	elif hit and blocks and builder.place(blocks[held], hit, -global_basis.z, [player]):
		built.emit(blocks[held])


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


func _is_smooth(cell: Vector3i) -> bool:
	var type: VoxelType = Builder.new(player.world).type_at(cell)
	var is_terrain: bool = not type or type.kind == VoxelType.KIND_TERRAIN
	return is_terrain and player.world.style == VoxelWorld.STYLE_SMOOTH
