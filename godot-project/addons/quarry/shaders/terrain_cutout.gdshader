// The built-in material of types with holes, such as leaves.
shader_type spatial;

#define QUARRY_CUTOUT
#include "terrain.gdshaderinc"
