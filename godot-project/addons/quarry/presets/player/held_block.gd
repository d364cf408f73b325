extends MeshInstance3D
## Shows the block that the player holds, in a corner of the view.

@export var player: VoxelWalker
@export var label: Label

## The block's materials that do not glow by themselves.
var _materials: Array[StandardMaterial3D] = []


func show_block(type_name: StringName) -> void:
	var type: int = player.world.find_type(type_name) if player.world else -1
	mesh = player.world.get_type_mesh(type) if type > 0 else null
	label.text = type_name.trim_suffix("_lower").capitalize()
	_materials.clear()
	if not mesh:
		return
	scale = Vector3.ONE * 0.07 / player.world.voxel_size
	for surface: int in mesh.get_surface_count():
		var material: StandardMaterial3D = mesh.surface_get_material(surface)
		if not material.emission_enabled:
			material.emission_enabled = true
			material.emission_operator = BaseMaterial3D.EMISSION_OP_MULTIPLY
			material.emission_texture = material.albedo_texture
			_materials.append(material)


## Sunlight and ambient light do not reach under ground, and nor should they reach the block. Lamps
## are no lights of the engine's, so the block glows with theirs.
func _process(_delta: float) -> void:
	var world: VoxelWorld = player.world
	if world.light_enabled:
		for material: StandardMaterial3D in _materials:
			material.albedo_color.v = maxf(world.get_sky_light(global_position), 0.15)
			material.emission = world.get_block_light(global_position) * 0.7
