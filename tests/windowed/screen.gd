extends "res://test_case.gd"
## A camera that looks straight down, a sun, a magenta sky, and ways to read the screen.

var _camera
var _sun


func _ready():
	_camera = add_camera(Vector3(0, 24, 0))
	_camera.rotation.x = -PI / 2.0
	_camera.environment = Environment.new()
	_camera.environment.background_mode = Environment.BG_COLOR
	_camera.environment.background_color = Color.MAGENTA
	_camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_DISABLED
	_camera.environment.reflected_light_source = Environment.REFLECTION_SOURCE_DISABLED
	_sun = add_at(DirectionalLight3D.new(), Vector3.ZERO)
	_sun.rotation.x = -1.2


## A software renderer is slow over a large world, so none is drawn meanwhile.
func _settle_unseen(world):
	get_viewport().disable_3d = true
	await settle(world)
	get_viewport().disable_3d = false
	await frames(1)


func _screenshot():
	await RenderingServer.frame_post_draw
	return get_viewport().get_texture().get_image()


func _middle_color():
	var image = await _screenshot()
	return image.get_pixelv(image.get_size() / 2)


func _color_at(place):
	var image = await _screenshot()
	return image.get_pixelv(_camera.unproject_position(place))


## How much of the screen is sky. Lone pixels, which T-junctions let through, do not count.
func _sky_share():
	var image = await _screenshot()
	var is_sky = func(x, y):
		var color = image.get_pixel(x, y)
		return color.r > 0.9 and color.g < 0.1 and color.b > 0.9
	var count = 0
	for y in image.get_height() - 1:
		for x in image.get_width() - 1:
			count += int(is_sky.call(x, y) and is_sky.call(x + 1, y) and is_sky.call(x, y + 1))
	return float(count) / (image.get_width() - 1) / (image.get_height() - 1)
