extends MeshInstance3D
## Shows the block that the player holds, in a corner of the view.

@export var player: VoxelWalker
@export var label: Label


func show_block(type_name: StringName) -> void:
	var type: int = player.world.find_type(type_name) if player.world else -1
	mesh = player.world.get_type_mesh(type) if type > 0 else null
	label.text = type_name.capitalize()
	if mesh:
		scale = Vector3.ONE * 0.07 / player.world.voxel_size


## Sunlight and ambient light do not reach under ground, and nor should they reach the block.
func _process(_delta: float) -> void:
	var world: VoxelWorld = player.world
	var sky: float = world.get_sky_light(global_position)
	var light: float = (
		maxf(sky, world.get_block_light(global_position).v) if world.light_enabled else 1.0
	)
	for surface: int in mesh.get_surface_count() if mesh else 0:
		var material := mesh.surface_get_material(surface) as StandardMaterial3D
		material.albedo_color.v = maxf(light, 0.15)
