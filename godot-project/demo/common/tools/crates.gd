extends Node3D
## C throws a crate: an ordinary RigidBody3D, which needs no set-up to land on terrain or to float.
## Each is shaded by the voxel light where it is, as a character would be.

const SIDE: float = 0.8
## In kilograms: about half that of the water that a crate could displace.
const MASS: float = 240.0
const SPEED: float = 14.0
## Above this many crates, the oldest is freed.
const MAX_COUNT: int = 100

@export var world: VoxelWorld
@export var camera: Camera3D

var _shape: BoxShape3D = BoxShape3D.new()
var _mesh: BoxMesh = BoxMesh.new()
var _material: ShaderMaterial = ShaderMaterial.new()


func _ready() -> void:
	_material.shader = preload("res://addons/quarry/shaders/lit_body.gdshader")
	for type: VoxelType in VoxelCatalog.create_default().types:
		if type.type_name == &"planks":
			_material.set_shader_parameter(&"albedo_texture", type.side_texture)
	# A BoxMesh lays its six faces out three by two.
	_material.set_shader_parameter(&"uv_scale", Vector2(3.0, 2.0))
	_mesh.size = Vector3.ONE * SIDE
	_shape.size = _mesh.size


func _process(_delta: float) -> void:
	for crate: RigidBody3D in get_children():
		var material: ShaderMaterial = (crate.get_child(1) as MeshInstance3D).material_override
		material.set_shader_parameter(&"sky_light", world.get_sky_light(crate.global_position))
		material.set_shader_parameter(&"block_light", world.get_block_light(crate.global_position))


func _unhandled_key_input(event: InputEvent) -> void:
	var key: InputEventKey = event
	if key.pressed and not key.echo and key.physical_keycode == KEY_C:
		throw()


func throw() -> void:
	# Spawn at the player, the only place that is sure to be outside the ground.
	var crate: RigidBody3D = add(camera.global_position + Vector3.DOWN * SIDE)
	crate.basis = camera.global_basis
	crate.linear_velocity = (Vector3.UP * 0.25 - camera.global_basis.z) * SPEED
	crate.angular_velocity = Vector3(randf(), randf(), randf()) * 4.0 - Vector3.ONE * 2.0


## Adds a crate at rest.
func add(place: Vector3) -> RigidBody3D:
	var crate: RigidBody3D = RigidBody3D.new()
	var collider: CollisionShape3D = CollisionShape3D.new()
	var visual: MeshInstance3D = MeshInstance3D.new()
	collider.shape = _shape
	visual.mesh = _mesh
	visual.material_override = _material.duplicate()
	crate.add_child(collider)
	crate.add_child(visual)
	crate.mass = MASS
	crate.position = place
	add_child(crate)
	if get_child_count() > MAX_COUNT:
		get_child(0).free()
	return crate


func clear() -> void:
	for crate: Node in get_children():
		crate.queue_free()
