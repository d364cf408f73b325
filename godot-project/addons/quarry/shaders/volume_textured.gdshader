// The built-in material of a VoxelVolume that has texture arrays.
shader_type spatial;

#define VOXEL_TEXTURES
#include "model.gdshaderinc"
#include "volume.gdshaderinc"
