@tool
extends EditorPlugin
## Runs each part of the session in the real editor, and then quits it from the keyboard.

const Hands = preload("hands.gd")
const PARTS = [
	preload("preview.gd"), preload("sculpting.gd"), preload("scenes.gd"), preload("playing.gd")
]


func _ready():
	# An export opens the editor too.
	if DisplayServer.get_name() == "headless":
		return
	var hands = Hands.new()
	add_child(hands)
	await hands.wake()
	for script in PARTS:
		var part = script.new()
		add_child(part)
		await part.run()
	print("the session has ended")
	hands.tap(KEY_Q, true, false)
