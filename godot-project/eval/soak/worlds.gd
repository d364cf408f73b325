extends "res://eval/soak/action_group.gd"
## Actions on a world's life cycle: its properties, its place in the scene, and restarting it.

const Recipes = preload("res://eval/soak/recipes.gd")

const PROPERTIES: Dictionary = {
	style = [[0, 1], Invalid.INTEGERS],
	voxel_size = [[0.5, 1.0, 1.0, 1.3, 2.0], Invalid.AMOUNTS],
	follow_camera = [[true, true, true, false], []],
	view_distance = [[0.0, 8.0, 24.0, 40.0], Invalid.AMOUNTS],
	lod_distance = [[0.0, 1.0, 16.0, 128.0, 1e300], Invalid.LENGTHS],
	far_distance = [[0.0, 0.0, 10.0, 150.0], Invalid.AMOUNTS],
	cave_culling = BOOLEANS,
	two_type_blending = BOOLEANS,
	color_variation = [[0.0, 1.0, 4.0], Invalid.AMOUNTS],
	layers = LAYERS,
	cast_shadow = [[0, 1, 2, 3], Invalid.INTEGERS],
	gi_mode = [[0, 1, 2], Invalid.INTEGERS],
	light_enabled = BOOLEANS,
	edge_walls = BOOLEANS,
	collision_enabled = BOOLEANS,
	collision_layer = LAYERS,
	collision_mask = LAYERS,
	collision_distance = [[0.0, 4.0, 12.0], Invalid.LENGTHS],
	track_bodies = BOOLEANS,
	buoyancy_enabled = BOOLEANS,
	max_debris = [[0, 1, 16], Invalid.INTEGERS],
	simulation_distance = [[0.0, 64.0, 1e300], Invalid.LENGTHS],
	random_tick_interval = [[0.0, 1e-300, 60.0, 1e300], Invalid.LENGTHS],
	autosave_interval = [[0.0, 1e-9, 0.05, 5.0, 1e300], Invalid.LENGTHS],
	thread_count = [[0, 1, 2, 3], Invalid.INTEGERS],
	frame_budget_ms = [[0.0, 2.0, 8.0, 8.0, 1e300], Invalid.LENGTHS],
	memory_limit_mb = [[1, 4, 16], Invalid.INTEGERS],
}
const MATERIALS: Array[StringName] = [
	&"material_override", &"cube_material", &"ground_material", &"far_material", &"liquid_material"
]
const SIZES: Array = [
	Vector2i.ZERO, Vector2i.ZERO, Vector2i(9, 70), Vector2i(0, 4), Vector2i(8190, 0)
]
const INVALID_HEIGHTS: Array = [32769, -32769, 1 << 32]


func _init(own_context: Context) -> void:
	super(own_context)
	_start(context.persistent)
	_start(context.transient)


func actions() -> Array[Callable]:
	var list: Array[Callable] = property_actions(any_world, PROPERTIES)
	list.append_array(
		[_replace, _resize, _resize, _set_appearance, _move, _leave_tree, _collapse, _catalog]
	)
	for property: StringName in [
		&"seed", &"recipe", &"min_height", &"max_height", &"bedrock_enabled"
	]:
		list.append(_redefine.bind(property))
	return list


func _start(fixture: WorldFixture) -> void:
	fixture.replace_node()
	fixture.names = context.built_in_names
	fixture.oracle = null
	checker.set_valid(fixture.world, &"seed", rng.randi())
	if fixture == context.transient:
		_set_recipe()
	if rng.chance(0.5):
		fixture.reset_oracle()
	checker.record("%s enters the tree" % fixture.title)
	context.add_child(fixture.world)
	if not fixture.oracle:
		fixture.reset_oracle()


func _replace() -> void:
	checker.record("transient.free()")
	context.transient.world.free()
	_start(context.transient)


