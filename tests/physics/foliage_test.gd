extends "res://physics/bodies.gd"
## The colliders of foliage.


func test_a_hit_is_traced_to_its_instance_and_removing_that_drops_what_lay_on_it():
	add_camera()
	for style in STYLES:
		var turned = Basis(Vector3.UP, 0.5)
		var world = add_flat_world({style = style, voxel_size = 0.5, basis = turned})
		var stumps = _add_stumps(world)
		await settle(world)
		var found = stumps.get_instances(AABB(Vector3.ZERO, Vector3.ZERO).grow(16.0))
		await ticks(2)
		expect(found.size() > 5)
		for stump in found:
			var hit = cast_down(stump.origin + Vector3.UP * 9.0)
			expect(hit.collider == stumps and hit.position.distance_to(stump * Vector3.UP) < 0.02)
			expect(stumps.get_collider_instance(hit.rid, hit.shape).is_equal_approx(stump))
		var top = found[0] * Vector3.UP
		var crate = add_crate(top + Vector3.UP * 0.55)
		await ticks(60)
		expect_height(crate, top.y + 0.5)
		stumps.remove_instances(AABB(found[0].origin, Vector3.ZERO))
		await settle(world)
		await ticks(70)
		expect_height(crate, 0.5)
		crate.free()
		world.free()


func test_a_body_far_from_any_anchor_lands_on_one():
	var world = add_flat_world()
	var stumps = _add_stumps(world)
	var area = AABB(Vector3(3000, 0, 0), Vector3.ZERO).grow(16.0)
	var top = stumps.get_instances(area)[0] * Vector3.UP
	var character = add_character(top + Vector3.UP * 1.05)
	await ticks(40)
	expect_height(character, top.y + 1.0)
	world.position.y = -4.0
	await ticks(3)
	expect(absf(cast_down(top + Vector3.DOWN).position.y - top.y + 4.0) < 0.02)
	world.collision_enabled = false
	await ticks(3)
	expect(cast_down(top + Vector3.DOWN * 2.0).is_empty())


func _add_stumps(world):
	var stumps = VoxelFoliage.new()
	stumps.mesh = CylinderMesh.new()
	stumps.collision_shape = CylinderShape3D.new()
	stumps.collision_shape.height = 1.0
	stumps.collision_offset = Vector3.UP * 0.5
	stumps.scale_range = Vector2(1.5, 2.0)
	stumps.density = 0.01
	world.add_child(stumps)
	return stumps
