@tool
extends VBoxContainer
## Shows the land that a biomes stage makes from above, with a legend, or else the stage's mistake.

const EditedScene := preload("edited_scene.gd")

## How long changes must pause before the map is made again.
const PAUSE_SECONDS: float = 0.15

var _plugin: EditorPlugin
var _stage: VoxelStageBiomes
var _picture := TextureRect.new()
var _legend := RichTextLabel.new()
var _pause := Timer.new()


func _init(plugin: EditorPlugin, stage: VoxelStageBiomes) -> void:
	name = "QuarryBiomeMap"
	_plugin = plugin
	_stage = stage
	_picture.expand_mode = TextureRect.EXPAND_FIT_HEIGHT_PROPORTIONAL
	_picture.tooltip_text = "The land around the origin, with -z at the top."
	_legend.fit_content = true
	_pause.one_shot = true
	_pause.autostart = true
	_pause.wait_time = PAUSE_SECONDS
	_pause.timeout.connect(_refresh)
	for node: Node in [_picture, _legend, _pause]:
		add_child(node)
	# The map also depends on each biome, on other stages and on the world's seed.
	var history: EditorUndoRedoManager = EditorInterface.get_editor_undo_redo()
	history.history_changed.connect(_on_changed)
	history.version_changed.connect(_on_changed)


func _on_changed() -> void:
	if is_inside_tree():
		_pause.start()


func _refresh() -> void:
	var map: Dictionary = _plugin.call(&"preview_biomes", _stage, EditedScene.world_with(_stage))
	var error: String = map.error
	_legend.clear()
	# After a mistake, the last good map stays, dimmed.
	_picture.modulate.a = 0.35 if error else 1.0
	if error:
		_add_text(
			error.left(1).to_upper() + error.substr(1), get_theme_color("error_color", "Editor")
		)
		return
	_picture.texture = ImageTexture.create_from_image(map.image)
	_legend.add_text("%d cells across\n" % map.width)
	for biome: Dictionary in map.legend:
		_add_text("■", biome.color)
		_legend.add_text("\u00a0%s\u00a0%d%%   " % [biome.name, roundi(100.0 * biome.share)])


func _add_text(text: String, color: Color) -> void:
	_legend.push_color(color)
	_legend.add_text(text)
	_legend.pop()
