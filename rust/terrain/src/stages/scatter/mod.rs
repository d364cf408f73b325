//! The scatter stage. It finds the sites whose features reach into a chunk, and draws those.
//!
//! Trees, boulders and plants find their sites in the cells. Structures have theirs planned from the land.

mod building;
mod distant;
mod on_cells;
mod patches;
mod planner;
mod sample_points;
mod shapes;
mod template;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use glam::{IVec3, Vec3, Vec3Swizzles};
use quarry_formula::sin_turns;
use quarry_voxel::{CHUNK, Cell, CellBox, Chunk, TypeId, chunk_of, index_in_chunk, place_in_chunk};

use super::{Context, Landscape, Role, Step};
use crate::noise::Seed;
use crate::overview::OverviewBuilder;
use crate::pipeline::EarlierStages;
use crate::{RecipeError, ScatterSettings, Stage, SurfaceHeights};
use distant::Silhouette;
use on_cells::OnCells;
use patches::Patches;
use planner::{Centers, PlannerParts};
pub use planner::{Planner, Planners};
use shapes::{Shapes, Site};

/// The most cells that a foundation goes down.
const FOUNDATION_DEPTH: i32 = 48;
/// The most times that the spacing of the structures which others gather around may fit into their distance.
const MAX_CENTERS_ACROSS: f32 = 16.0;

/// Where a stage's features may stand.
pub struct Rules {
    ground_types: Vec<TypeId>,
    /// The heights of the ground cells.
    heights: Range<i32>,
    spacing: i32,
    /// The tangent of the steepest slope.
    max_rise: Option<f32>,
    on_seabed: bool,
}

impl Rules {
    fn new(settings: &ScatterSettings, context: &Context) -> Result<Self, RecipeError> {
        let turns = f64::from(settings.max_slope) / 360.0;
        Ok(Self {
            ground_types: context.find_all("an entry of ground_types", &settings.ground_types)?,
            heights: settings.min_height as i32 - 1..settings.max_height as i32,
            spacing: settings.spacing.round() as i32,
            max_rise: (turns < 0.25).then(|| (sin_turns(turns) / sin_turns(turns + 0.25)) as f32),
            on_seabed: settings.on_seabed,
        })
    }

    fn stands_on(&self, ground: TypeId) -> bool {
        self.ground_types.is_empty() || self.ground_types.contains(&ground)
    }
}

/// Returns whether ground whose density has some gradient rises by at most `max_rise` in each cell.
fn is_gentle(gradient: Vec3, max_rise: f32) -> bool {
    gradient.xz().length() <= gradient.y.abs() * max_rise
}

enum Placement {
    OnCells(Box<OnCells>),
    Planned(Arc<Planner>),
}

pub struct Scatter {
    shapes: Arc<Shapes>,
    placement: Placement,
    foundation: Option<TypeId>,
    silhouette: OnceLock<Silhouette>,
}

/// One feature of a scatter stage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FoundFeature {
    /// The cell under the middle of its base.
    pub ground: IVec3,
    /// The middle of its base, from that cell's first corner.
    pub offset: Vec3,
    /// Its quarter turns about y, anticlockwise from above.
    pub turns: usize,
    /// The box around its cells, without its foundation.
    pub cells: CellBox,
}

impl Scatter {
    /// Creates the step of a stage that follows the stages `before`. `free_ground` gives their ground, if it is not
    /// all the first terrain stage's.
    pub fn new(
        settings: &ScatterSettings,
        seed: Seed,
        before: &[Stage],
        landscape: &Arc<Landscape>,
        free_ground: impl FnOnce() -> Option<SurfaceHeights>,
        context: &Context,
    ) -> Result<Self, RecipeError> {
        let shapes = Arc::new(Shapes::new(settings, seed.with(0), context)?);
        let rules = Rules::new(settings, context)?;
        let patches = Patches::new(settings, seed.with(1), landscape, context.level)?;
        let placement = if settings.is_structure() {
            let parts = PlannerParts {
                stage: before.len(),
                rules,
                shapes: shapes.clone(),
                patches,
                centers: centers(settings, before)?,
                landscape: landscape.clone(),
                free_ground: free_ground(),
            };
            Placement::Planned(Planner::new(settings, seed.with(2), parts).into())
        } else {
            Placement::OnCells(
                OnCells::new(rules, shapes.clone(), patches, seed.with(2), landscape).into(),
            )
        };
        Ok(Self {
            shapes,
            placement,
            foundation: context.find_optional("foundation_type", &settings.foundation_type)?,
            silhouette: OnceLock::new(),
        })
    }

    pub fn planner(&self) -> Option<&Arc<Planner>> {
        if let Placement::Planned(planner) = &self.placement { Some(planner) } else { None }
    }

    /// Returns whether the features have cells with data.
    pub fn has_data(&self) -> bool {
        self.shapes.building().is_some_and(|it| it.has_data())
    }

    /// Returns the ground cells of the features that could reach into a box.
    pub fn grounds_near(&self, cells: CellBox) -> CellBox {
        self.shapes.grounds_near(cells)
    }

    /// Returns whether [`Self::features`] has to read the cells of a column of chunks, given as its chunk at any y.
    pub fn reads_column(&self, chunk: IVec3) -> bool {
        matches!(&self.placement, Placement::OnCells(it) if !it.candidates(CellBox::of_chunk(chunk)).is_empty())
    }

