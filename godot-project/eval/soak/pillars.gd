extends VoxelStageScript
## A script stage, which stands a pillar of brick in the corner of each chunk under y = 32.

## Only a world with no workers may turn this on.
var keeps_chunk: bool = false
var last_chunk: VoxelChunk


func _generate(chunk: VoxelChunk) -> void:
	if keeps_chunk:
		last_chunk = chunk
	if chunk.from.y < 32:
		var types: PackedInt32Array = chunk.get_types()
		for y: int in 32:
			types[1024 * y] = chunk.find_type(&"brick")
		chunk.set_types(types)
