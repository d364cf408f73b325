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
                let Cuboid { cells, type_id, ends: [has_top, has_underside] } = *cuboid;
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
                        type_id,
                        ends,
                        sides,
                    );
                }
            }
        }
    }

    /// Returns the cuboid for a proxy box, unless that is a tree too small to see. Anything but a tree is
    /// at least half a texel thick, which is a pixel or two at the distance of its level.
    fn cuboid(&self, at: IVec2, proxy: &ProxyBox) -> Option<Cuboid> {
        let texel = self.tile.get(at);
        let side = 1 << self.tile.level;
        let own = proxy.cells.size();
        let first = IVec3::new(at.x, 0, at.y) * side;
        let ground = i32::from(texel.tops[1]) + 1;
        if texel.is_crown(proxy) {
            let mut cells = CellBox { min: first + proxy.cells.min, max: first + proxy.cells.max };
            // Past the finest level a crown has no trunk to stand on.
            let sag = if self.tile.level > FINEST { (cells.min.y - ground).max(0) / 2 } else { 0 };
            cells.min.y -= sag;
            let is_speck = proxy.volume < (side * side / 3) as u32;
            return (!is_speck).then_some(Cuboid {
                cells,
                type_id: proxy.type_id,
                ends: [true, false],
            });
        }
        let size = own.max(IVec3::splat(side / 2));
        let min = (proxy.cells.min - (size - own) / 2).min(side - size).max(IVec3::ZERO);
        let mut cells = CellBox::sized(first + min.with_y(proxy.cells.max.y - size.y), size);
        let stands = proxy.cells.min.y <= ground;
        if stands {
            let foot = CORNERS.iter().fold(f32::MAX, |low, &it| low.min(self.height(at + it)));
            cells.min.y = cells.min.y.min(foot.floor() as i32);
        }
        Some(Cuboid { cells, type_id: proxy.type_id, ends: [!texel.is_trunk(proxy), !stands] })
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
