extends VoxelStageScript
## A script stage that puts a brick pillar in the corner of each chunk below y = 32.

## Whether to store each chunk in [member last_chunk]. Not thread-safe: use it only in a world with
## no workers.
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
