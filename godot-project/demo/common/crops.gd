extends Node
## Grows wheat: each random tick turns a plant into the next stage's type.

@export var world: VoxelWorld


func _ready() -> void:
	world.cells_ticked.connect(_on_cells_ticked)


func _on_cells_ticked(type: int, cells: Array[Vector3i]) -> void:
	# The stages follow each other in the catalog, and the last has no random ticks.
	for cell: Vector3i in cells:
		world.set_voxel(cell, type + 1)
