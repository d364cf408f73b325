//! `VoxelStageCaves`: the stage that carves tunnels and caverns.

use godot::prelude::*;
use quarry_terrain::CaveSettings;

use super::mirror::mirror;
use crate::property::Watched;

/// Hollows the ground out with winding tunnels, and with caverns deep down. Lengths are in cells.
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct VoxelStageCaves {
    /// Whether the stage runs.
    #[export]
    enabled: Watched<bool>,
    /// A tunnel's usual radius. 0 makes none.
    #[export(range = (0.0, 32.0, 0.1, suffix = "cells"))]
    tunnel_radius: Watched<f32>,
    /// Roughly the distance between tunnels.
    #[export(range = (16.0, 65536.0, exp, suffix = "cells"))]
    tunnel_spacing: Watched<f32>,
    /// From 0, no caverns, to 1, as much cavern as rock.
    #[export(range = (0.0, 1.0, 0.01))]
    cavern_amount: Watched<f32>,
    /// Roughly the distance from one cavern to the next.
    #[export(range = (16.0, 65536.0, exp, suffix = "cells"))]
    cavern_size: Watched<f32>,
    /// Caverns stay below this height.
    #[export(range = (-32768.0, 32768.0, suffix = "cells"))]
    cavern_ceiling: Watched<f32>,
    /// All caves stay above this height.
    #[export(range = (-32768.0, 32768.0, suffix = "cells"))]
    floor_height: Watched<f32>,
}

mirror!(VoxelStageCaves, CaveSettings as Caves: tunnel_radius, tunnel_spacing, cavern_amount,
    cavern_size, cavern_ceiling, floor_height);
