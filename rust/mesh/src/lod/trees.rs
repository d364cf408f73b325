//! Trees from afar: a box around the leaves over each square of ground, and one for each trunk.

use fearless_simd::{Level, dispatch};
use glam::IVec3;
use quarry_voxel::{AIR, BlockTable, CHUNK, CellBox, LodClass, SIDES, Transparency, TypeId};

use super::buffer::Face;
use super::{CoarseLight, MeshBuffer};
use crate::palette::RowClassifier;
use crate::{PADDED, PaddedTypes, SurfaceKind};

/// Leaves with more than this many layers of air between them get a box each.
const MAX_GAP: i32 = 2;
/// The widest square. A wider one would join the trees of a wood into one slab.
const MAX_SQUARE: i32 = 8;
/// With this many of the widest crowns, a chunk is a wood that hides its trunks, and keeps every other one.
const DENSE_CROWNS: usize = 10;
const UP: usize = 2;
const DOWN: usize = 3;

/// The trees that have been taken out of one chunk.
#[derive(Default)]
pub struct Trees {
    crowns: Vec<Part>,
    /// Any cubes with nothing beside them count as trunks.
    trunks: Vec<Part>,
}

#[derive(Clone, Copy)]
struct Part {
    cells: CellBox,
    type_id: TypeId,
    /// How many cells it has.
    count: u32,
}

impl Trees {
    /// Takes the trees out of a chunk that has no ground, for an octant of some level. `own` is its cells that are in the world.
    pub fn take(
        simd_level: Level,
        cells: &mut PaddedTypes,
        table: &BlockTable,
        own: CellBox,
        level: u8,
    ) -> Self {
        let side = MAX_SQUARE.min(1 << level);
        let mut trees = Self::default();
        // For each square, the crown that leaves may still join.
        let mut growing = vec![None::<Part>; (CHUNK / side).pow(2) as usize];
        dispatch!(simd_level, simd => {
            let mut leaves = RowClassifier::new(simd, |it| table.lod_class(it) == LodClass::Foliage);
            for first in own.rows() {
                let row = &mut cells.ids[first.y as usize + 1][first.z as usize + 1];
                let mut bits = leaves.members(*row[1..].first_chunk().expect("a padded row is longer")) & own.x_bits();
                while bits != 0 {
                    let square = bits.trailing_zeros() as i32 / side;
                    let members = bits & ((1 << side) - 1) << (square * side);
                    bits &= !members;
                    let [from, to] = [members.trailing_zeros(), members.ilog2()].map(|x| first.with_x(x as i32));
                    let part = Part { cells: CellBox::new(from, to + 1), type_id: row[from.x as usize + 1], count: members.count_ones() };
                    trees.crowns.extend(part.join(&mut growing[(first.z / side * (CHUNK / side) + square) as usize]));
                }
            }
        });
        trees.crowns.extend(growing.into_iter().flatten());
        trees.crowns.retain(|it| 4 * it.count >= (side * side) as u32);
        cells.take_out(simd_level, LodClass::Foliage, table);
        trees.take_trunks(cells, table, own);
        if side == MAX_SQUARE && trees.crowns.len() >= DENSE_CROWNS {
            let mut is_kept = false;
            let is_trunk =
                |it: &Part| trees.crowns.iter().any(|crown| crown.cells.contains(it.cells.max - 1));
            trees.trunks.retain(|it| {
                is_kept ^= is_trunk(it);
                is_kept || !is_trunk(it)
            });
        }
        trees
    }

