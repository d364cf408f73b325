extends SceneTree
## Prints the peak memory of an idle project. This script depends on no other file.


func _initialize() -> void:
	await create_timer(0.5).timeout
	print(JSON.stringify({peak_mb = peak_megabytes()}))
	quit()


## Returns this process's peak resident memory in MB, or 0 on systems other than Linux.
static func peak_megabytes() -> float:
	var status: FileAccess = FileAccess.open("/proc/self/status", FileAccess.READ)
	while status and not status.eof_reached():
		var line: String = status.get_line()
		if line.begins_with("VmHWM:"):
			return line.to_int() * 1024 / 1e6
	return 0.0
