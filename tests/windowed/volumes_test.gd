extends "res://windowed/screen.gd"
## How volumes look. It runs in each renderer.

const Vox = preload("res://fixtures/vox.gd")

var _receives_shadows = RenderingServer.get_current_rendering_method() != "gl_compatibility"


func _expect_color(place, expected, tolerance = 0.012):
	await frames(1)
	var error = await _color_at(place) - expected
	expect(Vector3(error.r, error.g, error.b).length() < tolerance, [error + expected, expected])


## Even white light, under which a surface shows its own colour.
func _light_evenly():
	_sun.hide()
	_camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	_camera.environment.ambient_light_color = Color.WHITE
	_camera.environment.background_color = Color.WHITE


func _add_box(size, place):
	var box = add_at(MeshInstance3D.new(), place)
	box.mesh = BoxMesh.new()
	box.mesh.size = size
	box.mesh.material = StandardMaterial3D.new()
	return box


func _expect_like_mesh(volume, mesh):
	var screenshots = []
	for shown in [volume, mesh]:
		volume.visible = shown == volume
		mesh.visible = shown == mesh
		await frames(1)
		screenshots.append(await _screenshot())
	var count = 0
	for y in 240:
		for x in 320:
			var error = screenshots[0].get_pixel(x, y) - screenshots[1].get_pixel(x, y)
			count += int(maxf(maxf(absf(error.r), absf(error.g)), absf(error.b)) > 0.03)
	expect(count < 0.005 * 320 * 240, "%d pixels differ, from %s" % [count, _camera.position])


func test_it_cuts_a_cube_as_a_mesh_does_in_perspective_orthographic_and_from_inside():
	var index_at = func(cell):
		return 1 + (cell.x / 3 + cell.y) % 4 if cell.y < 2 or hash(cell / 3) % 7 == 0 else 0
	var model = new_model(Vector3i(37, 19, 42), index_at)
	for index in [1, 2, 3, 4]:
		model.set_color(index, Color.from_hsv(index / 5.0, 0.7, 0.9))
	model.set_kind(2, VoxelModel.KIND_METAL, 0.5, 0.6)
	model.set_kind(3, VoxelModel.KIND_EMISSIVE, 1.0)
	var place = Transform3D(
		Basis(Vector3.UP, 0.3).scaled_local(Vector3(1, 1.2, 0.9)), Vector3(0.3, 0, 0.1)
	)
	var volume = add_volume(model, {voxel_size = 0.5, transform = place, generate_lights = false})
	var mesh = add_at(MeshInstance3D.new(), Vector3.ZERO)
	mesh.mesh = QuarryInspector.create_mesh(model, 0.5)
	mesh.transform = place
	_add_box(Vector3.ONE * 6.0, Vector3(2, 8, 3)).rotation = Vector3(0.5, 0.4, 0)
	_sun.rotation = Vector3(-0.9, 0.7, 0)
	_camera.environment.ambient_light_source = Environment.AMBIENT_SOURCE_COLOR
	_camera.environment.ambient_light_color = Color.GRAY
	# The limiter dulls glossy pixels where the normal turns within a triangle, as it does here.
	RenderingServer.screen_space_roughness_limiter_set_active(false, 0.25, 0.18)
	_sun.shadow_enabled = _receives_shadows
	_camera.look_at_from_position(Vector3(13, 17, 16), Vector3.UP * 4)
	await _expect_like_mesh(volume, mesh)
	_camera.set_orthogonal(24.0, 0.05, 27.0)
	await _expect_like_mesh(volume, mesh)
	_camera.set_perspective(70.0, 0.4, 11.0)
	for eye in [Vector3(-6.1, 5.2, -3.3), Vector3(-3.1, 0.9, 2.2)]:
		_camera.look_at_from_position(eye, Vector3(2, 8, 3))
		await _expect_like_mesh(volume, mesh)
	RenderingServer.screen_space_roughness_limiter_set_active(true, 0.25, 0.18)


func test_it_has_the_authored_colours_the_right_way_round():
	_light_evenly()
	var folder = DirAccess.create_temp("quarry")
	var colors = {
		1: Color8(128, 128, 128), 2: Color8(40, 200, 90), 255: Color8(220, 60, 150), 3: Color.BLUE
	}
	_camera.set_orthogonal(8.0, 0.05, 99.0)
	for palette in [colors, {}]:
		var file = Vox.write(
			folder.get_current_dir().path_join("arms.vox"), Vox.encode([Vox.ARMS], palette)
		)
		var volume = add_volume(VoxelModel.load_vox(file))
		await _expect_color(Vector3(1, 0, 2), palette.get(1, Color.WHITE))
		await _expect_color(Vector3(-1, 0, -2), palette.get(2, Color("ffffcc")))
		await _expect_color(Vector3(-1, 0, 2), palette.get(3, Color("ffff99")))
		volume.carve_sphere(Vector3(-1, 6.5, 2), 0.6)
		await _expect_color(Vector3(-1, 0, 2), palette.get(255, Color("111111")), 0.05)
		volume.free()


