//! Building the meshes and collision boxes for the body that stands in for a piece.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::IVec3;
use quarry_mesh::Neighborhood;
use quarry_voxel::{
    AIR, Bits, BlockTable, CHUNK, Cell, CellBox, CellSet, Chunk, Placed, ROWS, SHAPE_STEPS, SIDE,
    SOLID, Style, TypeId, chunk_of, join_boxes,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::check::MapSnapshot;
use crate::geometry::{Debris, Layers, MeshOptions, Staged, WorkerScratch};
use crate::map::{ChunkSnapshot, ChunkSource, Map, SharedChunk};

/// The most boxes that a body gets.
const MAX_BOXES: usize = 192;

/// Builds the debris of a piece, which looks as the piece did in the world.
pub fn build<M: Staged>(cells: &CellSet, snapshot: &mut MapSnapshot) -> Debris<M> {
    // Smooth ground also takes its shape from the air around it.
    let reach = if snapshot.style == Style::Smooth { 2 } else { 0 };
    let no_cells = Bits::default();
    let isolated = |at: IVec3| {
        let bits = cells.get(&at.to_array()).unwrap_or(&no_cells);
        Some((at, isolate(snapshot.get(at)?.cells(), bits)))
    };
    let chunks = chunks_within(cells, reach).filter_map(isolated).collect();
    build_isolated(cells, chunks, &snapshot.source, snapshot.style)
}

impl<M: Staged> Debris<M> {
    /// Builds a piece again from its [`Self::chunks`], as a client does. Returns it with its number of cells of each type.
    pub fn from_chunks(chunks: Vec<(IVec3, Chunk)>, map: &Map) -> (Self, BTreeMap<TypeId, u64>) {
        let mut counts = BTreeMap::new();
        let mut cells = CellSet::new();
        for (at, chunk) in &chunks {
            for row in 0..ROWS {
                let solid = chunk.matching(row, |it| it != AIR);
                if solid != 0 {
                    cells.entry(at.to_array()).or_default().0[row] = solid;
                    chunk
                        .types(row)
                        .into_iter()
                        .filter(|&it| it != AIR)
                        .for_each(|it| *counts.entry(it).or_default() += 1);
                }
            }
        }
        (build_isolated(&cells, chunks, map.source(), map.style()), counts)
    }
}

/// Returns the box around a piece's cells in each chunk.
fn parts(cells: &CellSet) -> impl Iterator<Item = CellBox> {
    cells.iter().map(|(&at, bits)| bits.bounds(IVec3::from(at) * CHUNK))
}

/// Returns the chunks within some cells of a piece, in order.
fn chunks_within(cells: &CellSet, reach: i32) -> impl Iterator<Item = IVec3> + use<> {
    let chunks = parts(cells).flat_map(|it| it.grown(reach).chunks().iter());
    BTreeSet::from_iter(chunks.map(<[i32; 3]>::from)).into_iter().map(IVec3::from)
}

fn build_isolated<M: Staged>(
    cells: &CellSet,
    chunks: Vec<(IVec3, Chunk)>,
    source: &Arc<ChunkSource>,
    style: Style,
) -> Debris<M> {
    let shared =
        |(at, chunk): &(IVec3, Chunk)| (*at, SharedChunk::with_cells(source, *at, chunk.clone()));
    let isolated = FxHashMap::from_iter(chunks.iter().map(shared));
    let mut boxes = Vec::new();
    for (at, chunk) in &chunks {
        let solid =
            cells.get(&at.to_array()).map(|bits| collidable(chunk, bits, &source.blocks, style));
        boxes.extend(solid.into_iter().flat_map(|it| it.into_boxes(at * CHUNK)));
    }
    let mut meshes = Vec::new();
    for at in chunks_within(cells, i32::from(style == Style::Smooth)) {
        let empty = |at| SharedChunk::with_cells(source, at, Chunk::filled(Cell::EMPTY));
        let chunk = |at| isolated.get(&at).cloned().unwrap_or_else(|| empty(at));
        let around = ChunkSnapshot(Neighborhood::coordinates(at).map(chunk));
        // Debris has faces on every side, even where it touched the world's edge.
        let world = CellBox::of_chunk(at).grown(CHUNK);
        let options = MeshOptions { style, layers: Layers::ALL, world, extras: Default::default() };
        WorkerScratch::with(|scratch| {
            let drawn = scratch
                .mesh(&around, options, None)
                .views
                .into_iter()
                .filter(|mesh| !mesh.is_empty());
            meshes.extend(drawn.map(|mesh| (at * CHUNK, M::stage(mesh))));
        });
    }
    join_boxes(&mut boxes, [0, 2, 1]);
    let bounds = parts(cells).fold(CellBox::EMPTY, CellBox::union);
    let block = |cell: IVec3| {
        let block = isolated.get(&chunk_of(cell)).map(|chunk| chunk.cells().placed(cell));
        block.filter(|it| style.is_cube(source.blocks.form(it.type_id))).unwrap_or_default()
    };
    let shape_boxes = limit_boxes(shape_boxes(cells, bounds.min, &source.blocks, block));
    Debris { bounds, meshes, boxes: limit_boxes(boxes), shape_boxes, chunks }
}

/// Returns the collision boxes of the blocks with models among some cells, in steps from `origin`.
fn shape_boxes(
    cells: &CellSet,
    origin: IVec3,
    blocks: &BlockTable,
    block_at: impl Fn(IVec3) -> Placed,
) -> Vec<CellBox> {
    let chunks = cells.iter().filter(|_| blocks.has_special_colliders());
    let mut boxes = Vec::new();
    for cell in
        chunks.flat_map(|(&at, bits)| bits.runs(IVec3::from(at) * CHUNK)).flat_map(CellBox::iter)
    {
        let block = block_at(cell);
        let model = blocks.model(block, |step| block_at(cell + step));
        if let Some(model) = model.filter(|_| blocks.collides(block.type_id)) {
            boxes.extend(model.boxes.iter().map(|it| it.seen_from((origin - cell) * SHAPE_STEPS)));
        }
    }
    join_boxes(&mut boxes, [0, 2, 1]);
    boxes
}

/// Returns a copy of a chunk with no solid cells but these.
fn isolate(chunk: &Chunk, bits: &Bits) -> Chunk {
    let mut isolated = Chunk::from_rows(|row| {
        let mut densities = chunk.densities(row);
        let mut types = chunk.types(row);
        for x in 0..SIDE {
            let is_other_solid = densities[x] >= SOLID && bits.0[row] >> x & 1 == 0;
            densities[x] = if is_other_solid { 0 } else { densities[x] };
            types[x] = if is_other_solid { AIR } else { types[x] };
        }
        (densities, types)
    });
    isolated.keep_orientations_of(chunk);
    isolated
}

/// Returns which of some cells of a chunk collide whole.
fn collidable(chunk: &Chunk, bits: &Bits, blocks: &BlockTable, style: Style) -> Bits {
    let mut collidable = Bits::default();
    for run in bits.runs(IVec3::ZERO) {
        run.each(|cell| {
            let type_id = chunk.get(cell).type_id();
            let has_model = blocks.has_model(type_id) && style.is_cube(blocks.form(type_id));
            if blocks.collides(type_id) && !has_model {
                collidable.insert(cell);
            }
        });
    }
    collidable
}

/// Keeps up to [`MAX_BOXES`]: the largest in each cell of a coarse grid, so that no part of the piece
/// goes without, and then the largest others.
fn limit_boxes(mut boxes: Vec<CellBox>) -> Vec<CellBox> {
    if boxes.len() <= MAX_BOXES {
        return boxes;
    }
    boxes.sort_by_key(|it| Reverse(it.volume()));
    let mut side = 2;
    loop {
        let mut taken = FxHashSet::default();
        let is_first =
            |it: &CellBox| taken.insert(((it.min + it.max) / 2).div_euclid(IVec3::splat(side)));
        let (firsts, others): (Vec<_>, Vec<_>) = boxes.iter().copied().partition(is_first);
        if firsts.len() <= MAX_BOXES * 2 / 3 {
            return firsts.into_iter().chain(others).take(MAX_BOXES).collect();
        }
        side += 1 + side / 4;
    }
}
