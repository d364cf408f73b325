//! Ground that averaging loses, such as a pillar or a wall that a player has built of stone.

use glam::IVec3;
use quarry_voxel::{AIR, BlockTable, CHUNK, CellBox, Chunk, Form, SOLID, TypeId};
use rustc_hash::FxHashSet;

use super::MipGrid;

impl MipGrid {
    /// Returns the ground cells of one of its chunks that no solid texel stands for, with their types. The chunk's
    /// first cell is `corner` cells from the octant's, and the cells are counted from there.
    pub fn thin_cells(
        &self,
        corner: IVec3,
        cells: &Chunk,
        table: &BlockTable,
    ) -> Vec<(IVec3, TypeId)> {
        let own = self.texels_of(CellBox::sized(corner, IVec3::splat(CHUNK)));
        let around = |texel| CellBox::sized(texel, IVec3::ONE).grown(1).iter();
        let is_partial = |texel: IVec3| self.get(texel).0 < SOLID && self.get(texel).1 != AIR;
        let is_alone = |texel| is_partial(texel) && around(texel).all(|it| self.get(it).0 < SOLID);
        // What joins those to the ground stays too, or they would float.
        let mut texels = FxHashSet::default();
        for near in own.grown(1).iter().filter(|&it| is_alone(it)).flat_map(around) {
            let mut texel = near;
            while own.contains(texel) && is_partial(texel) && texels.insert(texel) {
                texel.y -= 1;
            }
        }
        let cells_of = |texel| CellBox::sized(texel * self.step() - corner, self.step()).iter();
        let with_type = |cell| (cell, cells.get(cell).type_id());
        let is_ground = |&(_, type_id): &_| type_id != AIR && table.form(type_id) == Form::Ground;
        texels.into_iter().flat_map(cells_of).map(with_type).filter(is_ground).collect()
    }
}
