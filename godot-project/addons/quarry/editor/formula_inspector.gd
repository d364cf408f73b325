@tool
extends EditorInspectorPlugin
## Gives a formula stage's text its own editor in the Inspector.

const FormulaEditor := preload("formula_editor.gd")

var _plugin: EditorPlugin


func _init(plugin: EditorPlugin) -> void:
	_plugin = plugin


func _can_handle(object: Object) -> bool:
	return object is VoxelStageFormula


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
