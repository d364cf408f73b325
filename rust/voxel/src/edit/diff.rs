//! Comparing a patch with its chunk, to learn what an edit changes. Each channel has one pass.

use fearless_simd::{dispatch, prelude::*};
use glam::IVec3;

use super::lanes::{CellLanes, TypeLanes, bits};
use super::liquids::{LiquidChange, poured_in};
use super::patch::{Operation, Patch, Target};
use super::tally::Tally;
use super::{ChunkChange, EditContext};
use crate::bits::BitBounds;
use crate::chunk::CellRow;
use crate::simd::Level;
use crate::{AIR, cell_in_chunk, chunk_of};
use crate::{BlockTable, Cell, CellBox, CellData, Chunk, Damage, Form, SIDE, Style, TypeId};

/// The density of the air that smooth ground sees in place of a see-through cube.
const CLEAR_BLOCK_DENSITY: u8 = 96;

/// How many of a row's types are found by a vector comparison. In a row with more, going cell by cell is faster.
const VECTOR_TYPES: usize = 4;

/// The solid cells that an edit has removed and added so far, and the data that it has removed.
#[derive(Default)]
pub struct Tallies {
    pub removed: Tally,
    pub added: Tally,
    pub removed_data: Vec<(IVec3, CellData)>,
}

/// How a patch differs from its chunk.
pub struct ChunkDiff {
    pub change: ChunkChange,
    /// The box around the cells that differ in any channel but liquid.
    pub cells: CellBox,
    /// How many rows have a cell whose density or type differs.
    pub changed_rows: usize,
}

impl ChunkDiff {
    /// Compares densities and types, and counts the cells that change type.
    pub fn of_cells(
        level: Level,
        target: Target,
        patch: &Patch,
        context: EditContext,
        tallies: &mut Tallies,
    ) -> Self {
        dispatch!(level, simd => compare_rows(simd, target, &patch.rows, context, tallies))
    }

    /// Works out the orientations of the staged rows, and puts in the patch the rows of them that change.
    pub fn add_orientations(
        &mut self,
        target: Target,
        patch: &mut Patch,
        context: EditContext,
        operation: &dyn Operation,
    ) {
        let turns_cells = operation.turns_cells();
        if !turns_cells && !target.chunk.has_orientations() {
            return;
        }
        let [xs, ..] = target.ranges();
        let [mut turned, mut cubes] = [BitBounds::default(); 2];
        for (row, cells) in &patch.rows {
            let old = *target.chunk.orientations(*row);
            if !turns_cells && old == [0; SIDE] {
                continue;
            }
            let old_types = target.chunk.types(*row);
            let types: [TypeId; SIDE] = std::array::from_fn(|x| cells.type_at(x));
            let mut new = std::array::from_fn(|x| old[x] * u8::from(types[x] == old_types[x]));
            operation.orient(target.cell_at(*row, xs.start), &mut new[xs.clone()]);
            let poured = poured_in(&patch.poured, *row);
            (0..SIDE).for_each(|x| {
                new[x] = if poured[x] == AIR { new[x] * u8::from(types[x] != AIR) } else { old[x] }
            });
            if new == old {
                continue;
            }
            patch.orientations.push((*row, new));
            let changed = (0..SIDE).fold(0, |bits, x| bits | u32::from(new[x] != old[x]) << x);
            self.change.turned_rows.push((*row as u16, changed));
            for x in (0..SIDE).filter(|&x| new[x] != old[x]) {
                let is_cube = context.style.is_cube(context.blocks.form(types[x]));
                turned.add(*row, 1 << x);
                cubes.add(*row, u32::from(is_cube) << x);
            }
        }
        self.cells = self.cells.union(turned.to_box(target.origin));
        self.change.cubes = self.change.cubes.union(cubes.to_box(target.origin));
    }

