extends SceneTree
## Runs each `test_` method of each `_test.gd` script in a folder: `-- FOLDER [FILTER]`.
##
## A test fails if an expectation does, if it has none, if it logs an error that it did not expect,
## or if it leaves a RID or a thread behind. Away from Linux, `test_on_linux_` methods are skipped.

const TIMEOUT_SECONDS = 120.0

var _errors = ErrorLog.new()
var _passed = 0
var _failed = 0
var _skipped = 0


class ErrorLog:
	extends Logger

	var _messages = []
	var _warnings = []
	var _mutex = Mutex.new()

	func _log_error(_function, _file, _line, code, rationale, _notify, type, _backtraces):
		_mutex.lock()
		var list = _warnings if type == ERROR_TYPE_WARNING else _messages
		list.append(rationale if rationale else code)
		_mutex.unlock()

	## The errors since the last call.
	func take():
		_mutex.lock()
		var messages = _messages
		_messages = []
		_mutex.unlock()
		return messages

	## The warnings since the last call.
	func take_warnings():
		_mutex.lock()
		var warnings = _warnings
		_warnings = []
		_mutex.unlock()
		return warnings


func _initialize():
	OS.add_logger(_errors)
	OS.low_processor_usage_mode_sleep_usec = 1000
	await process_frame
	var arguments = OS.get_cmdline_user_args()
	var folder = "res://" + arguments[0]
	for file in DirAccess.get_files_at(folder):
		if file.ends_with("_test.gd"):
			await _run_suite(folder.path_join(file), arguments[1] if arguments.size() > 1 else "")
	print("%d passed, %d failed, %d skipped" % [_passed, _failed, _skipped])
	OS.remove_logger(_errors)
	quit(0 if _failed == 0 else 1)


func _run_suite(path, filter):
	var suite = load(path)
	for method in suite.get_script_method_list():
		var title = "%s.%s" % [path.get_file().trim_suffix("_test.gd"), method.name.substr(5)]
		if not method.name.begins_with("test_") or not (filter == "" or filter in title):
			continue
		if method.name.begins_with("test_on_linux_") and OS.get_name() != "Linux":
			print("skipped ", title, ", needs Linux")
			_skipped += 1
		else:
			var failures = await _run_test(suite, method.name)
			print("FAILED  " if failures else "ok      ", title)
			for failure in failures:
				print("          ", failure)
			_failed += int(not failures.is_empty())
			_passed += int(failures.is_empty())


func _run_test(suite, method):
	var test = suite.new()
	test.errors = _errors
	_errors.take_warnings()
	root.add_child(test)
	var deadline = Time.get_ticks_msec() + TIMEOUT_SECONDS * 1000.0
	test.run(method)
	while not test.has_ended and Time.get_ticks_msec() < deadline:
		await process_frame
	var failures = test.failures
	if not test.has_ended:
		failures.append("timed out")
	if test.expectations == 0:
		failures.append("expects nothing")
	test.free()
	paused = false
	await process_frame
	for message in _errors.take():
		failures.append("logged: " + message)
	if QuarryInspector.count_rids() > 0 or QuarryInspector.count_threads() > 0:
		failures.append("left RIDs or threads behind")
	return failures
