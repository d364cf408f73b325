extends Logger
## Makes each call of a soak, writes it down, and judges it by what it logs.
##
## The journal is flushed before each call, so it ends with the one that crashed or hung.

const Coverage = preload("res://eval/soak/coverage.gd")

## The journal starts again at this length, from its last few lines.
const JOURNAL_LINES: int = 4000
const KEPT_LINES: int = 100

## The first thing that went wrong.
var failure: String = ""
var coverage: Coverage = Coverage.new()
var accepted: int = 0
var refused: int = 0

var _errors: PackedStringArray = []
var _mutex: Mutex = Mutex.new()
var _lines: PackedStringArray = []
var _journal: FileAccess


func _init(journal_path: String) -> void:
	_journal = FileAccess.open(journal_path, FileAccess.WRITE)


func _log_error(
	_function: String,
	_file: String,
	_line: int,
	code: String,
	rationale: String,
	_notify: bool,
	type: int,
	_backtraces: Array[ScriptBacktrace]
) -> void:
	if type != ERROR_TYPE_WARNING:
		_mutex.lock()
		_errors.append(rationale if rationale else code)
		_mutex.unlock()


## Adds a line to the journal, which a failure ends.
func note(line: String) -> void:
	if failure:
		return
	_lines.append(line)
	if _lines.size() < JOURNAL_LINES:
		_journal.store_line(line)
	else:
		_lines = _lines.slice(-KEPT_LINES)
		_journal.resize(0)
		_journal.seek(0)
		_journal.store_line("\n".join(_lines))
	_journal.flush()


func expect(condition: bool, what: String, detail: Variant = "") -> void:
	if not condition and not failure:
		failure = "expected %s %s" % [what, str(detail).left(600)]


## No error has been logged since the last look.
func expect_silence() -> void:
	var errors: PackedStringArray = _take_errors()
	expect(errors.is_empty(), "no error:", errors)


## One has, with this word in it.
func expect_error(word: String) -> void:
	var errors: PackedStringArray = _take_errors()
	var is_one: bool = errors.size() == 1 and word in errors[0] and "panic" not in errors[0]
	expect(is_one, 'one error that names "%s":' % word, errors)
	refused += 1


## Calls a method of an object, or a static one of a class's name, and leaves its errors unjudged.
func attempt(target: Variant, method: StringName, arguments: Array = []) -> Variant:
	expect_silence()
	note("%s.%s(%s)" % [_describe(target), method, ", ".join(arguments.map(_describe))])
	coverage.mark(_class_of(target), method)
	if target is Object:
		return target.callv(method, arguments)
	return ClassDB.callv(&"class_call_static", [target, method] + arguments)


## A good call logs nothing, and gives no error code.
func accept(target: Variant, method: StringName, arguments: Array = []) -> Variant:
	var result: Variant = attempt(target, method, arguments)
	expect_silence()
	expect(_code_in(result, target, method) in [OK, null], "no error code:", result)
	accepted += 1
	return result


## A bad one logs one error with a word in it, changes nothing, and gives a code or nothing.
func refuse(word: String, target: Variant, method: StringName, arguments: Array = []) -> void:
	var before: Array = _state_of(target)
	var result: Variant = attempt(target, method, arguments)
	expect_error(word)
	var code: Variant = _code_in(result, target, method)
	expect(not result if code == null else code != OK, "an error code or nothing:", result)
	expect(hash(_state_of(target)) == hash(before), "a bad call to change nothing")


## Sets a property, and leaves its errors unjudged.
func put(target: Object, property: StringName, value: Variant) -> void:
	expect_silence()
	note("%s.%s = %s" % [_describe(target), property, _describe(value)])
	expect(property in target, "a property called", property)
	coverage.mark_setter(target.get_class(), property)
	target.set(property, value)


## A good value logs nothing, and is kept.
func assign(target: Object, property: StringName, value: Variant) -> void:
	put(target, property, value)
	var kept: Variant = read(target, property)
	expect(is_equal_approx(kept, value) if value is float else kept == value, "it kept:", kept)
	accepted += 1


## A bad one logs one error with the property's name, or with another word, and changes nothing.
func reject(target: Object, property: StringName, value: Variant, word: String = "") -> void:
	var before: Array = _state_of(target)
	put(target, property, value)
	expect_error(word if word else String(property))
	expect(hash(_state_of(target)) == hash(before), "a bad value to change nothing")


func read(target: Object, property: StringName) -> Variant:
	coverage.mark_getter(target.get_class(), property)
	var value: Variant = target.get(property)
	expect_silence()
	return value


func _take_errors() -> PackedStringArray:
	_mutex.lock()
	var errors: PackedStringArray = _errors
	_errors = []
	_mutex.unlock()
	return errors


## The error code in a result, or null if the method gives none.
func _code_in(result: Variant, target: Variant, method: StringName) -> Variant:
	if result is VoxelEdit or result is VoxelTask:
		return read(result, &"error")
	return result if coverage.gives_error(_class_of(target), method) else null


## Its properties, and what else a call could change. Whoever knows which cells of a world matter
## puts a Callable that reads them in its `state` metadata.
func _state_of(target: Variant) -> Array:
	if target is not Object:
		return []
	var state: Array = []
	for property: Dictionary in Coverage.properties_of(target.get_class()):
		state.append(hash(target.get(property.name)))
	if target.has_meta(&"state"):
		state.append(target.get_meta(&"state").call())
	if target is Node3D:
		state.append(target.transform)
	if target is BoidFlock:
		state.append([target.get_positions(), target.get_velocities()])
	elif target is VoxelChunk:
		state.append([target.get_types(), target.get_densities()])
	elif target is VoxelVolume:
		state.append(_state_of(target.model))
	return state


static func _class_of(target: Variant) -> StringName:
	return target.get_class() if target is Object else target


static func _describe(value: Variant) -> String:
	if value is Object:
		return value.name if value is Node and value.name else value.get_class()
	if typeof(value) >= TYPE_ARRAY and value.size() > 8:
		return "%s of %d" % [type_string(typeof(value)), value.size()]
	return (
		str(value)
		if value is StringName or value is Array
		else var_to_str(value).replace("\n", " ")
	)
