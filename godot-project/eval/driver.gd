extends SceneTree
## What the scripted runs share: flags, waiting, hard checks and the report.
##
## A driver overrides [method _run]. Its report goes to `report.json` in the folder that
## `--out=FOLDER` names, and it exits with 1 if a check failed.

const SETTLE_TIMEOUT_MSEC: int = 120_000

var report: Dictionary = {}

var _checks: Dictionary[String, bool] = {}


func _initialize() -> void:
	await process_frame
	report.godot = Engine.get_version_info().string
	report.processor = OS.get_processor_name()
	report.simd_level = QuarryInspector.get_simd_level()
	if DisplayServer.get_name() != "headless":
		report.renderer = RenderingServer.get_current_rendering_method()
		report.adapter = RenderingServer.get_video_adapter_name()
	@warning_ignore("redundant_await")
	await _run()
	report.checks = _checks
	write("report.json", JSON.stringify(report, "  ", false))
	quit(1 if _checks.values().has(false) else 0)


func _run() -> void:
	push_error("A driver must override _run().")


## The value of `--name=value`.
func option(name: String, fallback: String = "") -> String:
	for argument: String in OS.get_cmdline_user_args():
		if argument.begins_with("--%s=" % name):
			return argument.substr(name.length() + 3)
	return fallback


func output_path(file_name: String) -> String:
	return option("out", "user://").path_join(file_name)


func write(file_name: String, text: String) -> void:
	var file: FileAccess = FileAccess.open(output_path(file_name), FileAccess.WRITE)
	if not file or not file.store_line(text):
		push_error("Could not write %s." % output_path(file_name))


## Saves the frame after next, as `title.png`.
func save_picture(title: String) -> void:
	for frame: int in 2:
		await RenderingServer.frame_post_draw
	var saved: Error = root.get_texture().get_image().save_png(output_path(title + ".png"))
	check("%s.png is saved" % title, saved == OK)


func click(pixel: Vector2) -> void:
	for is_down: bool in [true, false]:
		var event: InputEventMouseButton = InputEventMouseButton.new()
		event.button_index = MOUSE_BUTTON_LEFT
		event.position = pixel
		event.pressed = is_down
		root.push_input(event)


func press(key: Key) -> void:
	var event: InputEventKey = InputEventKey.new()
	event.physical_keycode = key
	event.pressed = true
	root.push_input(event)


func check(what: String, passed: bool, detail: Variant = "") -> void:
	_checks[what] = passed
	print("  ok      %s" % what if passed else "  FAILED  %s %s" % [what, detail])


## Checks that the world settles, and then shows what a full rebuild would.
func check_settles(what: String, world: VoxelWorld) -> void:
	var has_settled: bool = await settle(world)
	var differences: PackedStringArray = world.verify()
	var is_shown: bool = has_settled and world.get_stats().meshes > 0
	check(what, is_shown and differences.is_empty(), [world.get_stats(), differences.slice(0, 5)])


## Waits for the world to settle, and returns whether it did.
func settle(world: VoxelWorld) -> bool:
	var deadline: int = Time.get_ticks_msec() + SETTLE_TIMEOUT_MSEC
	while not world.is_settled() and Time.get_ticks_msec() < deadline:
		await process_frame
	return world.is_settled()


## Returns a preset's world, with no player or daylight.
static func new_preset(preset: String) -> VoxelWorld:
	var scene: PackedScene = load("res://addons/quarry/presets/%s.tscn" % preset)
	var world: VoxelWorld = scene.instantiate()
	world.get_node("QuickStart").free()
	return world


## The value that this share of the samples is at or below.
static func percentile(samples: PackedFloat64Array, share: float) -> float:
	var sorted: PackedFloat64Array = samples.duplicate()
	sorted.sort()
	return sorted[maxi(ceili(share * sorted.size()) - 1, 0)]


static func summarise(samples: PackedFloat64Array) -> Dictionary:
	var total: float = 0.0
	for sample: float in samples:
		total += sample
	return {
		median = percentile(samples, 0.5),
		mean = total / samples.size(),
		p95 = percentile(samples, 0.95),
		p99 = percentile(samples, 0.99),
		max = percentile(samples, 1.0),
	}