    /// Returns the features whose ground cells are in a box.
    pub fn features(&self, grounds: CellBox, earlier: &EarlierStages) -> Vec<FoundFeature> {
        let found = |site: Site| {
            let outline = &self.shapes.outlines[site.variant];
            let offset = Vec3::new(0.5, 1.0, 0.5) + outline.middle;
            FoundFeature {
                ground: site.ground,
                offset,
                turns: outline.turns,
                cells: self.shapes.cells_of(site),
            }
        };
        self.sites(grounds, earlier).into_iter().map(found).collect()
    }

    fn sites(&self, grounds: CellBox, earlier: &EarlierStages) -> Vec<Site> {
        match &self.placement {
            Placement::OnCells(on_cells) => on_cells.sites(grounds, earlier),
            Placement::Planned(planner) => planner.sites(grounds, earlier.planners()),
        }
    }

    /// Fills the air under a feature's lowest layer, down to the ground.
    fn lay_foundation(
        &self,
        site: Site,
        block: Cell,
        chunk: IVec3,
        cells: &mut Chunk,
        earlier: &EarlierStages,
    ) {
        let own = CellBox::of_chunk(chunk);
        let footing =
            self.shapes.outlines[site.variant].footing.iter().map(|&cell| cell + site.ground);
        let mut ground = Vec::new();
        let reaches_chunk = |top: &IVec3| {
            own.contains(top.with_y(own.min.y)) && top.y - FOUNDATION_DEPTH < own.max.y
        };
        for top in footing.filter(reaches_chunk) {
            for cell in
                ((top.y - FOUNDATION_DEPTH).max(own.min.y)..top.y).rev().map(|y| top.with_y(y))
            {
                while ground.len() <= (chunk_of(cell).y - chunk.y) as usize {
                    ground.push(earlier.chunk(chunk + IVec3::Y * ground.len() as i32));
                }
                if ground[(chunk_of(cell).y - chunk.y) as usize].get(cell).is_solid() {
                    break;
                } else if own.contains(cell) {
                    replace(cells, cell, block);
                }
            }
        }
    }
}

/// Sets one cell of a chunk to an upright block with no data.
fn replace(cells: &mut Chunk, cell: IVec3, block: Cell) {
    let (row, x) = place_in_chunk(cell);
    let mut blocks = cells.row(row);
    let mut orientations = *cells.orientations(row);
    blocks[x] = block;
    orientations[x] = 0;
    cells.set_row(row, &blocks);
    cells.set_row_channels(row, orientations, cells.liquids(row));
    cells.set_data(index_in_chunk(cell), None);
}

/// Finds the stage that another's `near_stage` names.
fn centers(settings: &ScatterSettings, before: &[Stage]) -> Result<Option<Centers>, RecipeError> {
    if settings.near_stage.is_empty() {
        return Ok(None);
    }
    let (stage, _) = settings
        .center_among(before)
        .ok_or_else(|| RecipeError::NoCenters(settings.near_stage.clone()))?;
    let mut reach = 0.0;
    let mut link = (before.len(), settings);
    while let Some(center) = link.1.center_among(&before[..link.0]) {
        reach += link.1.near_distance;
        if reach > MAX_CENTERS_ACROSS * center.1.spacing {
            return Err(RecipeError::CrowdedCenters(center.1.name.0.clone()));
        }
        link = center;
    }
    let distance = settings.near_distance.round() as i32;
    Ok(Some(Centers { stage, distance, chance: settings.coverage }))
}

impl Step for Scatter {
    fn apply(&self, chunk: IVec3, cells: &mut Chunk, earlier: &EarlierStages) {
        let own = CellBox::of_chunk(chunk);
        let below = if self.foundation.is_some() { FOUNDATION_DEPTH } else { 0 };
        let sites = self.sites(
            self.shapes.grounds_near(CellBox::new(own.min, own.max + IVec3::Y * below)),
            earlier,
        );
        self.shapes.draw(&sites, own.min, cells);
        if let Some(foundation) = self.foundation {
            sites.into_iter().for_each(|site| {
                self.lay_foundation(site, Cell::full(foundation), chunk, cells, earlier)
            });
        }
    }

    /// Reaches a neighbour's sites and the headroom above those, and the top of a foundation.
    fn reach(&self) -> i32 {
        2 * CHUNK
    }

    fn ceiling(&self, columns: CellBox, earlier: &dyn Fn(CellBox) -> i32) -> i32 {
        let extent = self.shapes.extent;
        // A structure may stand as high as any ground under it, and that is measured to within a cell.
        let [widths, error] = if self.planner().is_some() { [2, 2] } else { [1, 0] };
        let reach = widths * extent.max.max(-extent.min).xz().max_element();
        let around = IVec3::new(1, 0, 1) * ((reach + CHUNK - 1) / CHUNK);
        earlier(CellBox::new(columns.min - around, columns.max + around))
            .saturating_add(extent.max.y + error)
    }

    fn role(&self) -> Role {
        Role::Decor
    }

    fn pours(&self) -> bool {
        self.shapes.building().is_some_and(|it| it.has_liquid())
    }

    fn extend_overview(&self, builder: &mut OverviewBuilder) {
        self.add_to_overview(builder);
    }

    fn as_scatter(&self) -> Option<&Scatter> {
        Some(self)
    }
}
