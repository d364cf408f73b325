extends "res://eval/soak/action_group.gd"
## Actions on what moves over a world: the camera, anchors, a walker and falling bodies.

const WALKER: Dictionary = {
	size =
	[
		[Vector3(0.6, 1.8, 0.6), Vector3.ONE * 0.001, Vector3(5, 0.5, 3)],
		[Vector3(NAN, 1, 1), Vector3.INF, Vector3.ZERO, Vector3(1, -1, 1)],
	],
	step_height = [[0.0, 0.5, 1.0, 50.0, 1e300], Invalid.LENGTHS],
	floor_max_angle = [[0.0, 0.8, PI / 2.0], Invalid.AMOUNTS],
	blocking_layers = LAYERS,
	max_escape_distance = [[0.0, 1.0, 1e300, INF], [-1.0, NAN]],
}
const VIEWS: Array = [[-1.0, 0.0, 0.0, 16.0], [-2.0, -0.5, NAN, INF]]
const MAX_NODES: int = 2

var _anchors: Array[Node3D] = []
var _bodies: Array[Node3D] = []
var _walker: VoxelWalker


func _init(own_context: Context) -> void:
	super(own_context)
	_new_walker()


func actions() -> Array[Callable]:
	var list: Array[Callable] = property_actions(func() -> Node: return _walker, WALKER)
	list.append_array([_teleport, _teleport, _teleport, _anchor, _anchor, _drop_body, _pause])
	list.append_array([_new_walker, _walk, _walk, _walk])
	return list


func _teleport() -> void:
	var node: Node3D = rng.pick([context.camera, context.camera] + _anchors)
	var extent: float = rng.pick([0.0, 0.0, 0.0, 60.0, 1e4, 2e8])
	node.position = _near_edits() + rng.vector(extent) * Vector3(1, 0, 1)
	if node is VoxelAnchor and rng.chance(0.1):
		node.position = rng.vector(1e30)
	checker.record("%s.position = %s" % [node.get_class(), var_to_str(node.position)])


func _anchor() -> void:
	var anchor: VoxelAnchor = VoxelAnchor.new()
	set_random(anchor, &"view_distance", VIEWS)
	_add(anchor, _anchors)
	set_random(rng.pick(_anchors), &"view_distance", VIEWS)


func _drop_body() -> void:
	var body: RigidBody3D = RigidBody3D.new()
	var shape: CollisionShape3D = CollisionShape3D.new()
	shape.shape = SphereShape3D.new()
	body.add_child(shape)
	body.linear_velocity = rng.vector(20.0)
	_add(body, _bodies)


func _pause() -> void:
	checker.record("the tree is paused")
	context.get_tree().paused = true
	await context.frames(2)
	context.get_tree().paused = false


func _new_walker() -> void:
	if _walker:
		discard(_walker)
	_walker = VoxelWalker.new()
	context.add_child(_walker)
	checker.call_invalid("world", _walker, &"move_and_slide")


func _walk() -> void:
	var fixture: WorldFixture = any_fixture()
	checker.set_valid(_walker, &"world", fixture.world)
	_walker.position = point_in(fixture, near_sample(fixture))
	checker.record("VoxelWalker.position = %s" % var_to_str(_walker.position))
	for move: int in 4:
		checker.set_valid(_walker, &"velocity", rng.vector(rng.pick([0.0, 10.0, 10.0, 500.0])))
		invoke(_walker, &"move_and_slide", [])
		var normal: Vector3 = invoke(_walker, &"get_floor_normal", [])
		var is_on_floor: bool = invoke(_walker, &"is_on_floor", [])
		checker.expect(normal.is_normalized() == is_on_floor, "a normal on a floor:", normal)
		checker.expect(not invoke(_walker, &"is_on_climbable", []), "nothing to climb")
		checker.expect(invoke(_walker, &"get_submersion", []) == 0.0, "a dry walker")
		invoke(_walker, &"can_fit", [rng.pick(WALKER.size[0])], [WALKER.size[1]])
		checker.expect((_walker.position + _walker.velocity).is_finite(), "a finite walker")
	if rng.chance(INVALID_CHANCE):
		checker.set_unchecked(_walker, &"velocity", rng.pick(Invalid.POINTS))
		checker.call_invalid("velocity", _walker, &"move_and_slide")


func _add(node: Node3D, others: Array[Node3D]) -> void:
	if others.size() == MAX_NODES:
		discard(others.pop_front())
	node.position = _near_edits()
	checker.record("a %s is added at %s" % [node.get_class(), var_to_str(node.position)])
	context.add_child(node)
	others.append(node)


func _near_edits() -> Vector3:
	var fixture: WorldFixture = any_fixture()
	return point_in(fixture, near_sample(fixture))
