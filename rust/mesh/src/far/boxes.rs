//! A tile's lumps, as boxes.

use std::ops::Range;

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_voxel::{CellBox, TypeId};

use super::Cover;
use super::buffer::FarMesh;
use super::ground::{CORNERS, OUTWARDS, Site, outside};
use super::tile::{FINEST, Lump, PLOTS};

/// What is drawn for a lump.
struct Block {
    /// From the tile's corner.
    cells: CellBox,
    type_id: TypeId,
    /// Whether its top could be seen, and its underside.
    ends: [bool; 2],
}

impl Site<'_> {
    pub fn add_boxes(&self, mesh: &mut FarMesh) {
        // Those of all plots, and where each plot's are.
        let (mut blocks, mut runs) = (Vec::new(), vec![0..0; (PLOTS * PLOTS) as usize]);
        let place = |plot: IVec2| (plot.y * PLOTS + plot.x) as usize;
        let plots = self.each_plot().filter(|&plot| !self.tile.get(plot).lumps.is_empty());
        let is_open = |cover| cover != Cover::Finer && cover != Cover::ALL;
        let plots = Vec::from_iter(plots.filter(|&plot| is_open(self.cover(plot))));
        for &plot in &plots {
            let first = blocks.len();
            blocks
                .extend(self.tile.get(plot).lumps.iter().filter_map(|lump| self.block(plot, lump)));
            runs[place(plot)] = first..blocks.len();
        }
        for plot in plots {
            let beside = OUTWARDS.map(|out| {
                let is_alike = self.has(plot + out) && self.cover(plot + out) == self.cover(plot);
                if is_alike { &blocks[runs[place(plot + out)].clone()] } else { &[] }
            });
            for block in &blocks[runs[place(plot)].clone()] {
                let Block { cells, type_id, ends: [has_top, has_underside] } = *block;
                for part in
                    outside(cells.min.y..cells.max.y, self.cover(plot).heights().iter().cloned())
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

    /// Anything but a tree is at least half a plot thick, which is a pixel or two at the distance of its level.
    fn block(&self, at: IVec2, lump: &Lump) -> Option<Block> {
        let (plot, side, own) = (self.tile.get(at), 1 << self.tile.level, lump.cells.size());
        let (first, ground) = (IVec3::new(at.x, 0, at.y) * side, i32::from(plot.tops[1]) + 1);
        if plot.is_crown(lump) {
            let mut cells = CellBox { min: first + lump.cells.min, max: first + lump.cells.max };
            // Past the first level it has no trunk to stand on.
            let sag = if self.tile.level > FINEST { (cells.min.y - ground).max(0) / 2 } else { 0 };
            cells.min.y -= sag;
            let is_speck = lump.volume < (side * side / 3) as u32;
            return (!is_speck).then_some(Block {
                cells,
                type_id: lump.type_id,
                ends: [true, false],
            });
        }
        let size = own.max(IVec3::splat(side / 2));
        let min = (lump.cells.min - (size - own) / 2).min(side - size).max(IVec3::ZERO);
        let mut cells = CellBox::sized(first + min.with_y(lump.cells.max.y - size.y), size);
        let stands = lump.cells.min.y <= ground;
        if stands {
            let foot = CORNERS.iter().fold(f32::MAX, |low, &it| low.min(self.height(at + it)));
            cells.min.y = cells.min.y.min(foot.floor() as i32);
        }
        Some(Block { cells, type_id: lump.type_id, ends: [!plot.is_trunk(lump), !stands] })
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
