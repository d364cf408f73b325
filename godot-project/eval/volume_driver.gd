extends "res://eval/driver.gd"
## Base class for the drivers of the park and room demos.

var volume: VoxelVolume
var camera: Camera3D


func open_scene() -> void:
	change_scene_to_file("res://demo/%s/%s.tscn" % [option("scene"), option("scene")])
	await scene_changed
	volume = current_scene.get_node("Volume")
	camera = current_scene.get_node("Camera")


func capture() -> Image:
	for frame: int in 2:
		await RenderingServer.frame_post_draw
	return root.get_texture().get_image()


## Returns the volume's ray hit under a pixel.
func cast(pixel: Vector2) -> Dictionary:
	var from: Vector3 = camera.project_ray_origin(pixel)
	return volume.intersect_ray(from, from + camera.project_ray_normal(pixel) * 100.0)
