extends HBoxContainer
## The hotbar: a button for each item that the player can hold, a page at a time.

const BlockIcon = preload("res://demo/common/tools/block_icon.gd")
const Tools = preload("res://demo/common/tools/tools.gd")

const ICON_SIDE: int = 40
const ICON: String = '<svg viewBox="0 0 40 40" width="40" height="40">%s</svg>'
## The items whose types have names that would not suit a button.
const TITLES: Dictionary[StringName, String] = {
	&"plank_stairs": "Stairs",
	&"plank_slab": "Slab",
	&"door_lower": "Door",
	&"brick_stairs": "Stairs",
	&"brick_slab": "Slab",
	&"roof_slab": "Ridge",
	&"wheat_1": "Wheat",
	&"tall_grass": "Grass",
	&"red_lamp": "Lamp",
	&"green_lamp": "Lamp",
	&"blue_lamp": "Lamp",
	&"red_glass": "Glass",
}
const BUCKET: String = (
	'<path d="M8 14Q20 -6 32 14" fill="none" stroke="#6c7684" stroke-width="2"/>'
	+ '<path d="M6 14 10 35Q20 40 30 35L34 14z" fill="#d5dce4"/>'
	+ '<ellipse cx="20" cy="14" rx="13" ry="5" stroke="#d5dce4" stroke-width="2" fill="%s"/>'
)
const DRAWINGS: Dictionary[StringName, String] = {
	&"water": BUCKET % "#2f8fe0",
	&"lava": BUCKET % "#ff6a14",
	&"bucket": BUCKET % "#59626e",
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
	for slot: int in _tools.items.size():
		var button: Button = Button.new()
		var item: StringName = _tools.items[slot]
		button.text = "%d %s" % [slot % Tools.PAGE_SIZE + 1, TITLES.get(item, item.capitalize())]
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
	var first: int = _tools.selected - _tools.selected % Tools.PAGE_SIZE
	for slot: int in get_child_count():
		var button: Button = get_child(slot)
		button.visible = slot >= first and slot < first + Tools.PAGE_SIZE
		if button.visible and not button.icon:
			button.icon = _icon(_tools.items[slot], button)
	(get_child(_tools.selected) as Button).button_pressed = true


func _icon(item: StringName, button: Button) -> Texture2D:
	if item in DRAWINGS:
		var image: Image = Image.new()
		image.load_svg_from_string(ICON % DRAWINGS[item])
		return ImageTexture.create_from_image(image)
	var shown: int = _tools.world.find_type(&"wheat_4" if item == &"wheat_1" else item)
	var icon: BlockIcon = BlockIcon.new(_tools.world.get_type_mesh(shown), ICON_SIDE)
	button.add_child(icon)
	return icon.get_texture()
