// Marches a ray over bricks, skipping empty ones, and then over cells. Include `model.gdshaderinc` first.
//
// The model is sampled through VOXEL_BRICK and VOXEL_CELL, which a shader can define as its own functions.

#ifndef VOXEL_BRICK
#define VOXEL_BRICK voxel_brick
#endif
#ifndef VOXEL_CELL
#define VOXEL_CELL voxel_cell
#endif

// No ray takes more steps over bricks than this.
const int VOXEL_MAX_STEPS = 2048;

// A ray, whose points are `origin + direction * t` in cells and `view_origin + view_direction * t` in
// view space. t is the distance ahead of the camera.
struct VoxelRay {
	vec3 origin;
	vec3 direction;
	vec3 view_origin;
	vec3 view_direction;
	float near;
	float far;
};

// The result of `voxel_march`.
struct VoxelHit {
	// The palette index of the opaque cell that the ray hit, or 0.
	int index;
	ivec3 cell;
	// The hit face's normal, along the model's axes.
	vec3 normal;
	// The ray's t at the opaque cell, or at the first glass.
	float t;
	// How much of each colour gets through the glass along the ray, in a march for VOXEL_GLASS.
	vec3 transmittance;
	// How many bricks and cells were visited.
	int steps;
};

// Returns the ray through a pixel, from its VERTEX, EYE_OFFSET and PROJECTION_MATRIX.
VoxelRay voxel_ray(vec3 point, vec3 eye, mat4 projection) {
	bool is_orthographic = projection[3][3] > 0.5;
	vec3 from = is_orthographic ? vec3(point.xy, 0.0) : eye;
	vec3 along = is_orthographic ? vec3(0.0, 0.0, -1.0) : (point - eye) / (eye.z - point.z);
	vec3 direction = mat3(voxel_from_view) * along;
	vec3 min_component = vec3(1e-9 * length(direction));
	direction = mix(direction, min_component, lessThan(abs(direction), min_component));
	// A directional light's shadow includes casters that are in front of its near plane.
	float near = is_orthographic && IN_SHADOW_PASS ? -1e30 : voxel_distance(projection, 1.0);
	float far = abs(voxel_distance(projection, CLIP_SPACE_FAR));
	return VoxelRay((voxel_from_view * vec4(from, 1.0)).xyz, direction, from, along, near, far);
}

// Returns the DEPTH of a point in view space.
float voxel_depth(vec3 point, mat4 projection) {
	vec4 clip = projection * vec4(point, 1.0);
	return min((clip.z / clip.w - CLIP_SPACE_FAR) / (1.0 - CLIP_SPACE_FAR), 1.0);
}

// Returns the smallest component.
float voxel_least(vec3 values) {
	return min(min(values.x, values.y), values.z);
}

// Returns the largest component.
float voxel_most(vec3 values) {
	return max(max(values.x, values.y), values.z);
}

// Returns the unit vector of the axis with the smallest component.
ivec3 voxel_first(vec3 values) {
	return values.x <= min(values.y, values.z) ? ivec3(1, 0, 0) : (values.y <= values.z ? ivec3(0, 1, 0) : ivec3(0, 0, 1));
}

// Marches a ray: to the first opaque cell with VOXEL_OPAQUE, or through all glass with VOXEL_GLASS.
VoxelHit voxel_march(VoxelRay ray, int wanted) {
	VoxelHit hit = VoxelHit(0, ivec3(0), vec3(0.0), 0.0, vec3(1.0), 0);
	vec3 inverse_direction = 1.0 / ray.direction;
	ivec3 far_side = ivec3(greaterThan(ray.direction, vec3(0.0)));
	ivec3 near_side = 1 - far_side;
	float t = max(ray.near, voxel_most((vec3(voxel_extent * near_side) - ray.origin) * inverse_direction));
	float end = min(ray.far, voxel_least((vec3(voxel_extent * far_side) - ray.origin) * inverse_direction));
	ivec3 cell = clamp(ivec3(floor(ray.origin + ray.direction * t)), ivec3(0), voxel_extent - 1);
	// A ray that starts in solid cells sees out of them, as it would out of a mesh.
	float skip_until = ray.near;
	float epsilon = 0.002 / length(ray.direction);

	for (int brick_step = 0; brick_step < VOXEL_MAX_STEPS && t < end; brick_step++) {
		VoxelBrick brick = VOXEL_BRICK(cell, wanted);
		ivec3 corner = cell & ivec3(-brick.side);
		hit.steps++;

		if (brick.high.x > 0) {
			ivec3 low = corner + brick.low;
			ivec3 high = corner + brick.high;
			float cell_t = max(t, voxel_most((vec3(low * far_side + high * near_side) - ray.origin) * inverse_direction));
			vec3 far_corner = vec3(high * far_side + low * near_side);
			float brick_end = min(end, voxel_least((far_corner - ray.origin) * inverse_direction));
			hit.cell = clamp(ivec3(floor(ray.origin + ray.direction * cell_t)), low, high - 1);
			for (int count = 0; count < 22 && cell_t < brick_end; count++) {
				vec3 exits = (vec3(hit.cell + far_side) - ray.origin) * inverse_direction;
				float next = voxel_least(exits);
				int index = VOXEL_CELL(brick, hit.cell);
				hit.steps++;

				if (index != 0 && wanted == VOXEL_GLASS) {
					VoxelEntry entry = voxel_entry(index);
					float cells = max(min(next, end) - cell_t, 0.0) * length(ray.direction);
					float optical_depth = entry.kind == VOXEL_KIND_GLASS ? entry.strength * cells : 0.0;
					hit.t = hit.t == 0.0 && optical_depth > 0.0 ? cell_t : hit.t;
					hit.transmittance *= pow(max(entry.color, vec3(1e-4)), vec3(optical_depth));
				} else if (index != 0 && ((brick.flags & VOXEL_GLASS) == 0 || voxel_entry(index).kind != VOXEL_KIND_GLASS)) {
					if (cell_t > skip_until + epsilon) {
						hit.index = index;
						hit.t = cell_t;
						break;
					}
					skip_until = next;
				}
				hit.cell += voxel_first(exits) * (far_side - near_side);
				cell_t = max(cell_t, next);
				if (any(lessThan(hit.cell, low)) || any(greaterThanEqual(hit.cell, high))) {
					break;
				}
			}
			if (hit.index != 0) {
				break;
			}
		}

		ivec3 exit_planes = corner + brick.side * far_side;
		vec3 exits = (vec3(exit_planes) - ray.origin) * inverse_direction;
		ivec3 axis = voxel_first(exits);
		t = max(t, voxel_least(exits));
		cell = clamp(ivec3(floor(ray.origin + ray.direction * t)), corner, corner + brick.side - 1);
		cell = clamp(cell + axis * (exit_planes - near_side - cell), ivec3(0), voxel_extent - 1);
	}
	// The ray entered the cell by the face whose plane it crossed last.
	hit.normal = vec3(voxel_first((ray.origin - vec3(hit.cell + near_side)) * inverse_direction) * (near_side - far_side));
	return hit;
}
