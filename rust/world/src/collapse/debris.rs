//! What a body needs to stand in for a piece: its meshes, and its boxes.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use glam::IVec3;
use quarry_mesh::{Neighborhood, Stride};
use quarry_voxel::{AIR, Bits, CHUNK, Cell, CellBox, Chunk, SIDE, join_boxes};
use rustc_hash::{FxHashMap, FxHashSet};

use super::check::{CellSet, Snapshot};
use crate::bench::Bench;
use crate::shared_chunk::SharedChunk;
use crate::style::Layers;
use crate::{Staged, Style};

/// The most boxes that a body gets.
const MAX_BOXES: usize = 192;

/// A piece as it looked in the world, measured in the world's cells.
pub struct Debris<M> {
    /// The box around it.
    pub bounds: CellBox,
    /// Each with the corner that it is measured from.
    pub meshes: Vec<(IVec3, M)>,
    /// These lie within its collidable cells, and fill them unless that would take too many.
    pub boxes: Vec<CellBox>,
}

impl<M: Staged> Debris<M> {
    pub(super) fn of(
        cells: &CellSet,
        snapshot: &mut Snapshot,
        style: Style,
        bench: &mut Bench,
    ) -> Self {
        let (source, nothing) = (snapshot.source.clone(), Bits::default());
        let parts =
            Vec::from_iter(cells.iter().map(|(&at, bits)| bits.bounds(IVec3::from(at) * CHUNK)));
        let chunks_within = |reach| {
            BTreeSet::from_iter(
                parts.iter().flat_map(|it| it.grown(reach).chunks().iter()).map(<[i32; 3]>::from),
            )
        };
        // Smooth ground also takes its shape from the air around it.
        let (mut alone, mut boxes) = (FxHashMap::default(), Vec::new());
        for key in chunks_within(if style == Style::Smooth { 2 } else { 0 }) {
            let (at, bits) = (IVec3::from(key), cells.get(&key).unwrap_or(&nothing));
            let Some(chunk) = snapshot.get(at).map(SharedChunk::cells) else { continue };
            alone.insert(at, SharedChunk::holding(&source, at, only(chunk, bits)));
            let mut firm = Bits::default();
            let is_firm =
                |id| source.generator.catalog().get(id).is_some_and(|info| info.collidable);
            bits.runs(IVec3::ZERO).for_each(|run| {
                run.each(|cell| {
                    if is_firm(chunk.get(cell).type_id()) {
                        firm.insert(cell);
                    }
                })
            });
            boxes.extend(firm.into_boxes(at * CHUNK));
        }
        let mut meshes = Vec::new();
        for at in chunks_within(i32::from(style == Style::Smooth)).into_iter().map(IVec3::from) {
            let empty = |at| SharedChunk::holding(&source, at, Chunk::filled(Cell::EMPTY));
            let around = Neighborhood::coordinates(at)
                .map(|at| alone.get(&at).cloned().unwrap_or_else(|| empty(at)));
            bench.mesh_within(
                CellBox::of_chunk(at).grown(CHUNK),
                &around,
                (style, Stride::One),
                Layers::BOTH,
            );
            let drawn = bench.meshes().into_iter().filter(|mesh| !mesh.is_empty());
            meshes.extend(drawn.map(|mesh| (at * CHUNK, M::stage(mesh))));
        }
        join_boxes(&mut boxes, [0, 2, 1]);
        let bounds = parts.into_iter().fold(CellBox::EMPTY, CellBox::union);
        Self { bounds, meshes, boxes: fewest(boxes) }
    }
}

/// A chunk with no solid cells but these.
fn only(chunk: &Chunk, bits: &Bits) -> Chunk {
    Chunk::from_rows(|row| {
        let (mut densities, mut types) = (chunk.densities(row), chunk.types(row));
        for x in 0..SIDE {
            let is_other = types[x] != AIR && bits.0[row] >> x & 1 == 0;
            (densities[x], types[x]) = if is_other { (0, AIR) } else { (densities[x], types[x]) };
        }
        (densities, types)
    })
}

/// Up to [`MAX_BOXES`]: the largest in each square of a grid, so that no part goes without, and then the largest others.
fn fewest(mut boxes: Vec<CellBox>) -> Vec<CellBox> {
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
