extends "res://addons/quarry/presets/lit_model.gd"
## Another player: a miner who eases towards their last known pose. The origin is at the eyes.

const LIT_BODY: Shader = preload("res://addons/quarry/shaders/lit_body.gdshader")
## The exponential rate at which it catches up with its pose, per second.
const EASING: float = 14.0
## How far its limbs swing, and how far their swing advances in a metre, in radians.
const SWING: float = 0.7
const STRIDE: float = 2.2
const SKIN: Color = Color(0.87, 0.66, 0.5)
const TROUSERS: Color = Color(0.2, 0.25, 0.36)
const HELMET: Color = Color(0.98, 0.78, 0.15)

var _eye: Vector3
var _angles: Vector3
var _walked: float = 0.0
var _head: Node3D = Node3D.new()
var _limbs: Array[Node3D] = []


func _init(peer: int, own_world: VoxelWorld, eye: Vector3) -> void:
	world = own_world
	height = 0.0
	position = eye
	add_child(_head)
	if DisplayServer.get_name() != "headless":
		_build(Color.from_hsv(peer % 97 / 97.0, 0.65, 0.8))
		_add_name("Host" if peer == 1 else "Miner %d" % (peer % 1000))


func _process(delta: float) -> void:
	var share: float = 1.0 - exp(-EASING * delta)
	var step: Vector3 = (_eye - position) * share
	var pace: float = step.slide(Vector3.UP).length()
	position += step
	rotation.y = lerp_angle(rotation.y, _angles.y, share)
	_head.rotation.x = lerp_angle(_head.rotation.x, _angles.x * 0.7, share)
	_walked += pace
	for index: int in _limbs.size():
		var swing: float = SWING * sin(_walked * STRIDE) * minf(pace / maxf(delta, 0.001), 1.0)
		_limbs[index].rotation.x = swing if index % 3 == 0 else -swing
	super(delta)


func move_to(eye: Vector3, angles: Vector3) -> void:
	_eye = eye
	_angles = angles
	if not is_processing():
		position = eye


func _build(shirt: Color) -> void:
	_add_box(_head, Vector3(0.4, 0.4, 0.4), Vector3.ZERO, SKIN)
	_add_box(_head, Vector3(0.46, 0.16, 0.46), Vector3(0, 0.2, 0), HELMET)
	_add_box(_head, Vector3(0.46, 0.04, 0.14), Vector3(0, 0.14, -0.29), HELMET)
	_add_box(self, Vector3(0.48, 0.7, 0.26), Vector3(0, -0.55, 0), shirt)
	for side: float in [-1.0, 1.0]:
		_add_box(_head, Vector3(0.06, 0.08, 0.02), Vector3(0.09 * side, 0.01, -0.2), TROUSERS)
		var arm: Node3D = _add_limb(Vector3(0.33 * side, -0.26, 0))
		_add_box(arm, Vector3(0.17, 0.52, 0.2), Vector3(0, -0.2, 0), shirt.darkened(0.15))
		_add_box(arm, Vector3(0.15, 0.16, 0.17), Vector3(0, -0.54, 0), SKIN)
		var leg: Node3D = _add_limb(Vector3(0.125 * side, -0.9, 0))
		_add_box(leg, Vector3(0.22, 0.76, 0.23), Vector3(0, -0.38, 0), TROUSERS)


func _add_limb(joint: Vector3) -> Node3D:
	_limbs.append(Node3D.new())
	_limbs[-1].position = joint
	add_child(_limbs[-1])
	return _limbs[-1]


func _add_box(parent: Node3D, size: Vector3, center: Vector3, color: Color) -> void:
	var box := MeshInstance3D.new()
	var mesh := BoxMesh.new()
	var material := ShaderMaterial.new()
	material.shader = LIT_BODY
	material.set_shader_parameter(&"albedo", color)
	mesh.size = size
	box.mesh = mesh
	box.material_override = material
	box.position = center
	parent.add_child(box)


func _add_name(text: String) -> void:
	var label := Label3D.new()
	label.text = text
	label.position.y = 0.6
	label.billboard = BaseMaterial3D.BILLBOARD_ENABLED
	label.no_depth_test = true
	label.fixed_size = true
	label.pixel_size = 0.001
	label.outline_size = 8
	add_child(label)
