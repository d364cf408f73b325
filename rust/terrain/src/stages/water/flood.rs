//! A water stage that fills every hollow below its level, as lava does deep down.

use glam::IVec3;
use quarry_voxel::{CHUNK, CellBox, Chunk, Liquid, ROWS, SIDE};

use super::Pourer;
use crate::overview::OverviewBuilder;
use crate::pipeline::EarlierStages;
use crate::stages::{Context, Role, Step};
use crate::{RecipeError, WaterSettings};

pub struct Flood {
    pourer: Pourer,
    level: i32,
}

impl Flood {
    pub fn new(settings: &WaterSettings, context: &Context) -> Result<Self, RecipeError> {
        Ok(Self { pourer: Pourer::new(settings, context)?, level: settings.level() })
    }
}

impl Step for Flood {
    fn apply(&self, chunk: IVec3, cells: &mut Chunk, _: &EarlierStages) {
        let layers = (self.level - chunk.y * CHUNK).clamp(0, CHUNK) as usize;
        if layers > 0 {
            let mut rows = [0; ROWS];
            (0..layers * SIDE).for_each(|row| rows[row] = self.pourer.open_cells(cells, row));
            cells.pour(Liquid::source(self.pourer.liquid), &rows);
        }
    }

    fn ceiling(&self, _: CellBox, _: &dyn Fn(CellBox) -> i32) -> i32 {
        self.level
    }

    fn extend_overview(&self, builder: &mut OverviewBuilder) {
        builder.flood(self.pourer.liquid, self.level, false);
    }

    fn role(&self) -> Role {
        Role::Shape
    }

    fn pours(&self) -> bool {
        true
    }
}
