extends Node3D
## A demo scene with one volume. A click carves it, and R restores its original model.
## `--no-shadows` turns off the shadows of its lights.

## The radius that a click carves, in metres.
@export var radius: float = 0.4

@onready var _volume: VoxelVolume = $Volume
@onready var _original_model: VoxelModel = _volume.model
@onready var _viewport: Viewport = get_viewport()
@onready var _msaa: Viewport.MSAA = _viewport.msaa_3d


func _ready() -> void:
	# In Compatibility a volume receives no shadows, and lights that cast them are far brighter.
	var is_compatibility: bool = (
		RenderingServer.get_current_rendering_method() == "gl_compatibility"
	)
	if is_compatibility or OS.get_cmdline_user_args().has("--no-shadows"):
		_volume.light_shadows = false
	# MSAA smooths the edges of triangles, and a volume's cells have none.
	if not is_compatibility:
		_viewport.msaa_3d = Viewport.MSAA_DISABLED
		_viewport.screen_space_aa = Viewport.SCREEN_SPACE_AA_FXAA


func _exit_tree() -> void:
	_viewport.msaa_3d = _msaa
	_viewport.screen_space_aa = Viewport.SCREEN_SPACE_AA_DISABLED


func _unhandled_key_input(event: InputEvent) -> void:
	if event.is_pressed() and (event as InputEventKey).physical_keycode == KEY_R:
		_volume.model = _original_model


func _on_clicked(from: Vector3, to: Vector3) -> void:
	var hit: Dictionary = _volume.intersect_ray(from, to)
	if hit:
		_volume.carve_sphere(hit.position, radius)
