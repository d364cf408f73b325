extends SceneTree
## Paints the highlands' textures with the shaders beside this file. It needs a window.

const FOLDER: String = "res://addons/quarry/presets/highlands/textures/"
## Everything is painted at this size, and then scaled down.
const CANVAS: int = 2048
## Each kind of ground, in the shader's order, with its range of heights as a share of its width.
const GROUNDS: Dictionary[String, float] = {
	"turf": 0.006, "rock": 0.075, "soil": 0.016, "gravel": 0.018, "sand": 0.018, "snow": 0.05
}
## The side of each map, in the shader's order.
const MAPS: Dictionary[String, int] = {"albedo": 1024, "normal": 1024, "orm": 128, "height": 512}
const ORES: Dictionary[String, Vector4] = {
	"coal": Vector4(0.13, 0.13, 0.14, 1.0),
	"iron": Vector4(0.6, 0.36, 0.22, 1.0),
	"gold": Vector4(0.85, 0.68, 0.24, 1.0)
}

var _viewport: SubViewport = SubViewport.new()
var _material: ShaderMaterial = ShaderMaterial.new()


func _initialize() -> void:
	var canvas := ColorRect.new()
	canvas.size = Vector2.ONE * CANVAS
	canvas.material = _material
	_viewport.size = canvas.size
	_viewport.transparent_bg = true
	_viewport.add_child(canvas)
	root.add_child(_viewport)
	_material.shader = load("res://art/trees.gdshader")
	await _save("trees", 1024, {})
	_material.shader = load("res://art/ground.gdshader")
	for ground: String in GROUNDS:
		for map: String in MAPS:
			var index: int = GROUNDS.keys().find(ground)
			var parameters := {ground = index, map = MAPS.keys().find(map), depth = GROUNDS[ground]}
			await _save("%s_%s" % [ground, map], MAPS[map], parameters)
	for ore: String in ORES:
		await _save(ore + "_albedo", 512, {ground = 1, map = 0, ore = ORES[ore]})
	quit()


func _save(file: String, side: int, parameters: Dictionary) -> void:
	for parameter: String in parameters:
		_material.set_shader_parameter(parameter, parameters[parameter])
	_viewport.render_target_update_mode = SubViewport.UPDATE_ONCE
	await RenderingServer.frame_post_draw
	var image: Image = _viewport.get_texture().get_image()
	while image.get_width() > side:
		image.shrink_x2()
	if file != "trees":
		image.convert(Image.FORMAT_RGB8)
	image.save_webp(FOLDER + file + ".webp", true, 0.8)
