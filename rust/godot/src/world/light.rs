//! The methods of `VoxelWorld` that read light, and keeping the world's light in step with the node.

use std::rc::Rc;
use std::sync::Arc;

use godot::prelude::*;
use quarry_light::{Light, MAX_LEVEL, Optics};
use quarry_voxel::cell_at;

use super::VoxelWorld;
use crate::api_error::{self, ApiResult};
use crate::catalog::Appearances;

/// The optics of the world's types, which are derived again only when their appearances change.
#[derive(Default)]
pub struct TypeOptics {
    appearances: Appearances,
    optics: Arc<[Optics]>,
}

#[godot_api(secondary)]
impl VoxelWorld {
    /// The sky light in the cell at a point. It is 1 wherever the sky is straight above, and falls by 1/15 in each
    /// cell from there. It does not follow the time of day, and is 0 in an opaque cell.
    ///
    /// It works anywhere, loaded or not, and whether or not [member light_enabled] is on.
    #[func(gd_self)]
    fn get_sky_light(this: Gd<Self>, position: Vector3) -> f64 {
        Self::query(this, "get_sky_light", |this| {
            Ok(f64::from(this.light_at(position)?.sky) / f64::from(MAX_LEVEL))
        })
    }

    /// The light of lamps in the cell at a point. Each of red, green and blue runs from 0 to 1, and falls by 1/15
    /// in each cell from a lamp. See [member VoxelType.light_range].
    ///
    /// It works anywhere, loaded or not, and whether or not [member light_enabled] is on.
    #[func(gd_self)]
    fn get_block_light(this: Gd<Self>, position: Vector3) -> Color {
        Self::query(this, "get_block_light", |this| {
            let [r, g, b] =
                this.light_at(position)?.block.map(|it| f32::from(it) / f32::from(MAX_LEVEL));
            Ok(Color::from_rgb(r, g, b))
        })
    }
}

impl VoxelWorld {
    fn light_at(&mut self, position: Vector3) -> ApiResult<Light> {
        let point = self.space()?.in_cells(api_error::point("position", position)?);
        self.refresh_session_if_stale();
        self.configure_light();
        Ok(self.session.world().light_at(cell_at(point)))
    }

    /// Tells the open world whether its meshes get light, and how its types shine and tint.
    pub(super) fn configure_light(&mut self) {
        let known = &mut self.type_optics;
        if let Some(appearances) =
            self.session.state.appearances().filter(|it| !Rc::ptr_eq(it, &known.appearances))
        {
            known.optics = appearances.iter().map(|it| it.optics).collect();
            known.appearances = appearances.clone();
        }
        self.session.world().set_light(self.light_enabled, &known.optics);
    }
}
