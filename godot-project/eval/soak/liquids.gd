extends "res://eval/soak/action_group.gd"
## Actions on liquids. The oracle knows nothing that flows, so they pour in a temporary world.

const CATALOG: String = "res://addons/quarry/presets/catalog.tres"
const NAMES: Array[StringName] = [&"air", &"air", &"stone", &"sand", &"fence", &"water", &"lava"]
const LEVELS: Array = [-1, 9, 1 << 32]
## A box under the ground, across the corner of eight chunks.
const FROM: Vector3i = Vector3i(-3, -35, -3)
const SIZE: Vector3i = Vector3i(6, 6, 6)


func actions() -> Array[Callable]:
	return [_pour]


## Fills the box at random, and edits it while it flows. Then lets it come to rest.
func _pour() -> void:
	var world: VoxelWorld = _new_world()
	var water: int = world.find_type(&"water")
	context.add_child(world)
	world.carve_box(AABB(FROM, SIZE))
	for turn: int in 3:
		var types: PackedInt32Array = []
		for index: int in SIZE.x * SIZE.y * SIZE.z:
			types.append(world.find_type(rng.pick(NAMES)))
		invoke(world, &"set_voxels", [FROM, SIZE, types])
		await context.frames(2)

	var level: int = rng.randi_range(1, 8)
	var invalid: Array = [Invalid.CELLS, Invalid.TYPES + [world.find_type(&"stone")], LEVELS]
	invoke(world, &"set_voxel", [FROM, 0])
	invoke(world, &"set_liquid", [FROM, water, level], invalid)
	checker.expect(invoke(world, &"get_liquid", [FROM]) == water, "the liquid that was set")
	checker.expect(invoke(world, &"get_liquid_level", [FROM]) == level, "the level that was set")
	var point: Vector3 = Vector3(FROM) + Vector3(0.5, 0.01, 0.5)
	var sample: Dictionary = invoke(world, &"sample_liquid", [point], [Invalid.POINTS])
	checker.expect(sample.type == water and sample.flow.is_finite(), "a wet sample:", sample)
	invoke(world, &"clear_liquids", [FROM, Vector3i.ONE * 2], [[], Invalid.SIZES])
	checker.expect(world.get_liquid(FROM) == 0, "a cleared cell to be dry")
	await context.wait_for("the liquids to come to rest", world.is_settled)
	checker.expect(world.verify().is_empty(), "the liquids to verify")
	world.free()


func _new_world() -> VoxelWorld:
	var world: VoxelWorld = VoxelWorld.new()
	world.name = "liquids"
	world.catalog = VoxelCatalog.new()
	for type: VoxelType in (load(CATALOG) as VoxelCatalog).types:
		var copy: VoxelType = type.duplicate() if type.kind == VoxelType.KIND_LIQUID else type
		if copy != type:
			copy.flow_interval = 0.0
		world.catalog.types.append(copy)
	world.recipe = VoxelRecipe.create_flat(0)
	world.style = rng.pick([VoxelWorld.STYLE_BLOCKY, VoxelWorld.STYLE_SMOOTH])
	world.light_enabled = rng.chance(0.5)
	world.follow_camera = false
	world.track_bodies = false
	world.view_distance = 16.0
	var anchor: VoxelAnchor = VoxelAnchor.new()
	anchor.position = AABB(FROM, SIZE).get_center()
	world.add_child(anchor)
	return world
