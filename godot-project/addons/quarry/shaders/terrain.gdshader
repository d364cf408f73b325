// The built-in material of opaque types.
shader_type spatial;

#include "terrain.gdshaderinc"
