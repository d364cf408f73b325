@tool
extends EditorPlugin
## Runs each editor test in the real editor, and then quits it from the keyboard.

const EditorCase = preload("editor_case.gd")
const PARTS = [
	preload("preview.gd"),
	preload("formulas.gd"),
	preload("presets.gd"),
	preload("shaping.gd"),
	preload("sculpting.gd"),
	preload("scenes.gd"),
	preload("playing.gd")
]


func _ready():
	# An export opens the editor too.
	if DisplayServer.get_name() == "headless":
		return
	var editor = EditorCase.new()
	add_child(editor)
	await editor.set_up()
	for script in PARTS:
		var part = script.new()
		add_child(part)
		await part.run()
	print("the session has ended")
	editor.tap(KEY_Q, true, false)
