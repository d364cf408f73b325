//! Cells as byte planes, which are compressed separately, and lists of their damage and data.

use std::cell::RefCell;
use std::collections::BTreeMap;

use glam::IVec3;
use quarry_voxel::{AIR, CellArray, CellData, Damage, Liquid, Orientation, SOLID, TypeId};
use zstd::bulk::{Compressor, Decompressor};

use super::cell_data;
use super::wire::{Cursor, Malformed, put_counted};

/// The number of byte planes: density, and the type's low and high bytes. A plane's id is its index
/// in that order.
const PLANES: usize = 3;
/// The id of the damage list, which follows the byte planes.
const DAMAGE: u8 = 3;
/// The id of the cell data list.
const DATA: u8 = 4;
/// The id of the orientation plane, which is held in memory only where some block is turned.
const ORIENTATION: u8 = 5;
/// The ids of the planes of liquid: its level, and its type's low and high bytes.
const LIQUID: [u8; 3] = [6, 7, 8];
/// How many plane ids are in use. `docs/save-format.md` reserves the next ones.
const IDS: usize = 9;

const RUNS: u8 = 0;
const ZSTD: u8 = 1;
const PAIRS: u8 = 2;
const VALUES: u8 = 3;
const ZSTD_LEVEL: i32 = 1;
/// The size of an encoded run: a count and a value.
const RUN_BYTES: usize = 5;
/// With more runs than this, zstd is smaller.
const MAX_RUNS: usize = 12;

thread_local! {
    static ZSTD_CONTEXTS: RefCell<(Compressor<'static>, Decompressor<'static>)> = RefCell::default();
}

/// The cells of a box: x fastest, then z, then y.
pub(super) struct Planes {
    bytes: [Vec<u8>; PLANES],
    /// The index of each cell's orientation, or none if all are upright.
    pub(super) orientations: Vec<u8>,
    /// Each cell's liquid, or none if all are dry.
    pub(super) liquids: Vec<Liquid>,
    /// The damaged cells, by index.
    pub(super) damage: BTreeMap<usize, Damage>,
    /// The cells that have data, by index.
    pub(super) data: BTreeMap<usize, CellData>,
}

impl Planes {
    /// Creates planes of `cells` empty cells.
    pub(super) fn new(cells: usize) -> Self {
        let bytes = [(); PLANES].map(|()| vec![0; cells]);
        Self {
            bytes,
            orientations: Vec::new(),
            liquids: Vec::new(),
            damage: BTreeMap::new(),
            data: BTreeMap::new(),
        }
    }

    /// Sets a run of cells.
    #[inline]
    pub(super) fn set(&mut self, first: usize, densities: &[u8], types: &[TypeId]) {
        let [density, low, high] =
            self.bytes.each_mut().map(|p| &mut p[first..][..densities.len()]);
        density.copy_from_slice(densities);
        for ((low, high), id) in low.iter_mut().zip(high).zip(types) {
            [*low, *high] = id.to_le_bytes();
        }
    }

    /// Sets a run of cells from their densities, and their types' low and high bytes.
    #[inline]
    pub(super) fn set_bytes<const N: usize>(&mut self, first: usize, runs: [&[u8; N]; PLANES]) {
        for (plane, run) in self.bytes.iter_mut().zip(runs) {
            plane[first..][..N].copy_from_slice(run);
        }
    }

    /// Sets the orientations of a run of cells.
    pub(super) fn set_orientations(&mut self, first: usize, run: &[u8]) {
        if run.iter().any(|&index| index != 0) {
            self.orientations.resize(self.bytes[0].len(), 0);
            self.orientations[first..][..run.len()].copy_from_slice(run);
        }
    }

    /// Sets the liquids of a run of cells.
    pub(super) fn set_liquids(&mut self, first: usize, run: &[Liquid]) {
        if run.iter().any(|liquid| liquid.is_wet()) {
            self.liquids.resize(self.bytes[0].len(), Liquid::DRY);
            self.liquids[first..][..run.len()].copy_from_slice(run);
        }
    }

    /// Returns the densities and types of a run of cells.
    #[inline]
    pub(super) fn get<const N: usize>(&self, first: usize) -> ([u8; N], [TypeId; N]) {
        let run = |plane: usize| &self.bytes[plane][first..][..N];
        let density = run(0);
        let low = run(1);
        let high = run(2);
        let type_at = |x| TypeId::from(low[x]) | TypeId::from(high[x]) << 8;
        (std::array::from_fn(|x| density[x]), std::array::from_fn(type_at))
    }

    /// Returns the cells of a box, in which each type is `ids[type]`.
    pub(super) fn into_cells(self, from: IVec3, size: IVec3, ids: &[TypeId]) -> CellArray {
        let Self { bytes: [densities, low, high], orientations, mut liquids, damage, data } = self;
        liquids.iter_mut().for_each(|it| *it = translated_liquid(*it, ids));
        let id = |(low, high)| ids[usize::from(TypeId::from_le_bytes([low, high]))];
        let types = low.into_iter().zip(high).map(id).collect();
        CellArray {
            from,
            size,
            densities,
            types,
            orientations,
            liquids,
            damage,
            data,
            skips_air: false,
        }
    }

