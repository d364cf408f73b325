// Which texture a face of a cube or a shape shows, and how it lies there.
//
// A vertex's COLOR holds its type's low and high byte, the light that occlusion leaves, and a last byte.
// On a cube that is 255 less its orientation. On a shape it is the face's texture slot.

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
	// The code of its texture.
	int code;
	vec2 uv;
	bool is_sharp;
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

// Returns where a point lies in a texture that is projected along the axis nearest to a normal. Textures are
// upright on sides, and never mirrored.
vec2 project_uv(vec3 point, vec3 normal) {
	vec3 size = abs(normal);
	if (size.y >= max(size.x, size.z)) {
		return vec2(point.x, point.z * sign(normal.y));
	}
	return vec2(size.z >= size.x ? point.x * sign(normal.z) : -point.z * sign(normal.x), -point.y);
}

Face make_face(int entry, int slot, vec2 uv, vec4 type_layout, bool repeats) {
	vec4 face_textures = read_palette(entry, TYPE_TEXTURES);
	int code = current_frame(face_textures[slot], type_layout);
	return Face(entry, code, uv, has_sharp_texels(type_layout, code, true), repeats);
}

// `vertex` is measured from the cell `corner`.
Face cube_face(vec4 color, vec3 vertex, vec3 normal, vec3 corner) {
	int type = type_in_color(color);
	int orientation = 255 - int(round(color.a * 255.0));
	vec4 type_layout = read_palette(type, TYPE_LAYOUT);
	vertex = to_upright(vertex + mod(corner, type_layout.x), orientation);
	normal = to_upright(normal, orientation);
	int slot = normal.z < 0.0 ? SLOT_FRONT : SLOT_SIDE - int(normal.y);
	return make_face(type, slot, project_uv(vertex, normal) / type_layout.x, type_layout, true);
}

Face shape_face(vec4 color, vec2 uv, vec3 vertex, vec3 normal, vec3 corner) {
	int entry = type_in_color(color);
	int slot = int(round(color.a * 255.0));
	vec4 type_layout = read_palette(entry, TYPE_LAYOUT);
	if (slot >= SLOT_FIRST_MATERIAL) {
		int first_material = int(read_palette(entry, TYPE_DETAILS).r);
		entry = first_material > 0 ? first_material + slot - SLOT_FIRST_MATERIAL : entry;
		return make_face(entry, SLOT_SIDE, uv, type_layout, true);
	} else if (type_layout.x == 1.0) {
		return make_face(entry, slot, uv, type_layout, false);
	}
	// A texture of another size carries on from the cubes beside the shape.
	return make_face(entry, slot, project_uv(vertex + mod(corner, type_layout.x), normal) / type_layout.x, type_layout, true);
}

// Samples a face's texture. One that does not repeat is kept from wrapping round, which would draw a
// plant's roots as a line over its head.
vec4 sample_face(int code, vec2 uv, bool is_sharp, bool repeats) {
	vec2 uv_dx = dFdx(uv);
	vec2 uv_dy = dFdy(uv);
	vec2 margin = min(max(abs(uv_dx) + abs(uv_dy), 0.5 / texture_side(code)), 0.25);
	return sample_texture(code, repeats ? uv : clamp(uv, margin, 1.0 - margin), uv_dx, uv_dy, is_sharp);
}
