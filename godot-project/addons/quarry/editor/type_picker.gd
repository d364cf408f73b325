@tool
extends OptionButton
## A drop-down list of a catalog's types, each with an icon. An item's id is its type id.

const ICON_SIZE: int = 16

var _built_in: VoxelCatalog
## A hash of the listed types, to skip rebuilding an unchanged list.
var _listed_hash: int = 0
var _selected_name: String = "stone"


func _init() -> void:
	tooltip_text = "The type to fill, paint and place with."
	fit_to_longest_item = false
	focus_mode = FOCUS_NONE
	text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	custom_minimum_size.x = 120.0 * EditorInterface.get_editor_scale()
	get_popup().max_size.y = int(560.0 * EditorInterface.get_editor_scale())
	item_selected.connect(func(index: int) -> void: _selected_name = get_item_text(index))


## Lists a catalog's types, or the built-in catalog's if [param catalog] is null.
func show_catalog(catalog: VoxelCatalog) -> void:
	if not catalog and not _built_in:
		_built_in = VoxelCatalog.create_default()
	var types: Array[VoxelType] = (catalog if catalog else _built_in).types
	var types_hash: int = types.map(_describe).hash() if catalog else 1
	if types_hash == _listed_hash:
		return
	_listed_hash = types_hash
	clear()
	for index: int in types.size():
		if types[index]:
			add_icon_item(_icon_of(types[index]), types[index].type_name, index + 1)
			if types[index].type_name == _selected_name:
				select(item_count - 1)


static func _describe(type: VoxelType) -> Array:
	return [type.type_name, type.color, type.top_texture, type.side_texture] if type else []


static func _icon_of(type: VoxelType) -> Texture2D:
	var side: int = int(ICON_SIZE * EditorInterface.get_editor_scale())
	var texture: Texture2D = type.top_texture if type.top_texture else type.side_texture
	var image: Image = texture.get_image() if texture else null
	if image:
		image = image.duplicate()
	if not image or image.is_compressed() and image.decompress() != OK:
		image = Image.create_empty(1, 1, false, Image.FORMAT_RGBA8)
		image.fill(Color.WHITE)
	image.clear_mipmaps()
	image.convert(Image.FORMAT_RGBA8)
	image.resize(side, side)
	for y: int in side:
		for x: int in side:
			image.set_pixel(x, y, image.get_pixel(x, y) * type.color)
	return ImageTexture.create_from_image(image)
