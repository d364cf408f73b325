shader_type spatial;

#include "model.gdshaderinc"
#include "volume.gdshaderinc"
