extends "res://eval/soak/action_group.gd"
## Actions with any brush, bulk densities, paths and navigation, in a temporary world.

const BRUSH: Dictionary = {
	mode = [[0, 1, 2, 3, 4], Invalid.INTEGERS],
	type = [[2, 6], []],
	strength = [[0.0, 0.002, 0.5, 1.0], Invalid.LENGTHS],
	falloff = [[0.0, 0.5, 1.0], Invalid.FRACTIONS],
	use_toughness = BOOLEANS,
}
const NAVIGATION: Dictionary = {
	distance = [[0.0, 20.0], Invalid.LENGTHS],
	navigation_layers = LAYERS,
}
const FROM := Vector3i(-8, -8, -8)
const SIZE := Vector3i(16, 16, 16)


func actions() -> Array[Callable]:
	return [_sculpt_and_navigate]


func _sculpt_and_navigate() -> void:
	var world := VoxelWorld.new()
	var navigation := VoxelNavigation.new()
	world.recipe = VoxelRecipe.create_flat(0)
	world.style = rng.pick([VoxelWorld.STYLE_BLOCKY, VoxelWorld.STYLE_SMOOTH])
	world.view_distance = 0.0
	world.collision_enabled = false
	set_random(world, &"physics_material", [[null, PhysicsMaterial.new()], []])
	world.add_child(navigation)
	world.add_child(VoxelAnchor.new())
	# A navigation map keeps its last regions, so this one must go with the world.
	var viewport := SubViewport.new()
	viewport.own_world_3d = true
	viewport.add_child(world)
	context.add_child(viewport)
	for property: StringName in NAVIGATION:
		set_random(navigation, property, NAVIGATION[property])
	set_random(navigation, &"navigation_mesh", [[null, NavigationMesh.new()], [BoxMesh.new()]])
	for stroke: int in 4:
		var basis: Basis = Basis.from_euler(rng.vector(TAU)).scaled(rng.vector(6.0) + Vector3.ONE)
		var arguments: Array = [_random_brush(), Transform3D(basis, rng.vector(3.0))]
		invoke(world, &"apply_brush", arguments, [[null], [Transform3D(Basis() * NAN)]])
		await context.frames(1)
	var densities: PackedByteArray = invoke(world, &"get_densities", [FROM, SIZE])
	densities.reverse()
	invoke(world, &"set_densities", [FROM, SIZE, densities], [[], [], [PackedByteArray()]])
	checker.expect(world.get_densities(FROM, SIZE) == densities, "the densities to be kept")
	var ends: Array = [Vector3(-14, 0, 0), Vector3(14, 0, 0), {}]
	var path: PackedVector3Array = invoke(
		world, &"find_path", ends, [Invalid.POINTS, Invalid.POINTS, [{speed = 1}]]
	)
	checker.expect(path.size() > 20, "a path over or around the edits")
	await context.wait_for("navigation to settle", navigation.is_settled)
	invoke(navigation, &"is_settled", [])
	viewport.free()


func _random_brush() -> VoxelBrush:
	var brush := VoxelBrush.new()
	var shapes: Array = [SphereShape3D.new(), BoxShape3D.new(), CapsuleShape3D.new()]
	shapes += [CylinderShape3D.new(), PrismMesh.new().create_convex_shape()]
	for property: StringName in BRUSH:
		set_random(brush, property, BRUSH[property])
	set_random(brush, &"shape", [shapes, []])
	set_random(brush, &"mesh", [[null, null, TorusMesh.new()], []])
	for property: StringName in [&"only_types", &"keep_types"]:
		set_random(brush, property, [[PackedInt32Array(), PackedInt32Array([0, 2])], []])
	return brush
