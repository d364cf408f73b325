//! The edits that a client may ask for, and the checks that turn one back into an [`Edit`].

mod sculpt;
mod summary;

use glam::IVec3;
use quarry_voxel::{
    AIR, BlockTable, Brush, CHUNK, Cell, CellArray, CellBox, CellData, Chunk, Damage, Edit, Liquid,
    Orientation, Shape, Stroke, TypeId, VERTICAL_LIMIT, chunk_of,
};
use serde::{Deserialize, Serialize};

use crate::message::Coordinate;
use crate::wire::List;
use sculpt::{WireSculpt, WireShape};
pub use summary::Summary;

/// The most cells in a request for a box of them.
pub const MAX_CELLS: usize = 1 << 19;
/// The most of those that have damage, and the most that have data.
const MAX_SPARSE: usize = 1 << 14;
/// How many cells the ramp of a brush adds to its size, at most.
const RAMP_CELLS: i32 = 8;

/// An edit on its way to the server. Coordinates are of cells.
#[derive(Serialize, Deserialize)]
pub enum WireEdit {
    SetCell {
        at: Coordinate,
        density: u8,
        type_id: TypeId,
        orientation: u8,
    },
    SetLiquid {
        at: Coordinate,
        type_id: TypeId,
        level: u8,
    },
    ClearLiquids {
        from: Coordinate,
        size: Coordinate,
    },
    SetData {
        at: Coordinate,
        data: Option<CellData>,
    },
    SetTypes {
        from: Coordinate,
        size: Coordinate,
        types: List<TypeId, MAX_CELLS>,
        orientations: Vec<u8>,
    },
    SetCells(Box<WireCells>),
    Brush {
        shape: WireShape,
        stroke: WireStroke,
        step: u8,
    },
    Strike {
        at: Coordinate,
        power: f64,
    },
    Sculpt(Box<WireSculpt>),
    SetDensities {
        from: Coordinate,
        size: Coordinate,
        densities: Vec<u8>,
    },
}

#[derive(Serialize, Deserialize)]
pub enum WireStroke {
    Fill(TypeId),
    Paint(TypeId),
    Smooth,
}

/// A [`CellArray`].
#[derive(Serialize, Deserialize)]
pub struct WireCells {
    from: Coordinate,
    size: Coordinate,
    densities: Vec<u8>,
    types: List<TypeId, MAX_CELLS>,
    orientations: Vec<u8>,
    liquids: List<(TypeId, u8), MAX_CELLS>,
    damage: List<(u32, u32), MAX_SPARSE>,
    data: List<(u32, CellData), MAX_SPARSE>,
    skips_air: bool,
}

/// Returns the edit of a box that does what pasting some chunks does, unless that would have too many cells.
pub fn flattened(chunks: &std::collections::BTreeMap<[i32; 3], Chunk>) -> Option<Edit> {
    let solid_in = |(&at, chunk): (&[i32; 3], &Chunk)| {
        chunk.difference(&Chunk::filled(Cell::EMPTY)).seen_from(-IVec3::from(at) * CHUNK)
    };
    let cells = chunks.iter().map(solid_in).fold(CellBox::EMPTY, CellBox::union);
    let cell =
        |at| chunks.get(&chunk_of(at).to_array()).map_or(Cell::EMPTY, |it: &Chunk| it.get(at));
    (cells.volume() <= MAX_CELLS as u64).then(|| {
        let (densities, types) =
            cells.iter().map(cell).map(|it| (it.density(), it.type_id())).unzip();
        let (from, size) = (cells.min, cells.size());
        Edit::SetCells(CellArray {
            from,
            size,
            densities,
            types,
            skips_air: true,
            ..CellArray::default()
        })
    })
}

