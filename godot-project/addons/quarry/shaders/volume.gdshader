// The built-in material of a VoxelVolume.
shader_type spatial;

#include "model.gdshaderinc"
#include "volume.gdshaderinc"
