extends HBoxContainer
## The hotbar: a button for each item that the player can hold.

const Tools = preload("res://demo/common/tools/tools.gd")

const ICON_SIDE: int = 40
const ICON: String = '<svg viewBox="0 0 40 40" width="40" height="40">%s</svg>'
const DRAWINGS: Dictionary[StringName, String] = {
	&"pick":
	(
		'<path d="M6 35 28 12" stroke="#b5834c" stroke-width="4" stroke-linecap="round"/>'
		+ '<path d="M9 6Q38 0 35 32Q29 12 9 6z" fill="#d5dce4"/>'
	),
	&"drill":
	(
		'<path d="M3 10h19v13h-7l-2 13H5l2-13H3z" fill="#f0a92e"/>'
		+ '<path d="M22 10 39 16.5 22 23z" fill="#d5dce4"/>'
		+ '<path d="M27 12 24 22M32 14 29 20" stroke="#6c7684" stroke-width="1.5"/>'
	),
	&"trowel":
	(
		'<path d="M3 37 12 13 27 28z" fill="#d5dce4"/>'
		+ '<path d="M15 25 26 14" stroke="#6c7684" stroke-width="2"/>'
		+ '<path d="M26 14 35 5" stroke="#b5834c" stroke-width="5" stroke-linecap="round"/>'
	),
}

var _tools: Tools


func set_tools(tools: Tools) -> void:
	_tools = tools
	var group: ButtonGroup = ButtonGroup.new()
	for slot: int in Tools.ITEMS.size():
		var button: Button = Button.new()
		button.text = "%d %s" % [slot + 1, Tools.ITEMS[slot].capitalize()]
		button.icon = _icon(Tools.ITEMS[slot])
		button.icon_alignment = HORIZONTAL_ALIGNMENT_CENTER
		button.vertical_icon_alignment = VERTICAL_ALIGNMENT_TOP
		button.custom_minimum_size.x = 76.0
		button.theme_type_variation = &"Slot"
		button.focus_mode = Control.FOCUS_NONE
		button.toggle_mode = true
		button.button_group = group
		button.pressed.connect(func() -> void: tools.selected = slot)
		add_child(button)
	tools.changed.connect(_show_selection)
	_show_selection()


func _show_selection() -> void:
	(get_child(_tools.selected) as Button).button_pressed = true


func _icon(item: StringName) -> Texture2D:
	var image: Image = Image.new()
	if item in DRAWINGS:
		image.load_svg_from_string(ICON % DRAWINGS[item])
	else:
		image.copy_from(_tools.types[_tools.world.find_type(item) - 1].side_texture.get_image())
		image.resize(ICON_SIDE, ICON_SIDE, Image.INTERPOLATE_NEAREST)
	return ImageTexture.create_from_image(image)