func test_opaque_cells_cast_shadows_from_each_kind_of_light_and_glass_casts_none():
	_add_box(Vector3(60, 1, 60), Vector3.DOWN * 0.5)
	var model = new_model(Vector3i(4, 1, 4))
	add_volume(model, {position = Vector3(-4, 5, 0)})
	_sun.free()
	for light in [DirectionalLight3D.new(), OmniLight3D.new(), SpotLight3D.new()]:
		add_at(light, Vector3(-8, 10, 0)).look_at(Vector3.ZERO)
		light.set_param(Light3D.PARAM_RANGE, 30.0)
		light.set_param(Light3D.PARAM_ATTENUATION, 0.0)
		light.shadow_enabled = true
		for kind in [VoxelModel.KIND_DIFFUSE, VoxelModel.KIND_GLASS]:
			model.set_kind(1, kind)
			await frames(2)
			var color = await _color_at(Vector3(1, 0, 0))
			expect(
				color.g > 0.4 if kind == VoxelModel.KIND_GLASS else color.g < 0.05,
				[light, kind, color]
			)
		light.free()


func test_glass_tints_by_the_way_through_it_up_to_what_is_behind():
	_light_evenly()
	_camera.set_orthogonal(12.0, 0.05, 99.0)
	var tints = [Color8(255, 200, 140), Color8(150, 230, 255)]
	var model = new_model(
		Vector3i(8, 20, 8), func(cell): return {19: 1, 18: 1, 2: 2}.get(cell.y, 0)
	)
	for index in [1, 2]:
		model.set_color(index, tints[index - 1])
		model.set_kind(index, VoxelModel.KIND_GLASS, 0.5 * index)
	add_volume(model)
	_add_box(Vector3.ONE * 4, Vector3(0, -3, 0))
	_add_box(Vector3.ONE, Vector3(2, 10, 0))
	_add_box(Vector3.ONE, Vector3(-2, 21, 0))
	for has_glow in [false, true]:
		_camera.environment.glow_enabled = has_glow
		_camera.environment.glow_intensity = 0.0
		var both = (tints[0].srgb_to_linear() * tints[1].srgb_to_linear()).linear_to_srgb()
		await _expect_color(Vector3.ZERO, both, 0.03)
		await _expect_color(Vector3(2, 0, 0), tints[0], 0.03)
		await _expect_color(Vector3(-2, 0, 0), Color.WHITE, 0.03)


func _array_of(colors):
	var images = colors.map(
		func(_color): return Image.create_empty(16, 16, false, Image.FORMAT_RGB8)
	)
	for at in colors.size():
		images[at].fill(colors[at])
	var array = Texture2DArray.new()
	array.create_from_images(images)
	return array


func test_textures_go_by_entry():
	var model = new_model(Vector3i(12, 1, 4), func(cell): return 1 + cell.x / 4)
	for index in [1, 2, 3]:
		model.set_color(index, Color.WHITE)
	var volume = add_volume(
		model, {normal_textures = _array_of([Color(0.5, 1, 0.5), Color(0.5, 0, 0.5)])}
	)
	await frames(1)
	expect((await _color_at(Vector3(-4, 1, 0))).g < 0.05 and (await _color_at(Vector3.UP)).g > 0.4)
	_light_evenly()
	volume.normal_textures = null
	volume.albedo_textures = _array_of([Color.ORANGE, Color.TEAL])
	for index in 3:
		await _expect_color(
			Vector3(4 * index - 4, 1, 0), [Color.ORANGE, Color.TEAL, Color.WHITE][index], 0.03
		)
	volume.orm_textures = _array_of([Color(0, 1, 0)])
	await _expect_color(Vector3(-4, 1, 0), Color.BLACK, 0.03)


func test_an_override_samples_the_cells_or_is_drawn_as_a_mesh():
	_light_evenly()
	var model = new_model(Vector3i(6, 12, 6), func(cell): return 1 + cell.y)
	var material = ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = "shader_type spatial;"
	var volume = add_volume(model, {material_override = material})
	material.shader.code = load("res://fixtures/sliced.gdshader").code
	for height in [12, 3]:
		material.set_shader_parameter("height", height)
		await _expect_color(Vector3.ZERO, model.get_color(height), 0.03)
	volume.material_override = StandardMaterial3D.new()
	volume.material_override.albedo_color = Color.TEAL
	await _expect_color(Vector3.ZERO, Color.TEAL, 0.03)
	volume.carve_sphere(Vector3.ZERO, 20.0)
	await _expect_color(Vector3.ZERO, Color.WHITE)


func test_a_thousand_volumes_and_a_texture_that_grows():
	_light_evenly()
	_camera.set_orthogonal(34.0, 0.05, 99.0)
	for at in 1000:
		var model = new_model(Vector3i.ONE)
		model.set_color(1, Color8(128, 100 + at / 8, 200))
		add_volume(model, {position = Vector3(at % 40 - 20, 0, at / 40 - 12)})
		if at == 0:
			await frames(1)
	await _expect_color(Vector3(-20, 0, -12), Color8(128, 100, 200))
	await _expect_color(Vector3(19, 0, 12), Color8(128, 224, 200))
