extends RefCounted
## What the system says of this process. Only Linux is asked, and elsewhere each figure is 0.


static func is_known() -> bool:
	return OS.get_name() == "Linux"


## A figure of its status, such as `Threads`, or `VmRSS` in KiB.
static func status(key: String) -> int:
	var file: FileAccess = FileAccess.open("/proc/self/status", FileAccess.READ)
	while file and not file.eof_reached():
		var line: String = file.get_line()
		if line.begins_with(key + ":"):
			return line.to_int()
	return 0


static func open_files() -> int:
	return DirAccess.get_files_at("/proc/self/fd").size() if is_known() else 0
