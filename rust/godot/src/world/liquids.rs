//! The methods of `VoxelWorld` that concern liquids, and their push on bodies.

use glam::IVec3;
use godot::global::Error;
use godot::prelude::*;
use quarry_voxel::{AIR, CellBox, Edit, Liquid};
use quarry_world::may_be_wet;

use super::VoxelWorld;
use crate::api_error;
use crate::convert::{ToEngine, ToPlain};
use crate::physics::Body;
use crate::space::Space;

#[godot_api(secondary)]
impl VoxelWorld {
    /// Sets one cell's liquid. A `level` of 8 is a source, which never drains, and one from 1 to 7 flows
    /// away unless something feeds it. Type 0 dries the cell. A cell that cannot hold liquid, such as a cube, stays dry.
    #[func(gd_self)]
    fn set_liquid(
        this: Gd<Self>,
        cell: Vector3i,
        _type: i64,
        #[opt(default = 8)] level: i64,
    ) -> Error {
        let outcome = Self::edit(this, "set_liquid", |this| {
            let type_id = api_error::liquid_type("type", _type, this.map().generator().catalog())?;
            let level = api_error::within(
                "level",
                level,
                i64::from(type_id != AIR)..=Liquid::SOURCE.into(),
            )?;
            api_error::within_limits("cell", CellBox::sized(cell.to_plain(), IVec3::ONE))?;
            this.apply(
                Edit::SetLiquid { at: cell.to_plain(), liquid: Liquid::new(type_id, level as u8) },
                "cell",
            )
        });
        outcome.err().unwrap_or(Error::OK)
    }

    /// Dries a box of cells, and leaves its blocks as they are.
    #[func(gd_self)]
    fn clear_liquids(this: Gd<Self>, from: Vector3i, size: Vector3i) -> Error {
        let outcome = Self::edit(this, "clear_liquids", |this| {
            let (size, _) = this.check_bulk(from, size)?;
            this.apply(Edit::ClearLiquids(CellBox::sized(from.to_plain(), size)), "size")
        });
        outcome.err().unwrap_or(Error::OK)
    }

    /// The type of a cell's liquid, or 0 if it is dry.
    #[func(gd_self)]
    fn get_liquid(this: Gd<Self>, cell: Vector3i) -> i64 {
        Self::query(this, "get_liquid", |this| {
            Ok(this.map().liquids().get(cell.to_plain()).type_id().into())
        })
    }

    /// The level of a cell's liquid: 8 for a source, from 1 to 7 where it flows, and 0 if the cell is dry.
    #[func(gd_self)]
    fn get_liquid_level(this: Gd<Self>, cell: Vector3i) -> i64 {
        Self::query(this, "get_liquid_level", |this| {
            Ok(this.map().liquids().get(cell.to_plain()).level().into())
        })
    }

    /// The liquid at a point, or an empty dictionary where there is none. It has the liquid's `type`, the point's
    /// `depth` below the surface in metres, and the `flow` there in metres a second.
    #[func(gd_self)]
    fn sample_liquid(this: Gd<Self>, position: Vector3) -> VarDictionary {
        Self::query(this, "sample_liquid", |this| {
            let space = this.space()?;
            let point = space.in_cells(api_error::point("position", position)?);
            let Some(sample) = this.map().liquids().sample(point) else {
                return Ok(VarDictionary::new());
            };
            Ok(vdict! {
                "type" => i64::from(sample.type_id),
                "depth" => space.vector_in_metres(glam::DVec3::Y * sample.depth).length(),
                "flow" => space.vector_in_metres(sample.velocity).to_engine(),
            })
        })
    }
}

impl VoxelWorld {
    /// Applies buoyancy, drag and the current to a body, for a tick of some seconds.
    pub(super) fn float_body(&mut self, body: &mut Body, space: &Space, seconds: f64) {
        let map = self.session.world().map_mut();
        let is_near = body
            .tracked
            .sample()
            .is_some_and(|it| may_be_wet(map, it.cells_ahead(space, 0.0, 0.0)));
        let floating = is_near.then(|| body.floating()).flatten();
        body.push(floating.and_then(|it| it.buoyancy(map, space, seconds)));
    }
}
