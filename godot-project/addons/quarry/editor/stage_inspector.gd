@tool
extends EditorInspectorPlugin
## Adds to the Inspector: an editor for a formula stage's text, and a map for a biomes stage.

const BiomeMap := preload("biome_map.gd")
const FormulaEditor := preload("formula_editor.gd")

var _plugin: EditorPlugin


func _init(plugin: EditorPlugin) -> void:
	_plugin = plugin


func _can_handle(object: Object) -> bool:
	return object is VoxelStageFormula or object is VoxelStageBiomes


func _parse_begin(object: Object) -> void:
	if object is VoxelStageBiomes:
		add_custom_control(BiomeMap.new(_plugin, object))


func _parse_property(
	_object: Object,
	_type: Variant.Type,
	property: String,
	_hint: PropertyHint,
	_hint_text: String,
	_usage: int,
	_is_wide: bool
) -> bool:
	if property == "formula":
		add_property_editor(property, FormulaEditor.new(_plugin))
	return property == "formula"
