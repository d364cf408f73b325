extends VoxelWalker
## A creature that follows a node by an ordinary NavigationAgent3D.

const LitModel = preload("res://addons/quarry/presets/lit_model.gd")

const LIT_BODY: Shader = preload("res://addons/quarry/shaders/lit_body.gdshader")
const GRAVITY: float = 22.0
## How far the followed node is above its own feet, in metres.
const EYE_HEIGHT: float = 1.6
## It finds a new path this often, since a dig may drop it off one or open a way that had none.
const PATH_SECONDS: float = 0.5
const FUR: Color = Color(0.42, 0.3, 0.25)
const SKIN: Color = Color(1.0, 0.62, 0.6)

var leader: Node3D

var _speed: float = randf_range(3.2, 4.4)
## It stops this many metres from its leader, so that a group spreads out.
var _distance: float = randf_range(2.0, 4.5)
var _agent := NavigationAgent3D.new()
var _path_age: float = randf() * PATH_SECONDS
var _body := LitModel.new()


func _init() -> void:
	size = Vector3(0.45, 0.6, 0.45)
	floor_max_angle = deg_to_rad(55.0)
	_body.height = size.y / 2.0
	_agent.path_height_offset = 0.4
	add_child(_agent)
	add_child(_body)
	_add_box(Vector3(0.5, 0.42, 0.66), Vector3(0, 0.3, 0), FUR)
	_add_box(Vector3(0.26, 0.2, 0.16), Vector3(0, 0.25, -0.4), FUR.lightened(0.25))
	_add_box(Vector3(0.13, 0.11, 0.1), Vector3(0, 0.28, -0.52), SKIN)
	for side: float in [-1.0, 1.0]:
		_add_box(Vector3(0.06, 0.07, 0.02), Vector3(0.15 * side, 0.42, -0.335), Color.BLACK)
		for z: float in [-0.26, 0.22]:
			_add_box(Vector3(0.17, 0.1, 0.18), Vector3(0.23 * side, 0.05, z), SKIN)


func _physics_process(delta: float) -> void:
	var goal: Vector3 = leader.global_position + Vector3.DOWN * EYE_HEIGHT
	_path_age += delta
	if _path_age > PATH_SECONDS:
		_path_age = 0.0
		_agent.target_position = goal
	var way: Vector3 = (_agent.get_next_path_position() - global_position).slide(Vector3.UP)
	var walks: bool = global_position.distance_to(goal) > _distance and way.length() > 0.05
	var level: Vector3 = way.normalized() * _speed if walks else Vector3.ZERO
	velocity = level + Vector3.UP * (velocity.y - GRAVITY * delta)
	move_and_slide()
	var facing: Vector3 = way if walks else goal - global_position
	_body.rotation.y = lerp_angle(_body.rotation.y, atan2(-facing.x, -facing.z), 10.0 * delta)
	_body.rotation.z = sin(Time.get_ticks_msec() * 0.005 * _speed) * (0.14 if walks else 0.0)


func _add_box(sides: Vector3, center: Vector3, color: Color) -> void:
	var box := MeshInstance3D.new()
	var material := ShaderMaterial.new()
	material.shader = LIT_BODY
	material.set_shader_parameter(&"albedo", color)
	box.mesh = BoxMesh.new()
	box.material_override = material
	box.transform = Transform3D(Basis.from_scale(sides), center)
	_body.add_child(box)
