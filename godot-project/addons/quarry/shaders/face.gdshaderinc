// Which texture a face of a cube or a shape shows, and how it lies there.
//
// A vertex's COLOR holds its type's low and high byte, the light that occlusion leaves, and a last byte.
// On a cube that is 255 less its orientation. On a shape it is the face's texture slot.

#include "types.gdshaderinc"

const int SLOT_TOP = 0;
const int SLOT_SIDE = 1;
const int SLOT_BOTTOM = 2;
const int SLOT_FRONT = 3;
// A mesh's own materials have this slot and the following ones.
const int SLOT_FIRST_MATERIAL = 4;
const int ORIENTATIONS = 24;
// A point this many cells behind a shape's face is still in its cell, however thin the shape.
const float SHAPE_INSET = 0.004;

struct Face {
	// The palette entry that has the face's colours.
	int entry;
	int texture_index;
	vec2 uv;
	// Whether the face is meant to show more than one copy of its texture.
	bool repeats;
};

bool is_cube(vec4 color) {
	return 255 - int(round(color.a * 255.0)) < ORIENTATIONS;
}

// Turns a pair of coordinates clockwise by some quarter turns.
vec2 turn_back(vec2 pair, int turns) {
	vec2 turned = (turns & 1) == 0 ? pair : vec2(pair.y, -pair.x);
	return (turns & 2) == 0 ? turned : -turned;
}

// Undoes one of GridMap's orientations, which is a turn about y, then x, and then z.
vec3 to_upright(vec3 vector, int orientation) {
	int tilt = orientation / 4;
	vector.xy = turn_back(vector.xy, orientation);
	vector.yz = turn_back(vector.yz, tilt < 4 ? tilt : 2 * (tilt - 4));
	vector.zx = turn_back(vector.zx, tilt / 4);
	return vector;
}

Face cube_face(vec4 color, vec3 vertex, vec3 normal) {
	int type = int(round(color.r * 255.0)) + int(round(color.g * 255.0)) * 256;
	int orientation = 255 - int(round(color.a * 255.0));
	vertex = to_upright(vertex, orientation);
	normal = to_upright(normal, orientation);
	int slot = normal.z < 0.0 ? SLOT_FRONT : SLOT_SIDE - int(normal.y);
	// Textures are upright on sides, and never mirrored.
	vec2 side_uv = vec2(vertex.x * normal.z - vertex.z * normal.x, -vertex.y);
	vec2 uv = normal.y == 0.0 ? side_uv : vec2(vertex.x, vertex.z * normal.y);
	vec4 face_textures = read_palette(type, TYPE_TEXTURES);
	return Face(type, int(face_textures[slot]), uv, true);
}

Face shape_face(vec4 color, vec2 uv) {
	int entry = int(round(color.r * 255.0)) + int(round(color.g * 255.0)) * 256;
	int slot = int(round(color.a * 255.0));
	bool is_mesh = slot >= SLOT_FIRST_MATERIAL;
	if (is_mesh) {
		int first_material = int(read_palette(entry, TYPE_DETAILS).r);
		entry = first_material > 0 ? first_material + slot - SLOT_FIRST_MATERIAL : entry;
		slot = SLOT_SIDE;
	}
	vec4 face_textures = read_palette(entry, TYPE_TEXTURES);
	return Face(entry, int(face_textures[slot]), uv, is_mesh);
}

// Samples a face's texture. One that does not repeat is kept from wrapping round, which would draw a
// plant's roots as a line over its head.
vec4 sample_face(int texture_index, vec2 uv, vec2 uv_dx, vec2 uv_dy, bool repeats) {
	vec2 margin = clamp(abs(uv_dx) + abs(uv_dy), 0.001, 0.25);
	return sample_texture(texture_index, repeats ? uv : clamp(uv, margin, 1.0 - margin), uv_dx, uv_dy);
}
