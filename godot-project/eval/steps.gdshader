// Shows how many steps each ray takes, as two digits in base 16: red, and then green.
shader_type spatial;
render_mode cull_front, unshaded;

#include "res://addons/quarry/shaders/model.gdshaderinc"
#include "res://addons/quarry/shaders/march.gdshaderinc"

uniform bool uses_bricks = true;

// The peer: a plain DDA, which looks at every cell on its way. It returns how many, and the index that it met.
ivec2 march_cells(VoxelRay ray) {
	vec3 ahead = step(0.0, ray.direction);
	float t = max(ray.near, voxel_most((vec3(voxel_extent) * (1.0 - ahead) - ray.origin) / ray.direction));
	ivec3 cell = clamp(ivec3(floor(ray.origin + ray.direction * t)), ivec3(0), voxel_extent - 1);
	int steps = 0;
	while (all(greaterThanEqual(cell, ivec3(0))) && all(lessThan(cell, voxel_extent))) {
		int index = voxel_cell(voxel_brick(cell, VOXEL_OPAQUE), cell);
		steps++;
		if (index != 0 && voxel_entry(index).kind != VOXEL_KIND_GLASS) {
			return ivec2(steps, index);
		}
		cell += voxel_first((vec3(cell) + ahead - ray.origin) / ray.direction) * ivec3(sign(ray.direction));
	}
	return ivec2(steps, 0);
}

void fragment() {
	VoxelRay ray = voxel_ray(VERTEX, EYE_OFFSET, PROJECTION_MATRIX);
	VoxelHit hit = voxel_march(ray, VOXEL_OPAQUE);
	ivec2 found = uses_bricks ? ivec2(hit.steps, hit.index) : march_cells(ray);
	// Sixteen levels survive the trip to the screen. Blue says whether both met the same entry.
	vec3 levels = vec3(float(found.x & 15), float(min(found.x >> 4, 15)), found.y == hit.index ? 15.0 : 0.0) / 15.0;
	ALBEDO = OUTPUT_IS_SRGB ? levels : mix(pow((levels + 0.055) / 1.055, vec3(2.4)), levels / 12.92, lessThan(levels, vec3(0.04)));
}
