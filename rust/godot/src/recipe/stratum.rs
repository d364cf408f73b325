//! `VoxelStratum`: one layer of rock in a terrain stage.

use godot::prelude::*;
use quarry_terrain::Stratum;

use super::mirror::{Mirror, mirror};
use crate::api_error::ApiResult;
use crate::property::{ResourceList, Watched};

/// One layer of rock in [member VoxelStageTerrain.strata]. Lengths are in cells.
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct VoxelStratum {
    /// What it is made of, by its name in the catalog.
    #[export]
    type_name: Watched<StringName>,
    /// The height of its underside, before [member VoxelStageTerrain.strata_warp] bends it.
    #[export(range = (-32768.0, 32768.0, suffix = "cells"))]
    height: Watched<f32>,
    /// The layer's mean thickness.
    #[export(range = (0.0, 4096.0, suffix = "cells"))]
    thickness: Watched<f32>,
    /// The most that noise adds to the thickness, or takes from it; a third of that is usual. Where
    /// nothing is left, the layer pinches out.
    #[export(range = (0.0, 4096.0, suffix = "cells"))]
    thickness_variation: Watched<f32>,
}

mirror!(VoxelStratum, Stratum: type_name, height, thickness, thickness_variation);

impl Mirror<Vec<Stratum>> for ResourceList<VoxelStratum> {
    fn from_plain(strata: &Vec<Stratum>) -> Self {
        strata.iter().map(VoxelStratum::resource).collect()
    }

    fn to_plain(&self) -> ApiResult<Vec<Stratum>> {
        self.items("strata").map(|stratum| stratum?.bind().settings()).collect()
    }
}
