extends Logger
## Makes each API call of a soak, records it in a journal, and checks the errors that it logs.
##
## The journal is flushed before each call, so its last line is the call that crashed or hung.

const Coverage = preload("res://eval/soak/coverage.gd")

## At this many lines the journal is truncated to its last [constant KEPT_LINES].
const JOURNAL_LINES: int = 4000
const KEPT_LINES: int = 100

## The message of the first failed expectation, or empty if there is none.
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


## Appends a line to the journal. Does nothing after a failure, so the journal ends at its cause.
func record(line: String) -> void:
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


## Expects that no error has been logged since the last check.
func expect_no_errors() -> void:
	var errors: PackedStringArray = _take_errors()
	expect(errors.is_empty(), "no error:", errors)


## Expects exactly one error since the last check, which contains `word` and is not a panic.
func expect_error(word: String) -> void:
	var errors: PackedStringArray = _take_errors()
	var is_one: bool = errors.size() == 1 and word in errors[0] and "panic" not in errors[0]
	expect(is_one, 'one error that names "%s":' % word, errors)
	refused += 1


## Calls a method without checking the errors that it logs. `target` is an object, or a class name
## for a static method.
func call_unchecked(target: Variant, method: StringName, arguments: Array = []) -> Variant:
	expect_no_errors()
	record("%s.%s(%s)" % [_describe(target), method, ", ".join(arguments.map(_describe))])
	coverage.mark(_class_of(target), method)
	if target is Object:
		return target.callv(method, arguments)
	return ClassDB.callv(&"class_call_static", [target, method] + arguments)


## Makes a valid call, and expects it to log no error and return no error code.
func call_valid(target: Variant, method: StringName, arguments: Array = []) -> Variant:
	var result: Variant = call_unchecked(target, method, arguments)
	expect_no_errors()
	expect(_code_in(result, target, method) in [OK, null], "no error code:", result)
	accepted += 1
	return result


## Makes an invalid call. Expects it to log one error that contains `word`, change nothing, and
## return an error code or an empty result.
func call_invalid(word: String, target: Variant, method: StringName, arguments: Array = []) -> void:
	var before: Array = _state_of(target)
	var result: Variant = call_unchecked(target, method, arguments)
	expect_error(word)
	var code: Variant = _code_in(result, target, method)
	expect(not result if code == null else code != OK, "an error code or nothing:", result)
	expect(hash(_state_of(target)) == hash(before), "a bad call to change nothing")


## Sets a property without checking the errors that it logs.
func set_unchecked(target: Object, property: StringName, value: Variant) -> void:
	expect_no_errors()
	record("%s.%s = %s" % [_describe(target), property, _describe(value)])
	expect(property in target, "a property called", property)
	coverage.mark_setter(target.get_class(), property)
	target.set(property, value)


## Sets a property to a valid value, and expects no error and the same value to read back.
func set_valid(target: Object, property: StringName, value: Variant) -> void:
	set_unchecked(target, property, value)
	var kept: Variant = read(target, property)
	expect(is_equal_approx(kept, value) if value is float else kept == value, "it kept:", kept)
	accepted += 1


## Sets a property to an invalid value. Expects no change, and one error that contains `word`, which
## defaults to the property's name.
func set_invalid(target: Object, property: StringName, value: Variant, word: String = "") -> void:
	var before: Array = _state_of(target)
	set_unchecked(target, property, value)
	expect_error(word if word else String(property))
	expect(hash(_state_of(target)) == hash(before), "a bad value to change nothing")


func read(target: Object, property: StringName) -> Variant:
	coverage.mark_getter(target.get_class(), property)
	var value: Variant = target.get(property)
	expect_no_errors()
	return value


func _take_errors() -> PackedStringArray:
	_mutex.lock()
	var errors: PackedStringArray = _errors
	_errors = []
	_mutex.unlock()
	return errors


## Returns the error code in a call's result, or null if the method has none.
func _code_in(result: Variant, target: Variant, method: StringName) -> Variant:
	if result is VoxelEdit or result is VoxelTask:
		return read(result, &"error")
	return result if coverage.returns_error(_class_of(target), method) else null


## Returns a snapshot of an object's properties, and of any other state that a call could change. A
## world's owner adds the cells that matter by storing a Callable that reads them in the world's
## `state` metadata.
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
