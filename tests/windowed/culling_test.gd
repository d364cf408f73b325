extends "res://windowed/screen.gd"
## Cave culling hides what nobody sees, and changes no picture.

const STYLES = [VoxelWorld.STYLE_BLOCKY, VoxelWorld.STYLE_SMOOTH]
const CAVE = Vector3(80, -70, 16)
const SHOWN = 0
const SHADOWS_ONLY = 2


func _ready():
	super()
	_camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	_camera.environment.ambient_light_color = Color(0.3, 0.3, 0.3)


func _add_world_with_cave(properties):
	var world = add_flat_world(properties.merged({view_distance = 128.0, lod_distance = 0.0}))
	world.carve_sphere(CAVE, 8.0)
	return world


func _has_cave_mesh(world):
	var meshes = QuarryInspector.get_meshes(world).merged(QuarryInspector.get_ground_meshes(world))
	return meshes.has(Vector3i(64, -96, 0))


func test_a_second_viewport_sees_the_cave_that_it_is_in():
	for style in STYLES:
		var world = _add_world_with_cave({style = style})
		await settle(world)
		expect(not _has_cave_mesh(world), style)
		var viewport = SubViewport.new()
		viewport.size = Vector2i(32, 32)
		viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
		add_child(viewport)
		var camera = add_at(Camera3D.new(), CAVE, viewport)
		camera.environment = _camera.environment
		await RenderingServer.frame_post_draw
		var color = viewport.get_texture().get_image().get_pixel(16, 16)
		expect(color.g > 0.02 and color.r < 0.9, [style, color])
		expect_eq(await _sky_share(), 0.0)
		viewport.free()
		world.free()


func test_a_reflection_probe_has_its_cave_meshed():
	var world = _add_world_with_cave({})
	# On no layer it is never rendered, for which the engine would leak its atlas at exit.
	add_at(ReflectionProbe.new(), CAVE).layers = 0
	await settle(world)
	expect(_has_cave_mesh(world))


func test_no_sky_shows_while_a_shaft_breaks_into_a_cave():
	for style in STYLES:
		var world = _add_world_with_cave({style = style})
		world.carve_box(AABB(Vector3(76, -52, 12), Vector3(8, 53, 8)))
		_camera.position = Vector3(80, 4, 16)
		_camera.fov = 10.0
		await settle(world)
		expect(not _has_cave_mesh(world), style)
		world.carve_box(AABB(Vector3(78, -63, 14), Vector3(4, 12, 4)))
		while not world.is_settled():
			expect_eq(await _sky_share(), 0.0)
		expect(_has_cave_mesh(world), style)
		world.free()


## The room has one skylight, and a slab that cannot be seen through it keeps the sun out.
func test_hidden_ground_casts_its_shadow():
	_sun.shadow_enabled = true
	_sun.rotation = Vector3(-PI / 4.0, 0, 0)
	_sun.directional_shadow_pancake_size = 150.0
	_camera.look_at_from_position(Vector3(16, -4, -8), Vector3(16, -8, 6))
	var pictures = []
	for row in [[true, true], [false, true], [false, false]]:
		var world = add_flat_world({view_distance = 128.0, cave_culling = row[0]})
		world.carve_box(AABB(Vector3(4, -8, -44), Vector3(24, 6, 64)))
		world.carve_box(AABB(Vector3(8, -2, 10), Vector3(16, 2, 8)))
		if row[1]:
			world.fill_box(AABB(Vector3(0, 70, 70), Vector3(16, 2, 24)), STONE)
		await settle(world)
		await frames(2)
		pictures.append((await _screenshot()).get_data())
		if row[0]:
			expect(QuarryInspector.count_by_visibility(world)[SHADOWS_ONLY] > 0)
		world.free()
	expect(pictures[0] == pictures[1])
	expect(pictures[1] != pictures[2])


func test_a_deep_cave_is_as_dark_as_with_every_chunk():
	_sun.shadow_enabled = true
	var world = _add_world_with_cave({})
	world.carve_box(AABB(Vector3(66, -56, 2), Vector3(28, 4, 60)))
	_camera.look_at_from_position(CAVE, CAVE + Vector3(1, -2, 0))
	for angle in [-1.2, 0.3]:
		_sun.rotation.x = angle
		var pictures = []
		for culls in [true, false]:
			world.cave_culling = culls
			await frames(1)
			await settle(world)
			pictures.append((await _screenshot()).get_data())
		expect(pictures[0] == pictures[1], angle)


func test_no_sky_shows_after_a_jump_into_a_wide_sealed_cavern():
	var world = add_flat_world({view_distance = 224.0, lod_distance = 0.0})
	world.carve_box(AABB(Vector3(-140, -90, -140), Vector3(280, 50, 280)))
	await _settle_unseen(world)
	_camera.look_at_from_position(Vector3(0, -60, 0), Vector3(9, -60, 9))
	expect_eq(await _sky_share(), 0.0)


func test_the_land_looks_the_same_with_fewer_meshes():
	_sun.shadow_enabled = true
	_camera.look_at_from_position(Vector3(0, 40, 0), Vector3(40, 10, 30))
	for style in STYLES:
		var world = add_world({style = style, view_distance = 160.0, lod_distance = 64.0})
		var pictures = []
		var shown = []
		for culls in [true, false]:
			world.cave_culling = culls
			await frames(1)
			await _settle_unseen(world)
			pictures.append((await _screenshot()).get_data())
			shown.append(QuarryInspector.count_by_visibility(world)[SHOWN])
		expect(pictures[0] == pictures[1], style)
		expect(shown[0] < 0.8 * shown[1], [style, shown])
		world.free()
