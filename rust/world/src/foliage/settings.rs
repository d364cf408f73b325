//! What a game says of one kind of foliage, and the limits on that.

use std::f64::consts::PI;

use quarry_foliage::{MAX_PER_CELL, Pose};

/// The furthest that foliage is drawn, in cells.
pub const MAX_FOLIAGE_DISTANCE: f64 = 4096.0;
/// The most instances of one kind around a viewer, or in the box of one query.
pub const MAX_INSTANCES: f64 = 8_000_000.0;
/// The most scenes of one kind around an anchor.
pub const MAX_SCENES: f64 = 4096.0;
/// The furthest that scenes are instanced, in cells.
const MAX_SCENE_DISTANCE: f64 = 256.0;
/// The most instances on a cell, for a kind that has colliders or scenes.
const MAX_SOLID_PER_CELL: f32 = 4.0;

/// Identifies a kind of foliage among a world's, for as long as it is there.
pub type FoliageId = u64;

/// One kind of foliage. Lengths are in cells.
#[derive(Clone, Debug, PartialEq)]
pub struct FoliageSettings {
    /// Where it stands.
    pub placement: FoliagePlacement,
    /// How far from viewers it is drawn.
    pub view_distance: f64,
    /// How far it is drawn in full detail, and has its scenes.
    pub lod_distance: f64,
    /// Whether it has a mesh, and is visible.
    pub is_drawn: bool,
    /// Whether it has another mesh beyond `lod_distance`.
    pub has_distant_mesh: bool,
    /// Whether each instance near an anchor gets a scene.
    pub has_scene: bool,
    /// If it has colliders, how far one reaches from its foot.
    pub collider_reach: Option<i32>,
}

/// All that a kind's instances depend on, besides the world.
#[derive(Clone, Debug, PartialEq)]
pub struct FoliagePlacement {
    /// Seeds the kind, and identifies it in saves.
    pub name: String,
    /// The mean number of instances on a cell, within a patch.
    pub per_cell: f32,
    /// About the share of the land that patches cover.
    pub coverage: f32,
    /// About the width of a patch.
    pub patch_size: f32,
    /// The names of the types that it stands on. With none, it stands on all terrain.
    pub ground_types: Vec<String>,
    /// The names of the biomes that it stands in. With none, it stands in all.
    pub biomes: Vec<String>,
    /// The steepest ground, in degrees.
    pub max_slope: f32,
    /// The lowest and the highest y.
    pub heights: [f32; 2],
    /// The least level of sky light.
    pub min_sky_light: u8,
    /// How instances are scaled and tilted.
    pub pose: Pose,
    /// Whether instances take the tint of their biome.
    pub biome_tint: bool,
    /// A cell's side, in metres.
    pub cell_size: f32,
}

impl FoliageSettings {
    /// Returns whether instances are things that a player can bump into or use.
    pub(super) fn is_solid(&self) -> bool {
        self.has_scene || self.collider_reach.is_some()
    }

    /// Returns the settings with the density and the distances lowered to their limits.
    pub fn limited(&self) -> Self {
        let mut limited = self.clone();
        let most = if self.is_solid() { MAX_SOLID_PER_CELL } else { MAX_PER_CELL };
        limited.placement.per_cell = self.placement.per_cell.min(most);
        let radius_of = |count: f64| (count / PI / f64::from(limited.placement.per_cell)).sqrt();
        limited.view_distance =
            self.view_distance.min(MAX_FOLIAGE_DISTANCE).min(radius_of(MAX_INSTANCES));
        if self.has_scene {
            limited.lod_distance =
                self.lod_distance.min(MAX_SCENE_DISTANCE).min(radius_of(MAX_SCENES));
        }
        limited
    }
}