impl WireEdit {
    /// Converts an edit that has a [`Summary`], with each type as `id` gives it. Returns `None` if it has too many cells.
    pub fn of(edit: &Edit, id: impl Fn(TypeId) -> TypeId) -> Option<Self> {
        let ids = |types: &[TypeId]| {
            (types.len() <= MAX_CELLS).then(|| types.iter().map(|&it| id(it)).collect())
        };
        Some(match *edit {
            Edit::SetCell { at, cell, orientation } => Self::SetCell {
                at: at.into(),
                density: cell.density(),
                type_id: id(cell.type_id()),
                orientation: orientation.index(),
            },
            Edit::SetLiquid { at, liquid } => Self::SetLiquid {
                at: at.into(),
                type_id: id(liquid.type_id()),
                level: liquid.level(),
            },
            Edit::ClearLiquids(cells) => {
                Self::ClearLiquids { from: cells.min.into(), size: cells.size().into() }
            }
            Edit::SetData { at, ref data } => Self::SetData { at: at.into(), data: data.clone() },
            Edit::Strike { at, power } => Self::Strike { at: at.into(), power },
            Edit::SetTypes { from, size, ref types, ref orientations } => Self::SetTypes {
                from: from.into(),
                size: size.into(),
                types: ids(types)?,
                orientations: orientations.clone(),
            },
            Edit::SetCells(ref array) if array.damage.len().max(array.data.len()) <= MAX_SPARSE => {
                Self::SetCells(Box::new(WireCells {
                    from: array.from.into(),
                    size: array.size.into(),
                    types: ids(&array.types)?,
                    densities: array.densities.clone(),
                    orientations: array.orientations.clone(),
                    liquids: array
                        .liquids
                        .iter()
                        .map(|it| (id(it.type_id()), it.level()))
                        .collect(),
                    damage: array
                        .damage
                        .iter()
                        .map(|(&at, it)| (at as u32, it.to_bits()))
                        .collect(),
                    data: array.data.iter().map(|(&at, it)| (at as u32, it.clone())).collect(),
                    skips_air: array.skips_air,
                }))
            }
            Edit::Brush(ref brush) => Self::Brush {
                shape: WireShape::of(brush.shape()),
                stroke: match brush.stroke() {
                    Stroke::Fill(type_id) => WireStroke::Fill(id(type_id)),
                    Stroke::Paint(type_id) => WireStroke::Paint(id(type_id)),
                    Stroke::Smooth => WireStroke::Smooth,
                },
                step: brush.step(),
            },
            Edit::Sculpt(ref sculpt) => Self::Sculpt(WireSculpt::of(sculpt, id)?.into()),
            Edit::SetDensities { cells, ref densities } => Self::SetDensities {
                from: cells.min.into(),
                size: cells.size().into(),
                densities: densities.clone(),
            },
            _ => return None,
        })
    }

    /// Returns the edit, if a method of the world could have made it, and it spans no more than `max_side` cells along
    /// any axis. There are `type_count` types, air included.
    pub fn into_edit(self, blocks: &BlockTable, type_count: usize, max_side: i32) -> Option<Edit> {
        let checks = Checks { blocks, type_count, max_side };
        let one = |at| Some(checks.cuboid(at, [1; 3])?.min);
        Some(match self {
            Self::SetCell { at, density, type_id, orientation } => Edit::SetCell {
                at: one(at)?,
                cell: Cell::new(density, checks.known(type_id)?),
                orientation: Orientation::new(orientation)?,
            },
            Self::SetLiquid { at, type_id, level } => {
                Edit::SetLiquid { at: one(at)?, liquid: checks.liquid((type_id, level))? }
            }
            Self::ClearLiquids { from, size } => Edit::ClearLiquids(checks.cuboid(from, size)?),
            Self::SetData { at, data } => Edit::SetData { at: one(at)?, data },
            Self::Strike { at, power } => Edit::Strike {
                at: one(at)?,
                power: Some(power).filter(|it| it.is_finite() && *it >= 0.0)?,
            },
            Self::SetTypes { from, size, types, orientations } => {
                checks.blocks_of(checks.cuboid(from, size)?, &types.0, &orientations)?;
                Edit::SetTypes {
                    from: from.into(),
                    size: size.into(),
                    types: types.0,
                    orientations,
                }
            }
            Self::SetCells(cells) => Edit::SetCells(checks.array(*cells)?),
            Self::Brush { shape, stroke, step } => {
                Edit::Brush(checks.brush(checks.shape(shape)?, stroke, step)?)
            }
            Self::Sculpt(sculpt) => Edit::Sculpt(checks.sculpt(*sculpt)?.into()),
            Self::SetDensities { from, size, densities } => Edit::SetDensities {
                cells: checks
                    .cuboid(from, size)
                    .filter(|it| it.volume() == densities.len() as u64)?,
                densities,
            },
        })
    }
}

