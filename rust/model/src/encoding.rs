//! A model as bytes, for resource files. `docs/models.md` gives the format.

use glam::IVec3;
use quarry_voxel::CellBox;

use crate::bytes::Bytes;
use crate::cells::MemoryBudget;
use crate::cells::node::{BRICK, Brick, cell_in_brick};
use crate::error::Result;
use crate::model::FRAMES;
use crate::palette::is_filled;
use crate::{Cells, Entry, Kind, Model, ModelError};

const MAGIC: &[u8; 4] = b"QMOD";
const VERSION: i32 = 1;

fn put(out: &mut Vec<u8>, numbers: impl IntoIterator<Item = i32>) {
    out.extend(numbers.into_iter().flat_map(i32::to_le_bytes));
}

impl Model {
    /// Encodes the model. Equal cells and palettes give equal bytes, except that frames which share
    /// their cells are stored once.
    pub fn encode(&self) -> Vec<u8> {
        let mut out = MAGIC.to_vec();
        put(&mut out, [VERSION].into_iter().chain(self.size().to_array()));
        for entry in &self.palette.entries()[1..] {
            out.extend(entry.color.into_iter().chain([entry.kind as u8]));
            out.extend([entry.strength, entry.roughness].into_iter().flat_map(f32::to_le_bytes));
        }
        let runs: Vec<_> = self.frames.chunk_by(Cells::is).collect();
        put(&mut out, [runs.len() as i32]);
        for run in runs {
            let mut bricks = Vec::new();
            run[0].each_brick(|corner, node| bricks.push((corner, node)));
            put(&mut out, [run.len() as i32, bricks.len() as i32]);
            for (corner, node) in bricks {
                put(&mut out, (corner / BRICK).to_array());
                for same in node.to_brick().chunk_by(u8::eq).flat_map(|same| same.chunks(256)) {
                    out.extend([(same.len() - 1) as u8, same[0]]);
                }
            }
        }
        out
    }

    /// Decodes and validates what [`Self::encode`] wrote.
    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(ModelError::NotA("stored model"))?;
        let mut bytes = Bytes { rest, name: b"header" };
        match bytes.int()? {
            VERSION => {}
            other => return Err(ModelError::Version(other)),
        }
        let mut model = Self::new(IVec3::new(bytes.int()?, bytes.int()?, bytes.int()?))?;
        bytes.name = b"palette";
        for entry in &mut model.palette.entries_mut()[1..] {
            *entry = read_entry(&mut bytes)?;
        }
        bytes.name = b"cells";
        let empty = model.frames.remove(0);
        let mut budget = MemoryBudget::default();
        for _ in 0..bytes.count()? {
            let repeats = bytes.count()?.max(1);
            let mut cells = empty.clone();
            FRAMES.check(model.frames.len().saturating_add(repeats))?;
            for _ in 0..bytes.count()? {
                let (corner, brick) = read_brick(&mut bytes, empty.bounds())?;
                budget.add(&mut cells, corner, &brick, model.frames.last().unwrap_or(&empty))?;
            }
            model.frames.extend(std::iter::repeat_n(cells, repeats));
        }
        if model.frames.is_empty() {
            Err(ModelError::corrupt("it has no frames"))
        } else {
            Ok(model)
        }
    }
}

fn read_entry(bytes: &mut Bytes) -> Result<Entry> {
    let &[r, g, b, kind] = bytes.array()?;
    let strength = bytes.float()?;
    let roughness = bytes.float()?;
    let entry = |&kind| Entry { color: [r, g, b], kind, strength, roughness };
    let entry = Kind::ALL.get(usize::from(kind)).map(entry).filter(Entry::is_valid);
    entry.ok_or_else(|| ModelError::corrupt("an entry of its palette is out of range"))
}

fn read_brick(bytes: &mut Bytes, bounds: CellBox) -> Result<(IVec3, Brick)> {
    let corner = IVec3::new(bytes.int()?, bytes.int()?, bytes.int()?);
    let corner = corner.saturating_mul(IVec3::splat(BRICK));
    let mut brick = [0; 512];
    let mut rest = &mut brick[..];
    while !rest.is_empty() {
        let &[more, index] = bytes.array()?;
        let run = rest.split_off_mut(..=usize::from(more));
        run.ok_or_else(|| ModelError::corrupt("a brick has too many cells"))?.fill(index);
    }
    let fits =
        |offset| !is_filled(brick[offset]) || bounds.contains(corner + cell_in_brick(offset));
    if bounds.contains(corner) && (bounds.contains(corner + (BRICK - 1)) || (0..512).all(fits)) {
        return Ok((corner, brick));
    }
    Err(ModelError::corrupt("it has cells outside its size"))
}
