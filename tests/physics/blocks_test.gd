extends "res://physics/bodies.gd"
## Tests shapes and falling blocks against the engine's bodies, and bodies against walkers.

const Shapes = preload("res://shape_types.gd")

## Where in a cell the rays go down. None runs along a face of any shape.
const SPOTS = [
	Vector2(0.1, 0.07),
	Vector2(0.47, 0.52),
	Vector2(0.93, 0.3),
	Vector2(0.3, 0.9),
	Vector2(0.52, 0.8)
]


func test_an_edit_far_away_leaves_a_tilted_body_where_it_is():
	var world = add_flat_world()
	var plank = RigidBody3D.new()
	var shape = CollisionShape3D.new()
	shape.shape = BoxShape3D.new()
	shape.shape.size = Vector3(0.2, 0.2, 6)
	plank.add_child(shape)
	plank.gravity_scale = 0.0
	plank.rotation_degrees.x = 40.0
	add_at(plank, Vector3(0.5, 4.0, 0.5))
	world.set_voxel(Vector3i(0, 2, 0), world.find_type(&"brick"))
	await ticks(3)
	world.set_voxel(Vector3i(100, 0, 0), world.find_type(&"brick"))
	await ticks(3)
	expect(plank.position.distance_to(Vector3(0.5, 4.0, 0.5)) < 0.01, plank.position)


func test_physics_rays_and_the_mover_meet_each_shape_where_the_worlds_rays_do():
	for style in STYLES:
		var world = add_flat_world(
			{style = style, catalog = Shapes.catalog(), follow_camera = false}
		)
		var cells = []
		for row in Shapes.SHAPES.size():
			for orientation in 24:
				cells.append(Vector3i(orientation - 12, 0, row - 4))
				world.set_voxel(
					cells[-1], world.find_type(Shapes.SHAPES.keys()[row]), -1, orientation
				)
		var task = world.load_area(AABB(Vector3.ZERO, Vector3.ZERO).grow(14.0))
		await task.completed
		await ticks(1)
		for cell in cells:
			for spot in SPOTS:
				var from = Vector3(cell) + Vector3(spot.x, 3.0, spot.y)
				var down = Vector3.DOWN * 5.0
				var own = world.intersect_ray(from, from + down, VoxelWorld.RAY_COLLIDABLE_ONLY)
				expect(cast_down(from).position.distance_to(own.position) < 0.01, own)
				var moved = world.move_box(AABB(from, Vector3.ONE * 0.002), down)
				expect((from + moved.motion).distance_to(own.position) < 0.02, [own, moved])
		clear()


func test_a_crate_rests_on_slabs_and_follows_their_change():
	var world = add_flat_world({catalog = Shapes.catalog()})
	world.fill_box(AABB(Vector3(-2, 0, -2), Vector3(4, 1, 4)), world.find_type(&"slab"))
	var crate = add_crate(Vector3(0, 1.2, 0))
	await ticks(40)
	expect_height(crate, 1.0)
	Shapes.type_of(world, &"slab").collision_boxes = [AABB(Vector3.ZERO, Vector3(1, 0.25, 1))]
	await ticks(50)
	expect_height(crate, 0.75)


func test_a_character_that_sand_falls_on_stays_in_the_world():
	for style in STYLES:
		add_camera()
		var catalog = load("res://addons/quarry/presets/catalog.tres")
		var world = add_flat_world({style = style, catalog = catalog})
		var character = add_character(Vector3(0.5, 1.1, 0.5))
		await expect_settles(world)
		world.fill_box(AABB(Vector3(-2, 4, -2), Vector3(5, 3, 5)), world.find_type(&"sand"))
		await ticks(90)
		await expect_settles(world)
		var ground = world.get_surface_point(character.position).y
		expect(absf(character.position.y - 1.0 - ground) < 0.5, [character.position, ground])
		expect_eq(world.get_voxels(Vector3i(-2, 0, -2), Vector3i(5, 3, 5)).count(0), 0)
		clear()


func test_stairs_and_a_chest_collapse_as_their_shapes():
	add_camera()
	var world = add_flat_world({catalog = Shapes.catalog()})
	world.fill_box(AABB(Vector3.ZERO, Vector3(1, 2, 1)), BRICK)
	world.fill_box(AABB(Vector3(-1, 2, -1), Vector3(3, 1, 3)), world.find_type(&"slab"))
	world.set_voxel(Vector3i(0, 2, 0), world.find_type(&"stairs"), -1, 16)
	world.set_cell_data(Vector3i(1, 2, 1), "gold")
	world.collapse_enabled = true
	world.carve_box(AABB(Vector3.ZERO, Vector3(1, 2, 1)))
	var data = []
	world.piece_detached.connect(func(_body, _contents): data.append(world.get_detached_data()))
	await expect_settles(world)
	await ticks(90)
	expect_eq(data, [{Vector3i(1, 2, 1): "gold"}])
	expect_eq(world.get_cell_data(Vector3i(1, 2, 1)), null)
	for spot in [[0.25, 1.0], [0.75, 0.5], [1.5, 0.5]]:
		var hit = cast_down(Vector3(spot[0], 5, 0.5))
		expect(hit.collider is RigidBody3D and absf(hit.position.y - spot[1]) < 0.06, hit)


func test_a_walker_is_stopped_by_a_door_in_its_blocking_layers():
	var door = add_at(with_shape(AnimatableBody3D.new(), BoxShape3D.new()), Vector3(2, 1, 0))
	door.get_child(0).shape.size = Vector3(0.2, 2, 4)
	door.collision_layer = 4
	var walker = add_at(VoxelWalker.new(), Vector3.ZERO)
	walker.world = add_flat_world()
	walker.blocking_layers = 5
	await _walk(walker)
	expect(absf(walker.position.x - 1.6) < 0.05 and walker.is_on_floor(), walker.position)
	expect(walker.can_fit(walker.size) and not walker.can_fit(Vector3.ONE))
	door.position.y = 4.0
	await _walk(walker)
	expect(walker.position.x > 4.0, walker.position)
	door.position.y = 1.0
	walker.position = Vector3.ZERO
	walker.blocking_layers = 2
	await _walk(walker)
	expect(walker.position.x > 2.5, walker.position)


func _walk(walker):
	for tick in 30:
		await ticks(1)
		walker.velocity = Vector3(6, -1, 0)
		walker.move_and_slide()
