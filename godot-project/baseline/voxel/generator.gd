extends RefCounted
## Generates hills and caves from FastNoiseLite. Thread-safe.

enum { AIR, STONE, DIRT, GRASS, SAND }

const Mesher = preload("res://baseline/voxel/mesher.gd")

const PALETTE: PackedColorArray = [
	Color.BLACK,
	Color(0.52, 0.52, 0.54),
	Color(0.47, 0.34, 0.22),
	Color(0.38, 0.55, 0.2),
	Color(0.82, 0.75, 0.56),
]
const PADDED: int = Mesher.PADDED
const HILL_HEIGHT: float = 44.0
const SAND_HEIGHT: int = -12
const SOIL_DEPTH: int = 4
## Noise above this, out of 255, is a cave.
const CAVE_LEVEL: int = 182

var _hills: FastNoiseLite = FastNoiseLite.new()
var _seed: int


func _init(world_seed: int) -> void:
	_seed = world_seed
	_hills.seed = world_seed
	_hills.frequency = 0.005
	_hills.fractal_octaves = 4


## Returns the y of the top solid cell of a column.
func height_at(x: int, z: int) -> int:
	return floori(_hills.get_noise_2d(x, z) * HILL_HEIGHT)


## Returns a chunk's types, with a halo of one cell.
func generate(chunk: Vector3i) -> PackedByteArray:
	var first: Vector3i = chunk * Mesher.SIDE - Vector3i.ONE
	var cells: PackedByteArray = []
	cells.resize(PADDED * PADDED * PADDED)
	var caves: PackedByteArray = []
	for z: int in PADDED:
		for x: int in PADDED:
			var height: int = height_at(first.x + x, first.z + z)
			var top: int = height - first.y
			if top >= 0 and caves.is_empty():
				caves = _caves(first)
			var soil: int = SAND if height < SAND_HEIGHT else DIRT
			var at: int = z * PADDED + x
			for y: int in mini(top + 1, PADDED):
				if caves[at] <= CAVE_LEVEL:
					cells[at] = STONE if y <= top - SOIL_DEPTH else soil
				at += PADDED * PADDED
			if top >= 0 and top < PADDED and cells[at - PADDED * PADDED] == DIRT:
				cells[at - PADDED * PADDED] = GRASS
	return cells


## Returns a padded chunk's cave noise. One `get_image_3d` call is far faster than sampling each
## cell from a script.
func _caves(first: Vector3i) -> PackedByteArray:
	var noise: FastNoiseLite = FastNoiseLite.new()
	noise.seed = _seed + 1
	noise.frequency = 0.025
	noise.fractal_octaves = 2
	noise.offset = Vector3(first.x, first.z, first.y)
	var bytes: PackedByteArray = []
	for layer: Image in noise.get_image_3d(PADDED, PADDED, PADDED, false, false):
		bytes.append_array(layer.get_data())
	return bytes
