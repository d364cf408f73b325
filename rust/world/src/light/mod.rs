//! Light in a world: where the sky gets in, which cells an edit can relight, and the light at a point.
//!
//! The flood itself is in `quarry-light`, and runs in whichever job needs its result.

mod probes;
mod sky;
mod snapshot;

use std::sync::Arc;

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_light::{Light, LightTable, Optics, REACH, SkyMask};
use quarry_voxel::{CHUNK, CellBox, ChunkChange, SIDE, chunk_of, place_in_chunk};
use rustc_hash::FxHashMap;

use crate::map::{ChangeSet, Map};
use probes::Probes;
use sky::SkyColumn;
pub use snapshot::{LazyField, LightSnapshot, WindowLight};

/// Columns that no chunk needs are dropped once there are this many more than after the last time.
const SPARE_COLUMNS: usize = 256;

/// What has become of the meshes' light after a change of settings.
#[derive(Clone, Copy, PartialEq)]
pub enum LightSwitch {
    Same,
    /// The types shine or tint differently.
    Changed,
    /// Meshes now have light, or no longer do.
    Toggled,
}

/// What light needs to remember of a world. It holds nothing until light is asked for.
pub struct Lighting {
    /// Whether meshes get light. Queries work in any case.
    is_enabled: bool,
    optics: Arc<[Optics]>,
    table: Arc<LightTable>,
    /// Each with the chunk that last needed it.
    columns: FxHashMap<IVec2, (Arc<SkyColumn>, IVec3)>,
    columns_after_trim: usize,
    probes: Probes,
}

impl Lighting {
    pub fn new(map: &Map) -> Self {
        Self {
            is_enabled: false,
            optics: Arc::default(),
            table: LightTable::new(map.blocks(), &[]).into(),
            columns: FxHashMap::default(),
            columns_after_trim: 0,
            probes: Probes::default(),
        }
    }

    /// Sets whether meshes get light, and the optics of each type but air in the order of their ids.
    pub fn configure(
        &mut self,
        is_enabled: bool,
        optics: &Arc<[Optics]>,
        map: &Map,
    ) -> LightSwitch {
        let mut switch = LightSwitch::Same;
        if !Arc::ptr_eq(optics, &self.optics) {
            self.optics = optics.clone();
            if !LightTable::new(map.blocks(), optics).is_like(&self.table) {
                self.reset(map);
                switch = if is_enabled { LightSwitch::Changed } else { LightSwitch::Same };
            }
        }
        if std::mem::replace(&mut self.is_enabled, is_enabled) != is_enabled {
            self.reset(map);
            switch = LightSwitch::Toggled;
        }
        switch
    }

    pub fn is_enabled(&self) -> bool {
        self.is_enabled
    }

    fn reset(&mut self, map: &Map) {
        self.table = LightTable::new(map.blocks(), &self.optics).into();
        self.columns.clear();
        self.probes = Probes::default();
    }

    /// Follows a change to the map. Returns boxes around the cells whose light an edit may have changed.
    pub fn on_change(&mut self, changes: &ChangeSet, map: &mut Map) -> Vec<CellBox> {
        if changes.is_global() {
            self.reset(map);
        }
        if !self.is_enabled && self.columns.is_empty() {
            return Vec::new();
        }
        let relights =
            |it: &&ChunkChange| !it.solid_rows.is_empty() || !it.liquid.retyped.is_empty();
        let changed = Vec::from_iter(changes.change.chunks.iter().filter(relights));
        // The sky that came down to a chunk before the edit is no longer known if that also changed one above it.
        let mut tops = FxHashMap::default();
        for chunk in changed.iter().map(|it| it.chunk) {
            tops.entry(chunk.xz()).and_modify(|y| *y = chunk.y.max(*y)).or_insert(chunk.y);
        }
        for change in &changed {
            if let Some((column, _)) = self.columns.get_mut(&change.chunk.xz()) {
                let masks = map.share(change.chunk).light_masks(&self.table);
                Arc::make_mut(column).set_edited(change.chunk.y, masks.passes_sky());
            }
        }
        let reach = |change: &ChunkChange| {
            let is_top = tops[&change.chunk.xz()] == change.chunk.y;
            let sky = is_top.then(|| self.known_sky_above(change.chunk, map)).flatten();
            self.with_shadow(
                change.ground.union(change.cubes).union(change.liquid.retyped),
                sky.unwrap_or(SkyMask::OPEN),
                map,
            )
            .grown(REACH)
        };
        let boxes = Vec::from_iter(changed.into_iter().map(reach));
        self.probes.invalidate(&boxes);
        boxes
    }

