extends RefCounted
## Makes random sequences of edits as plain data, and replays them.
##
## A call is an array: the name of a VoxelWorld method, and then its arguments. A release's calls
## are stored with its fixtures, so replaying them does not depend on the random generator.

const Facts = preload("res://release/facts.gd")

## The cells that edits are centred in. The box has a corner of eight chunks, and the ground.
const SITE_FROM = Vector3i(-14, -12, -14)
const SITE_SIZE = Vector3i(28, 28, 28)
## How many cells around the site a small edit can reach.
const MARGIN = 8
const TYPE_NAMES = [&"stone", &"dirt", &"sand", &"brick", &"glass", &"leaves", &"bedrock"]
const METHODS = [
	"carve_sphere",
	"fill_sphere",
	"strike",
	"carve_box",
	"fill_box",
	"carve_capsule",
	"paint_sphere",
	"smooth_sphere",
	"set_voxel",
	"set_voxels",
	"paste_model",
	"import_region",
]

var _rng = RandomNumberGenerator.new()
var _world


func _init(world, rng_seed):
	_world = world
	_rng.seed = rng_seed


## Applies one call, and returns its result. `assets` has the `model` and `region` that calls name.
static func apply(world, call, assets):
	var arguments = call.slice(1)
	if arguments[0] is String:
		arguments[0] = assets[arguments[0]]
	return world.callv(call[0], arguments)


## Applies calls in order. Returns each one's result and changed cells, and then the whole site.
static func replay(key, world, calls, assets):
	var facts = {}
	var changes = []
	world.voxels_changed.connect(func(from, size): changes.append([from, size]))
	for index in calls.size():
		var step = "%s edit %d (%s)" % [key, index, calls[index][0]]
		changes.clear()
		facts[step] = _describe_result(apply(world, calls[index], assets))
		facts[step + " voxels_changed"] = Facts.to_text(changes)
		for change in changes:
			facts[step + " cells"] = _digest_box(world, change[0], change[1])
	facts.merge(describe_site(key, world))
	return facts


## Returns the facts of all cells that small edits can reach.
static func describe_site(key, world):
	var margin = Vector3i.ONE * MARGIN
	return Facts.of_cells(key, world, SITE_FROM - margin, SITE_SIZE + 2 * margin)


## Returns calls of a few cells in size: one of each method in turn, for some rounds.
func make_small_calls(rounds):
	var calls = []
	for index in rounds * METHODS.size():
		var method = METHODS[index % METHODS.size()]
		# Most single strikes would hit air, or be dug away by a later edit.
		for repeat in 3 if method == "strike" else 1:
			calls.append([method] + _make_arguments(method))
	return calls


## Returns brushes that cover whole chunks, and one that reaches the bedrock.
func make_large_calls():
	var cell = _cell_size()
	var bottom = _world.map_to_global(Vector3i(3, _world.min_height + 2, -5))
	var box = AABB(_point() - Vector3.ONE * 30.0 * cell, Vector3(70, 41, 55) * cell)
	return [
		["smooth_sphere", _point(), 19.3 * cell, 0.8],
		["paint_sphere", _point(), 33.1 * cell, _world.find_type(&"sand")],
		["carve_sphere", _point(), 41.7 * cell, 0.3],
		["fill_sphere", _point(), 60.2 * cell, _world.find_type(&"dirt"), 1.0],
		["carve_capsule", _point(), _point() + Vector3(50, 9, -20) * cell, 12.4 * cell, 1.0],
		["fill_box", box, _world.find_type(&"brick")],
		["carve_box", box.grow(-9.3 * cell)],
		["carve_sphere", _point(), 58.6 * cell, 1.0],
		["carve_sphere", bottom, 6.5 * cell, 1.0],
	]


static func _describe_result(result):
	if not result is VoxelEdit:
		return error_string(result)
	var volumes = [result.removed.duplicate(), result.added.duplicate()]
	for by_type in volumes:
		by_type.sort()
	var fields = [error_string(result.error), result.from, result.size]
	return "%s, from %s, size %s, removed %s, added %s" % (fields + volumes.map(Facts.to_text))


## Hashes a box's types, and the densities and damage of at most about 4,000 of its cells.
static func _digest_box(world, from, size):
	var count = size.x * size.y * size.z
	var samples = PackedFloat64Array()
	for index in range(0, count, (count / 4000) | 1):
		var cell = from + Vector3i(index % size.x, index / size.x / size.z, index / size.x % size.z)
		samples.append(world.get_density(cell) + world.get_damage(cell))
	return Facts.digest(world.get_voxels(from, size).to_byte_array() + samples.to_byte_array())


func _make_arguments(method):
	var size = Vector3i(_rng.randi_range(1, 4), _rng.randi_range(1, 3), _rng.randi_range(1, 4))
	var types = range(size.x * size.y * size.z).map(
		func(index): return _type() * mini(index % 4, 1)
	)
	var start = _point()
	var extent = Vector3(_length(), _length(), _length())
	var by_method = {
		carve_sphere = [start, _length(), _strength()],
		fill_sphere = [start, _length(), _type(), _strength()],
		strike = [_solid_cell(), _rng.randf_range(0.1, 3.0)],
		carve_box = [AABB(start, extent)],
		fill_box = [AABB(start, extent), _type()],
		carve_capsule = [start, start.lerp(_point(), 0.4), _length() / 2.0, _strength()],
		paint_sphere = [start, _length(), _type()],
		smooth_sphere = [start, _length(), _strength()],
		set_voxel = [_cell(), _type(), _rng.randi_range(-1, 255)],
		set_voxels = [_cell(), size, PackedInt32Array(types)],
		paste_model = ["model", _cell(), _rng.randi_range(0, 23)],
		import_region = ["region", _cell()],
	}
	return by_method[method]


func _cell():
	var offset = Vector3i(_rng.randi(), _rng.randi(), _rng.randi()).abs() % SITE_SIZE
	return SITE_FROM + offset


func _solid_cell():
	var cell = _cell()
	while _world.get_voxel(cell) == 0:
		cell = _cell()
	return cell


func _point():
	var jitter = Vector3(_rng.randf(), _rng.randf(), _rng.randf()) * _cell_size()
	# A cell's exact centre puts other centres on the surface of a brush with a whole radius.
	return _world.map_to_global(_cell()) + (jitter if _rng.randf() < 0.75 else Vector3.ZERO)


func _length():
	var cells = _rng.randf_range(0.4, 6.0)
	return (cells if _rng.randf() < 0.75 else ceilf(cells)) * _cell_size()


func _strength():
	return 1.0 if _rng.randf() < 0.5 else _rng.randf_range(0.05, 1.0)


func _type():
	return _world.find_type(TYPE_NAMES[_rng.randi() % TYPE_NAMES.size()])


func _cell_size():
	return _world.map_to_global(Vector3i.ZERO).distance_to(_world.map_to_global(Vector3i.UP))
