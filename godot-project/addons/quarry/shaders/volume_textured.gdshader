shader_type spatial;

#define VOXEL_TEXTURES
#include "model.gdshaderinc"
#include "volume.gdshaderinc"
