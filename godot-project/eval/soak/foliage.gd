extends "res://eval/soak/action_group.gd"
## Actions on foliage. One node lasts the whole run, and moves between the worlds.

const RANGES: Array = [Vector2(NAN, 1.0), Vector2(1.0, NAN)]
const PROPERTIES: Dictionary = {
	density = [[0.0, 0.05, 0.05, 0.5], Invalid.LENGTHS],
	coverage = [[0.0, 0.5, 1.0, 1.0], Invalid.FRACTIONS],
	patch_size = [[0.0, 8.0, 1e300], Invalid.LENGTHS],
	max_slope = [[0.0, 45.0, 90.0], Invalid.AMOUNTS],
	height_range = [[Vector2(-INF, INF), Vector2(40.0, -40.0), Vector2(3e38, 3e38)], RANGES],
	min_sky_light = [[0.0, 0.0, 0.5, 1.0], Invalid.FRACTIONS],
	scale_range =
	[[Vector2.ONE, Vector2(2.0, 0.5)], [Vector2(NAN, 1.0), Vector2.ZERO, Vector2.INF]],
	align_to_ground = [[0.0, 0.5, 1.0], Invalid.FRACTIONS],
	biome_tint = BOOLEANS,
	view_distance = [[0.0, 16.0, 48.0], Invalid.LENGTHS],
	lod_distance = [[0.0, 4.0, 12.0], Invalid.LENGTHS],
	cast_shadow = [[0, 1, 2, 3], Invalid.INTEGERS],
	collision_offset = [[Vector3.ZERO, Vector3.UP], Invalid.POINTS],
}

var _foliage: VoxelFoliage


func actions() -> Array[Callable]:
	var list: Array[Callable] = [_set_resources, _remove_and_restore, _hit]
	return list + property_actions(_planted, PROPERTIES)


## Returns the node, which is made again if it was freed with a world.
func _planted() -> VoxelFoliage:
	if not is_instance_valid(_foliage) or _foliage.is_queued_for_deletion():
		_foliage = VoxelFoliage.new()
		_foliage.mesh = BoxMesh.new()
		_foliage.density = 0.05
		# The soak's bodies are in the first layer, and expect nothing but terrain.
		_foliage.collision_layer = 1 << 20
		any_world().add_child(_foliage)
	elif rng.chance(0.1):
		_foliage.reparent(any_world(), false)
	return _foliage


func _set_resources() -> void:
	var root := Node3D.new()
	var scene := PackedScene.new()
	scene.pack(root)
	root.free()
	set_random(_planted(), &"mesh", [[BoxMesh.new(), PrismMesh.new()], []])
	set_random(_foliage, &"distant_mesh", [[null, QuadMesh.new()], []])
	set_random(_foliage, &"scene", [[null, null, scene], []])
	set_random(_foliage, &"collision_shape", [[null, SphereShape3D.new()], []])
	set_random(_foliage, &"collision_layer", [[0, 1 << 20], []])
	set_random(_foliage, &"ground_types", [[PackedStringArray()], []])
	set_random(_foliage, &"biomes", [[PackedStringArray()], []])
	_foliage.visible = rng.chance(0.8)


func _remove_and_restore() -> void:
	var center: Vector3 = _planted().get_parent().get_surface_point(Vector3.ZERO)
	var box: AABB = AABB(center, Vector3.ZERO).grow(8.0)
	var found: Array = invoke(_foliage, &"get_instances", [box], [Invalid.BOXES])
	var removed: int = invoke(_foliage, &"remove_instances", [box], [Invalid.BOXES])
	checker.expect(removed == found.size(), "each listed instance to be removed")
	checker.expect(_foliage.get_instances(box).is_empty(), "no removed instance to be listed")
	invoke(_foliage, &"restore_instances", [box], [Invalid.BOXES])
	var restored: Array = _foliage.get_instances(box)
	checker.expect(found.all(restored.has), "each removed instance to be restored")


## Traces a ray's hit to its instance, in a temporary world.
func _hit() -> void:
	var world := VoxelWorld.new()
	var rocks := VoxelFoliage.new()
	world.recipe = VoxelRecipe.create_flat(0)
	world.position.y = 5000.0
	world.follow_camera = false
	world.track_bodies = false
	world.view_distance = 8.0
	world.collision_distance = 8.0
	rocks.mesh = BoxMesh.new()
	rocks.collision_shape = SphereShape3D.new()
	rocks.density = 0.1
	world.add_child(rocks)
	world.add_child(VoxelAnchor.new())
	context.add_child(world)
	await context.wait_for("the rocks to settle", world.is_settled)
	var foot: Vector3 = rocks.get_instances(AABB(world.position, Vector3.ZERO).grow(5.0))[0].origin
	var ray := PhysicsRayQueryParameters3D.create(foot + Vector3.UP * 2.0, foot)
	var hit: Dictionary = world.get_world_3d().direct_space_state.intersect_ray(ray)
	var arguments: Array = [hit.get("rid", RID()), hit.get("shape", 0)]
	var found: Transform3D = invoke(rocks, &"get_collider_instance", arguments, [[], [-1, 1 << 40]])
	checker.expect(found.origin.distance_to(foot) < 1.0, "the instance that was hit:", found)
	world.free()
