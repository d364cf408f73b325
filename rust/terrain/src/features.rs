//! Locating the features of scatter stages, without generating them.

use std::collections::BTreeSet;

use glam::{IVec3, Vec3Swizzles};
use quarry_voxel::CellBox;

use crate::{FoundFeature, Generator, ScatterSettings};

/// The most places that one search may consider, and the most of those for which it may make the ground's cells.
const MAX_PLACES: u64 = 1 << 19;
const MAX_PLACES_WITH_CELLS: u64 = 1 << 12;

/// A search for features would take too long.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("has over {0} places where a feature could stand. Search a smaller one")]
pub struct TooManyPlaces(u64);

fn at_most(places: u64, limit: u64) -> Result<(), TooManyPlaces> {
    if places <= limit { Ok(()) } else { Err(TooManyPlaces(limit)) }
}

impl Generator {
    /// Returns the features whose ground cells are in a box, for the stages that have some numbers among the
    /// recipe's scatter stages. In old land, they are those that have `name`, or the same settings.
    pub fn find_features(
        &self,
        stages: &[usize],
        name: &str,
        grounds: CellBox,
    ) -> Result<Vec<FoundFeature>, TooManyPlaces> {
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
    pub fn chunks_with_data(&self, cells: CellBox) -> Result<Vec<IVec3>, TooManyPlaces> {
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
    ) -> Result<Vec<FoundFeature>, TooManyPlaces> {
        let grounds = grounds.intersection(self.bounds());
        let (scatter, earlier) = self.pipeline().scatter(layer, grounds);
        if grounds.is_empty() {
            return Ok(Vec::new());
        } else if let Some(planner) = scatter.planner() {
            let limit = if planner.needs_cells() { MAX_PLACES_WITH_CELLS } else { MAX_PLACES };
            at_most(planner.work(grounds, earlier.planners()), limit)?;
            return Ok(scatter.features(grounds, &earlier));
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
