extends "res://eval/soak/suit.gd"
## What moves over a world: the camera, anchors, a walker and falling bodies.

const WALKER: Dictionary = {
	size =
	[
		[Vector3(0.6, 1.8, 0.6), Vector3.ONE * 0.001, Vector3(5, 0.5, 3)],
		[Vector3(NAN, 1, 1), Vector3.INF, Vector3.ZERO, Vector3(1, -1, 1)],
	],
	step_height = [[0.0, 0.5, 1.0, 50.0, 1e300], Bad.LENGTHS],
	floor_max_angle = [[0.0, 0.8, PI / 2.0], Bad.AMOUNTS],
}
const VIEWS: Array = [[-1.0, 0.0, 0.0, 16.0], [-2.0, -0.5, NAN, INF]]
const MOST_NODES: int = 2

var _anchors: Array[Node3D] = []
var _bodies: Array[Node3D] = []
var _walker: VoxelWalker


func _init(own_table: Table) -> void:
	super(own_table)
	_new_walker()


func cards() -> Array[Callable]:
	var made: Array[Callable] = property_cards(func() -> Node: return _walker, WALKER)
	made.append_array([_teleport, _teleport, _teleport, _anchor, _anchor, _drop_body, _pause])
	made.append_array([_new_walker, _walk, _walk, _walk])
	return made


func _teleport() -> void:
	var node: Node3D = dice.pick([table.camera, table.camera] + _anchors)
	var reach: float = dice.pick([0.0, 0.0, 0.0, 60.0, 1e4, 2e8])
	node.position = _near_edits() + dice.vector(reach) * Vector3(1, 0, 1)
	if node is VoxelAnchor and dice.chance(0.1):
		node.position = dice.vector(1e30)
	referee.note("%s.position = %s" % [node.get_class(), var_to_str(node.position)])


func _anchor() -> void:
	var anchor: VoxelAnchor = VoxelAnchor.new()
	vary(anchor, &"view_distance", VIEWS)
	_add(anchor, _anchors)
	vary(dice.pick(_anchors), &"view_distance", VIEWS)


func _drop_body() -> void:
	var body: RigidBody3D = RigidBody3D.new()
	var shape: CollisionShape3D = CollisionShape3D.new()
	shape.shape = SphereShape3D.new()
	body.add_child(shape)
	body.linear_velocity = dice.vector(20.0)
	_add(body, _bodies)


func _pause() -> void:
	referee.note("the tree is paused")
	table.get_tree().paused = true
	await table.frames(2)
	table.get_tree().paused = false


func _new_walker() -> void:
	if _walker:
		discard(_walker)
	_walker = VoxelWalker.new()
	table.add_child(_walker)
	referee.refuse("world", _walker, &"move_and_slide")


func _walk() -> void:
	var site: Site = any_site()
	referee.assign(_walker, &"world", site.world)
	_walker.position = point_in(site, near_plot(site))
	referee.note("VoxelWalker.position = %s" % var_to_str(_walker.position))
	for move: int in 4:
		referee.assign(_walker, &"velocity", dice.vector(dice.pick([0.0, 10.0, 10.0, 500.0])))
		play(_walker, &"move_and_slide", [])
		var normal: Vector3 = play(_walker, &"get_floor_normal", [])
		var is_on_floor: bool = play(_walker, &"is_on_floor", [])
		referee.expect(normal.is_normalized() == is_on_floor, "a normal on a floor:", normal)
		referee.expect((_walker.position + _walker.velocity).is_finite(), "a finite walker")
	if dice.chance(BAD_SHARE):
		referee.put(_walker, &"velocity", dice.pick(Bad.POINTS))
		referee.refuse("velocity", _walker, &"move_and_slide")


func _add(node: Node3D, others: Array[Node3D]) -> void:
	if others.size() == MOST_NODES:
		discard(others.pop_front())
	node.position = _near_edits()
	referee.note("a %s is added at %s" % [node.get_class(), var_to_str(node.position)])
	table.add_child(node)
	others.append(node)


func _near_edits() -> Vector3:
	var site: Site = any_site()
	return point_in(site, near_plot(site))
