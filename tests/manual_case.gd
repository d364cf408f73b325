extends "res://disk_case.gd"
## The base of suites that run the manual's examples, which are read from its pages.


## Returns a page's text, given its path from the repository root.
func page(file):
	return FileAccess.get_file_as_string(checkout(file)).replace("\r\n", "\n")


func checkout(file):
	return ProjectSettings.globalize_path("res://").path_join("..").path_join(file).simplify_path()


## Returns the `language` and `code` of each fenced block in a page.
func blocks(file):
	var fence = RegEx.create_from_string(r"(?ms)^([ \t]*)(```|~~~)(\w*)[^\n]*\n(.*?)^\1\2")
	return fence.search_all(page(file)).map(
		func(it): return {language = it.get_string(3), code = it.get_string(4)}
	)


## Returns the code of the one block in a page that contains `text`, with its file paths redirected
## to the test's folder.
##
## Pass string literals: `examples_test.gd` parses these calls to learn which blocks are run.
func example(file, text):
	var found = blocks(file).filter(func(it): return text in it.code)
	expect(found.size() == 1, "%d blocks of %s have %s" % [found.size(), file, text])
	return relocate(found[0].code) if found else ""


func relocate(text):
	return RegEx.create_from_string("(user|res)://(?!addons/)").sub(text, path(""), true)


func write_text(file_name, text):
	write(path(file_name), text.to_utf8_buffer())


func press_key(key, is_down = true):
	var event = InputEventKey.new()
	event.keycode = key
	event.physical_keycode = key
	event.pressed = is_down
	send(event)


func press_button(button, is_down = true):
	var event = InputEventMouseButton.new()
	event.button_index = button
	event.pressed = is_down
	event.position = get_viewport().get_visible_rect().get_center()
	send(event)


func send(event):
	Input.parse_input_event(event)
	Input.flush_buffered_events()


## Waits up to ten seconds for a function to return true, and expects it to.
func expect_soon(is_met):
	var deadline = Time.get_ticks_msec() + 10_000
	while not is_met.call() and Time.get_ticks_msec() < deadline:
		await frames(1)
	expect(is_met.call(), "it did not happen")


## Adds a node whose script is `code`, with the member variables and named children that the example
## assumes.
func add_game(code, members = {}, children = {}):
	var source = "extends Node3D\n"
	for key in members:
		var value = members[key]
		var type = value.get_class() if value is Object else type_string(typeof(value))
		source += "var %s: %s\n" % [key, type]
	var game = compile(source + code).new()
	for key in members:
		game.set(key, members[key])
	for key in children:
		if children[key].get_parent():
			remove_child(children[key])
		children[key].name = key
		game.add_child(children[key])
	return add_at(game, Vector3.ZERO)


func as_ready(statements):
	return "func _ready():\n" + statements.indent("\t")


func compile(source):
	var script = GDScript.new()
	script.source_code = source
	expect_eq(script.reload(), OK)
	return script
