extends MeshInstance3D
## An explosive charge. It blinks, then carves a hole and pushes the debris around it.

const FUSE_SECONDS: float = 0.6
const RADIUS: float = 3.2
## The speed that the nearest debris gains, in metres per second.
const BLAST_SPEED: float = 7.0

var world: VoxelWorld

var _glow: StandardMaterial3D = StandardMaterial3D.new()


func _ready() -> void:
	mesh = SphereMesh.new()
	cast_shadow = SHADOW_CASTING_SETTING_OFF
	material_override = _glow
	scale = Vector3.ONE * 1.2
	_glow.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	_glow.transparency = BaseMaterial3D.TRANSPARENCY_ALPHA
	var steps: Tween = create_tween()
	for color: Color in [Color.RED, Color.WHITE, Color.RED, Color.LIGHT_YELLOW]:
		steps.tween_property(_glow, "albedo_color", color, FUSE_SECONDS / 4.0)
	steps.tween_callback(_explode)
	steps.tween_property(self, "scale", Vector3.ONE * RADIUS * 2.6, 0.3).from(Vector3.ONE * RADIUS)
	steps.parallel().tween_property(_glow, "albedo_color", Color(1.0, 0.3, 0.0, 0.0), 0.3)
	steps.tween_callback(queue_free)


func _explode() -> void:
	world.carve_sphere(global_position, RADIUS)
	world.piece_detached.connect(_push.unbind(1))
	for body: RigidBody3D in world.find_children("*", "RigidBody3D", false, false):
		_push(body)


## Pushes a body away. The impulse is applied on the charge's side, so that a tall piece topples.
func _push(body: RigidBody3D) -> void:
	if body:
		var away: Vector3 = body.global_position - global_position
		var speed: float = BLAST_SPEED * minf(RADIUS / maxf(away.length(), 0.1), 1.0)
		var push: Vector3 = (away.slide(Vector3.UP).normalized() + Vector3.UP * 0.5) * speed
		body.apply_impulse(push * body.mass, -away.limit_length(RADIUS))
