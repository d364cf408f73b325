// The built-in material of opaque liquids, such as lava.
shader_type spatial;
render_mode cull_disabled;

#include "liquid.gdshaderinc"
