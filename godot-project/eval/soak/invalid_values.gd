extends RefCounted
## Values that the API must reject, grouped by the kind of argument.

const LENGTHS: Array = [-1.0, -1e-30, NAN, INF, -INF]
const RADII: Array = [-1.0, NAN, INF, 1e4, 1e308]
## Invalid lengths, plus finite ones above the upper limit of every property that has one.
const AMOUNTS: Array = [-1.0, NAN, INF, -INF, 1e7, 1e300]
const COLORS: Array = [Color(NAN, 0, 0), Color(0, -1, 0), Color(0, 0, INF)]
const FRACTIONS: Array = [-0.01, 1.01, NAN, INF, 1e308]
const INTEGERS: Array = [-2, 1 << 31, (1 << 32) + 2, 0x7FFFFFFFFFFFFFFF, -0x7FFFFFFFFFFFFFFF]
const TYPES: Array = [-1, 4000, 65536 + 2, (1 << 32) + 2, -0x7FFFFFFFFFFFFFFF]
const POINTS: Array = [Vector3(NAN, 0, 0), Vector3(0, INF, 0), Vector3(1, 1, -INF), Vector3.INF]
## Non-finite points, plus finite ones outside the range of cell coordinates.
const POSITIONS: Array = [
	Vector3(NAN, 0, 0), Vector3.INF, Vector3(3e38, 0, 0), Vector3(0, -1e12, 0)
]
const CELLS: Array = [
	Vector3i.MAX,
	Vector3i.MIN,
	Vector3i(0, 32768, 0),
	Vector3i(1 << 28, 0, 0),
	Vector3i(0, -40000, 0)
]
const SIZES: Array = [
	Vector3i(-1, 1, 1), Vector3i(-2, -2, 2), Vector3i.MIN, Vector3i.MAX, Vector3i(257, 256, 256)
]
const BOXES: Array = [
	AABB(Vector3(0, NAN, 0), Vector3.ONE),
	AABB(Vector3.INF, Vector3.ONE),
	AABB(Vector3.ZERO, Vector3(1, -1, 1)),
	AABB(Vector3.ZERO, Vector3(1, 1, NAN)),
	AABB(Vector3.ZERO, Vector3.INF),
]
## Malformed boxes, plus well-formed ones above the size limit of a brush or of `move_box`.
const SHAPE_BOXES: Array = [
	BOXES[0],
	BOXES[2],
	AABB(Vector3.ZERO, Vector3.ONE * 2000.0),
	AABB(Vector3.ZERO, Vector3.ONE * 3e38)
]