    /// Appends each plane that is not all zero.
    pub(super) fn encode(&self, out: &mut Vec<u8>) {
        let liquids = [0, 8, 16].map(|shift| {
            Vec::from_iter(self.liquids.iter().map(|it| (it.to_bits() >> shift) as u8))
        });
        let optional =
            [(ORIENTATION, &self.orientations)].into_iter().chain(LIQUID.into_iter().zip(&liquids));
        for (id, plane) in (0..).zip(&self.bytes).chain(optional) {
            match runs(plane) {
                Some(runs) => put_runs(out, id, &runs),
                None => {
                    out.extend([id, ZSTD]);
                    put_counted(out, &compress(plane));
                }
            }
        }
        if !self.damage.is_empty() {
            let pairs = self.damage.iter().flat_map(|(&at, damage)| [at as u32, damage.to_bits()]);
            out.extend([DAMAGE, PAIRS]);
            put_counted(out, &Vec::from_iter(pairs.flat_map(u32::to_le_bytes)));
        }
        if !self.data.is_empty() {
            out.extend([DATA, VALUES]);
            put_counted(out, &cell_data::encode(&self.data));
        }
    }

    /// Appends the planes of `cells` identical cells with no damage or data.
    pub(super) fn encode_uniform(cells: usize, density: u8, type_id: TypeId, out: &mut Vec<u8>) {
        let [low, high] = type_id.to_le_bytes();
        (0..)
            .zip([density, low, high])
            .for_each(|(id, value)| put_runs(out, id, &[(cells, value)]));
    }
}

/// Returns a liquid with its type as `ids[type]`.
pub(super) fn translated_liquid(liquid: Liquid, ids: &[TypeId]) -> Liquid {
    Liquid::new(ids[usize::from(liquid.type_id())], liquid.level())
}

fn put_runs(out: &mut Vec<u8>, id: u8, runs: &[(usize, u8)]) {
    if runs.iter().any(|&(_, value)| value != 0) {
        let run = |&(count, value)| (count as u32).to_le_bytes().into_iter().chain([value]);
        out.extend([id, RUNS]);
        put_counted(out, &Vec::from_iter(runs.iter().flat_map(run)));
    }
}

/// Returns the count and value of each run, if there are at most [`MAX_RUNS`].
fn runs(mut plane: &[u8]) -> Option<Vec<(usize, u8)>> {
    let mut runs = Vec::new();
    while let Some(&value) = plane.first() {
        let blocks = plane.as_chunks().0.iter().take_while(|&&block| block == [value; 32]).count();
        let count = blocks * 32 + plane[blocks * 32..].iter().take_while(|&&b| b == value).count();
        runs.push((count, value));
        plane = (runs.len() <= MAX_RUNS).then(|| &plane[count..])?;
    }
    Some(runs)
}

pub(super) fn compress(plane: &[u8]) -> Vec<u8> {
    let result = ZSTD_CONTEXTS.with_borrow_mut(|(coder, _)| {
        coder.set_compression_level(ZSTD_LEVEL)?;
        coder.compress(plane)
    });
    result.expect("zstd fails only without memory")
}

