// Draws a VoxelVolume's box, and reads its model's bricks, cells and palette. `docs/models.md` has an example.
//
// All models are in one atlas, whose rows are blocks. `rust/model/src/atlas/mod.rs` gives their layout.

// The atlas of all models, which the volume sets.
uniform sampler2DArray voxel_atlas : filter_nearest, repeat_disable;

// Maps view space to the model's cells.
varying flat mat4 voxel_from_view;
// The model's size in cells.
varying flat ivec3 voxel_extent;
// The model's header block, its root block, the root's level, and log2 of the blocks in an atlas layer.
varying flat ivec4 voxel_tree;

const int VOXEL_KIND_METAL = 1;
const int VOXEL_KIND_GLASS = 2;
const int VOXEL_KIND_EMISSIVE = 3;

// Flags for the kinds of cells that a brick contains.
const int VOXEL_OPAQUE = 1;
const int VOXEL_GLASS = 2;
// The flag of a brick whose cells all have one palette index.
const int VOXEL_FULL = 4;

// A cube of cells, which starts at a multiple of its side.
struct VoxelBrick {
	// The side in cells, a power of two. It is 8 for a brick that has wanted cells.
	int side;
	// The bounds of the wanted cells, from the cube's first cell. With none, `high` is 0.
	ivec3 low;
	ivec3 high;
	int flags;
	int block;
};

// One entry of a palette.
struct VoxelEntry {
	// The colour as authored, and in linear light.
	vec3 srgb;
	vec3 color;
	int kind;
	float strength;
	float roughness;
};

// Returns the four bytes of one pixel of an atlas block.
ivec4 voxel_pixel(int block, int pixel, int layer_bits) {
	ivec3 at = ivec3(pixel, block & ((1 << layer_bits) - 1), block >> layer_bits);
	return ivec4(texelFetch(voxel_atlas, at, 0) * 255.0 + 0.5);
}

// Returns the 24-bit integer in a pixel's red, green and blue.
int voxel_number(ivec4 pixel) {
	return pixel.r | (pixel.g << 8) | (pixel.b << 16);
}

// Returns the brick around a cell. `wanted` is VOXEL_OPAQUE or VOXEL_GLASS. If the brick has no such
// cells, the result is the largest cube around the cell that has none.
VoxelBrick voxel_brick(ivec3 cell, int wanted) {
	VoxelBrick brick = VoxelBrick(1 << 22, ivec3(0), ivec3(0), 0, voxel_tree.y);
	for (int shift = 1 + 2 * voxel_tree.z; shift >= 3; shift -= 2) {
		ivec3 child = (cell >> shift) & ivec3(3);
		int at = 2 * child.x + 8 * child.z + 32 * child.y;
		ivec4 link = voxel_pixel(brick.block, at, voxel_tree.w);
		brick.side = 1 << shift;
		if ((link.a & wanted) == 0) {
			break;
		}
		if (shift == 3) {
			ivec3 packed_bounds = wanted == VOXEL_OPAQUE ? voxel_pixel(brick.block, at + 1, voxel_tree.w).rgb : ivec3(128);
			brick.low = packed_bounds & ivec3(15);
			brick.high = packed_bounds >> 4;
			brick.flags = link.a;
		}
		brick.block = voxel_number(link);
	}
	return brick;
}

// Returns the palette index of a cell in a brick, or 0 if the cell is empty.
int voxel_cell(VoxelBrick brick, ivec3 cell) {
	if (brick.flags == 0 || (brick.flags & VOXEL_FULL) != 0) {
		return brick.flags == 0 ? 0 : brick.block;
	}
	ivec3 at = cell & ivec3(7);
	ivec4 quad = voxel_pixel(brick.block, (at.x >> 2) + 2 * at.z + 16 * at.y, voxel_tree.w);
	ivec2 pair = (at.x & 2) == 0 ? quad.rg : quad.ba;
	return (at.x & 1) == 0 ? pair.x : pair.y;
}

// Returns the palette entry with an index.
VoxelEntry voxel_entry(int index) {
	int block = voxel_number(voxel_pixel(voxel_tree.x, 4 + (index >> 6), voxel_tree.w));
	ivec4 first = voxel_pixel(block, 2 * (index & 63), voxel_tree.w);
	ivec4 second = voxel_pixel(block, 2 * (index & 63) + 1, voxel_tree.w);
	vec3 srgb = vec3(first.rgb) / 255.0;
	vec3 color = mix(pow((srgb + 0.055) / 1.055, vec3(2.4)), srgb / 12.92, lessThan(srgb, vec3(0.04045)));
	return VoxelEntry(srgb, color, first.a, float(second.r | (second.g << 8)) / 512.0, float(second.b) / 255.0);
}

// Returns the distance ahead of the camera of a clip-space depth. The near plane has depth 1.
float voxel_distance(mat4 projection, float clip) {
	return (projection[3][2] - clip * projection[3][3]) / (projection[2][2] - clip * projection[2][3]);
}

void vertex() {
	int header = int(UV.x + 0.5);
	int bits = int(log2(float(textureSize(voxel_atlas, 0).y)) + 0.5);
	ivec4 root = voxel_pixel(header, 0, bits);
	voxel_tree = ivec4(header, voxel_number(root), root.a, bits);
	voxel_extent = ivec3(
		voxel_number(voxel_pixel(header, 1, bits)),
		voxel_number(voxel_pixel(header, 2, bits)),
		voxel_number(voxel_pixel(header, 3, bits))
	);
	voxel_from_view = inverse(MODELVIEW_MATRIX);

	// The box's back may be past the far plane while its cells are not. So it is projected with no far plane.
	vec4 clip = PROJECTION_MATRIX * (MODELVIEW_MATRIX * vec4(VERTEX, 1.0));
	float near_distance = PROJECTION_MATRIX[3][3] > 0.5 ? 0.5 : voxel_distance(PROJECTION_MATRIX, 1.0);
	POSITION = vec4(clip.xy, CLIP_SPACE_FAR * clip.w + (1.0 - CLIP_SPACE_FAR) * near_distance, clip.w);
}
