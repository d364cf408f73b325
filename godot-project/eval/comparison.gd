extends "res://eval/driver.gd"
## Base class for the drivers that compare GDScript with Rust.

var _rows: Array[Dictionary] = []
var _samples: PackedStringArray = ["work,sample,gdscript_msec,rust_msec"]


## Adds a row with the median times to the report, and writes every sample to `samples.csv`. `times`
## is `[GDScript's, Rust's]`.
func add_row(work: String, times: Array[PackedFloat64Array], is_equal_work: bool) -> void:
	var row: Dictionary = {work = work, is_equal_work = is_equal_work}
	row.gdscript_msec = percentile(times[0], 0.5)
	row.rust_msec = percentile(times[1], 0.5)
	_rows.append(row)
	report.rows = _rows
	for at: int in times[0].size():
		_samples.append('"%s",%d,%f,%f' % [work, at, times[0][at], times[1][at]])
	write("samples.csv", "\n".join(_samples))
