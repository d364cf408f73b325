//! MagicaVoxel's `.vox` files: their chunks, and the scene that those describe.
//!
//! A chunk is an id, the lengths of its content and of its children, and then those. All are
//! children of one called `MAIN`.

mod compose;
mod dictionary;
mod graph;
mod materials;

use glam::{IVec3, U8Vec4};

use crate::bytes::Bytes;
use crate::error::Result;
use crate::palette::is_filled;
use crate::{Limit, ModelError, Palette};
use graph::Graph;

/// The limit on a `.vox` file's size.
pub const FILE_BYTES: Limit = Limit { max: 1 << 30, what: "bytes" };
const MODELS: Limit = Limit { max: 1 << 18, what: "models" };

/// A parsed and validated `.vox` file, which borrows its cells from the file's bytes.
pub struct VoxFile<'a> {
    version: i32,
    models: Vec<VoxModel<'a>>,
    graph: Graph,
    palette: Palette,
}

/// What the format calls a model. Its axes are the file's, with z up.
struct VoxModel<'a> {
    size: IVec3,
    /// The x, y, z and palette index of each cell.
    cells: &'a [[u8; 4]],
    /// The minimum and maximum coordinates of the cells, unless there are none.
    bounds: Option<[IVec3; 2]>,
}

impl<'a> VoxFile<'a> {
    /// Reads every chunk that matters, and skips any other.
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        FILE_BYTES.check(bytes.len())?;
        let rest = bytes.strip_prefix(b"VOX ").ok_or(ModelError::NotA("MagicaVoxel file"))?;
        let mut bytes = Bytes { rest, name: b"header" };
        let version = bytes.int()?;
        if !(150..=200).contains(&version) {
            return Err(ModelError::Version(version));
        }
        let (main, mut chunks) = next_chunk(&mut bytes)?;
        if main.name != b"MAIN" {
            return Err(ModelError::corrupt("it does not start with a MAIN chunk"));
        }

        let mut file = Self {
            version,
            models: Vec::new(),
            graph: Graph::default(),
            palette: Palette::default(),
        };
        let mut size = None;
        while !chunks.rest.is_empty() {
            let (mut chunk, _) = next_chunk(&mut chunks)?;
            match chunk.name {
                b"SIZE" if size.is_some() => break,
                b"SIZE" => size = Some(IVec3::new(chunk.int()?, chunk.int()?, chunk.int()?)),
                b"XYZI" => file.models.push(VoxModel::read(size.take(), &mut chunk)?),
                b"RGBA" => materials::read_colors(&mut chunk, &mut file.palette)?,
                b"MATL" => materials::read_matl(&mut chunk, &mut file.palette)?,
                b"MATT" => materials::read_matt(&mut chunk, &mut file.palette)?,
                b"nTRN" | b"nGRP" | b"nSHP" | b"LAYR" => file.graph.read(&mut chunk)?,
                _ => {}
            }
            MODELS.check(file.models.len())?;
        }
        size.map_or(Ok(file), |_| Err(ModelError::corrupt("a SIZE chunk has no XYZI after it")))
    }

    /// Returns the version in the file's header.
    pub fn version(&self) -> i32 {
        self.version
    }

    /// Returns each model's size, and the x, y, z and palette index of each of its cells.
    pub fn models(&self) -> impl Iterator<Item = (IVec3, &[[u8; 4]])> {
        self.models.iter().map(|model| (model.size, model.cells))
    }
}

/// Reads a chunk, and returns its content and its children, both named by its id.
fn next_chunk<'a>(bytes: &mut Bytes<'a>) -> Result<(Bytes<'a>, Bytes<'a>)> {
    let name = bytes.take(4)?;
    let content = bytes.count()?;
    let children = bytes.count()?;
    let outer = std::mem::replace(&mut bytes.name, name);
    let content = bytes.take(content)?;
    let children = bytes.take(children)?;
    bytes.name = outer;
    Ok((Bytes { rest: content, name }, Bytes { rest: children, name }))
}

impl<'a> VoxModel<'a> {
    fn read(size: Option<IVec3>, chunk: &mut Bytes<'a>) -> Result<Self> {
        let size =
            size.ok_or_else(|| ModelError::corrupt("an XYZI chunk has no SIZE before it"))?;
        // The format stops at 256, but some programs write the size of a whole scene.
        if size.min_element() < 0 || size.max_element() > 4096 {
            return Err(ModelError::corrupt(format_args!("a model's size is {size}")));
        }
        let count = chunk.count()?;
        let cells = chunk.arrays(count)?;
        let mut bounds = min_max(cells);
        if !is_filled(bounds[0].w) {
            let solid =
                cells.iter().filter(|cell| is_filled(cell[3])).map(|&cell| U8Vec4::from(cell));
            bounds = solid.fold(min_max(&[]), |[low, high], cell| [low.min(cell), high.max(cell)]);
        }
        let bounds = is_filled(bounds[1].w).then(|| bounds.map(|end| end.truncate().as_ivec3()));
        if bounds.is_some_and(|[_, high]| high.cmpge(size).any()) {
            return Err(ModelError::corrupt(format_args!(
                "a model has cells outside its size, {size}"
            )));
        }
        Ok(Self { size, cells, bounds })
    }
}

/// Returns the minimum and maximum of each byte. Taking eight cells at a time lets the compiler use
/// SIMD.
fn min_max(cells: &[[u8; 4]]) -> [U8Vec4; 2] {
    let (batches, rest) = cells.as_flattened().as_chunks::<32>();
    let mut lows = [u8::MAX; 32];
    let mut highs = [0; 32];
    for batch in batches {
        for lane in 0..32 {
            lows[lane] = lows[lane].min(batch[lane]);
            highs[lane] = highs[lane].max(batch[lane]);
        }
    }
    let fold = |lanes: &[u8], join: fn(U8Vec4, U8Vec4) -> U8Vec4| {
        let all = lanes.chunks(4).chain(rest.chunks(4)).map(U8Vec4::from_slice);
        all.reduce(join).unwrap_or_default()
    };
    [fold(&lows, U8Vec4::min), fold(&highs, U8Vec4::max)]
}
