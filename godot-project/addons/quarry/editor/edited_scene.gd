@tool
extends RefCounted
## Searches of the scene that is being edited.


## Returns the world whose recipe has a stage, or null.
static func world_with(stage: VoxelStage) -> VoxelWorld:
	var root: Node = EditorInterface.get_edited_scene_root()
	for node: Node in [root] + root.find_children("*", "VoxelWorld") if root else []:
		if node is VoxelWorld and node.recipe and stage in node.recipe.stages:
			return node
	return null
