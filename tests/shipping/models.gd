extends RefCounted
## Checks, in a running game, the imported `.vox` files that `write_assets.gd` wrote.

const Writer = preload("write_assets.gd")


static func are_intact(parent):
	return range(50).all(_is_intact) and _has_options() and await _is_solid(parent)


static func _is_intact(number):
	var is_right = func(model):
		var has_cells = (
			model.get_size() == Vector3i(3, 7, 5) and model.get_voxel(Vector3i(2, 0, 4)) == 1
		)
		return has_cells and model.get_color(1).r8 == number
	var models = [load(Writer.path_of(number)), VoxelModel.load_vox(Writer.path_of(number))]
	return models.all(is_right)


static func _has_options():
	var edited = load("res://typed.vox")
	edited.set_voxel(Vector3i.ONE, 9)
	for path in ["res://typed.vox", Writer.TYPED_UID]:
		if VoxelModel.load_vox(path).get_voxel(Vector3i.ONE) != 0:
			return false
	var mesh = load("res://mesh.vox")
	var has_box = mesh.get_aabb().is_equal_approx(
		AABB(Vector3(-0.75, 0, -1.25), Vector3(1.5, 3.5, 2.5))
	)
	return has_box and mesh.get_faces().size() == 4 * 36 and edited.types == {1: "brick"}


static func _is_solid(parent):
	var volume = VoxelVolume.new()
	volume.model = load(Writer.path_of(0))
	parent.add_child(volume)
	await parent.get_tree().physics_frame
	var ray = PhysicsRayQueryParameters3D.create(Vector3(-0.1, 5, 0.2), Vector3(-0.1, -5, 0.2))
	var hit = parent.get_world_3d().direct_space_state.intersect_ray(ray)
	return hit and is_equal_approx(hit.position.y, 0.7)
