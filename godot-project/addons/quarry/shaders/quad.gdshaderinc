// Sub-pixel offsets for the vertices of cube faces.

// The longest offset, in cells.
const float MAX_OFFSET = 0.1;

// Returns the length in cells that covers a share of the view's height, at a vertex's depth.
// It does not use VIEWPORT_SIZE, which need not be the target's size in a shadow pass.
float screen_offset(float share, vec3 vertex, mat4 model_view, mat4 projection) {
	float clip_w = (projection * (model_view * vec4(vertex, 1.0))).w;
	float view_height = 2.0 * abs(clip_w / projection[1][1]);
	return min(share * view_height / length(model_view[0].xyz), MAX_OFFSET);
}

// Returns a unit vector in a quad's plane that leads out of the quad at one of its vertices.
//
// The mesher writes a quad's corners clockwise, and starts at either of two corners to choose its
// diagonal (`CORNERS` in `rust/mesh/src/blocky/occlusion.rs`). A vertex cannot tell which, but in
// both orders vertex k lies on edge k. So this is that edge's outward direction. Moving each vertex
// along it widens every edge at one end, and never shrinks the quad.
vec3 quad_outward(int vertex_id, vec3 normal) {
	vec3 u_axis = normal.x != 0.0 ? vec3(0.0, 0.0, 1.0) : vec3(1.0, 0.0, 0.0);
	vec3 v_axis = normal.y != 0.0 ? vec3(0.0, 0.0, 1.0) : vec3(0.0, 1.0, 0.0);
	vec3 first_edge = dot(cross(u_axis, v_axis), normal) < 0.0 ? -v_axis : -u_axis;
	vec3 outward = (vertex_id & 1) == 0 ? first_edge : cross(first_edge, normal);
	return (vertex_id & 2) == 0 ? outward : -outward;
}