/// What the values of a request must fit. Each method returns `None` for one that does not.
struct Checks<'a> {
    blocks: &'a BlockTable,
    type_count: usize,
    max_side: i32,
}

impl Checks<'_> {
    fn known(&self, type_id: TypeId) -> Option<TypeId> {
        (usize::from(type_id) < self.type_count).then_some(type_id)
    }

    fn liquid(&self, (type_id, level): (TypeId, u8)) -> Option<Liquid> {
        let liquid = Liquid::new(self.known(type_id)?, level);
        (!liquid.is_wet() || level <= Liquid::SOURCE && self.blocks.is_liquid(type_id))
            .then_some(liquid)
    }

    fn cuboid(&self, from: Coordinate, size: Coordinate) -> Option<CellBox> {
        let limits = CellBox::world(-VERTICAL_LIMIT, VERTICAL_LIMIT);
        let fits = size.iter().all(|side| (0..=self.max_side).contains(side))
            && limits.contains(from.into());
        fits.then(|| CellBox::sized(from.into(), size.into()))
    }

    fn blocks_of(&self, cells: CellBox, types: &[TypeId], orientations: &[u8]) -> Option<()> {
        let fits = types.len() as u64 == cells.volume()
            && [0, types.len()].contains(&orientations.len())
            && types.iter().all(|&it| self.known(it).is_some())
            && orientations.iter().all(|&it| Orientation::new(it).is_some());
        fits.then_some(())
    }

    fn array(&self, cells: WireCells) -> Option<CellArray> {
        let WireCells {
            from,
            size,
            densities,
            types: List(types),
            orientations,
            liquids,
            damage,
            data,
            skips_air,
        } = cells;
        self.blocks_of(self.cuboid(from, size)?, &types, &orientations)?;
        let is_whole = |(&density, &type_id): (&u8, &TypeId)| {
            let cell = Cell::new(density, type_id);
            (cell.density(), cell.type_id()) == (density, type_id)
        };
        let fits = densities.len() == types.len()
            && densities.iter().zip(&types).all(is_whole)
            && [0, types.len()].contains(&liquids.0.len());
        fits.then_some(())?;
        let damaged = |(at, bits)| {
            (*types.get(at as usize)? != AIR).then_some((at as usize, Damage::from_bits(bits)?))
        };
        let with_data = |(at, data)| types.get(at as usize).map(|_| (at as usize, data));
        Some(CellArray {
            from: from.into(),
            size: size.into(),
            liquids: liquids.0.into_iter().map(|it| self.liquid(it)).collect::<Option<_>>()?,
            damage: damage.0.into_iter().map(damaged).collect::<Option<_>>()?,
            data: data.0.into_iter().map(with_data).collect::<Option<_>>()?,
            densities,
            types,
            orientations,
            skips_air,
        })
    }

    fn brush(&self, shape: Shape, stroke: WireStroke, step: u8) -> Option<Brush> {
        let stroke = match stroke {
            WireStroke::Fill(type_id) => Stroke::Fill(self.known(type_id)?),
            WireStroke::Paint(type_id) => Stroke::Paint(
                self.known(type_id).filter(|&it| it != AIR && !self.blocks.is_liquid(it))?,
            ),
            WireStroke::Smooth => Stroke::Smooth,
        };
        let brush = Brush::with_step(shape, stroke, step);
        (brush.reach().size() - brush.cells().size())
            .cmple(IVec3::splat(RAMP_CELLS))
            .all()
            .then_some(brush)
    }
}
