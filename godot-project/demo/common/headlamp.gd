extends OmniLight3D
## A lamp that fades in wherever neither the sky nor a torch gives enough light to see by.

const ENERGY: float = 1.8
## The levels of sky light and of block light, from 0 to 1, below which the lamp comes on.
const DIM_SKY: float = 0.4
const DIM_BLOCK: float = 0.15
const FADE_SECONDS: float = 0.6

@export var world: VoxelWorld

var _blend: float = 0.0


func _process(delta: float) -> void:
	var block: Color = world.get_block_light(global_position)
	var is_dark: bool = world.get_sky_light(global_position) < DIM_SKY and block.v < DIM_BLOCK
	_blend = move_toward(_blend, 1.0 if is_dark else 0.0, delta / FADE_SECONDS)
	light_energy = ENERGY * _blend
	visible = _blend > 0.0
