extends Node3D
## Balls that keep bouncing. B throws one more, and any that leaves the room comes back.

const RADIUS: float = 0.13
const MAX_COUNT: int = 40
const COLORS: Array[Color] = [Color("e8483f"), Color("f7c843"), Color("4ab868"), Color("4a8cf5")]
## The speed at which a ball that has come to rest jumps again.
const HOP_SPEED: float = 5.0

var _shape: SphereShape3D = SphereShape3D.new()
var _rubber: PhysicsMaterial = PhysicsMaterial.new()
var _random: RandomNumberGenerator = RandomNumberGenerator.new()


func _ready() -> void:
	_random.seed = 3
	_shape.radius = RADIUS
	_rubber.bounce = 0.8
	for ball: int in 6:
		_add(_random_position(), Vector3.ZERO)


func _physics_process(_delta: float) -> void:
	for ball: RigidBody3D in get_children():
		if ball.global_position.y < -5.0:
			ball.position = _random_position()
			ball.linear_velocity = Vector3.ZERO
		elif ball.linear_velocity.length() < 1.0 and _random.randf() < 0.01:
			ball.linear_velocity = (Vector3.UP + _random_position() * 0.3).normalized() * HOP_SPEED


func _unhandled_key_input(event: InputEvent) -> void:
	var key: InputEventKey = event
	if key.pressed and key.physical_keycode == KEY_B:
		var eye: Transform3D = get_viewport().get_camera_3d().global_transform
		_add(to_local(eye * Vector3(0.2, -0.3, -0.3)), eye.basis * Vector3(0, 1.5, -7))


func _random_position() -> Vector3:
	return Vector3(_random.randfn(), _random.randfn(0.0, 0.2), _random.randfn()).limit_length(1.5)


func _add(place: Vector3, velocity: Vector3) -> void:
	if get_child_count() >= MAX_COUNT:
		get_child(0).free()
	var mesh: SphereMesh = SphereMesh.new()
	var material: StandardMaterial3D = StandardMaterial3D.new()
	material.albedo_color = COLORS[_random.randi() % COLORS.size()]
	material.roughness = 0.3
	mesh.radius = RADIUS
	mesh.height = 2.0 * RADIUS
	mesh.material = material
	var visual: MeshInstance3D = MeshInstance3D.new()
	visual.mesh = mesh
	var collider: CollisionShape3D = CollisionShape3D.new()
	collider.shape = _shape
	var ball: RigidBody3D = RigidBody3D.new()
	ball.physics_material_override = _rubber
	ball.continuous_cd = true
	ball.position = place
	ball.linear_velocity = velocity
	ball.add_child(visual)
	ball.add_child(collider)
	add_child(ball)
