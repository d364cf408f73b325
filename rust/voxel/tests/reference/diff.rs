//! The reference's diff: what an edit does to one chunk, worked out cell by cell.

use std::collections::BTreeMap;

use glam::IVec3;
use quarry_voxel::{
    AIR, CHUNK, Cell, CellBox, CellData, CellList, CellState, Change, Chunk, ChunkChange, Damage,
    Edit, EditContext, Form, SIDE, Style, TypeId, chunk_of, index_in, place_in_chunk,
};

/// An edit to this many rows of a chunk may have left it simpler, so it is packed again.
const REPACK_ROWS: usize = 128;

/// The rows, damage and data that an edit is about to replace in one chunk.
#[derive(Default)]
pub struct ChunkDiff {
    rows: Vec<(usize, [Cell; SIDE])>,
    damage: Vec<(usize, Damage)>,
    data: Vec<(usize, Option<CellData>)>,
    orientations: BTreeMap<usize, u8>,
}

impl ChunkDiff {
    /// Replaces the diff with what `paint` makes of a part of a chunk, and adds that to `change`.
    pub fn compute(
        &mut self,
        chunk: &Chunk,
        part: CellBox,
        EditContext { blocks, style, .. }: EditContext,
        paint: &mut impl FnMut(IVec3, Cell, Damage) -> (Cell, Damage),
        change: &mut Change,
    ) {
        self.rows.clear();
        self.damage.clear();
        self.data.clear();
        self.orientations.clear();
        let mut own = ChunkChange { chunk: chunk_of(part.min), ..ChunkChange::default() };
        let form = |cell: Cell| blocks.form(cell.type_id());
        let cube = |cell: Cell| if style.is_cube(form(cell)) { cell.type_id() } else { AIR };
        // The ground sees every block as full, and every see-through one as air of density 96.
        let sample = |cell: Cell| match form(cell) {
            Form::Ground => (cell.density(), cell.type_id(), false),
            Form::Block => (u8::MAX, AIR, false),
            Form::ClearBlock => (96, AIR, false),
            Form::Shape => (96, AIR, true),
        };
        for start in part.rows() {
            let (row, left) = place_in_chunk(start);
            let first = start.with_x(start.x & -CHUNK);
            let (old, old_damage) = (chunk.row(row), chunk.damage(row));
            let (mut new, mut damage) = (old, old_damage);
            for x in left..left + part.size().x as usize {
                (new[x], damage[x]) = paint(first + IVec3::X * x as i32, old[x], damage[x]);
            }
            let changed = marks(|x| new[x] != old[x]);
            let mut touched = changed;
            if damage != [Damage::NONE; SIDE] || damage != old_damage {
                let stage =
                    |cell, damage: Damage| if cube(cell) == AIR { 0 } else { damage.stage() };
                for x in 0..SIDE {
                    let damage = if new[x].is_solid() { damage[x] } else { Damage::NONE };
                    own.cracks |= stage(new[x], damage) != stage(old[x], old_damage[x]);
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
            let (ground, cubes) = match style {
                Style::Blocky => (0, retyped),
                Style::Smooth => (
                    marks(|x| sample(new[x]) != sample(old[x])),
                    marks(|x| cube(new[x]) != cube(old[x])),
                ),
            };
            own.ground = own.ground.union(span(first, ground));
            own.cubes = own.cubes.union(span(first, cubes));
            tally(&mut change.removed, &old, retyped);
            tally(&mut change.added, &new, retyped);
            let solid = changed & marks(|x| new[x].is_solid() || old[x].is_solid());
            own.solid_rows.extend((solid != 0).then_some((row as u16, solid)));
            self.rows.push((row, new));
        }
        if !self.is_empty() {
            change.chunks.push(own);
        }
    }

    /// Adds what an edit does to the data in the part that [`Self::compute`] has just seen.
    pub fn compute_data(&mut self, chunk: &Chunk, part: CellBox, edit: &Edit, change: &mut Change) {
        let brings_data = match edit {
            Edit::SetCells(array) => !array.data.is_empty(),
            _ => matches!(edit, Edit::SetData { .. } | Edit::SetList(_)),
        };
        if !brings_data && !chunk.has_data() {
            return;
        }
        let was_empty = self.is_empty();
        let new_rows = BTreeMap::from_iter(self.rows.iter().copied());
        for at in part.iter() {
            let (row, x) = place_in_chunk(at);
            let old = chunk.data_at(row * SIDE + x).cloned();
            let new_cell = new_rows.get(&row).map_or(chunk.get(at), |cells| cells[x]);
            let new = match edit {
                Edit::SetData { data, .. } => data.clone(),
                Edit::SetCells(it) if it.replaces(at) => {
                    it.data.get(&index_in(it.from, it.size, at)).cloned()
                }
                Edit::SetList(list) => listed(list, at).map_or(old.clone(), |it| it.data.clone()),
                _ => old.clone().filter(|_| new_cell.type_id() == chunk.get(at).type_id()),
            };
            if new != old {
                change.cells = change.cells.union(CellBox::sized(at, IVec3::ONE));
                change.removed_data.extend(old.map(|old| (at, old)));
                self.data.push((row * SIDE + x, new));
            }
        }
        if was_empty && !self.is_empty() {
            change.chunks.push(ChunkChange { chunk: chunk_of(part.min), ..ChunkChange::default() });
        }
    }

    /// Adds what an edit does to the orientations in the part that [`Self::compute`] has just seen.
    pub fn compute_orientations(
        &mut self,
        chunk: &Chunk,
        part: CellBox,
        edit: &Edit,
        EditContext { blocks, style, .. }: EditContext,
        change: &mut Change,
    ) {
        let turns_cells = match edit {
            Edit::SetTypes { orientations, .. } => !orientations.is_empty(),
            Edit::SetCells(array) => !array.orientations.is_empty(),
            _ => matches!(edit, Edit::SetCell { .. } | Edit::SetList(_)),
        };
        if !turns_cells && !chunk.has_orientations() {
            return;
        }
        let new_rows = BTreeMap::from_iter(self.rows.iter().copied());
        for at in part.iter() {
            let (row, x) = place_in_chunk(at);
            let old = chunk.orientations(row)[x];
            let type_id = new_rows.get(&row).map_or(chunk.get(at), |cells| cells[x]).type_id();
            let kept = if type_id == chunk.get(at).type_id() { old } else { 0 };
            let new = if type_id == AIR { 0 } else { given_orientation(edit, at).unwrap_or(kept) };
            if new == old {
                continue;
            } else if self.is_empty() {
                change.chunks.push(ChunkChange { chunk: chunk_of(at), ..ChunkChange::default() });
            }
            self.orientations.insert(row * SIDE + x, new);
            let cell = CellBox::sized(at, IVec3::ONE);
            change.cells = change.cells.union(cell);
            let own = change.chunks.last_mut().expect("the chunk has changed");
            match own.turned_rows.last_mut().filter(|it| usize::from(it.0) == row) {
                Some((_, cells)) => *cells |= 1 << x,
                None => own.turned_rows.push((row as u16, 1 << x)),
            }
            if style.is_cube(blocks.form(type_id)) {
                own.cubes = own.cubes.union(cell);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
            && self.orientations.is_empty()
            && self.damage.is_empty()
            && self.data.is_empty()
    }

    pub fn apply(&self, chunk: &mut Chunk) {
        self.rows.iter().for_each(|(row, cells)| chunk.set_row(*row, cells));
        if !self.orientations.is_empty() {
            let old = chunk.clone();
            let new = |row, x| {
                *self.orientations.get(&(row * SIDE + x)).unwrap_or(&old.orientations(row)[x])
            };
            chunk.set_orientations(|row| std::array::from_fn(|x| new(row, x)));
        }
        self.damage.iter().for_each(|&(at, damage)| chunk.set_damage(at, damage));
        self.data.iter().for_each(|(at, data)| chunk.set_data(*at, data.clone()));
        if self.rows.len() >= REPACK_ROWS {
            chunk.compact();
        }
    }
}

/// Returns the state that a list gives a cell, if it does.
pub fn listed(list: &CellList, at: IVec3) -> Option<&CellState> {
    list.cells().iter().find(|(cell, _)| *cell == at).map(|(_, state)| state)
}

/// Returns the orientation that an edit gives a cell of its box, if it does.
fn given_orientation(edit: &Edit, at: IVec3) -> Option<u8> {
    let entry =
        |orientations: &[u8], from, size| *orientations.get(index_in(from, size, at)).unwrap_or(&0);
    match edit {
        Edit::SetCell { orientation, .. } => Some(orientation.index()),
        Edit::SetTypes { from, size, orientations, .. } => Some(entry(orientations, *from, *size)),
        Edit::SetCells(it) => it.replaces(at).then(|| entry(&it.orientations, it.from, it.size)),
        Edit::SetList(list) => listed(list, at).map(|it| it.orientation.index()),
        Edit::Paste(sources) => sources[&chunk_of(at).to_array()].get(at).is_solid().then_some(0),
        _ => None,
    }
}

#[inline]
fn marks(is_marked: impl Fn(usize) -> bool) -> u32 {
    (0..SIDE).fold(0, |bits, x| bits | u32::from(is_marked(x)) << x)
}

/// Returns the box around the marked cells of the row that starts at `first`.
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
