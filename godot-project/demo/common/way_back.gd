extends CanvasLayer
## A button that leads back to the start menu, for a scene that is played by itself.


func _ready() -> void:
	visible = get_tree().current_scene == owner


func _on_pressed() -> void:
	get_tree().change_scene_to_file("res://demo/start/start.tscn")
