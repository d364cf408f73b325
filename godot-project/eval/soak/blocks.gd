extends "res://eval/soak/action_group.gd"
## Actions on shapes, orientations, prefabs and falling blocks. The oracle knows only cubes that
## stay put, so each action builds in a temporary world of its own.

const CATALOG: String = "res://addons/quarry/presets/catalog.tres"
const NAMES: Array[StringName] = [
	&"air",
	&"air",
	&"sand",
	&"log",
	&"plank_stairs",
	&"roof",
	&"fence",
	&"window",
	&"poppy",
	&"barrel"
]
const ORIENTATIONS: Array = [-1, 24, 1 << 32]
## A box across the corner of eight chunks.
const FROM: Vector3i = Vector3i(-3, 29, -3)
const SIZE: Vector3i = Vector3i(6, 6, 6)


func actions() -> Array[Callable]:
	return [_build, _bring_over]


## Fills the box at random and pastes it again turned. Then lets the sand fall, and counts it.
func _build() -> void:
	var world: VoxelWorld = _new_world()
	var types: PackedInt32Array = []
	var turns: PackedByteArray = []
	for index: int in SIZE.x * SIZE.y * SIZE.z:
		types.append(world.find_type(rng.pick(NAMES)))
		turns.append(rng.randi_range(0, 23) if types[-1] else 0)
	var invalid: Array = [[], [], [], [turns.slice(1), turns.slice(1) + PackedByteArray([24])]]
	invoke(world, &"set_voxels", [FROM, SIZE, types, turns], invalid)
	var found: PackedByteArray = invoke(
		world, &"get_orientations", [FROM, SIZE], [[], Invalid.SIZES]
	)
	checker.expect(found == turns, "the orientations that were set")
	checker.expect(invoke(world, &"get_orientation", [FROM]) == turns[0], "the first orientation")
	var mesh: Mesh = invoke(world, &"get_type_mesh", [types[0]], [Invalid.TYPES])
	checker.expect((mesh == null) == (types[0] == 0), "a mesh for each type but air")

	var prefab: VoxelPrefab = invoke(
		world, &"copy_prefab", [FROM, SIZE], [Invalid.CELLS, Invalid.SIZES]
	)
	checker.expect(invoke(prefab, &"get_size", []) == SIZE, "a prefab of the box's size")
	set_random(prefab, &"paste_air", BOOLEANS)
	var arguments: Array = [prefab, FROM + Vector3i.RIGHT * SIZE.x, rng.randi_range(0, 23)]
	invoke(world, &"paste_prefab", arguments, [[null], Invalid.CELLS, ORIENTATIONS])

	var anchor: VoxelAnchor = VoxelAnchor.new()
	anchor.position = FROM
	world.add_child(anchor)
	context.add_child(world)
	await context.frames(1)
	await context.wait_for("the sand to land", world.is_settled)
	var sand: int = world.find_type(&"sand")
	var landed: int = world.get_voxels(FROM, SIZE * Vector3i(2, 1, 1)).count(sand)
	checker.expect(landed == 2 * types.count(sand), "all the sand to be kept:", landed)
	checker.expect(world.verify().is_empty(), "the blocks to verify")
	world.free()


func _bring_over() -> void:
	var map: GridMap = GridMap.new()
	map.mesh_library = MeshLibrary.new()
	map.mesh_library.create_item(3)
	map.mesh_library.set_item_mesh(3, rng.pick([BoxMesh.new(), PrismMesh.new()]))
	var orientation: int = rng.randi_range(0, 23)
	map.set_cell_item(rng.cell(Vector3i.ONE * 900), 3, orientation)
	var world: VoxelWorld = _new_world()
	world.catalog = VoxelCatalog.create_default()
	var arguments: Array = [map.mesh_library, map.cell_size]
	invoke(world.catalog, &"add_mesh_library", arguments, [[null], Invalid.POINTS])
	var prefab: VoxelPrefab = invoke(&"VoxelPrefab", &"from_grid_map", [map], [[null]])
	invoke(world, &"paste_prefab", [prefab, FROM])
	checker.expect(world.get_orientation(FROM) == orientation, "the item's orientation")
	map.free()
	world.free()


## Returns a world whose ground is just under the box.
func _new_world() -> VoxelWorld:
	var world: VoxelWorld = VoxelWorld.new()
	world.name = "blocks"
	world.catalog = load(CATALOG)
	world.recipe = VoxelRecipe.create_flat(FROM.y)
	world.style = rng.pick([VoxelWorld.STYLE_BLOCKY, VoxelWorld.STYLE_SMOOTH])
	world.follow_camera = false
	world.track_bodies = false
	world.view_distance = 16.0
	return world
