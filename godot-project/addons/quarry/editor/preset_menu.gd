@tool
extends MenuButton
## Offers the presets, on a world that has no recipe and no sculpted ground yet.

const FOLDER: String = "res://addons/quarry/presets/"
## The properties that a preset depends on, even where its scene leaves them at their defaults.
const ALWAYS_SET: Array[StringName] = [&"style", &"min_height", &"max_height"]
## Each preset's scene, and what it is.
const PRESETS: Dictionary[String, String] = {
	"overworld": "Blocks, with twelve biomes, rivers, villages and ruins.",
	"highlands": "Smooth ground, with eroded mountains, forests, rivers and a coast.",
}

## The world that is selected in the editor, or null.
var world: VoxelWorld

var _plugin: EditorPlugin


func _init(plugin: EditorPlugin) -> void:
	_plugin = plugin
	name = "QuarryPresets"
	text = "Presets"
	tooltip_text = "Gives this world its own copy of a ready-made recipe and catalog."
	theme_type_variation = &"FlatMenuButton"
	for preset: String in PRESETS:
		get_popup().add_item(preset.capitalize())
		get_popup().set_item_tooltip(-1, PRESETS[preset])
	get_popup().index_pressed.connect(_on_chosen)


func _process(_delta: float) -> void:
	visible = is_instance_valid(world) and not world.recipe and world.base_path.is_empty()


func _on_chosen(index: int) -> void:
	var preset: String = PRESETS.keys()[index]
	var scene: SceneState = (load(FOLDER + preset + ".tscn") as PackedScene).get_state()
	var history: EditorUndoRedoManager = _plugin.get_undo_redo()
	history.create_action("Use the %s Preset" % preset.capitalize(), UndoRedo.MERGE_DISABLE, world)
	var values: Dictionary[StringName, Variant] = {}
	for property: StringName in ALWAYS_SET:
		values[property] = ClassDB.class_get_property_default_value(&"VoxelWorld", property)
	for number: int in scene.get_node_property_count(0):
		values[scene.get_node_property_name(0, number)] = scene.get_node_property_value(0, number)
	for property: StringName in values:
		var value: Variant = values[property]
		history.add_do_property(world, property, _copy_of(value) if value is Resource else value)
		history.add_undo_property(world, property, world.get(property))
	for node: int in range(1, scene.get_node_count()):
		if not world.has_node(NodePath(scene.get_node_name(node))):
			_add_child(history, scene, node)
	history.commit_action()


## Adds one of a preset's children: its foliage, or its QuickStart.
func _add_child(history: EditorUndoRedoManager, scene: SceneState, node: int) -> void:
	var child: Node = ClassDB.instantiate(scene.get_node_type(node))
	child.name = scene.get_node_name(node)
	for number: int in scene.get_node_property_count(node):
		var value: Variant = scene.get_node_property_value(node, number)
		# A shape is part of the preset's scene, and has no file to refer to.
		child.set(
			scene.get_node_property_name(node, number),
			value.duplicate() if value is Shape3D else value
		)
	history.add_do_method(world, &"add_child", child)
	history.add_do_property(child, &"owner", EditorInterface.get_edited_scene_root())
	history.add_do_reference(child)
	history.add_undo_method(world, &"remove_child", child)


## Returns a copy that is saved in the scene, where an update of the addon cannot replace it.
func _copy_of(original: Resource) -> Resource:
	var copy: Resource = ResourceLoader.load(
		original.resource_path, "", ResourceLoader.CACHE_MODE_IGNORE
	)
	return copy.duplicate()