    fn take_trunks(&mut self, cells: &mut PaddedTypes, table: &BlockTable, own: CellBox) {
        for first in own.rows() {
            let [y, z] = [first.y as usize + 1, first.z as usize + 1];
            if cells.ids[y][z] == [AIR; PADDED] {
                continue;
            }
            for x in own.min.x as usize + 1..=own.max.x as usize {
                let layer = &mut cells.ids[y];
                let type_id = layer[z][x];
                let is_alone = || {
                    [layer[z][x - 1], layer[z][x + 1], layer[z - 1][x], layer[z + 1][x]] == [AIR; 4]
                };
                if type_id == AIR || !is_alone() || !table.hides_face(type_id, AIR) {
                    continue;
                }
                layer[z][x] = AIR;
                let cell = first.with_x(x as i32 - 1);
                let is_under =
                    |it: &&mut Part| it.cells.contains(cell - IVec3::Y) && it.type_id == type_id;
                match self.trunks.iter_mut().rfind(is_under) {
                    Some(trunk) => trunk.cells.max.y += 1,
                    None => self.trunks.push(Part {
                        cells: CellBox::sized(cell, IVec3::ONE),
                        type_id,
                        count: 1,
                    }),
                }
            }
        }
    }

    /// Adds the faces that can be seen to a mesh, in which the chunk starts at `corner`.
    pub fn add_to(&self, mesh: &mut MeshBuffer, corner: IVec3, light: Option<&CoarseLight>) {
        let parts = self.crowns.iter().map(|it| (it, Transparency::Cutout));
        for (part, transparency) in
            parts.chain(self.trunks.iter().map(|it| (it, Transparency::Opaque)))
        {
            let is_trunk = transparency == Transparency::Opaque;
            for side in (0..SIDES.len()).filter(|&side| side != DOWN) {
                let Some(cells) = self.exposed(part.cells, side, is_trunk) else { continue };
                let front = (cells.min + cells.max - 1) / 2 + (cells.size() + 1) / 2 * SIDES[side];
                let face = Face {
                    corners: [cells.min, cells.max].map(|it| (it + corner).as_vec3()),
                    side,
                    type_id: part.type_id,
                    // Leaves shade those under them.
                    occlusion: if side == UP { [255; 2] } else { [130, 245] },
                    light: light.map(|it| it.near(front)),
                };
                mesh.surface(SurfaceKind::Cubes(transparency), light.is_some()).face(face);
            }
        }
    }

    /// Returns a box without the layers at its ends in which crowns hide one of its sides, unless that is all of them.
    fn exposed(&self, mut cells: CellBox, side: usize, is_trunk: bool) -> Option<CellBox> {
        let step = SIDES[side];
        let beyond = CellBox::new(
            IVec3::select(step.cmpgt(IVec3::ZERO), cells.max, cells.min + step),
            IVec3::select(step.cmplt(IVec3::ZERO), cells.min, cells.max + step),
        );
        // A gap of a cell at the end of a side is too small to see.
        let slack = IVec3::from(step.cmpeq(IVec3::ZERO)).with_y(0) * i32::from(!is_trunk);
        for other in
            self.crowns.iter().map(|it| CellBox::new(it.cells.min - slack, it.cells.max + slack))
        {
            let shared = other.intersection(beyond);
            if shared.is_empty() || shared.size().with_y(0) != beyond.size().with_y(0) {
                continue;
            } else if side == UP {
                return None;
            } else if other.min.y <= cells.min.y {
                cells.min.y = cells.min.y.max(other.max.y);
            } else if other.max.y >= cells.max.y {
                cells.max.y = cells.max.y.min(other.min.y);
            }
        }
        (!cells.is_empty()).then_some(cells)
    }
}

impl Part {
    /// Joins the leaves of a row to a growing crown. If that ends well below them, they start another, and it is returned.
    #[inline(always)]
    fn join(self, growing: &mut Option<Self>) -> Option<Self> {
        let Some(crown) =
            growing.as_mut().filter(|it| it.cells.max.y + MAX_GAP >= self.cells.min.y)
        else {
            return growing.replace(self);
        };
        *crown = Self {
            cells: crown.cells.union(self.cells),
            type_id: self.type_id,
            count: crown.count + self.count,
        };
        None
    }
}
