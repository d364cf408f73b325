@tool
extends VBoxContainer
## Shows an upright slice of a formula's cells, and a field that moves it along z.

signal moved

## Where the slice is, in cells.
var z: int:
	get:
		return int(_position.value)

var _picture := TextureRect.new()
var _position := EditorSpinSlider.new()


func _init() -> void:
	_picture.expand_mode = TextureRect.EXPAND_FIT_HEIGHT_PROPORTIONAL
	_picture.tooltip_text = "A slice along x, with the origin's x in the middle."
	_position.label = "Slice at z"
	_position.min_value = -512.0
	_position.max_value = 512.0
	_position.allow_lesser = true
	_position.allow_greater = true
	_position.value_changed.connect(moved.emit.unbind(1))
	add_child(_picture)
	add_child(_position)


## Shows a slice. With none, the last good one stays, dimmed.
func show_slice(image: Image) -> void:
	if image:
		_picture.texture = ImageTexture.create_from_image(image)
	_picture.modulate.a = 1.0 if image else 0.35
