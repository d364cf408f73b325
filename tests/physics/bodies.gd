extends "res://test_case.gd"
## Crates and characters, for the suites that run under each physics engine.

const STYLES = [VoxelWorld.STYLE_BLOCKY, VoxelWorld.STYLE_SMOOTH]

var is_jolt = OS.has_feature("jolt")


class FallingCharacter:
	extends CharacterBody3D

	func _physics_process(delta):
		velocity.y -= 9.8 * delta
		move_and_slide()


func add_crate(place, shape = BoxShape3D.new()):
	return add_at(with_shape(RigidBody3D.new(), shape), place)


## Adds a character that falls under gravity: a capsule 2 m tall.
func add_character(place):
	return add_at(with_shape(FallingCharacter.new(), CapsuleShape3D.new()), place)


func with_shape(body, shape):
	var collider = CollisionShape3D.new()
	collider.shape = shape
	body.add_child(collider)
	return body


func ticks(count):
	for tick in count:
		await get_tree().physics_frame


## Returns the hit of a physics ray cast straight down.
func cast_down(from, mask = 0xFFFFFFFF):
	var query = PhysicsRayQueryParameters3D.create(from, from + Vector3.DOWN * 400.0, mask)
	return get_world_3d().direct_space_state.intersect_ray(query)


func expect_height(node, height):
	var error = absf(node.global_position.y - height)
	expect(error < 0.06, "%s is not at height %s" % [node.global_position, height])


## Frees a test's worlds and bodies, before its next case.
func clear():
	for child in get_children():
		child.free()
