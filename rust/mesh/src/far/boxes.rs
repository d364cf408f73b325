//! Meshing a tile's proxy boxes, as cuboids.

use std::ops::Range;

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_voxel::{CellBox, TypeId};

use super::Cover;
use super::buffer::FarMesh;
use super::ground::{CORNERS, OUTWARDS, TileMesher, outside};
use super::tile::{FINEST, ProxyBox, TEXELS};

/// The cuboid that is drawn for a proxy box.
struct Cuboid {
    /// The cuboid's cells, relative to the tile's corner.
    cells: CellBox,
    type_id: TypeId,
    /// Whether the top could be seen, and whether the underside could.
    ends: [bool; 2],
    /// How many cells it has, if it is a crown that has lost its trunk to downsampling.
    loose_leaves: Option<u32>,
}

/// The light on the stem that stands in for such a trunk, out of 255.
const STEM_LIGHT: u32 = 40;

/// Returns whether something is too small to see at the distance of a texel's side, given its size and how many
/// cells it has. That is about a tenth of the side to a pixel.
pub fn is_speck(size: IVec3, volume: u32, side: i32) -> bool {
    let area = (size.y * size.xz().max_element()).min(volume as i32);
    36 * i64::from(area) < i64::from(side * side) && 2 * size.y < side
}

impl TileMesher<'_> {
    /// Adds the uncovered part of every proxy box.
    pub fn add_boxes(&self, mesh: &mut FarMesh) {
        // The cuboids of all texels, and each texel's range of them.
        let mut cuboids = Vec::new();
        let mut runs = vec![0..0; (TEXELS * TEXELS) as usize];
        let index = |texel: IVec2| (texel.y * TEXELS + texel.x) as usize;
        let texels = self.world_texels().filter(|&texel| !self.tile.get(texel).boxes.is_empty());
        let is_open = |cover| cover != Cover::Finer && cover != Cover::ALL;
        let texels = Vec::from_iter(texels.filter(|&texel| is_open(self.cover(texel))));
        for &texel in &texels {
            let first = cuboids.len();
            cuboids.extend(
                self.tile.get(texel).boxes.iter().filter_map(|proxy| self.cuboid(texel, proxy)),
            );
            runs[index(texel)] = first..cuboids.len();
        }
        for texel in texels {
            let beside = OUTWARDS.map(|out| {
                let is_alike =
                    self.has(texel + out) && self.cover(texel + out) == self.cover(texel);
                if is_alike { &cuboids[runs[index(texel + out)].clone()] } else { &[] }
            });
            for cuboid in &cuboids[runs[index(texel)].clone()] {
                let Cuboid { cells, type_id, ends: [has_top, has_underside], .. } = *cuboid;
                if self.cover(texel) == Cover::NONE {
                    self.add_stem(mesh, texel, cuboid, beside);
                }
                for part in
                    outside(cells.min.y..cells.max.y, self.cover(texel).heights().iter().cloned())
                {
                    let sides = [0, 1, 2, 3]
                        .map(|at| exposed(cells, part.clone(), OUTWARDS[at], beside[at]));
                    let ends = [
                        has_top || part.end < cells.max.y,
                        has_underside || part.start > cells.min.y,
                    ];
                    let corners = [cells.min.with_y(part.start), cells.max.with_y(part.end)];
                    mesh.cuboid(
                        corners.map(|it| self.clamped(it.xz().as_vec2(), it.y as f32)),
                        (type_id, 255),
                        ends,
                        sides,
                    );
                }
            }
        }
    }

    /// Stands a crown on a stem, unless it hangs on a larger one beside it.
    fn add_stem(&self, mesh: &mut FarMesh, texel: IVec2, crown: &Cuboid, beside: [&[Cuboid]; 4]) {
        let holds = |it: &Cuboid| {
            it.loose_leaves > crown.loose_leaves
                && !it.cells.intersection(crown.cells.grown(1)).is_empty()
        };
        let foot = self.foot(texel);
        if crown.loose_leaves.is_some()
            && foot < crown.cells.min.y
            && !beside.into_iter().flatten().any(holds)
        {
            let middle = (crown.cells.min + crown.cells.max).xz().as_vec2() / 2.0;
            let corners = [
                self.clamped(middle - 0.6, foot as f32),
                self.clamped(middle + 0.6, crown.cells.min.y as f32),
            ];
            mesh.cuboid(
                corners,
                (crown.type_id, STEM_LIGHT),
                [false; 2],
                std::array::from_fn(|_| foot..crown.cells.min.y),
            );
        }
    }

    /// Returns a height that is under all of a texel's ground.
    fn foot(&self, texel: IVec2) -> i32 {
        CORNERS.iter().fold(f32::MAX, |low, &it| low.min(self.height(texel + it))).floor() as i32
    }

    /// Returns the cuboid for a proxy box, unless that is too small to see. Anything but a tree is
    /// at least half a texel thick, which is a pixel or two at the distance of its level.
    fn cuboid(&self, at: IVec2, proxy: &ProxyBox) -> Option<Cuboid> {
        let texel = self.tile.get(at);
        let side = 1 << self.tile.level;
        let own = proxy.cells.size();
        let first = IVec3::new(at.x, 0, at.y) * side;
        let ground = i32::from(texel.tops[1]) + 1;
        if texel.is_crown(proxy) {
            let cells = CellBox { min: first + proxy.cells.min, max: first + proxy.cells.max };
            let is_speck = proxy.volume < (side * side / 3) as u32;
            return (!is_speck).then_some(Cuboid {
                cells,
                type_id: proxy.type_id,
                ends: [true, false],
                loose_leaves: (self.tile.level > FINEST).then_some(proxy.volume),
            });
        } else if is_speck(own, proxy.volume, side) {
            return None;
        }
        let size = own.max(IVec3::splat(side / 2));
        let min = (proxy.cells.min - (size - own) / 2).min(side - size).max(IVec3::ZERO);
        let mut cells = CellBox::sized(first + min.with_y(proxy.cells.max.y - size.y), size);
        let stands = proxy.cells.min.y <= ground;
        if stands {
            cells.min.y = cells.min.y.min(self.foot(at));
        }
        Some(Cuboid {
            cells,
            type_id: proxy.type_id,
            ends: [!texel.is_trunk(proxy), !stands],
            loose_leaves: None,
        })
    }
}

/// Returns the heights of one side of a cuboid, without an end that one of `others` hides.
#[inline]
fn exposed(cells: CellBox, mut heights: Range<i32>, out: IVec2, others: &[Cuboid]) -> Range<i32> {
    let own_from = cells.min.xz();
    let own_to = cells.max.xz();
    // The cells just beyond that side.
    let from = IVec2::select(out.cmpgt(IVec2::ZERO), own_to, own_from + out);
    let to = IVec2::select(out.cmplt(IVec2::ZERO), own_from, own_to + out);
    for Cuboid { cells: other, .. } in others {
        if (from.cmpge(other.min.xz()) & to.cmple(other.max.xz())).all() {
            if other.min.y <= heights.start {
                heights.start = heights.start.max(other.max.y);
            } else if other.max.y >= heights.end {
                heights.end = heights.end.min(other.min.y);
            }
        }
    }
    heights
}
