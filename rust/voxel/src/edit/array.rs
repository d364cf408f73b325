//! Every channel of a box of cells, as regions and prefabs hold them, and the edit that writes one.

use std::collections::BTreeMap;

use glam::IVec3;

use super::direct::stage_runs;
use super::index_in;
use super::patch::{Operation, Patch, Target};
use crate::simd::Level;
use crate::{
    AIR, CHUNK, Cell, CellBox, CellData, Chunk, Damage, Liquid, Orientation, SIDE, TypeId,
    cell_in_chunk, place_in_chunk,
};

/// Every channel of a box of cells, in the order of [`index_in`].
#[derive(Default)]
pub struct CellArray {
    /// The box's first cell.
    pub from: IVec3,
    /// Cells along each side.
    pub size: IVec3,
    /// One density for each cell.
    pub densities: Vec<u8>,
    /// One type for each cell: air exactly where the density is not solid.
    pub types: Vec<TypeId>,
    /// The index of each cell's orientation, or none if all are upright.
    pub orientations: Vec<u8>,
    /// Each cell's liquid, or none if all are dry.
    pub liquids: Vec<Liquid>,
    /// The damage of the cells that have any, by index.
    pub damage: BTreeMap<usize, Damage>,
    /// The data of the cells that have any, by index.
    pub data: BTreeMap<usize, CellData>,
    /// Whether writing the array leaves the world as it is where the array has air, but for the liquid in that air.
    pub skips_air: bool,
}

impl CellArray {
    /// Copies some cells of the chunk at a coordinate. Their box is measured from its corner.
    pub fn of_chunk(at: IVec3, chunk: &Chunk, cells: CellBox) -> Self {
        let mut array =
            Self { from: at * CHUNK + cells.min, size: cells.size(), ..Self::default() };
        if cells.is_empty() {
            return array;
        }
        cells.each_row(|first| {
            let (row, x) = place_in_chunk(first);
            let xs = x..x + array.size.x as usize;
            array.densities.extend(&chunk.densities(row)[xs.clone()]);
            array.types.extend(&chunk.types(row)[xs.clone()]);
            if chunk.has_orientations() {
                array.orientations.extend(&chunk.orientations(row)[xs.clone()]);
            }
            array.liquids.extend(&chunk.liquids(row)[xs]);
        });
        let index = |at| index_in(cells.min, cells.size(), cell_in_chunk(at));
        array.damage = chunk.damaged_in(cells).map(|(at, damage)| (index(at), damage)).collect();
        array.data = chunk.data_in(cells).map(|(at, data)| (index(at), data.clone())).collect();
        array
    }

    /// Returns the cell at an index of the arrays.
    pub fn cell(&self, index: usize) -> IVec3 {
        let index = index as i32;
        let row = index / self.size.x;
        self.from + IVec3::new(index % self.size.x, row / self.size.z, row % self.size.z)
    }

    /// Returns whether writing the array replaces a cell of its box.
    #[inline]
    pub fn replaces(&self, cell: IVec3) -> bool {
        !self.skips_air || self.types[index_in(self.from, self.size, cell)] != AIR
    }

    /// Returns the array turned as a whole, with each of its blocks. Its box starts at the same cell.
    pub fn turned(self, orientation: Orientation) -> Self {
        if orientation == Orientation::UPRIGHT {
            return self;
        }
        let rotation = orientation.rotation();
        let size = rotation.apply(self.size).abs();
        let shift = rotation.shift_for(self.size);
        let new_index = |offset| index_in(IVec3::ZERO, size, rotation.apply(offset) + shift);
        let composed = Vec::from_iter(Orientation::all().map(|it| orientation.after(it).index()));
        let mut densities = vec![0; self.types.len()];
        let mut types = vec![AIR; self.types.len()];
        let mut orientations = vec![0; self.types.len()];
        let mut liquids = vec![Liquid::DRY; self.liquids.len()];
        for (old, offset) in CellBox::sized(IVec3::ZERO, self.size).iter().enumerate() {
            let new = new_index(offset);
            densities[new] = self.densities[old];
            types[new] = self.types[old];
            if let Some(&liquid) = self.liquids.get(old) {
                liquids[new] = liquid;
            }
            orientations[new] = composed[usize::from(*self.orientations.get(old).unwrap_or(&0))];
        }
        let moved = |index: &usize| new_index(self.cell(*index) - self.from);
        let damage = self.damage.iter().map(|(index, damage)| (moved(index), *damage)).collect();
        let data = self.data.iter().map(|(index, data)| (moved(index), data.clone())).collect();
        Self { size, densities, types, orientations, liquids, damage, data, ..self }
    }

    /// Returns the values of one of the array's sparse channels that are written to the target, in
    /// order, by their cell's number in its chunk.
    fn sparse_values<'a, T>(
        &'a self,
        channel: &'a BTreeMap<usize, T>,
        target: Target,
    ) -> impl Iterator<Item = (usize, &'a T)> {
        let rows = (!channel.is_empty()).then(|| target.rows()).into_iter().flatten();
        rows.flat_map(move |row| {
            let [xs, ..] = target.ranges();
            let first = index_in(self.from, self.size, target.cell_at(row, xs.start));
            let values = channel.range(first..first + xs.len());
            let values = values.filter(|(index, _)| self.replaces(self.cell(**index)));
            values.map(move |(index, value)| (row * SIDE + xs.start + (index - first), value))
        })
    }
}

impl Operation for CellArray {
    fn stage(&self, _: Level, target: Target, patch: &mut Patch) {
        let run = |start, length| {
            let first = index_in(self.from, self.size, start);
            let densities = &self.densities[first..][..length];
            let types = &self.types[first..][..length];
            |x| Cell::new(densities[x], types[x])
        };
        if self.skips_air {
            stage_runs(target, patch, |start, length| {
                let new = run(start, length);
                let old = move |x| target.chunk.get(start + IVec3::X * x as i32);
                move |x| Some(new(x)).filter(|it| it.is_solid()).unwrap_or_else(|| old(x))
            });
        } else {
            stage_runs(target, patch, run);
        }
        patch.damage.extend(self.sparse_values(&self.damage, target).map(|(at, it)| (at, *it)));
        let data = self.sparse_values(&self.data, target);
        patch.data.extend(data.map(|(at, it)| (at, Some(it.clone()))));
    }

    fn repairs(&self, at: IVec3, _: Cell, _: Cell) -> bool {
        self.replaces(at)
    }

    fn clears_data(&self, at: IVec3) -> bool {
        self.replaces(at)
    }

    fn wets_cells(&self) -> bool {
        !self.liquids.is_empty()
    }

    fn wet(&self, start: IVec3, run: &mut [Liquid]) {
        for (index, liquid) in (index_in(self.from, self.size, start)..).zip(run) {
            let own = self.liquids.get(index).copied().unwrap_or_default();
            if !self.skips_air || self.types[index] != AIR || own.is_wet() {
                *liquid = own;
            }
        }
    }

    fn turns_cells(&self) -> bool {
        !self.orientations.is_empty()
    }

    fn orient(&self, start: IVec3, run: &mut [u8]) {
        let first = index_in(self.from, self.size, start);
        for (index, orientation) in (first..).zip(run) {
            if !self.skips_air || self.types[index] != AIR {
                *orientation = self.orientations.get(index).copied().unwrap_or(0);
            }
        }
    }
}
