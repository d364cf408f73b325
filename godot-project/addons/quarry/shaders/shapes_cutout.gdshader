// The built-in material of shapes, for types with holes, such as leaves.
shader_type spatial;

#define QUARRY_CUTOUT
#define QUARRY_SHAPES
#include "terrain.gdshaderinc"
