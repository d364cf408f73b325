extends PanelContainer
## The formula demo's controls: a button for each example, and its text to edit.

signal example_chosen(title: String)
## Emitted when typing has paused.
signal formula_edited(text: String)

@onready var _buttons: HBoxContainer = %Examples
@onready var _code: TextEdit = %Code
@onready var _error: Label = %Error


func list_examples(titles: Array[String]) -> void:
	var group: ButtonGroup = ButtonGroup.new()
	for title: String in titles:
		var button: Button = Button.new()
		button.name = title
		button.text = title
		button.toggle_mode = true
		button.button_group = group
		button.focus_mode = FOCUS_NONE
		button.size_flags_horizontal = SIZE_EXPAND_FILL
		button.pressed.connect(example_chosen.emit.bind(title))
		_buttons.add_child(button)


func show_example(title: String, text: String) -> void:
	(_buttons.get_node(title) as Button).button_pressed = true
	_code.text = text.strip_edges()


func show_error(error: String) -> void:
	_error.text = error.left(1).to_upper() + error.substr(1)
	_error.visible = not error.is_empty()


func _on_typing_paused() -> void:
	formula_edited.emit(_code.text)
