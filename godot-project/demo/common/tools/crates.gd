extends Node3D
## C throws a crate: an ordinary RigidBody3D, which needs no set-up to land on the terrain.

const SIDE: float = 0.8
const SPEED: float = 14.0
## Above this many crates, the oldest is freed.
const MAX_COUNT: int = 100

@export var camera: Camera3D

var _shape: BoxShape3D = BoxShape3D.new()
var _mesh: BoxMesh = BoxMesh.new()


func _ready() -> void:
	var material: StandardMaterial3D = StandardMaterial3D.new()
	for type: VoxelType in VoxelCatalog.create_default().types:
		if type.type_name == &"planks":
			material.albedo_texture = type.side_texture
	material.texture_filter = BaseMaterial3D.TEXTURE_FILTER_NEAREST
	# A BoxMesh lays its six faces out three by two.
	material.uv1_scale = Vector3(3.0, 2.0, 1.0)
	_mesh.material = material
	_mesh.size = Vector3.ONE * SIDE
	_shape.size = _mesh.size


func _unhandled_key_input(event: InputEvent) -> void:
	var key: InputEventKey = event
	if key.pressed and not key.echo and key.physical_keycode == KEY_C:
		throw()


func throw() -> void:
	var crate: RigidBody3D = RigidBody3D.new()
	var collider: CollisionShape3D = CollisionShape3D.new()
	var visual: MeshInstance3D = MeshInstance3D.new()
	collider.shape = _shape
	visual.mesh = _mesh
	crate.add_child(collider)
	crate.add_child(visual)
	# Spawn at the player, the only place that is sure to be outside the ground.
	crate.transform = camera.global_transform.translated(Vector3.DOWN * SIDE)
	crate.linear_velocity = (Vector3.UP * 0.25 - camera.global_basis.z) * SPEED
	crate.angular_velocity = Vector3(randf(), randf(), randf()) * 4.0 - Vector3.ONE * 2.0
	add_child(crate)
	if get_child_count() > MAX_COUNT:
		get_child(0).free()


func clear() -> void:
	for crate: Node in get_children():
		crate.queue_free()
