//! The stages of a recipe, as resources. `entry::stage_family` gives them their common base class.

use godot::prelude::*;
use quarry_terrain::{CaveSettings, Stage, TerrainSettings};

use super::Watched;

/// One step of a [VoxelRecipe]. Every stage has an `enabled` property.
// Only the name is used: a `Gd<VoxelStage>` is always one of the classes below, and is never bound.
#[derive(GodotClass)]
#[class(no_init, tool, base = Resource)]
pub struct VoxelStage;

impl VoxelStage {
    pub fn from_plain(stage: &Stage) -> Gd<Self> {
        let stage = match stage {
            Stage::Terrain(settings) => {
                Gd::from_object(VoxelStageTerrain::from(settings)).to_variant()
            }
            Stage::Caves(settings) => Gd::from_object(VoxelStageCaves::from(settings)).to_variant(),
        };
        stage.to()
    }

    /// Its settings, if it is enabled.
    pub fn to_plain(stage: Gd<Self>) -> Option<Stage> {
        match_class! { stage.upcast::<Resource>(),
            terrain @ VoxelStageTerrain => terrain.bind().settings().map(Stage::Terrain),
            caves @ VoxelStageCaves => caves.bind().settings().map(Stage::Caves),
            _ => None,
        }
    }
}

/// Copies the fields that a stage's resource shares with its plain settings, both ways.
macro_rules! mirror {
    ($resource:ident, $settings:ident: $($field:ident),+) => {
        impl From<&$settings> for $resource {
            fn from(settings: &$settings) -> Self {
                Self { enabled: Watched(true), $($field: Watched(settings.$field)),+ }
            }
        }

        impl $resource {
            fn settings(&self) -> Option<$settings> {
                self.enabled.0.then_some($settings { $($field: self.$field.0),+ })
            }
        }
    };
}

/// Adds ground: hills, mountains, terraces and overhangs, in layers. Lengths are in cells.
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct VoxelStageTerrain {
    /// Whether the stage runs.
    #[export]
    enabled: Watched<bool>,
    /// The height that hills rise and fall around.
    #[export(range = (-32768.0, 32768.0))]
    base_height: Watched<f32>,
    /// How far hills rise and fall, at most.
    #[export(range = (0.0, 4096.0))]
    hill_height: Watched<f32>,
    /// Roughly the distance from one hill to the next.
    #[export(range = (16.0, 65536.0, exp))]
    hill_size: Watched<f32>,
    /// What the highest peaks add.
    #[export(range = (0.0, 4096.0))]
    mountain_height: Watched<f32>,
    /// Roughly the distance from one ridge to the next.
    #[export(range = (16.0, 65536.0, exp))]
    mountain_size: Watched<f32>,
    /// How far hills and ridges are bent sideways.
    #[export(range = (0.0, 4096.0))]
    warp: Watched<f32>,
    /// From 0, even slopes, to 1, level ledges between cliffs.
    #[export(range = (0.0, 1.0, 0.01))]
    terrace_strength: Watched<f32>,
    /// The height from one ledge to the next.
    #[export(range = (2.0, 256.0))]
    terrace_height: Watched<f32>,
    /// How far 3D noise pushes rugged ground out and in.
    #[export(range = (0.0, 32.0, 0.1))]
    overhang: Watched<f32>,
    /// Whether there are soil, sand, snow and bands of rock, or only stone.
    #[export]
    layers_enabled: Watched<bool>,
}

mirror!(VoxelStageTerrain, TerrainSettings: base_height, hill_height, hill_size, mountain_height,
    mountain_size, warp, terrace_strength, terrace_height, overhang, layers_enabled);

#[godot_api]
impl IResource for VoxelStageTerrain {
    fn init(_: Base<Resource>) -> Self {
        Self::from(&TerrainSettings::default())
    }
}

/// Hollows the ground out with winding tunnels, and with caverns deep down. Lengths are in cells.
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct VoxelStageCaves {
    /// Whether the stage runs.
    #[export]
    enabled: Watched<bool>,
    /// A tunnel's usual radius. 0 makes none.
    #[export(range = (0.0, 32.0, 0.1))]
    tunnel_radius: Watched<f32>,
    /// Roughly the distance between tunnels.
    #[export(range = (16.0, 65536.0, exp))]
    tunnel_spacing: Watched<f32>,
    /// From 0, no caverns, to 1, as much cavern as rock.
    #[export(range = (0.0, 1.0, 0.01))]
    cavern_amount: Watched<f32>,
    /// Roughly the distance from one cavern to the next.
    #[export(range = (16.0, 65536.0, exp))]
    cavern_size: Watched<f32>,
    /// Caverns stay below this height.
    #[export(range = (-32768.0, 32768.0))]
    cavern_ceiling: Watched<f32>,
    /// All caves stay above this height.
    #[export(range = (-32768.0, 32768.0))]
    floor_height: Watched<f32>,
}

mirror!(VoxelStageCaves, CaveSettings: tunnel_radius, tunnel_spacing, cavern_amount, cavern_size,
    cavern_ceiling, floor_height);

#[godot_api]
impl IResource for VoxelStageCaves {
    fn init(_: Base<Resource>) -> Self {
        Self::from(&CaveSettings::default())
    }
}
