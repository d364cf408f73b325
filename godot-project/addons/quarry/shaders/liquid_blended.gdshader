// The built-in material of liquids that can be seen into, such as water.
shader_type spatial;
// It writes depth, so that a far surface in the same mesh is never drawn over a near one.
render_mode cull_disabled, depth_draw_always;

#define QUARRY_BLENDED
#include "liquid.gdshaderinc"
