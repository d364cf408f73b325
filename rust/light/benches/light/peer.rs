//! `voxel-light` on the benchmark's cells.
//!
//! Its model is simpler: leaves do not end direct sky light, and that never spreads downwards. So its
//! levels are not compared. It gets only the chunk's own cells, in an array, with the sky over all of its top.

use glam::IVec3;
use quarry_voxel::{CHUNK, CellBox, Transparency, cell_in_chunk, index_in_chunk};
use voxel_light::colored::{ColoredVoxelAccess, ColoredVoxelInfo, propagate_colored};
use voxel_light::sky::{SkyAccess, propagate_sky_area};
use voxel_light::{VoxelAccess, VoxelInfo};

use crate::sites::Landscape;
use crate::{Work, timed};

struct Cells(Vec<ColoredVoxelInfo>);

impl ColoredVoxelAccess for Cells {
    fn get_colored_voxel(&self, x: i32, y: i32, z: i32) -> Option<ColoredVoxelInfo> {
        let cell = IVec3::new(x, y, z);
        CellBox::of_chunk(IVec3::ZERO).contains(cell).then(|| self.0[index_in_chunk(cell)])
    }
}

impl VoxelAccess for Cells {
    fn get_voxel(&self, x: i32, y: i32, z: i32) -> Option<VoxelInfo> {
        let cell = self.get_colored_voxel(x, y, z)?;
        Some(VoxelInfo { transparent: cell.transparent, block_light: 0, emission: 0 })
    }
}

impl SkyAccess for Cells {
    fn sky_height(&self) -> i32 {
        CHUNK - 1
    }

    fn ground_height(&self) -> i32 {
        0
    }
}

pub fn voxel_light(land: &Landscape) -> Work<'_> {
    Box::new(|sample| {
        let info = |cell| {
            let type_id = sample.cells.get(cell).type_id();
            let info = land.catalog.get(type_id);
            ColoredVoxelInfo {
                transparent: info.is_none_or(|it| it.transparency != Transparency::Opaque),
                light: [0; 3],
                emission: info.map_or([0; 3], |_| land.optics[usize::from(type_id) - 1].emission),
            }
        };
        let cells = Cells(CellBox::of_chunk(IVec3::ZERO).iter().map(info).collect());
        let lamps =
            Vec::from_iter(cells.0.iter().enumerate().filter(|(_, it)| it.emission != [0; 3]));
        timed(|| {
            let block = lamps.iter().map(|&(at, lamp)| {
                propagate_colored(&cells, cell_in_chunk(at).into(), lamp.emission)
            });
            (Vec::from_iter(block), propagate_sky_area(&cells, 0, CHUNK - 1, 0, CHUNK - 1))
        })
    })
}
