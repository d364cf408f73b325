extends "res://eval/driver.gd"
## Base class for the drivers of the landscape demo. `--scene=smooth` picks the smooth style.

const Demo = preload("res://demo/common/landscape.gd")
const GapFinder = preload("res://eval/gap_finder.gd")

const DIG_RADIUS: float = 2.5
## The time to wait before a screenshot, for the demo's lights to adapt.
const FADE_SECONDS: float = 0.7

var demo: Demo
var world: VoxelWorld
var gap_finder: GapFinder


func open_demo() -> void:
	report.scene = option("scene", "blocky")
	var scene: PackedScene = load("res://demo/{0}/{0}.tscn".format([report.scene]))
	demo = scene.instantiate()
	root.add_child(demo)
	world = demo.world
	gap_finder = GapFinder.new(demo.camera, world, world.catalog.types)


## Carves a sphere at the cell in front of the camera, if one is within reach.
func dig() -> void:
	var hit: Dictionary = demo.tools.target()
	if hit:
		var cell: Vector3i = hit.cell
		world.carve_sphere(world.map_to_global(cell), DIG_RADIUS)


## Waits for a world to settle with 3D rendering off. Loading needs many frames, and a software
## renderer takes seconds over each.
func settle(loading: VoxelWorld) -> bool:
	var was_disabled: bool = root.disable_3d
	root.disable_3d = true
	var has_settled: bool = await super(loading)
	root.disable_3d = was_disabled
	return has_settled


func capture() -> Image:
	root.disable_3d = true
	await settle(world)
	await create_timer(FADE_SECONDS).timeout
	root.disable_3d = false
	for frame: int in 2:
		await RenderingServer.frame_post_draw
	return root.get_texture().get_image()


## Checks that the magenta sky shows through no pixel whose rays hit full-detail terrain, beyond
## [method allowed_holes].
func check_no_sky(what: String) -> void:
	var had_hud: bool = demo.hud.visible
	demo.hud.hide()
	demo.camera.environment = GapFinder.magenta_sky()
	var holes: Array[Vector2] = gap_finder.near_gaps(GapFinder.sky_edge_pixels(await capture()))
	check(what, has_ground() and holes.size() <= allowed_holes(), [holes.size(), holes.slice(0, 5)])
	demo.camera.environment = null
	demo.hud.visible = had_hud


## Returns how many sky pixels are tolerated. Merged cube faces meet in T-junctions, which can leave
## pinholes.
func allowed_holes() -> int:
	return 0 if world.style == VoxelWorld.STYLE_SMOOTH else 12


func has_ground() -> bool:
	var kind: Viewport.RenderInfoType = Viewport.RENDER_INFO_TYPE_VISIBLE
	return root.get_render_info(kind, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME) > 1000
