extends "res://disk_case.gd"
## Tests what changes when physics has a thread of its own, which needs a process of its own.


func test_a_sleeping_crate_falls_when_its_volume_is_carved_or_freed():
	for features in ["jolt", "jolt,physics_thread", "physics_thread"]:
		OS.set_environment("GODOT_EDITOR_CUSTOM_FEATURES", features)
		var output = run_godot(
			["--fixed-fps", "60", "--script", "res://fixtures/threaded_physics.gd"]
		)
		OS.unset_environment("GODOT_EDITOR_CUSTOM_FEATURES")
		expect(output.count(" falls") == 2 and "ERROR" not in output, [features, output])
