// The built-in material of shapes, for opaque types.
shader_type spatial;

#define QUARRY_SHAPES
#include "terrain.gdshaderinc"
