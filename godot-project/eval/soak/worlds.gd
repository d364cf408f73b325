extends "res://eval/soak/suit.gd"
## The life of a world: its properties, its place in the scene, and starting again.

const Recipes = preload("res://eval/soak/recipes.gd")

const PROPERTIES: Dictionary = {
	style = [[0, 1], Bad.INTEGERS],
	voxel_size = [[0.5, 1.0, 1.0, 1.3, 2.0], Bad.AMOUNTS],
	follow_camera = [[true, true, true, false], []],
	view_distance = [[0.0, 8.0, 24.0, 40.0], Bad.AMOUNTS],
	lod_distance = [[0.0, 1.0, 16.0, 128.0, 1e300], Bad.LENGTHS],
	far_distance = [[0.0, 0.0, 10.0, 150.0], Bad.AMOUNTS],
	two_type_blending = SWITCH,
	collision_enabled = SWITCH,
	collision_layer = LAYERS,
	collision_mask = LAYERS,
	collision_distance = [[0.0, 4.0, 12.0], Bad.LENGTHS],
	track_bodies = SWITCH,
	max_debris = [[0, 1, 16], Bad.INTEGERS],
	autosave_interval = [[0.0, 1e-9, 0.05, 5.0, 1e300], Bad.LENGTHS],
	thread_count = [[0, 1, 2, 3], Bad.INTEGERS],
	frame_budget_ms = [[0.0, 2.0, 8.0, 8.0, 1e300], Bad.LENGTHS],
	memory_limit_mb = [[1, 4, 16], Bad.INTEGERS],
}
const SIZES: Array = [
	Vector2i.ZERO, Vector2i.ZERO, Vector2i(9, 70), Vector2i(0, 4), Vector2i(8190, 0)
]
const BAD_HEIGHTS: Array = [32769, -32769, 1 << 32]


func _init(own_table: Table) -> void:
	super(own_table)
	_start(table.home)
	_start(table.guest)


func cards() -> Array[Callable]:
	var made: Array[Callable] = property_cards(any_world, PROPERTIES)
	made.append_array([_replace, _resize, _resize, _dress, _move, _leave_tree, _collapse, _catalog])
	for property: StringName in [&"seed", &"recipe", &"min_height", &"max_height"]:
		made.append(_redefine.bind(property))
	return made


func _start(site: Site) -> void:
	site.replace_node()
	site.names = table.built_in_names
	site.ledger = null
	referee.assign(site.world, &"seed", dice.randi())
	if site == table.guest:
		_give_recipe()
	if dice.chance(0.5):
		site.survey()
	referee.note("%s enters the tree" % site.title)
	table.add_child(site.world)
	if not site.ledger:
		site.survey()


func _replace() -> void:
	referee.note("guest.free()")
	table.guest.world.free()
	_start(table.guest)


func _give_recipe() -> void:
	table.guest.is_flat = dice.chance(0.6)
	var recipe: VoxelRecipe
	if table.guest.is_flat:
		recipe = play(&"VoxelRecipe", &"create_flat", [0], [BAD_HEIGHTS])
	else:
		recipe = Recipes.new(table).compose()
	referee.assign(table.guest.world, &"recipe", recipe)


## Each of these starts a new world, so long as that has no file.
func _redefine(property: StringName) -> void:
	if table.guest.world.save_path:
		_replace()
	var world: VoxelWorld = table.guest.world
	var old: Variant = world.get(property)
	match property:
		&"seed":
			vary(world, property, [[0, -1, 0x7FFFFFFFFFFFFFFF, dice.randi()], []])
		&"recipe":
			_give_recipe()
		&"min_height":
			vary(world, property, [[-96, -64, -33, -20], BAD_HEIGHTS])
		&"max_height":
			vary(world, property, [[160, 128, 97], BAD_HEIGHTS])
	if world.get(property) != old:
		table.guest.survey()


func _resize() -> void:
	var site: Site = any_site()
	vary(site.world, &"world_size", [SIZES, [Vector2i(-1, 0), Vector2i.MAX, Vector2i.MIN]])
	site.ledger.world_size = site.world.world_size


func _dress() -> void:
	vary(any_world(), &"material_override", [[null, StandardMaterial3D.new()], []])
	any_world().visible = dice.chance(0.8)


func _move() -> void:
	var world: VoxelWorld = any_world()
	var turn: Basis = Basis.from_euler(dice.vector(dice.pick([0.0, 0.0, PI])))
	world.transform = Transform3D(turn, dice.vector(dice.pick([0.0, 50.0])))
	referee.note("%s.transform = %s" % [world.name, var_to_str(world.transform)])


func _leave_tree() -> void:
	var site: Site = any_site()
	referee.note("%s leaves the tree" % site.title)
	table.remove_child(site.world)
	await table.frames(dice.randi_range(0, 2))
	site.audit()
	referee.note("%s enters the tree" % site.title)
	table.add_child(site.world)


## Only the guest collapses, so that home's ledger leaves nothing open.
func _collapse() -> void:
	var site: Site = table.guest
	vary(site.world, &"collapse_enabled", SWITCH)
	site.ledger.may_fall = site.ledger.may_fall or site.world.collapse_enabled


## The built-in types again, in any order and with other looks, and one more.
func _catalog() -> void:
	var site: Site = any_site()
	var catalog: VoxelCatalog = play(&"VoxelCatalog", &"create_default", [])
	var types: Array = dice.shuffled(catalog.types)
	var extra: VoxelType = VoxelType.new()
	extra.type_name = &"extra"
	types.insert(dice.randi() % types.size(), extra)
	referee.assign(catalog, &"types", types)
	for type: VoxelType in types:
		if dice.chance(0.1):
			type.transparency = dice.randi_range(0, 2)
			type.collidable = dice.chance(0.5)
	var names: Array[StringName] = table.built_in_names
	if dice.chance(0.6):
		names = [&""]
		for type: VoxelType in types:
			names.append(type.type_name)
	else:
		catalog = null
	referee.assign(site.world, &"catalog", catalog)
	site.ledger.renumber(site.names.map(names.find))
	site.names = names