/// Encoded planes, each with its codec.
pub(super) struct EncodedPlanes<'a> {
    /// The codec and bytes of each plane, by id.
    planes: [Option<(u8, &'a [u8])>; IDS],
    cells: usize,
    /// The highest valid type id.
    last_type: usize,
}

impl<'a> EncodedPlanes<'a> {
    /// Splits the remaining bytes into planes, without decompressing them.
    pub(super) fn find(
        mut bytes: Cursor<'a>,
        cells: usize,
        last_type: usize,
    ) -> Result<Self, Malformed> {
        let mut planes = [None; IDS];
        while !bytes.0.is_empty() {
            let [id, codec] = bytes.array()?;
            let slot = planes.get_mut(usize::from(id)).filter(|slot| slot.is_none());
            *slot.ok_or(Malformed::Has("an unknown or repeated plane"))? =
                Some((codec, bytes.counted()?));
        }
        Ok(Self { planes, cells, last_type })
    }

    /// Returns the density and type of every cell, if they are stored as a single run.
    pub(super) fn uniform(&self) -> Option<(u8, TypeId)> {
        let [density, low, high, others @ ..] = self.planes;
        others.iter().all(Option::is_none).then_some(())?;
        let [density, low, high] = [density, low, high].map(|plane| match plane {
            None => Some(0),
            Some((RUNS, [count @ .., value])) => {
                (count == (self.cells as u32).to_le_bytes()).then_some(*value)
            }
            Some(_) => None,
        });
        let density = density?;
        let type_id = TypeId::from_le_bytes([low?, high?]);
        self.is_valid(density, type_id).then_some((density, type_id))
    }

    pub(super) fn unpack(&self) -> Result<Planes, Malformed> {
        let mut planes = Planes::new(self.cells);
        for (plane, stored) in planes.bytes.iter_mut().zip(self.planes) {
            fill(plane, stored)?;
        }
        let [density, low, high] = &planes.bytes;
        let are_valid =
            density.iter().zip(low).zip(high).fold(true, |all, ((&density, &low), &high)| {
                all & self.is_valid(density, TypeId::from(low) | TypeId::from(high) << 8)
            });
        if !are_valid {
            return Err(Malformed::Has("a cell of an impossible type"));
        }
        if let stored @ Some(_) = self.planes[usize::from(ORIENTATION)] {
            planes.orientations = vec![0; self.cells];
            fill(&mut planes.orientations, stored)?;
            let is_possible = |(&index, &density): (&u8, &u8)| {
                Orientation::new(index).is_some() && (index == 0 || density >= SOLID)
            };
            if !planes.orientations.iter().zip(density).all(is_possible) {
                return Err(Malformed::Has("an impossible orientation"));
            }
        }
        planes.liquids = self.unpack_liquids()?;
        planes.damage = match self.planes[usize::from(DAMAGE)] {
            None => BTreeMap::new(),
            Some((PAIRS, pairs)) => {
                read_damage(pairs, density).ok_or(Malformed::Has("impossible damage"))?
            }
            Some(_) => return Err(Malformed::Has("an unknown codec")),
        };
        planes.data = match self.planes[usize::from(DATA)] {
            None => BTreeMap::new(),
            Some((VALUES, values)) => cell_data::decode(values, self.cells)?,
            Some(_) => return Err(Malformed::Has("an unknown codec")),
        };
        Ok(planes)
    }

    fn unpack_liquids(&self) -> Result<Vec<Liquid>, Malformed> {
        let stored = LIQUID.map(|id| self.planes[usize::from(id)]);
        let cells = if stored.iter().any(Option::is_some) { self.cells } else { 0 };
        let mut planes = [(); 3].map(|()| vec![0; cells]);
        planes.iter_mut().zip(stored).try_for_each(|(plane, stored)| fill(plane, stored))?;
        let [levels, low, high] = planes;
        let liquid = |cell: usize| {
            let type_id = TypeId::from_le_bytes([low[cell], high[cell]]);
            let is_possible = levels[cell] <= Liquid::SOURCE
                && (levels[cell] == 0) == (type_id == AIR)
                && usize::from(type_id) <= self.last_type;
            is_possible.then_some(Liquid::new(type_id, levels[cell]))
        };
        (0..cells).map(liquid).collect::<Option<_>>().ok_or(Malformed::Has("an impossible liquid"))
    }

    /// Returns whether a cell is well formed: solid exactly when it has a type, and of a known
    /// type.
    #[inline(always)]
    fn is_valid(&self, density: u8, type_id: TypeId) -> bool {
        let last = self.last_type.min(TypeId::MAX.into()) as TypeId;
        let is_solid = density >= SOLID;
        let has_type = type_id != AIR;
        (is_solid == has_type) & (type_id <= last)
    }
}

/// Fills a plane of zeros from its codec and bytes, if it is stored.
fn fill(plane: &mut [u8], stored: Option<(u8, &[u8])>) -> Result<(), Malformed> {
    let is_filled = match stored {
        None => true,
        Some((RUNS, runs)) => fill_with_runs(runs, plane).is_some(),
        Some((ZSTD, frame)) => ZSTD_CONTEXTS
            .with_borrow_mut(|(_, coder)| coder.decompress_to_buffer(frame, plane))
            .is_ok_and(|count| count == plane.len()),
        Some(_) => return Err(Malformed::Has("an unknown codec")),
    };
    if is_filled { Ok(()) } else { Err(Malformed::Has("a plane of the wrong size")) }
}

/// Decodes the damage list. Each pair is the index of a solid cell, in ascending order, and its
/// non-zero damage.
fn read_damage(pairs: &[u8], densities: &[u8]) -> Option<BTreeMap<usize, Damage>> {
    let mut pairs = Cursor(pairs);
    let mut all = BTreeMap::new();
    while !pairs.0.is_empty() {
        let at = pairs.u32().ok()? as usize;
        let damage = Damage::from_bits(pairs.u32().ok()?)?;
        let is_next = all.last_key_value().is_none_or(|(&last, _)| last < at);
        (is_next && *densities.get(at)? >= SOLID && damage != Damage::NONE).then_some(())?;
        all.insert(at, damage);
    }
    Some(all)
}

fn fill_with_runs(runs: &[u8], mut plane: &mut [u8]) -> Option<()> {
    let (runs, rest) = runs.as_chunks::<RUN_BYTES>();
    for [count @ .., value] in runs {
        plane.split_off_mut(..u32::from_le_bytes(*count) as usize)?.fill(*value);
    }
    (plane.is_empty() && rest.is_empty()).then_some(())
}
