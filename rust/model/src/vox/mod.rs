//! MagicaVoxel's `.vox` files: their chunks, and the scene that those describe.
//!
//! A chunk is an id, the lengths of its content and of its children, and then those. All are children of one
//! called `MAIN`.

mod compose;
mod dictionary;
mod graph;
mod materials;

use glam::{IVec3, U8Vec4};

use crate::bytes::Bytes;
use crate::error::Result;
use crate::{Limit, ModelError, Palette};
use graph::Graph;

/// The largest file.
pub const FILE_BYTES: Limit = Limit { most: 1 << 30, of: "bytes" };
const PARTS: Limit = Limit { most: 1 << 18, of: "models" };

/// A file that has been checked, and whose cells are still its own bytes.
pub struct VoxFile<'a> {
    version: i32,
    parts: Vec<Part<'a>>,
    graph: Graph,
    palette: Palette,
}

/// What the format calls a model. Its axes are the file's, with z up.
struct Part<'a> {
    size: IVec3,
    /// The x, y, z and index of each.
    cells: &'a [[u8; 4]],
    /// The least and the most of each coordinate, unless it is empty.
    ends: Option<[IVec3; 2]>,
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
        let (parts, graph, palette) = Default::default();
        let (mut file, mut size) = (Self { version, parts, graph, palette }, None);
        while !chunks.rest.is_empty() {
            let (mut chunk, _) = next_chunk(&mut chunks)?;
            match chunk.name {
                b"SIZE" if size.is_some() => break,
                b"SIZE" => size = Some(IVec3::new(chunk.int()?, chunk.int()?, chunk.int()?)),
                b"XYZI" => file.parts.push(Part::read(size.take(), &mut chunk)?),
                b"RGBA" => materials::read_colors(&mut chunk, &mut file.palette)?,
                b"MATL" => materials::read_matl(&mut chunk, &mut file.palette)?,
                b"MATT" => materials::read_matt(&mut chunk, &mut file.palette)?,
                b"nTRN" | b"nGRP" | b"nSHP" | b"LAYR" => file.graph.read(&mut chunk)?,
                _ => {}
            }
            PARTS.check(file.parts.len())?;
        }
        size.map_or(Ok(file), |_| Err(ModelError::corrupt("a SIZE chunk has no XYZI after it")))
    }

    /// The version in its header.
    pub fn version(&self) -> i32 {
        self.version
    }

    /// Each of its models: the size, and the x, y, z and index of each cell.
    pub fn models(&self) -> impl Iterator<Item = (IVec3, &[[u8; 4]])> {
        self.parts.iter().map(|part| (part.size, part.cells))
    }
}

/// A chunk's content and its children, which are named by its id.
fn next_chunk<'a>(bytes: &mut Bytes<'a>) -> Result<(Bytes<'a>, Bytes<'a>)> {
    let (name, content, children) = (bytes.take(4)?, bytes.count()?, bytes.count()?);
    let outer = std::mem::replace(&mut bytes.name, name);
    let (content, children) = (bytes.take(content)?, bytes.take(children)?);
    bytes.name = outer;
    Ok((Bytes { rest: content, name }, Bytes { rest: children, name }))
}

impl<'a> Part<'a> {
    fn read(size: Option<IVec3>, chunk: &mut Bytes<'a>) -> Result<Self> {
        let size =
            size.ok_or_else(|| ModelError::corrupt("an XYZI chunk has no SIZE before it"))?;
        // The format stops at 256, but some programs write the size of a whole scene.
        if size.min_element() < 0 || size.max_element() > 4096 {
            return Err(ModelError::corrupt(format_args!("a model's size is {size}")));
        }
        let count = chunk.count()?;
        let cells = chunk.arrays(count)?;
        let mut ends = ends_of(cells);
        if ends[0].w == 0 {
            let solid = cells.iter().filter(|cell| cell[3] != 0).map(|&cell| U8Vec4::from(cell));
            ends = solid.fold(ends_of(&[]), |[low, high], cell| [low.min(cell), high.max(cell)]);
        }
        let ends = (ends[1].w > 0).then(|| ends.map(|end| end.truncate().as_ivec3()));
        if ends.is_some_and(|[_, high]| high.cmpge(size).any()) {
            return Err(ModelError::corrupt(format_args!(
                "a model has cells outside its size, {size}"
            )));
        }
        Ok(Self { size, cells, ends })
    }
}

/// The least and the most of each byte. Taking eight cells at a time lets the compiler use SIMD.
fn ends_of(cells: &[[u8; 4]]) -> [U8Vec4; 2] {
    let (batches, rest) = cells.as_flattened().as_chunks::<32>();
    let (mut lows, mut highs) = ([u8::MAX; 32], [0; 32]);
    for batch in batches {
        for lane in 0..32 {
            (lows[lane], highs[lane]) = (lows[lane].min(batch[lane]), highs[lane].max(batch[lane]));
        }
    }
    let fold = |lanes: &[u8], join: fn(U8Vec4, U8Vec4) -> U8Vec4| {
        let all = lanes.chunks(4).chain(rest.chunks(4)).map(U8Vec4::from_slice);
        all.reduce(join).unwrap_or_default()
    };
    [fold(&lows, U8Vec4::min), fold(&highs, U8Vec4::max)]
}
