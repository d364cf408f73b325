//! Locating the features of scatter stages, without generating them.

use std::collections::BTreeSet;

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_voxel::CellBox;

use crate::{FoundFeature, Generator, ScatterSettings};

/// The most places that one search may consider, and the most of those for which it may make the ground's cells.
const MAX_PLACES: u64 = 1 << 19;
const MAX_PLACES_WITH_CELLS: u64 = 1 << 12;

/// A search goes through squares of this side, so that it needs few watersheds at a time.
const TILE: i32 = 8192;
const MAX_WIDTH: i32 = 16 * TILE;

/// A search for features would take too long.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum SearchTooLarge {
    /// The box has more places than this.
    #[error("has over {0} places where a feature could stand. Search a smaller one")]
    Places(u64),
    /// The box is too wide, however few places it has.
    #[error("is over {MAX_WIDTH} cells wide. Search a smaller one")]
    Width,
}

fn at_most(places: u64, limit: u64) -> Result<(), SearchTooLarge> {
    if places <= limit { Ok(()) } else { Err(SearchTooLarge::Places(limit)) }
}

impl Generator {
    /// Returns the settings of the recipe's scatter stage that has some number among those.
    pub fn scatter_settings(&self, number: usize) -> Option<&ScatterSettings> {
        Some(self.pipeline().scatters().nth(number)?.1)
    }

    /// Returns the features whose ground cells are in a box, for the stages that have some numbers among the
    /// recipe's scatter stages. In old land, they are those that have `name`, or the same settings.
    pub fn find_features(
        &self,
        stages: &[usize],
        name: &str,
        grounds: CellBox,
    ) -> Result<Vec<FoundFeature>, SearchTooLarge> {
        let wanted = Vec::from_iter(
            stages.iter().filter_map(|&number| self.pipeline().scatters().nth(number)),
        );
        let mut found = Vec::new();
        for generator in self.with_old_land() {
            let is_wanted =
                |layer: usize, settings: &ScatterSettings| match std::ptr::eq(generator, self) {
                    true => wanted.iter().any(|it| it.0 == layer),
                    false => settings.name.0 == name || wanted.iter().any(|it| it.1 == settings),
                };
            let is_own = |it: &FoundFeature| {
                std::ptr::eq(self.of_column(quarry_voxel::chunk_of(it.ground).xz()), generator)
            };
            for (layer, settings) in generator.pipeline().scatters() {
                if is_wanted(layer, settings) {
                    found
                        .extend(generator.own_features(layer, grounds)?.into_iter().filter(is_own));
                }
            }
        }
        Ok(found)
    }

    /// Returns the chunks in which a prefab may have put cell data within a box.
    pub fn chunks_with_data(&self, cells: CellBox) -> Result<Vec<IVec3>, SearchTooLarge> {
        let mut chunks = BTreeSet::new();
        for generator in self.with_old_land() {
            for (layer, _) in generator.pipeline().scatters() {
                let (scatter, _) = generator.pipeline().scatter(layer, CellBox::EMPTY);
                if scatter.has_data() {
                    let features = generator.own_features(layer, scatter.grounds_near(cells))?;
                    chunks.extend(
                        features
                            .iter()
                            .flat_map(|it| it.cells.intersection(cells).chunks().iter())
                            .map(|it| it.to_array()),
                    );
                    at_most(chunks.len() as u64, MAX_PLACES_WITH_CELLS)?;
                }
            }
        }
        Ok(chunks.into_iter().map(IVec3::from).collect())
    }

    fn own_features(
        &self,
        layer: usize,
        grounds: CellBox,
    ) -> Result<Vec<FoundFeature>, SearchTooLarge> {
        let grounds = grounds.intersection(self.bounds());
        let (scatter, earlier) = self.pipeline().scatter(layer, grounds);
        if grounds.is_empty() {
            return Ok(Vec::new());
        } else if grounds.size().xz().max_element() > MAX_WIDTH {
            return Err(SearchTooLarge::Width);
        } else if let Some(planner) = scatter.planner() {
            let limit = if planner.needs_cells() { MAX_PLACES_WITH_CELLS } else { MAX_PLACES };
            at_most(planner.work(grounds, earlier.planners()), limit)?;
            let tiles = ((grounds.size() - 1) / TILE).with_y(0) + 1;
            let tile = |at: IVec3| {
                CellBox::sized(grounds.min + at * TILE, grounds.size().with_xz(IVec2::splat(TILE)))
            };
            let tiles =
                CellBox::sized(IVec3::ZERO, tiles).iter().map(|at| tile(at).intersection(grounds));
            return Ok(tiles.flat_map(|tile| scatter.features(tile, &earlier)).collect());
        }
        let chunks = grounds.chunks();
        let columns = CellBox::new(chunks.min, chunks.max.with_y(chunks.min.y + 1));
        at_most(columns.volume(), MAX_PLACES)?;
        let columns = columns.iter().filter(|&at| scatter.reads_column(at));
        let columns = Vec::from_iter(columns.take(MAX_PLACES_WITH_CELLS as usize + 1));
        at_most(columns.len() as u64, MAX_PLACES_WITH_CELLS)?;
        let features = |at: IVec3| {
            let own = CellBox::of_chunk(at);
            let top = self.pipeline().ground_below(layer, at.xz());
            scatter.features(
                CellBox::new(own.min, own.max.with_y(top)).intersection(grounds),
                &earlier,
            )
        };
        Ok(columns.into_iter().flat_map(features).collect())
    }
}
