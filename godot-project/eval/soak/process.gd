extends RefCounted
## Reads this process's resource usage from `/proc`. On systems other than Linux each figure is 0.


static func is_supported() -> bool:
	return OS.get_name() == "Linux"


## Returns a field of `/proc/self/status`, such as `Threads`, or `VmRSS` in KiB.
static func status(key: String) -> int:
	var file: FileAccess = FileAccess.open("/proc/self/status", FileAccess.READ)
	while file and not file.eof_reached():
		var line: String = file.get_line()
		if line.begins_with(key + ":"):
			return line.to_int()
	return 0


static func open_files() -> int:
	return DirAccess.get_files_at("/proc/self/fd").size() if is_supported() else 0
