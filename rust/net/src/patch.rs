//! The difference between two chunks, in every channel.

use std::array;

use quarry_voxel::{
    AIR, BlockTable, Cell, CellData, Chunk, Damage, Liquid, MAX_CELL_DATA_BYTES,
    MAX_CHUNK_DATA_BYTES, Orientation, ROWS, SIDE, TypeId, cell_in_chunk,
};
use serde::{Deserialize, Serialize};

use crate::wire::{Fault, List};

const CELLS: usize = ROWS * SIDE;

/// The new values of the cells that have changed, for each channel that has any.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Patch(List<Channel, 5>);

#[derive(Clone, Serialize, Deserialize)]
enum Channel {
    /// A cell that is no longer solid is air, so the types are only those of solid cells.
    Cells {
        densities: Runs<u8>,
        types: Runs<TypeId>,
    },
    Orientations(Runs<u8>),
    Liquids(Runs<u32>),
    Damage(Runs<u32>),
    Data(Runs<Option<CellData>>),
}

/// Values for some cells of a chunk, in the order of their numbers.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Runs<T> {
    /// How many cells to skip, and then how many have a value.
    spans: List<(u16, u16), CELLS>,
    values: List<T, CELLS>,
    /// The number of the cell after the last span, while the runs are being made.
    #[serde(skip)]
    end: usize,
}

impl<T: Clone + Default + PartialEq> Runs<T> {
    /// Returns the values that differ between two lists of a chunk's sparse values. A cell that is in neither has the default.
    fn between_sparse(
        old: impl Iterator<Item = (usize, T)>,
        new: impl Iterator<Item = (usize, T)>,
    ) -> Self {
        let mut pairs = std::collections::BTreeMap::<usize, (T, T)>::new();
        old.for_each(|(at, value)| pairs.entry(at).or_default().0 = value);
        new.for_each(|(at, value)| pairs.entry(at).or_default().1 = value);
        let mut runs = Self::default();
        pairs.into_iter().filter(|(_, it)| it.0 != it.1).for_each(|(at, it)| runs.push(at, it.1));
        runs
    }

    fn push(&mut self, index: usize, value: T) {
        match self.spans.0.last_mut() {
            Some((_, length)) if index == self.end => *length += 1,
            _ => self.spans.0.push(((index - self.end) as u16, 1)),
        }
        self.values.0.push(value);
        self.end = index + 1;
    }

    /// Adds the values of a row that have changed.
    fn push_changes(&mut self, row: usize, old: &[T; SIDE], new: &[T; SIDE]) {
        if old != new {
            let changed = (0..SIDE).filter(|&x| old[x] != new[x]);
            changed.for_each(|x| self.push(row * SIDE + x, new[x].clone()));
        }
    }

    fn non_empty(self) -> Option<Self> {
        Some(self).filter(|it| !it.values.0.is_empty())
    }

    /// Returns each cell's number with its value.
    fn cells(&self) -> Result<impl Iterator<Item = (usize, &T)>, Fault> {
        let spans = || self.spans.0.iter().map(|&(skip, length)| [skip, length].map(usize::from));
        let count: usize = spans().map(|[_, length]| length).sum();
        if count != self.values.0.len() || spans().flatten().sum::<usize>() > CELLS {
            return Err(Fault::OutOfRange);
        }
        let numbers = spans().scan(0, |end, [skip, length]| {
            *end += skip + length;
            Some(*end - length..*end)
        });
        Ok(numbers.flatten().zip(&self.values.0))
    }

    /// Returns each row that has a value, as `old` gives it with those put in.
    fn rows(&self, old: impl Fn(usize) -> [T; SIDE]) -> Result<Vec<(usize, [T; SIDE])>, Fault> {
        let mut rows = Vec::<(usize, [T; SIDE])>::new();
        for (index, value) in self.cells()? {
            if rows.last().is_none_or(|(row, _)| *row != index / SIDE) {
                rows.push((index / SIDE, old(index / SIDE)));
            }
            rows.last_mut().expect("a row has been added").1[index % SIDE] = value.clone();
        }
        Ok(rows)
    }
}

impl Patch {
    pub fn between(old: &Chunk, new: &Chunk) -> Self {
        let (mut densities, mut types, mut orientations, mut liquids) =
            <(Runs<u8>, Runs<TypeId>, Runs<u8>, Runs<u32>)>::default();
        let is_turned = old.has_orientations() || new.has_orientations();
        for row in 0..ROWS {
            if old.row_bytes(row) != new.row_bytes(row) {
                densities.push_changes(row, &old.densities(row), &new.densities(row));
                let [before, after] = [old.types(row), new.types(row)];
                let after = array::from_fn(|x| if after[x] == AIR { before[x] } else { after[x] });
                types.push_changes(row, &before, &after);
            }
            if is_turned {
                orientations.push_changes(row, old.orientations(row), new.orientations(row));
            }
            if !(old.is_row_dry(row) && new.is_row_dry(row)) {
                let [before, after] = [old, new].map(|it| it.liquids(row).map(Liquid::to_bits));
                liquids.push_changes(row, &before, &after);
            }
        }
        let [damaged, now_damaged] =
            [old, new].map(|it| it.damaged().map(|(at, damage)| (at, damage.to_bits())));
        let [data, new_data] =
            [old, new].map(|it| it.data().map(|(at, it)| (at, Some(it.clone()))));
        let has_cells = !densities.values.0.is_empty() || !types.values.0.is_empty();
        let channels = [
            has_cells.then_some(Channel::Cells { densities, types }),
            orientations.non_empty().map(Channel::Orientations),
            liquids.non_empty().map(Channel::Liquids),
            Runs::between_sparse(damaged, now_damaged).non_empty().map(Channel::Damage),
            Runs::between_sparse(data, new_data).non_empty().map(Channel::Data),
        ];
        Self(channels.into_iter().flatten().collect())
    }

