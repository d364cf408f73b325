//! A tile's liquids: a level quad over each run of texels that have the same surface.

use glam::{IVec2, Vec3};
use quarry_liquid::source_height;
use quarry_voxel::BlockTable;

use super::Cover;
use super::ground::{CORNERS, TileMesher};
use super::tile::{LiquidSurface, TEXELS};
use crate::liquid::{LiquidMesh, Vertex};

impl TileMesher<'_> {
    /// Adds the surfaces that no near chunk or finer tile draws.
    pub fn add_liquids(&self, blocks: &BlockTable, mesh: &mut LiquidMesh) {
        let drawn = |texel: IVec2| {
            let is_uncovered = |it: &LiquidSurface| matches!(self.cover(texel), Cover::Near(near) if !near.iter().any(|heights| heights.contains(&it.y.into())));
            self.tile.get(texel).liquid.filter(|it| self.has(texel) && is_uncovered(it))
        };
        let side = (1 << self.tile.level) as f32;
        let height = source_height(self.setting.is_smooth);
        for z in 0..TEXELS {
            let mut x = 0;
            let row: [_; TEXELS as usize] = std::array::from_fn(|x| drawn(IVec2::new(x as i32, z)));
            for run in row.chunk_by(PartialEq::eq) {
                let size = IVec2::new(run.len() as i32, 1);
                if let Some(LiquidSurface { type_id, y }) = run[0] {
                    let point = |step: IVec2| (IVec2::new(x, z) + step * size).as_vec2() * side;
                    let vertex =
                        |step| -> Vec3 { self.clamped(point(step), f32::from(y) + height) };
                    mesh.quad(
                        type_id,
                        blocks,
                        None,
                        CORNERS.map(|step| Vertex::still(vertex(step))),
                    );
                }
                x += size.x;
            }
        }
    }
}
