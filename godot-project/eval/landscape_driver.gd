extends "res://eval/driver.gd"
## What the runs of the landscape demo share. `--scene=smooth` picks that style.

const Demo = preload("res://demo/common/landscape.gd")

const DIG_RADIUS: float = 2.5
## Long enough for the demo's lights to adapt.
const FADE_SECONDS: float = 0.7

var demo: Demo
var world: VoxelWorld


func open_demo() -> void:
	report.scene = option("scene", "blocky")
	var scene: PackedScene = load("res://demo/{0}/{0}.tscn".format([report.scene]))
	demo = scene.instantiate()
	root.add_child(demo)
	world = demo.world


## Carves a sphere at the cell in front of the camera, if one is within reach.
func dig() -> void:
	var hit: Dictionary = demo.tools.target()
	if hit:
		var cell: Vector3i = hit.cell
		world.carve_sphere(world.map_to_global(cell), DIG_RADIUS)


## Software renderers take seconds over a frame, and loading needs frames. So this draws nothing.
func settle(loading: VoxelWorld) -> bool:
	var was_disabled: bool = root.disable_3d
	root.disable_3d = true
	var has_settled: bool = await super(loading)
	root.disable_3d = was_disabled
	return has_settled


func photograph() -> Image:
	root.disable_3d = true
	await settle(world)
	await create_timer(FADE_SECONDS).timeout
	root.disable_3d = false
	for frame: int in 2:
		await RenderingServer.frame_post_draw
	return root.get_texture().get_image()


## Checks that a magenta sky shows nowhere that a ray meets the ground within the view distance.
func check_no_sky(what: String) -> void:
	var camera: Camera3D = demo.camera
	camera.environment = Environment.new()
	camera.environment.background_mode = Environment.BG_COLOR
	camera.environment.background_color = Color.MAGENTA
	camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	camera.environment.ambient_light_color = Color.WHITE
	camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	var had_hud: bool = demo.hud.visible
	demo.hud.hide()
	var image: Image = await photograph()
	camera.environment = null
	demo.hud.visible = had_hud
	var is_sky: PackedByteArray = _find_sky(image)
	var width: int = image.get_width()
	var holes: Array[Vector2] = []
	# Any hole has a pixel with something else just above or below it.
	for at: int in range(width, is_sky.size() - width):
		if is_sky[at] and not (is_sky[at - width] and is_sky[at + width]):
			var pixel: Vector2 = Vector2(at % width, floorf(at / float(width)))
			if _is_over_ground(pixel):
				holes.append(pixel)
	var has_ground: bool = is_sky.count(0) > is_sky.size() * 0.1
	# Merged faces of cubes meet in T-junctions, which can leave a lone pixel open.
	var allowed: int = 0 if world.style == VoxelWorld.STYLE_SMOOTH else 12
	check(what, has_ground and holes.size() <= allowed, [holes.size(), holes.slice(0, 5)])


## A byte for each pixel, which is 1 where that has any magenta.
func _find_sky(image: Image) -> PackedByteArray:
	image.convert(Image.FORMAT_RGB8)
	var bytes: PackedByteArray = image.get_data()
	var is_sky: PackedByteArray = []
	for at: int in range(0, bytes.size(), 3):
		is_sky.append(int(mini(bytes[at], bytes[at + 2]) - bytes[at + 1] > 64))
	return is_sky


## Whether all of a pixel looks at something opaque. Leaves have holes, and glass is clear.
func _is_over_ground(pixel: Vector2) -> bool:
	var eye: Vector3 = demo.camera.global_position
	for step: int in 25:
		var spot: Vector2 = pixel + Vector2(step % 5, floorf(step / 5.0)) / 4.0
		var ray: Vector3 = demo.camera.project_ray_normal(spot) * world.view_distance
		var hit: Dictionary = world.intersect_ray(eye, eye + ray)
		if not hit or demo.tools.types[hit.type - 1].transparency:
			return false
	return true
