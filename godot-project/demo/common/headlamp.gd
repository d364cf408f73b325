extends OmniLight3D
## A lamp that fades in wherever neither the sky nor a torch gives enough light to see by.

const ENERGY: float = 1.0
## The level of light, from 0 to 1, below which the lamp comes on.
const DIM: float = 0.15
const FADE_SECONDS: float = 0.6

@export var world: VoxelWorld

var _blend: float = 0.0


func _process(delta: float) -> void:
	var block: Color = world.get_block_light(global_position)
	var level: float = maxf(world.get_sky_light(global_position), block.v)
	_blend = move_toward(_blend, 1.0 if level < DIM else 0.0, delta / FADE_SECONDS)
	light_energy = ENERGY * _blend
	visible = _blend > 0.0