    /// Compares damage, and leaves in the patch exactly the damage that changes.
    pub fn add_damage(
        &mut self,
        target: Target,
        patch: &mut Patch,
        context: EditContext,
        operation: &dyn Operation,
    ) {
        let Patch { rows, damage, poured, .. } = patch;
        let chunk = target.chunk;
        let position = |index: usize| target.cell_at(index / SIDE, index % SIDE);
        let new_cell = |index| patched_cell(chunk, rows, index);
        let crack_stage = |cell: Cell, damage: Damage| {
            if context.style.is_cube(context.blocks.form(cell.type_id())) {
                damage.stage()
            } else {
                0
            }
        };

        let given = damage.len();
        for (index, old) in chunk.damaged_in(target.local) {
            if damage[..given].binary_search_by_key(&index, |it| it.0).is_err() {
                let at = position(index);
                let is_repaired = poured_in(poured, index / SIDE)[index % SIDE] == AIR
                    && operation.repairs(at, chunk.get(at), new_cell(index));
                damage.push((index, if is_repaired { Damage::NONE } else { old }));
            }
        }
        let mut bounds = BitBounds::default();
        damage.retain_mut(|(index, new)| {
            let cell = new_cell(*index);
            if !cell.is_solid() {
                *new = Damage::NONE;
            }
            let old = chunk.damage_at(*index);
            let old_stage = crack_stage(chunk.get(position(*index)), old);
            self.change.cracks |= crack_stage(cell, *new) != old_stage;
            bounds.add(*index / SIDE, u32::from(*new != old) << (*index % SIDE));
            *new != old
        });
        self.cells = self.cells.union(bounds.to_box(target.origin));
    }

    /// Compares cell data, and leaves in the patch exactly the data that changes.
    pub fn add_data(
        &mut self,
        target: Target,
        patch: &mut Patch,
        operation: &dyn Operation,
        tallies: &mut Tallies,
    ) {
        let Patch { rows, data, .. } = patch;
        let chunk = target.chunk;
        if data.is_empty() && !chunk.has_data() {
            return;
        }
        let given = data.len();
        for (index, _) in chunk.data_in(target.local) {
            let is_given = data[..given].binary_search_by_key(&index, |it| it.0).is_ok();
            let old_type = chunk.type_at(index / SIDE, index % SIDE);
            let is_retyped = patched_cell(chunk, rows, index).type_id() != old_type;
            if !is_given
                && (is_retyped || operation.clears_data(target.origin + cell_in_chunk(index)))
            {
                data.push((index, None));
            }
        }
        data.retain(|(index, new)| new.as_ref() != chunk.data_at(*index));
        data.sort_unstable_by_key(|(index, _)| *index);
        for (index, _) in data {
            let cell = target.origin + cell_in_chunk(*index);
            tallies.removed_data.extend(chunk.data_at(*index).map(|old| (cell, old.clone())));
            self.cells = self.cells.union(CellBox::sized(cell, IVec3::ONE));
        }
    }
}

/// Returns the cell with a number, as it will be once a patch's rows are written.
fn patched_cell(chunk: &Chunk, rows: &[(usize, CellRow)], index: usize) -> Cell {
    match rows.binary_search_by_key(&(index / SIDE), |it| it.0) {
        Ok(found) => rows[found].1.get(index % SIDE),
        Err(_) => chunk.get(cell_in_chunk(index)),
    }
}

