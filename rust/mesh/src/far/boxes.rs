//! A tile's boxes, as boxes.

use std::ops::Range;

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_voxel::{CellBox, TypeId};

use super::Cover;
use super::buffer::FarMesh;
use super::ground::{CORNERS, OUTWARDS, Site, outside};
use super::tile::{FINEST, ProxyBox, TEXELS};

/// What is drawn for a proxy.
struct Block {
    /// From the tile's corner.
    cells: CellBox,
    type_id: TypeId,
    /// Whether its top could be seen, and its underside.
    ends: [bool; 2],
}

impl Site<'_> {
    pub fn add_boxes(&self, mesh: &mut FarMesh) {
        // Those of all texels, and where each texel's are.
        let (mut blocks, mut runs) = (Vec::new(), vec![0..0; (TEXELS * TEXELS) as usize]);
        let place = |texel: IVec2| (texel.y * TEXELS + texel.x) as usize;
        let texels = self.each_plot().filter(|&texel| !self.tile.get(texel).boxes.is_empty());
        let is_open = |cover| cover != Cover::Finer && cover != Cover::ALL;
        let texels = Vec::from_iter(texels.filter(|&texel| is_open(self.cover(texel))));
        for &texel in &texels {
            let first = blocks.len();
            blocks.extend(
                self.tile.get(texel).boxes.iter().filter_map(|proxy| self.block(texel, proxy)),
            );
            runs[place(texel)] = first..blocks.len();
        }
        for texel in texels {
            let beside = OUTWARDS.map(|out| {
                let is_alike =
                    self.has(texel + out) && self.cover(texel + out) == self.cover(texel);
                if is_alike { &blocks[runs[place(texel + out)].clone()] } else { &[] }
            });
            for block in &blocks[runs[place(texel)].clone()] {
                let Block { cells, type_id, ends: [has_top, has_underside] } = *block;
                for part in
                    outside(cells.min.y..cells.max.y, self.cover(texel).heights().iter().cloned())
                {
                    let sides =
                        [0, 1, 2, 3].map(|at| bare(cells, part.clone(), OUTWARDS[at], beside[at]));
                    let ends = [
                        has_top || part.end < cells.max.y,
                        has_underside || part.start > cells.min.y,
                    ];
                    let corners = [cells.min.with_y(part.start), cells.max.with_y(part.end)];
                    mesh.cuboid(
                        corners.map(|it| self.place(it.xz().as_vec2(), it.y as f32)),
                        type_id,
                        ends,
                        sides,
                    );
                }
            }
        }
    }

    /// Anything but a tree is at least half a texel thick, which is a pixel or two at the distance of its level.
    fn block(&self, at: IVec2, proxy: &ProxyBox) -> Option<Block> {
        let (texel, side, own) = (self.tile.get(at), 1 << self.tile.level, proxy.cells.size());
        let (first, ground) = (IVec3::new(at.x, 0, at.y) * side, i32::from(texel.tops[1]) + 1);
        if texel.is_crown(proxy) {
            let mut cells = CellBox { min: first + proxy.cells.min, max: first + proxy.cells.max };
            // Past the first level it has no trunk to stand on.
            let sag = if self.tile.level > FINEST { (cells.min.y - ground).max(0) / 2 } else { 0 };
            cells.min.y -= sag;
            let is_speck = proxy.volume < (side * side / 3) as u32;
            return (!is_speck).then_some(Block {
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
        Some(Block { cells, type_id: proxy.type_id, ends: [!texel.is_trunk(proxy), !stands] })
    }
}

/// The heights of one side of a box, less an end that one of some others hides.
#[inline]
fn bare(cells: CellBox, mut heights: Range<i32>, out: IVec2, others: &[Block]) -> Range<i32> {
    let (own_from, own_to) = (cells.min.xz(), cells.max.xz());
    // The cells just beyond that side.
    let from = IVec2::select(out.cmpgt(IVec2::ZERO), own_to, own_from + out);
    let to = IVec2::select(out.cmplt(IVec2::ZERO), own_from, own_to + out);
    for Block { cells: other, .. } in others {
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
