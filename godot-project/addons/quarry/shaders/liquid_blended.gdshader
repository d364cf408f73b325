// The built-in material of liquids that can be seen into, such as water.
shader_type spatial;
render_mode cull_disabled;

#define QUARRY_BLENDED
#include "liquid.gdshaderinc"