#[inline(always)]
fn compare_rows<S: Simd>(
    simd: S,
    target: Target,
    rows: &[(usize, CellRow)],
    context: EditContext,
    tallies: &mut Tallies,
) -> ChunkDiff {
    let [mut cells, mut ground, mut cubes] = [BitBounds::default(); 3];
    let mut solid_rows = Vec::new();
    let mut changed_rows = 0;
    let mut old_row = CellRow::EMPTY;
    for (index, (row, new_row)) in rows.iter().enumerate() {
        target.chunk.copy_cell_row(*row, &mut old_row);
        let old = CellLanes::load(simd, &old_row);
        let new = CellLanes::load(simd, new_row);
        let retyped = !bits(old.types.matches(new.types));
        let changed = retyped | !bits(old.densities.simd_eq(new.densities));
        if changed == 0 {
            continue;
        }
        changed_rows += 1;
        cells.add(*row, changed);

        let was_solid = changed & bits(old.solid());
        let is_solid = changed & bits(new.solid());
        if was_solid | is_solid != 0 {
            // Only the first of these allocates.
            solid_rows.reserve_exact(rows.len() - index);
            solid_rows.push((*row as u16, was_solid | is_solid));
        }

        let counter = TypeCounter { simd, context, retyped };
        let old_cubes = counter.count(&old_row, was_solid, &mut tallies.removed);
        let new_cubes = counter.count(new_row, is_solid, &mut tallies.added);
        if context.style == Style::Blocky {
            cubes.add(*row, retyped);
            continue;
        }
        // The ground sees every opaque cube as full, every see-through one as thin air, and all shapes alike.
        let was_clear = old_cubes.clear | bits(old.densities.simd_eq(CLEAR_BLOCK_DENSITY));
        let is_clear = new_cubes.clear | bits(new.densities.simd_eq(CLEAR_BLOCK_DENSITY));
        let same_sample = (old_cubes.opaque & new_cubes.opaque)
            | (old_cubes.shaped & new_cubes.shaped)
            | (was_clear & is_clear & !(old_cubes.shaped | new_cubes.shaped));
        ground.add(*row, changed & !same_sample);
        cubes.add(*row, retyped & (old_cubes.all() | new_cubes.all()));
    }
    let change = ChunkChange {
        chunk: chunk_of(target.origin),
        ground: ground.to_box(target.origin),
        cubes: cubes.to_box(target.origin),
        cracks: false,
        solid_rows,
        turned_rows: Vec::new(),
        liquid: LiquidChange::default(),
    };
    ChunkDiff { change, cells: cells.to_box(target.origin), changed_rows }
}

/// The cells of a row that are cubes in the smooth style, as bits.
#[derive(Clone, Copy, Default)]
struct CubeBits {
    opaque: u32,
    clear: u32,
    shaped: u32,
}

impl CubeBits {
    #[inline(always)]
    fn add(&mut self, blocks: &BlockTable, type_id: TypeId, cells: u32) {
        let form = blocks.form(type_id);
        self.opaque |= if form == Form::Block { cells } else { 0 };
        self.clear |= if form == Form::ClearBlock { cells } else { 0 };
        self.shaped |= if form == Form::Shape { cells } else { 0 };
    }

    #[inline(always)]
    fn all(self) -> u32 {
        self.opaque | self.clear | self.shaped
    }
}

/// Groups the cells of a changed row by type.
#[derive(Clone, Copy)]
struct TypeCounter<'a, S> {
    simd: S,
    context: EditContext<'a>,
    /// The cells whose type changes. Only those are tallied.
    retyped: u32,
}

impl<S: Simd> TypeCounter<'_, S> {
    /// Tallies some solid cells of a row. In the smooth style, returns which of them are cubes.
    #[inline(always)]
    fn count(self, row: &CellRow, mut cells: u32, tally: &mut Tally) -> CubeBits {
        if self.context.style == Style::Blocky {
            cells &= self.retyped;
        }
        let types = CellLanes::load(self.simd, row).types;
        let mut cubes = CubeBits::default();
        let mut add = |type_id, group: u32| {
            tally.add(type_id, (group & self.retyped).count_ones());
            if self.context.style == Style::Smooth {
                cubes.add(self.context.blocks, type_id, group);
            }
        };
        let mut groups = 0;
        while cells != 0 && groups < VECTOR_TYPES {
            let type_id = row.type_at(cells.trailing_zeros() as usize);
            let group = cells & bits(types.matches(TypeLanes::splat(self.simd, type_id)));
            add(type_id, group);
            cells &= !group;
            groups += 1;
        }
        while cells != 0 {
            let x = cells.trailing_zeros();
            add(row.type_at(x as usize), 1 << x);
            cells &= cells - 1;
        }
        cubes
    }
}
