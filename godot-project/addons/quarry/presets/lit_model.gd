extends Node3D
## Shades a model by the voxel light where this node is. Its meshes are the nodes under it that have
## a `material_override` of `lit_body.gdshader`. With no [member world], it takes the scene's first.

@export var world: VoxelWorld
## The light is read this many metres above the node.
@export var height: float = 1.0

var _materials: Array[ShaderMaterial] = []


func _ready() -> void:
	if not world:
		world = get_viewport().find_children("*", "VoxelWorld", true, false).pop_front()
	for mesh: GeometryInstance3D in find_children("*", "GeometryInstance3D", true, false):
		if mesh.material_override is ShaderMaterial and mesh.material_override not in _materials:
			_materials.append(mesh.material_override)
	set_process(world != null)


func _process(_delta: float) -> void:
	var point: Vector3 = global_position + Vector3.UP * height
	var sky: float = world.get_sky_light(point)
	var block: Color = world.get_block_light(point)
	for material: ShaderMaterial in _materials:
		material.set_shader_parameter(&"sky_light", sky)
		material.set_shader_parameter(&"block_light", Vector3(block.r, block.g, block.b))