    /// Returns the patch that makes a chunk from an empty one.
    pub fn whole(cells: &Chunk) -> Self {
        Self::between(&Chunk::filled(Cell::EMPTY), cells)
    }

    pub fn is_empty(&self) -> bool {
        self.0.0.is_empty()
    }

    /// Writes the patch to a chunk, with each type as `ids[type]`. Whatever the patch, the chunk stays valid.
    pub fn apply(
        &self,
        chunk: &mut Chunk,
        ids: &[TypeId],
        blocks: &BlockTable,
    ) -> Result<(), Fault> {
        let own_id = |id: TypeId| ids.get(usize::from(id)).copied().ok_or(Fault::OutOfRange);
        for channel in &self.0.0 {
            match channel {
                Channel::Cells { densities, types } => {
                    let values = types.values.0.iter().map(|&id| own_id(id));
                    let types = Runs { values: values.collect::<Result<_, _>>()?, ..types.clone() };
                    write_cells(chunk, densities, &types)?;
                }
                Channel::Orientations(runs) => {
                    for (row, mut turns) in runs.rows(|row| *chunk.orientations(row))? {
                        for (turn, type_id) in turns.iter_mut().zip(chunk.types(row)) {
                            Orientation::new(*turn).ok_or(Fault::OutOfRange)?;
                            *turn *= u8::from(type_id != AIR);
                        }
                        chunk.set_row_channels(row, turns, chunk.liquids(row));
                    }
                }
                Channel::Liquids(runs) => {
                    let mut rows = Vec::from_iter((0..ROWS).map(|row| chunk.liquids(row)));
                    for (index, &bits) in runs.cells()? {
                        let given = Liquid::from_bits(bits);
                        let type_id = own_id(given.type_id())?;
                        // A placeholder for a type that the catalog lacks is no liquid.
                        let level =
                            given.level().min(Liquid::SOURCE) * u8::from(blocks.is_liquid(type_id));
                        rows[index / SIDE][index % SIDE] = Liquid::new(type_id, level);
                    }
                    chunk.set_liquids(|row| rows[row]);
                }
                Channel::Damage(runs) => {
                    for (index, &bits) in runs.cells()? {
                        let damage = Damage::from_bits(bits).ok_or(Fault::OutOfRange)?;
                        let is_solid = chunk.get(cell_in_chunk(index)).is_solid();
                        chunk.set_damage(index, if is_solid { damage } else { Damage::NONE });
                    }
                }
                Channel::Data(runs) => {
                    runs.cells()?.for_each(|(index, data)| chunk.set_data(index, data.clone()));
                    let mut sizes = runs.values.0.iter().flatten().map(|it| it.len());
                    if sizes.any(|it| it > MAX_CELL_DATA_BYTES)
                        || chunk.data_bytes() > MAX_CHUNK_DATA_BYTES
                    {
                        return Err(Fault::TooLarge);
                    }
                }
            }
        }
        Ok(())
    }
}

/// Writes densities and types. A cell that is left as air is upright, and has no damage.
fn write_cells(chunk: &mut Chunk, densities: &Runs<u8>, types: &Runs<TypeId>) -> Result<(), Fault> {
    let mut densities = densities.rows(|row| chunk.densities(row))?.into_iter().peekable();
    let mut types = types.rows(|row| chunk.types(row))?.into_iter().peekable();
    while let Some(row) =
        densities.peek().map(|it| it.0).into_iter().chain(types.peek().map(|it| it.0)).min()
    {
        let densities = densities.next_if(|it| it.0 == row).map_or(chunk.densities(row), |it| it.1);
        let types = types.next_if(|it| it.0 == row).map_or(chunk.types(row), |it| it.1);
        let cells = array::from_fn(|x| Cell::new(densities[x], types[x]));
        chunk.set_row(row, &cells);
        let turns = array::from_fn(|x| chunk.orientations(row)[x] * u8::from(cells[x].is_solid()));
        chunk.set_row_channels(row, turns, chunk.liquids(row));
    }
    let broken =
        chunk.damaged().map(|(at, _)| at).filter(|&at| !chunk.get(cell_in_chunk(at)).is_solid());
    Vec::from_iter(broken).into_iter().for_each(|at| chunk.set_damage(at, Damage::NONE));
    Ok(())
}