    /// Returns where direct sky light enters a chunk's top, if that takes no loading.
    fn known_sky_above(&self, chunk: IVec3, map: &Map) -> Option<SkyMask> {
        self.columns.get(&chunk.xz())?.0.known_sky_above(chunk.y, map)
    }

    /// Extends a box within one chunk downwards, as far as the sky that enters that chunk could shine
    /// through it. A chunk that is not loaded is taken to let all through.
    fn with_shadow(&self, mut cells: CellBox, mut sky: SkyMask, map: &Map) -> CellBox {
        let corner = chunk_of(cells.min) * CHUNK;
        let local = cells.seen_from(corner);
        for (z, row) in (0..).zip(&mut sky.0) {
            *row &= if (local.min.z..local.max.z).contains(&z) { local.x_bits() } else { 0 };
        }
        let passes = |type_id| self.table.passes_direct_sky(type_id);
        while sky != SkyMask::CLOSED && cells.min.y > map.bounds().min.y {
            cells.min.y -= 1;
            let chunk = map.loaded_chunk(chunk_of(cells.min));
            let Some(chunk) = chunk.filter(|it| !it.uniform_type().is_some_and(passes)) else {
                cells.min.y &= -CHUNK;
                continue;
            };
            let first_row = place_in_chunk(corner.with_y(cells.min.y)).0;
            for (row, lines) in
                (first_row..first_row + SIDE).zip(&mut sky.0).filter(|(_, it)| **it != 0)
            {
                *lines &= chunk.matching(row, passes);
            }
        }
        cells
    }

    /// Returns what a mesh job needs to light a chunk, if meshes get light.
    pub fn snapshot_for_mesh(&mut self, chunk: IVec3, map: &mut Map) -> Option<LightSnapshot> {
        self.is_enabled.then(|| self.snapshot(chunk, map))
    }

    /// Returns what a job needs to light the chunks of a window, if meshes get light.
    pub fn for_window(&self) -> Option<WindowLight> {
        self.is_enabled.then(|| WindowLight::new(self.table.clone()))
    }

    /// Returns lighting with the same settings that knows nothing yet, for checking what is drawn.
    pub fn started_afresh(&self, map: &Map) -> Self {
        let mut fresh = Self::new(map);
        fresh.configure(self.is_enabled, &self.optics, map);
        fresh
    }

    /// Returns what a job needs to light a chunk, or any other in its column.
    pub fn snapshot(&mut self, chunk: IVec3, map: &mut Map) -> LightSnapshot {
        if self.columns.len() > self.columns_after_trim + SPARE_COLUMNS {
            self.columns.retain(|_, (_, user)| map.is_pinned(*user));
            self.columns_after_trim = self.columns.len();
        }
        let columns = beside(chunk).map(|at| {
            let new = || (SkyColumn::new(at, self.table.clone(), map).into(), at);
            let (column, user) = self.columns.entry(at.xz()).or_insert_with(new);
            // A query far from any view must not make a column in view look unused.
            if !map.is_pinned(*user) {
                *user = at;
            }
            column.clone()
        });
        LightSnapshot::new(self.table.clone(), columns)
    }

    /// Returns whether lighting a chunk's meshes would load nothing beyond its neighbours.
    pub fn is_ready(&self, chunk: IVec3, map: &Map) -> bool {
        !self.is_enabled
            || beside(chunk + IVec3::Y).iter().all(|&at| self.known_sky_above(at, map).is_some())
    }

    /// Returns the light in a cell. Beyond the world's sides and below it there is plain daylight.
    pub fn light_at(&mut self, cell: IVec3, map: &mut Map) -> Light {
        let bounds = map.bounds();
        if !CellBox::new(bounds.min, bounds.max + IVec3::Y * REACH).contains(cell) {
            return Light::DAY;
        }
        self.probes.get(cell).unwrap_or_else(|| {
            let light = self.snapshot(chunk_of(cell), map);
            self.probes.add(cell, &light, &map.snapshot(chunk_of(cell)))
        })
    }
}

/// Returns a chunk and the eight around it at its height: x fastest.
fn beside(chunk: IVec3) -> [IVec3; 9] {
    std::array::from_fn(|at| chunk + IVec3::new(at as i32 % 3 - 1, 0, at as i32 / 3 - 1))
}