func _set_recipe() -> void:
	context.transient.is_flat = rng.chance(0.6)
	var recipe: VoxelRecipe
	if context.transient.is_flat:
		recipe = invoke(&"VoxelRecipe", &"create_flat", [0], [INVALID_HEIGHTS])
	else:
		recipe = Recipes.new(context).compose()
	checker.set_valid(context.transient.world, &"recipe", recipe)


## Changes a property that starts a new world. That happens only in a world with no file.
func _redefine(property: StringName) -> void:
	if context.transient.world.save_path:
		_replace()
	var world: VoxelWorld = context.transient.world
	var old: Variant = world.get(property)
	match property:
		&"seed":
			set_random(world, property, [[0, -1, 0x7FFFFFFFFFFFFFFF, rng.randi()], []])
		&"recipe":
			_set_recipe()
		&"bedrock_enabled":
			set_random(world, property, BOOLEANS)
		&"min_height":
			set_random(world, property, [[-96, -64, -33, -20], INVALID_HEIGHTS])
		&"max_height":
			set_random(world, property, [[160, 128, 97], INVALID_HEIGHTS])
	if world.get(property) != old:
		context.transient.reset_oracle()


func _resize() -> void:
	var fixture: WorldFixture = any_fixture()
	set_random(fixture.world, &"world_size", [SIZES, [Vector2i(-1, 0), Vector2i.MAX, Vector2i.MIN]])
	fixture.oracle.world_size = fixture.world.world_size


func _set_appearance() -> void:
	var shaded := ShaderMaterial.new()
	shaded.shader = load("res://addons/quarry/shaders/terrain.gdshader")
	for property: StringName in MATERIALS:
		set_random(any_world(), property, [[null, null, shaded, StandardMaterial3D.new()], []])
	var cracks: Array[Texture2D] = [texture(4, Color.BLACK), null]
	set_random(any_world(), &"crack_textures", [[cracks, cracks.slice(0, 0)], [range(17)]])
	any_world().visible = rng.chance(0.8)


func _move() -> void:
	var world: VoxelWorld = any_world()
	var orientation: Basis = Basis.from_euler(rng.vector(rng.pick([0.0, 0.0, PI])))
	world.transform = Transform3D(orientation, rng.vector(rng.pick([0.0, 50.0])))
	checker.record("%s.transform = %s" % [world.name, var_to_str(world.transform)])


func _leave_tree() -> void:
	var fixture: WorldFixture = any_fixture()
	checker.record("%s leaves the tree" % fixture.title)
	context.remove_child(fixture.world)
	await context.frames(rng.randi_range(0, 2))
	fixture.check_cells()
	checker.record("%s enters the tree" % fixture.title)
	context.add_child(fixture.world)


## Toggles collapse, in the transient world only, so that the persistent world's oracle stays exact.
func _collapse() -> void:
	var fixture: WorldFixture = context.transient
	set_random(fixture.world, &"collapse_enabled", BOOLEANS)
	fixture.oracle.may_collapse = fixture.oracle.may_collapse or fixture.world.collapse_enabled


## Sets a catalog of the built-in types, shuffled and with random transparency and collision, plus
## one extra type. Sometimes sets null instead.
func _catalog() -> void:
	var fixture: WorldFixture = any_fixture()
	var catalog: VoxelCatalog = invoke(&"VoxelCatalog", &"create_default", [])
	var types: Array = rng.shuffled(catalog.types)
	var extra: VoxelType = VoxelType.new()
	extra.type_name = &"extra"
	types.insert(rng.randi() % types.size(), extra)
	checker.set_valid(catalog, &"types", types)
	for type: VoxelType in types:
		if rng.chance(0.1):
			type.transparency = rng.randi_range(0, 2)
			type.collidable = rng.chance(0.5)
	var names: Array[StringName] = context.built_in_names
	if rng.chance(0.6):
		names = [&""]
		for type: VoxelType in types:
			names.append(type.type_name)
	else:
		catalog = null
	checker.set_valid(fixture.world, &"catalog", catalog)
	fixture.oracle.renumber(fixture.names.map(names.find))
	fixture.names = names
