extends CanvasLayer
## A button that returns to the start menu. It is shown only when its owner is the current scene.


func _ready() -> void:
	visible = get_tree().current_scene == owner


func _on_pressed() -> void:
	get_tree().change_scene_to_file("res://demo/start/start.tscn")
