extends Node3D
## A scene around one volume. `--no-shadows` turns off the shadows of its lamps.

@onready var _viewport: Viewport = get_viewport()
@onready var _msaa: Viewport.MSAA = _viewport.msaa_3d


func _ready() -> void:
	# In Compatibility a volume receives no shadows, and lights that cast them are far brighter.
	var is_plain: bool = RenderingServer.get_current_rendering_method() == "gl_compatibility"
	if is_plain or OS.get_cmdline_user_args().has("--no-shadows"):
		($Volume as VoxelVolume).light_shadows = false
	# MSAA smooths the edges of triangles, and a volume's cells have none.
	if not is_plain:
		_viewport.msaa_3d = Viewport.MSAA_DISABLED
		_viewport.screen_space_aa = Viewport.SCREEN_SPACE_AA_FXAA


func _exit_tree() -> void:
	_viewport.msaa_3d = _msaa
	_viewport.screen_space_aa = Viewport.SCREEN_SPACE_AA_DISABLED
