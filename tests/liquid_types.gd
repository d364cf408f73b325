extends RefCounted
## The default catalog with a slab, and with water and lava that flow a cell in every tick.

const WATER = 22
const LAVA = 23
const SLAB = 24


static func catalog():
	var made = VoxelCatalog.create_default()
	made.types.resize(WATER - 1)
	for type_name in [&"water", &"lava", &"slab"]:
		made.types.append(VoxelType.new())
		made.types[-1].type_name = type_name
	for id in [WATER, LAVA]:
		made.types[id - 1].kind = VoxelType.KIND_LIQUID
		made.types[id - 1].flow_interval = 1.0 / 60.0
	made.types[WATER - 1].color = Color(0.1, 0.3, 0.9, 0.6)
	made.types[LAVA - 1].emission = Color(1.0, 0.3, 0.0)
	made.types[LAVA - 1].light_range = 12
	made.types[LAVA - 1].liquid_density = 3000.0
	made.types[LAVA - 1].reactions = {water = &"brick"}
	made.types[SLAB - 1].shape = VoxelType.SHAPE_SLAB
	return made


## Digs a square lake into a flat world, and fills it to the brim.
static func dig_lake(world, center, side, depth, liquid = WATER):
	var cells = Vector3i(side, depth, side)
	var from = Vector3i(center.x - side / 2, -depth, center.z - side / 2)
	var types = PackedInt32Array()
	types.resize(side * depth * side)
	for type in [0, liquid]:
		types.fill(type)
		world.set_voxels(from, cells, types)
