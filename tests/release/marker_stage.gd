extends VoxelStageScript
## Puts a brick in each chunk. Recorded scenes and far tiles depend on this path and this export.

@export var cell_index = 0


func _generate(chunk):
	var types = chunk.get_types()
	types[cell_index] = chunk.find_type(&"brick")
	chunk.set_types(types)
