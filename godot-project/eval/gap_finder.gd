extends RefCounted
## Finds gaps in a world's meshes: pixels that show a magenta sky where raycasts hit the ground.

var _camera: Camera3D
var _world: VoxelWorld
var _types: Array[VoxelType]


func _init(camera: Camera3D, world: VoxelWorld, types: Array[VoxelType]) -> void:
	_camera = camera
	_world = world
	_types = types


## Returns an environment with a magenta sky, no fog and uniform ambient light.
static func magenta_sky() -> Environment:
	var environment: Environment = Environment.new()
	environment.background_mode = Environment.BG_COLOR
	environment.background_color = Color.MAGENTA
	environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	environment.ambient_light_color = Color.WHITE
	environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	return environment


## Returns the sky pixels that have a non-sky pixel above or below them. Every gap contains some.
static func sky_edge_pixels(image: Image) -> Array[Vector2]:
	image.convert(Image.FORMAT_RGB8)
	var bytes: PackedByteArray = image.get_data()
	var is_sky: PackedByteArray = []
	for at: int in range(0, bytes.size(), 3):
		is_sky.append(int(mini(bytes[at], bytes[at + 2]) - bytes[at + 1] > 64))
	var width: int = image.get_width()
	var pixels: Array[Vector2] = []
	for at: int in range(width, is_sky.size() - width):
		if is_sky[at] and not (is_sky[at - width] and is_sky[at + width]):
			pixels.append(Vector2(at % width, floorf(at / float(width))))
	return pixels


## Returns the pixels that lie entirely over opaque terrain that is drawn in full detail.
func near_gaps(pixels: Array[Vector2]) -> Array[Vector2]:
	var reach: float = _world.view_distance
	if _world.lod_distance > 0.0:
		reach = minf(reach, _world.lod_distance)
	return pixels.filter(_is_over_ground.bind(Rect2(0, 0, 1, 1), 5, reach))


## Returns the pixels that are below the skyline by more than the error of distant terrain.
func far_gaps(pixels: Array[Vector2]) -> Array[Vector2]:
	var focal: float = _camera.get_viewport().get_visible_rect().size.y / 2.0
	focal /= tan(deg_to_rad(_camera.fov) / 2.0)
	var around: Rect2 = Rect2().grow(focal * maxf(6.0 / _world.view_distance, 1.0 / 70.0))
	return pixels.filter(_is_over_ground.bind(around, 3, _world.far_distance))


## Returns whether every ray of a grid around a pixel hits an opaque type. See-through types do not
## count, since leaves have holes and glass is clear.
func _is_over_ground(pixel: Vector2, around: Rect2, rays: int, reach: float) -> bool:
	var eye: Vector3 = _camera.global_position
	for step: int in rays * rays:
		var fraction: Vector2 = Vector2(step % rays, floorf(step / float(rays))) / (rays - 1)
		var ray: Vector3 = _camera.project_ray_normal(
			pixel + around.position + around.size * fraction
		)
		var hit: Dictionary = _world.intersect_ray(eye, eye + ray * reach)
		if not hit or _types[hit.type - 1].transparency:
			return false
	return true
