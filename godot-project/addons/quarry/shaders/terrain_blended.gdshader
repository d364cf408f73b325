// The built-in material of types that tint what is behind them, such as glass.
shader_type spatial;

#define QUARRY_BLENDED
#include "terrain.gdshaderinc"
