extends "res://windowed/screen.gd"
## The seams between the quads of cubes: no pinholes, no double blending, and no z-fighting.

const VIEW_COUNT = 6
const SIDE = 64


func test_no_sky_shows_through_t_junctions():
	var world = add_flat_world({view_distance = 96.0, lod_distance = 0.0})
	_build_t_junctions(world)
	await settle(world)
	var pinholes = 0
	for view in VIEW_COUNT:
		_look_down_from(view, 22.0)
		pinholes += _count_sky(await _screenshot())
	expect_eq(pinholes, 0)


func test_no_sky_shows_through_the_walls_or_ceiling_of_a_scaled_room():
	var world = add_flat_world({voxel_size = 0.01, view_distance = 0.64, lod_distance = 0.0})
	var size = Vector3i.ONE * 40
	var types = PackedInt32Array()
	for index in size.x * size.y * size.z:
		var cell = Vector3i(index % size.x, index / size.x / size.z, index / size.x % size.z)
		var is_shell = cell[cell.min_axis_index()] == 0 or cell[cell.max_axis_index()] == size.x - 1
		var is_brick = (cell.x + 2 * cell.y + 3 * cell.z) % 7 == 0 and cell.x * cell.y * cell.z % 2
		types.append((BRICK if is_brick else STONE) if is_shell else 0)
	world.set_voxels(-size / 2, size, types)
	_camera.position = Vector3(0.013, 0.021, -0.007)
	_camera.near = 0.01
	await settle(world)
	var pinholes = 0
	for view in 2 * VIEW_COUNT:
		_camera.rotation = Vector3(view * 1.1, view * 2.4, view * 0.3)
		pinholes += _count_sky(await _screenshot())
	expect_eq(pinholes, 0)


func test_blended_quads_do_not_overlap():
	var tinted = {
		transparency = VoxelType.TRANSPARENCY_BLENDED,
		kind = VoxelType.KIND_CONSTRUCTION,
		color = Color(0, 0, 0, 0.5),
	}
	var catalog = new_catalog([new_type(&"stone"), new_type(&"tinted", tinted)])
	var world = add_world({catalog = catalog, recipe = VoxelRecipe.create_flat(-96)})
	world.fill_box(AABB(Vector3(-40, -1, -40), Vector3(80, 1, 80)), 2)
	_sun.hide()
	await settle(world)
	_camera.far = 60.0
	var blended_twice = 0
	for view in VIEW_COUNT:
		_look_down_from(view, 12.0)
		var image = await _screenshot()
		var once = image.get_pixel(0, 0).r
		expect(once > 0.3 and once < 0.9, once)
		blended_twice += _count_pixels(image, func(color): return color.r < once - 0.1)
	# The rasteriser's rounding alone can overlap a lone pixel.
	expect(blended_twice <= 2, blended_twice)


## The overlay darkens all of a cracked face, so a pixel that keeps its colour lost a depth test.
func test_cracks_cover_the_built_in_material_and_an_override():
	var world = add_flat_world()
	_camera.fov = 20.0
	var whole = await _screenshots_with_each_material(world)
	var toughness = VoxelCatalog.create_default().types[STONE - 1].toughness
	for z in range(-8, 8):
		for x in range(-8, 8):
			world.strike(Vector3i(x, -1, z), 0.9 * toughness)
	var cracked = await _screenshots_with_each_material(world)
	for index in whole.size():
		expect_eq(_count_equal_pixels(whole[index], cracked[index]), 0)


func _screenshots_with_each_material(world):
	await settle(world)
	var screenshots = []
	for material in [null, StandardMaterial3D.new()]:
		world.material_override = material
		for view in 2:
			_look_down_from(view, 4.0 + 10.0 * view)
			screenshots.append(await _screenshot())
	return screenshots


## Lays long strips beside single cells, and scatters bumps that give quads either diagonal.
func _build_t_junctions(world):
	var types = PackedInt32Array()
	for y in 2:
		for z in SIDE:
			for x in SIDE:
				if y == 0:
					types.append(BRICK if z % 2 == 0 and (x + z / 2) % 3 == 0 else STONE)
				else:
					types.append(STONE if x % 9 == 0 and z % 7 == 0 else 0)
	world.set_voxels(Vector3i(-SIDE / 2, -1, -SIDE / 2), Vector3i(SIDE, 2, SIDE), types)


## Looks at the origin from one of many directions, none of which lines edges up with pixels.
func _look_down_from(view, height):
	var eye = Vector3(0.3, 1.0, 0.0).rotated(Vector3.UP, 0.37 + view * 2.4) * height
	_camera.look_at_from_position(eye, Vector3(0.13, 0.0, 0.07))


func _count_sky(image):
	return _count_pixels(image, func(color): return minf(color.r, color.b) - color.g > 0.5)


func _count_pixels(image, is_counted):
	var count = 0
	for y in image.get_height():
		for x in image.get_width():
			count += int(is_counted.call(image.get_pixel(x, y)))
	return count


func _count_equal_pixels(image, other):
	var count = 0
	for y in image.get_height():
		for x in image.get_width():
			count += int(image.get_pixel(x, y) == other.get_pixel(x, y))
	return count
