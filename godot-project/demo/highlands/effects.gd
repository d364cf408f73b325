extends Label
## Extends the terrain's shader: G sends out a scanner's ring, and H wets the ground.

const SCAN_METRES: float = 600.0
const SCAN_SECONDS: float = 4.0

@export var world: VoxelWorld

var _material: ShaderMaterial = ShaderMaterial.new()
var _scan: Tween
var _is_wet: bool = false


func _ready() -> void:
	_material.shader = load("res://demo/highlands/effects.gdshader")


func _unhandled_key_input(event: InputEvent) -> void:
	var key: Key = (event as InputEventKey).physical_keycode
	if not event.is_pressed() or event.is_echo() or key not in [KEY_G, KEY_H]:
		return
	world.material_override = _material
	if key == KEY_H:
		_is_wet = not _is_wet
		_material.set_shader_parameter(&"wetness", float(_is_wet))
		return
	if _scan:
		_scan.kill()
	_material.set_shader_parameter(&"scan_center", get_viewport().get_camera_3d().global_position)
	_scan = create_tween()
	_scan.tween_method(_set_radius, 0.0, SCAN_METRES, SCAN_SECONDS).set_trans(Tween.TRANS_QUAD)
	_scan.tween_callback(_set_radius.bind(0.0))


func _set_radius(metres: float) -> void:
	_material.set_shader_parameter(&"scan_radius", metres)
