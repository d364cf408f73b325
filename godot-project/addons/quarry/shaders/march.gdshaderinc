// Marches a ray over bricks, skipping empty ones, and then over cells. Include `model.gdshaderinc` first.
//
// It samples the model through these two, which a shader can define as functions of its own.

#ifndef VOXEL_BRICK
#define VOXEL_BRICK voxel_brick
#endif
#ifndef VOXEL_CELL
#define VOXEL_CELL voxel_cell
#endif

// No ray takes more steps over bricks than this.
const int VOXEL_MAX_STEPS = 2048;

// Its points are `origin + direction * t` in cells, and likewise in view space, where t is the distance ahead.
struct VoxelRay {
	vec3 origin;
	vec3 direction;
	vec3 view_origin;
	vec3 view_direction;
	float near;
	float far;
};

struct VoxelHit {
	// That of the opaque cell that the ray met, or 0.
	int index;
	ivec3 cell;
	// Along the model's axes.
	vec3 normal;
	// Where it met that cell, or the first glass.
	float t;
	// How much of each colour gets through the glass on the way, if that is what was wanted.
	vec3 transmittance;
	// How many bricks and cells were looked at.
	int steps;
};

// The ray through a pixel, from its VERTEX, EYE_OFFSET and PROJECTION_MATRIX.
VoxelRay voxel_ray(vec3 point, vec3 eye, mat4 projection) {
	bool is_orthographic = projection[3][3] > 0.5;
	vec3 from = is_orthographic ? vec3(point.xy, 0.0) : eye;
	vec3 along = is_orthographic ? vec3(0.0, 0.0, -1.0) : (point - eye) / (eye.z - point.z);
	vec3 direction = mat3(voxel_from_view) * along;
	vec3 tiny = vec3(1e-9 * length(direction));
	direction = mix(direction, tiny, lessThan(abs(direction), tiny));
	// A sun's shadow takes in all that is between the sun and the view.
	float near = is_orthographic && IN_SHADOW_PASS ? -1e30 : voxel_distance(projection, 1.0);
	float far = abs(voxel_distance(projection, CLIP_SPACE_FAR));
	return VoxelRay((voxel_from_view * vec4(from, 1.0)).xyz, direction, from, along, near, far);
}

// What DEPTH is for a point in view space.
float voxel_depth(vec3 point, mat4 projection) {
	vec4 clip = projection * vec4(point, 1.0);
	return min((clip.z / clip.w - CLIP_SPACE_FAR) / (1.0 - CLIP_SPACE_FAR), 1.0);
}

float voxel_least(vec3 values) {
	return min(min(values.x, values.y), values.z);
}

float voxel_most(vec3 values) {
	return max(max(values.x, values.y), values.z);
}

// 1 on the one axis that has the least value.
ivec3 voxel_first(vec3 values) {
	return values.x <= min(values.y, values.z) ? ivec3(1, 0, 0) : (values.y <= values.z ? ivec3(0, 1, 0) : ivec3(0, 0, 1));
}

// With VOXEL_OPAQUE it stops at the first opaque cell, and with VOXEL_GLASS it goes through all glass.
VoxelHit voxel_march(VoxelRay ray, int wanted) {
	VoxelHit hit = VoxelHit(0, ivec3(0), vec3(0.0), 0.0, vec3(1.0), 0);
	vec3 rate = 1.0 / ray.direction;
	ivec3 ahead = ivec3(greaterThan(ray.direction, vec3(0.0)));
	ivec3 behind = 1 - ahead;
	float t = max(ray.near, voxel_most((vec3(voxel_extent * behind) - ray.origin) * rate));
	float end = min(ray.far, voxel_least((vec3(voxel_extent * ahead) - ray.origin) * rate));
	ivec3 cell = clamp(ivec3(floor(ray.origin + ray.direction * t)), ivec3(0), voxel_extent - 1);
	// A ray that starts in solid cells sees out of them, as it would out of a mesh.
	float buried_until = ray.near;
	float slack = 0.002 / length(ray.direction);

	for (int turn = 0; turn < VOXEL_MAX_STEPS && t < end; turn++) {
		VoxelBrick brick = VOXEL_BRICK(cell, wanted);
		ivec3 corner = cell & ivec3(-brick.side);
		hit.steps++;

		if (brick.high.x > 0) {
			ivec3 low = corner + brick.low;
			ivec3 high = corner + brick.high;
			float now = max(t, voxel_most((vec3(low * ahead + high * behind) - ray.origin) * rate));
			float until = min(end, voxel_least((vec3(high * ahead + low * behind) - ray.origin) * rate));
			hit.cell = clamp(ivec3(floor(ray.origin + ray.direction * now)), low, high - 1);
			for (int count = 0; count < 22 && now < until; count++) {
				vec3 exits = (vec3(hit.cell + ahead) - ray.origin) * rate;
				float next = voxel_least(exits);
				int index = VOXEL_CELL(brick, hit.cell);
				hit.steps++;

				if (index != 0 && wanted == VOXEL_GLASS) {
					VoxelEntry entry = voxel_entry(index);
					float cells = max(min(next, end) - now, 0.0) * length(ray.direction);
					float power = entry.kind == VOXEL_KIND_GLASS ? entry.strength * cells : 0.0;
					hit.t = hit.t == 0.0 && power > 0.0 ? now : hit.t;
					hit.transmittance *= pow(max(entry.color, vec3(1e-4)), vec3(power));
				} else if (index != 0 && ((brick.flags & VOXEL_GLASS) == 0 || voxel_entry(index).kind != VOXEL_KIND_GLASS)) {
					if (now > buried_until + slack) {
						hit.index = index;
						hit.t = now;
						break;
					}
					buried_until = next;
				}
				hit.cell += voxel_first(exits) * (ahead - behind);
				now = max(now, next);
				if (any(lessThan(hit.cell, low)) || any(greaterThanEqual(hit.cell, high))) {
					break;
				}
			}
			if (hit.index != 0) {
				break;
			}
		}

		ivec3 walls = corner + brick.side * ahead;
		vec3 exits = (vec3(walls) - ray.origin) * rate;
		ivec3 axis = voxel_first(exits);
		t = max(t, voxel_least(exits));
		cell = clamp(ivec3(floor(ray.origin + ray.direction * t)), corner, corner + brick.side - 1);
		cell = clamp(cell + axis * (walls - behind - cell), ivec3(0), voxel_extent - 1);
	}
	// It came in by the face whose plane it crossed last.
	hit.normal = vec3(voxel_first((ray.origin - vec3(hit.cell + behind)) * rate) * (behind - ahead));
	return hit;
}
