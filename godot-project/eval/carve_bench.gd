extends "res://eval/driver.gd"
## For `bench model`: times loading `--file=PATH`, and carving `--globe=PATH`.

const ROUNDS: int = 11
const CUTS: int = 300
## In cells.
const RADIUS: float = 4.0

var _usec: int = 0


func _run() -> void:
	report.load_msec = await _time_loading(false)
	report.load_with_colliders_msec = await _time_loading(true)
	var model: VoxelModel = VoxelModel.load_vox(option("globe"))
	check("the globe is 256 cells across", model.get_size() == Vector3i.ONE * 256)
	report.carve_msec = await _time_carving(model, {generate_collision = false})
	report.carve_with_colliders_msec = await _time_carving(model, {})
	report.carve_with_all_msec = await _time_carving(model, {generate_occluders = true})


## From the file to a volume whose texture has been handed to the renderer.
func _time_loading(is_solid: bool) -> float:
	var samples: PackedFloat64Array = []
	for turn: int in ROUNDS:
		var start: int = Time.get_ticks_usec()
		var volume: VoxelVolume = VoxelVolume.new()
		volume.generate_collision = is_solid
		volume.model = VoxelModel.load_vox(option("file"))
		root.add_child(volume)
		samples.append((Time.get_ticks_usec() - start) / 1000.0)
		check("it is uploaded", QuarryInspector.get_atlas_stats().uploaded_bytes > 0)
		volume.free()
		await process_frame
	return percentile(samples, 0.5)


## The call, and all that it leaves for later. The first cut also copies the model.
func _time_carving(model: VoxelModel, properties: Dictionary) -> Dictionary:
	var volume: VoxelVolume = VoxelVolume.new()
	volume.model = model
	for key: String in properties:
		volume.set(key, properties[key])
	root.add_child(volume)
	var random: RandomNumberGenerator = RandomNumberGenerator.new()
	random.seed = 1
	var middle: Vector3 = Vector3.UP * 128.0 * volume.voxel_size
	var samples: PackedFloat64Array = []
	var uploaded: int = QuarryInspector.get_atlas_stats().uploaded_bytes
	for cut: int in CUTS:
		await physics_frame
		var outward: Vector3 = (
			Vector3(random.randfn(), random.randfn(), random.randfn()).normalized()
		)
		var hit: Dictionary = volume.intersect_ray(middle + outward * 30.0, middle)
		_carve.call_deferred(volume, hit.position)
		await process_frame
		samples.append(_usec / 1000.0)
	var summary: Dictionary = summarise(samples)
	summary.median = percentile(samples, 0.5)
	summary.first = samples[0]
	summary.uploaded_kb = (QuarryInspector.get_atlas_stats().uploaded_bytes - uploaded) / 1e3 / CUTS
	check("each cut is uploaded", summary.uploaded_kb > 1.0)
	volume.free()
	return summary


## Deferred calls run in order, so the volume's own comes between this and the end of the timing.
func _carve(volume: VoxelVolume, center: Vector3) -> void:
	var start: int = Time.get_ticks_usec()
	volume.carve_sphere(center, RADIUS * volume.voxel_size)
	# That leaves waking bodies for the next tick.
	volume.notification.call_deferred(Node.NOTIFICATION_INTERNAL_PHYSICS_PROCESS)
	(func() -> void: _usec = Time.get_ticks_usec() - start).call_deferred()
