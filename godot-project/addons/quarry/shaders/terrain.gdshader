// The built-in material of cubes, shapes, smooth ground, distant terrain and liquids. Copy it to start your own.
shader_type spatial;

#include "res://addons/quarry/shaders/quarry.gdshaderinc"

void fragment() {
	QuarrySurface surface = QUARRY_SURFACE;
	QUARRY_OUTPUT(surface);
}
