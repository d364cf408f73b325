extends CanvasLayer
## The menu that hosts or joins a game.

## Each is emitted with the address as it was typed.
signal host_requested(address: String)
signal join_requested(address: String)
signal leave_requested

@onready var address: LineEdit = %Address
@onready var message: Label = %Message


func open(problem: String = "") -> void:
	Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
	message.text = problem
	message.visible = not problem.is_empty()
	show()


## Shows a connection's status in place of the choices, or with an empty one those again.
func show_status(status: String, is_playing: bool) -> void:
	message.hide()
	(%Status as Label).text = status
	(%Choices as Control).visible = status.is_empty()
	(%Connection as Control).visible = not status.is_empty()
	(%Resume as Control).visible = is_playing


func _on_host() -> void:
	host_requested.emit(address.text)


func _on_join() -> void:
	join_requested.emit(address.text)


func _on_leave() -> void:
	leave_requested.emit()
