//! Working out what a write does to one chunk, and which of its looks that changes.

use std::collections::BTreeMap;

use glam::IVec3;
use quarry_mesh::{HALO, Sample, cubes_reading};
use quarry_voxel::{
    AIR, BlockTable, CHUNK, Cell, CellBox, Chunk, Damage, SIDE, TypeId, place_in_chunk,
};

use crate::style::{Layer, Style};

/// An edit to this many rows of a chunk may have left it simpler, so it is packed again.
const REPACK_ROWS: usize = 128;

/// What one edit did.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Change {
    /// The smallest box around the cells that changed, if only in their damage.
    pub cells: CellBox,
    /// By type, how many cells stopped being solid of it.
    pub removed: BTreeMap<TypeId, u64>,
    /// By type, how many began.
    pub added: BTreeMap<TypeId, u64>,
}

/// What a write is about to do to a chunk.
#[derive(Default)]
pub struct Painting {
    /// Each with a bit for its cells that change, and are solid before or after.
    rows: Vec<(usize, [Cell; SIDE], u32)>,
    damage: Vec<(usize, Damage)>,
    /// By layer, the box around the cells that it will see differently.
    seen: [CellBox; 2],
    /// Whether some cube will show other cracks.
    pub changes_cracks: bool,
}

impl Painting {
    /// Starts again with what `paint` makes of a part of a chunk, and adds that to `change`.
    pub fn plan(
        &mut self,
        (chunk, part): (&Chunk, CellBox),
        (style, forms): (Style, &BlockTable),
        paint: &mut impl FnMut(IVec3, Cell, &mut Damage) -> Cell,
        change: &mut Change,
    ) {
        self.rows.clear();
        self.damage.clear();
        (self.seen, self.changes_cracks) = Default::default();
        let form = |cell: Cell| forms.form(cell.type_id());
        let cube = |cell: Cell| if style.is_cube(form(cell)) { cell.type_id() } else { AIR };
        for start in part.rows() {
            let ((row, left), first) = (place_in_chunk(start), start.with_x(start.x & -CHUNK));
            let (old, old_damage) = (chunk.row(row), chunk.damage(row));
            let (mut new, mut damage) = (old, old_damage);
            for x in left..left + part.size().x as usize {
                new[x] = paint(first + IVec3::X * x as i32, old[x], &mut damage[x]);
            }
            let changed = marks(|x| new[x] != old[x]);
            let mut touched = changed;
            if damage != [Damage::NONE; SIDE] || damage != old_damage {
                let stage =
                    |cell, damage: Damage| if cube(cell) == AIR { 0 } else { damage.stage() };
                for x in 0..SIDE {
                    let damage = if new[x].is_solid() { damage[x] } else { Damage::NONE };
                    self.changes_cracks |= stage(new[x], damage) != stage(old[x], old_damage[x]);
                    if damage != old_damage[x] {
                        self.damage.push((row * SIDE + x, damage));
                        touched |= 1 << x;
                    }
                }
            }
            change.cells = change.cells.union(span(first, touched));
            if changed == 0 {
                continue;
            }
            let retyped = marks(|x| new[x].type_id() != old[x].type_id());
            let sample = |cell| Sample::of(cell, form(cell));
            let seen = match style {
                Style::Blocky => [0, retyped],
                Style::Smooth => [
                    marks(|x| sample(new[x]) != sample(old[x])),
                    marks(|x| cube(new[x]) != cube(old[x])),
                ],
            };
            self.seen = [0, 1].map(|layer| self.seen[layer].union(span(first, seen[layer])));
            tally(&mut change.removed, &old, retyped);
            tally(&mut change.added, &new, retyped);
            self.rows.push((row, new, changed & marks(|x| new[x].is_solid() || old[x].is_solid())));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty() && self.damage.is_empty()
    }

    pub fn apply(&self, chunk: &mut Chunk) {
        self.rows.iter().for_each(|(row, cells, _)| chunk.set_row(*row, cells));
        self.damage.iter().for_each(|&(at, damage)| chunk.set_damage(at, damage));
        if self.rows.len() >= REPACK_ROWS {
            chunk.compact();
        }
    }

    /// The cells that may bear on support, as bits in rows.
    pub fn solid_changes(&self) -> impl Iterator<Item = (usize, u32)> {
        self.rows.iter().map(|&(row, _, bits)| (row, bits))
    }

    /// The cells whose part of a layer depends on one that will differ.
    pub fn outdated(&self, layer: Layer) -> CellBox {
        let seen = self.seen[layer as usize];
        match layer {
            Layer::Ground => cubes_reading(seen),
            Layer::Cubes => seen.grown(HALO),
        }
    }
}

#[inline]
fn marks(is_marked: impl Fn(usize) -> bool) -> u32 {
    (0..SIDE).fold(0, |bits, x| bits | u32::from(is_marked(x)) << x)
}

/// The box around the marked cells of the row that starts at `first`.
fn span(first: IVec3, marked: u32) -> CellBox {
    let (from, to) = (marked.trailing_zeros() as i32, CHUNK - marked.leading_zeros() as i32);
    CellBox::new(first + IVec3::X * from, first + IVec3::new(to, 1, 1))
}

/// Counts the marked solid cells of a row, a type at a time.
fn tally(counts: &mut BTreeMap<TypeId, u64>, row: &[Cell; SIDE], mut marked: u32) {
    while marked != 0 {
        let type_id = row[marked.trailing_zeros() as usize].type_id();
        let alike = marks(|x| row[x].type_id() == type_id);
        if type_id != AIR {
            *counts.entry(type_id).or_default() += u64::from((marked & alike).count_ones());
        }
        marked &= !alike;
    }
}
