// The built-in material of shapes, for types that tint what is behind them, such as glass.
shader_type spatial;

#define QUARRY_BLENDED
#define QUARRY_SHAPES
#include "terrain.gdshaderinc"
