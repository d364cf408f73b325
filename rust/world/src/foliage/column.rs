//! The instances that are drawn in one column of chunks.
//!
//! A column is searched from the sky down to the first chunk that is solid underneath. Near a viewer it is also
//! searched at the viewer's height, for caves, and its instances get their true light.

use std::ops::Range;
use std::sync::Arc;

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_foliage::{ColumnInstances, Instance, Tint, solid_bits};
use quarry_voxel::{AIR, CHUNK, CellBox, Chunk, Form, SIDE, row_index};

use super::placer::{Filters, Placer};
use super::reader::ChunkReader;

/// The y of the chunks that are searched near a viewer. A distant column has none.
pub type NearHeights = Option<Range<i32>>;

pub struct Column {
    pub placed: Arc<ColumnInstances>,
    near: NearHeights,
    /// Every chunk from this y up was searched.
    searched_from: i32,
}

/// What a job needs to place one column.
pub struct ColumnRequest {
    pub at: IVec2,
    pub filters: Filters,
    /// The column as it is known, if that is only not searched closely enough.
    pub known: Option<Arc<Column>>,
}

impl Column {
    /// Places a column. `edited` lists the chunks around it that may reach above the generator's ceiling.
    pub fn place(
        placer: &Placer,
        ColumnRequest { at, filters, known }: &ColumnRequest,
        near: &NearHeights,
        edited: &[IVec3],
        reader: &ChunkReader,
    ) -> Self {
        let world = reader.generator().bounds();
        let corner = IVec3::new(at.x * CHUNK, world.min.y, at.y * CHUNK);
        let cells = CellBox::new(corner, (corner + CHUNK).with_y(world.max.y)).intersection(world);
        let allowed = placer.rules.clip(cells).chunks();
        let candidates = (!allowed.is_empty()).then(|| placer.candidates(cells, reader));
        let Some(candidates) = candidates.filter(|it| !it.is_empty()) else {
            return Self {
                placed: ColumnInstances::new(&[], Tint::WHITE).into(),
                near: near.clone(),
                searched_from: i32::MIN,
            };
        };

        let place_at = |y| {
            placer.place(&candidates, CellBox::of_chunk(allowed.min.with_y(y)), filters, reader)
        };
        let tint = || placer.tint(*at, reader);
        if let Some(column) = known.as_ref().and_then(|it| it.deepened(near, place_at, tint)) {
            return column;
        }

        let ceiling = (reader.generator().ceiling(*at) - 1).div_euclid(CHUNK);
        let top = edited.iter().filter(|it| it.xz() == *at).map(|it| it.y).fold(ceiling, i32::max);
        let mut instances = Vec::new();
        let mut searched_from = i32::MIN;
        let mut open = *candidates.rows();
        let mut shade = (near.is_none() && placer.min_sky_light > 0).then(Shade::default);
        for y in (allowed.min.y..=top).rev() {
            let is_open = open != [0; SIDE];
            if !is_open && !near.as_ref().is_some_and(|heights| heights.contains(&y)) {
                continue;
            }
            let mut placed = place_at(y);
            if is_open {
                let cells = reader.chunk(allowed.min.with_y(y));
                if let Some(shade) = &mut shade {
                    shade.drop_covered(&cells, &mut placed);
                }
                let is_ground = |id| id != AIR && placer.rules.blocks.form(id) == Form::Ground;
                for (z, row) in open.iter_mut().enumerate().filter(|(_, row)| **row != 0) {
                    *row &= !cells.matching(row_index(0, z), is_ground);
                }
                searched_from = if open == [0; SIDE] { y } else { i32::MIN };
            }
            match instances.is_empty() {
                true => instances = placed,
                false => instances.append(&mut placed),
            }
        }
        let tint = if instances.is_empty() { Tint::WHITE } else { tint() };
        Self {
            placed: ColumnInstances::new(&instances, tint).into(),
            near: near.clone(),
            searched_from,
        }
    }

    /// Returns the column with more chunks searched, if it was near already and the viewer has only risen or sunk.
    fn deepened(
        &self,
        wanted: &NearHeights,
        place_at: impl Fn(i32) -> Vec<Instance>,
        tint: impl Fn() -> Tint,
    ) -> Option<Self> {
        let (old, new) = self
            .near
            .as_ref()
            .zip(wanted.as_ref())
            .filter(|(old, new)| old.start <= new.end && new.start <= old.end)?;
        let unsearched = new.clone().filter(|y| *y < self.searched_from && !old.contains(y));
        let found = Vec::from_iter(unsearched.flat_map(place_at));
        let placed = match found.is_empty() {
            true => self.placed.clone(),
            false => {
                ColumnInstances::new(&[self.placed.instances(), &found].concat(), tint()).into()
            }
        };
        Some(Self { placed, near: Some(old.start.min(new.start)..old.end.max(new.end)), ..*self })
    }

    /// Returns whether the column was searched as closely as a viewer now needs.
    pub fn serves(&self, wanted: &NearHeights) -> bool {
        let Some(wanted) = wanted else { return true };
        let is_searched = |near: &Range<i32>, y| y >= self.searched_from || near.contains(&y);
        self.near.as_ref().is_some_and(|near| wanted.clone().all(|y| is_searched(near, y)))
    }

    /// Returns whether two columns look the same.
    pub fn is_like(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.placed, &other.placed) || self.placed == other.placed
    }
}

/// Stands in for sky light in a distant column: for each z, the x that have a solid cell above.
#[derive(Default)]
struct Shade([u32; SIDE]);

impl Shade {
    /// Goes down through the next chunk, and drops its instances that have anything above them.
    fn drop_covered(&mut self, cells: &Chunk, placed: &mut Vec<Instance>) {
        if cells.is_empty() {
            return;
        }
        let mut covered = [[0; SIDE]; SIDE];
        for y in (0..SIDE).rev() {
            covered[y] = self.0;
            (0..SIDE).for_each(|z| self.0[z] |= solid_bits(cells, row_index(y, z)));
        }
        placed.retain(|instance| {
            let local = (instance.cell & (CHUNK - 1)).as_usizevec3();
            covered[local.y][local.z] >> local.x & 1 == 0
        });
    }
}
