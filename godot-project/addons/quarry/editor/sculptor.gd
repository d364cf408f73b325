@tool
extends Node
## Turns mouse input in a 3D viewport into brush strokes on the selected world. A stroke is a series
## of dabs, each one application of the brush.

const Action := preload("action.gd")
const Brush := preload("brush.gd")
const Cursor := preload("cursor.gd")
const Stroke := preload("stroke.gd")
const Toolbar := preload("toolbar.gd")

## The most dabs that one movement of the mouse makes.
const MAX_DABS: int = 16
## How often a held button repeats smoothing, or a weak brush.
const REPEAT_INTERVAL_MSEC: int = 80
## Coarse ground is drawn up to this many times the view distance away.
const VIEW_OVERSHOOT: float = 1.5

var _plugin: EditorPlugin
var _toolbar: Toolbar
var _cursor: Cursor = Cursor.new()
var _world: VoxelWorld
## The camera of the viewport that the mouse was last in.
var _camera: Camera3D
## The mouse's last position in the viewport of `_camera`.
var _pixel: Vector2
var _stroke: Stroke
var _action: Action
var _dab_pixel: Vector2
var _dab_msec: int


func _init(plugin: EditorPlugin, toolbar: Toolbar) -> void:
	_plugin = plugin
	_toolbar = toolbar
	add_child(_cursor)


func _process(_delta: float) -> void:
	if not is_instance_valid(_world) or not _world.is_inside_tree():
		_cursor.hide()
		return
	if _stroke and not Input.is_mouse_button_pressed(MOUSE_BUTTON_LEFT):
		_finish_stroke()
	var is_due: bool = Time.get_ticks_msec() - _dab_msec > REPEAT_INTERVAL_MSEC
	var brush: Brush = _toolbar.brush
	var is_gradual: bool = brush.tool <= Brush.Tool.FLATTEN and brush.strength < 1.0
	if _stroke and is_due and (is_gradual or brush.tool == Brush.Tool.SMOOTH):
		_dab(_pixel)
	_toolbar.show_world(_world, _plugin.call(&"get_obstacle", _world))
	_cursor.show_brush(_world, _toolbar.brush, _raycast(_pixel) if _is_aiming() else {})


func edit(world: VoxelWorld) -> void:
	_finish_stroke()
	_world = world


## Handles a viewport event, and returns whether it was consumed.
func handle_input(camera: Camera3D, event: InputEvent) -> bool:
	if not is_instance_valid(_world) or _toolbar.brush.tool == Brush.Tool.NONE:
		return false
	if event is InputEventWithModifiers and not _stroke:
		_toolbar.brush.removes = (event as InputEventWithModifiers).shift_pressed
	if event is InputEventKey:
		# Consume keys during a stroke: an undo would be recorded as part of it.
		return _stroke != null or _toolbar.handle_key(event)
	if event is InputEventMouse:
		_camera = camera
		_pixel = (event as InputEventMouse).position
	var click: InputEventMouseButton = event as InputEventMouseButton
	if click and click.button_index == MOUSE_BUTTON_LEFT:
		return _handle_click(click)
	if _stroke and event is InputEventMouseMotion:
		_drag()
		return true
	return false


func _handle_click(click: InputEventMouseButton) -> bool:
	var was_sculpting: bool = _stroke != null
	if not click.pressed:
		_release()
	_finish_stroke()
	# Some navigation schemes turn the camera with Alt and the left button.
	if not click.pressed or click.alt_pressed:
		return was_sculpting
	var brush: Brush = _toolbar.brush
	brush.start = _raycast(_pixel)
	if brush.start:
		_action = null if brush.tool == Brush.Tool.SELECT else Action.new(_plugin, _world)
		_stroke = Stroke.new(_world, brush)
		_dab(_pixel)
	return true


## Applies a tool that acts where the button is released.
func _release() -> void:
	var hit: Dictionary = _raycast(_pixel) if _stroke and _toolbar.brush.acts_on_release() else {}
	if hit and _action:
		_stroke.dab(hit)
	elif hit:
		_toolbar.brush.apply(_world, hit)


func _finish_stroke() -> void:
	if _action and is_instance_valid(_world):
		var changes: Array[Array] = _stroke.changes()
		if changes:
			_action.commit(_toolbar.brush.title(), changes)
		else:
			_action.cancel()
	_stroke = null
	_action = null
	_toolbar.brush.start = {}


## Applies a dab every half radius, from the last dab to the mouse.
func _drag() -> void:
	var hit: Dictionary = _raycast(_pixel)
	if not hit:
		_dab_pixel = _pixel
		return
	var side: Vector3 = _camera.global_basis.x * _toolbar.brush.radius_in(_world) / 2.0
	var middle: Vector2 = _camera.unproject_position(hit.position)
	var spacing: float = maxf(
		middle.distance_to(_camera.unproject_position(hit.position + side)), 1.0
	)
	var start: Vector2 = _dab_pixel
	var dabs: int = mini(int(start.distance_to(_pixel) / spacing), MAX_DABS)
	for dab: int in dabs:
		_dab(start.lerp(_pixel, float(dab + 1) / dabs))


func _dab(pixel: Vector2) -> void:
	var hit: Dictionary = _raycast(pixel)
	if hit and not _toolbar.brush.acts_on_release():
		_stroke.dab(hit)
	_dab_pixel = pixel
	_dab_msec = Time.get_ticks_msec()


func _is_aiming() -> bool:
	if not _camera or _toolbar.brush.tool == Brush.Tool.NONE:
		return false
	var container: Control = _camera.get_viewport().get_parent()
	var hovered: Control = get_viewport().gui_get_hovered_control()
	var is_over: bool = hovered and hovered.get_parent() == container.get_parent()
	return is_over and Input.mouse_mode == Input.MOUSE_MODE_VISIBLE


## Returns the ray hit under a pixel. It is empty if the world is hidden or the ray starts inside
## the ground.
func _raycast(pixel: Vector2) -> Dictionary:
	var viewport: SubViewport = _camera.get_viewport()
	# A viewport may render at half resolution.
	pixel *= Vector2(viewport.size) / (viewport.get_parent() as Control).size
	var from: Vector3 = _camera.project_ray_origin(pixel)
	var direction: Vector3 = _camera.project_ray_normal(pixel)
	var reach: float = _world.view_distance * VIEW_OVERSHOOT + 64.0 * _world.voxel_size
	var to: Vector3 = from + direction * maxf(reach, _world.far_distance)
	if _camera.projection == Camera3D.PROJECTION_ORTHOGONAL:
		# For an orthogonal camera, the world streams around the point halfway through its depth
		# range.
		to = from + direction * ((_camera.far - _camera.near) / 2.0 + _world.view_distance)
		from = to - direction * 2.0 * _world.view_distance
	var hit: Dictionary = (
		_stroke.intersect_ray(from, to) if _stroke else _world.intersect_ray(from, to)
	)
	return {} if hit.get("inside") or not _world.is_visible_in_tree() else hit
