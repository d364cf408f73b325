//! `VoxelWorld.find_path`, and its options.

use godot::prelude::*;
use quarry_world::PathOptions;

use super::VoxelWorld;
use super::movement::hull;
use crate::api_error::{self, ApiError, ApiResult};
use crate::convert::ToEngine;
use crate::optional::Options;
use crate::space::Space;
use crate::walker::{SIZE, STEP_HEIGHT};

const OPTIONS: [&str; 7] =
    ["size", "step_height", "max_drop", "can_swim", "can_climb", "max_cells", "allow_partial"];
const MAX_DROP: f64 = 3.0;
const MAX_CELLS: i64 = 10_000;
/// The highest `max_cells`.
const CELL_LIMIT: i64 = 1 << 20;
/// No step or drop counts as more than this many cells.
const MAX_HEIGHT: f64 = 256.0;

#[godot_api(secondary)]
impl VoxelWorld {
    /// The places for a [VoxelWalker]'s feet on a way between two points, about a cell apart, or none if it finds no way. It searches
    /// the cells themselves, loaded or not. Each end drops to the ground under it.
    ///
    /// `options` may have the walker's `size` and `step_height`; `max_drop`, which is 3 m; `can_swim`, which is false; `can_climb`,
    /// which is true; and `max_cells`, which is how many places it reaches before it gives up: 10,000, and at most 2^20.
    /// With `allow_partial`, a search that fails gives the way to the nearest place that it has reached.
    #[func(gd_self)]
    fn find_path(
        this: Gd<Self>,
        from: Vector3,
        to: Vector3,
        #[opt(default = Options::default())] options: Options,
    ) -> PackedVector3Array {
        Self::query(this, "find_path", |this| {
            let space = this.space()?;
            let ends = [api_error::point("from", from)?, api_error::point("to", to)?];
            let options = path_options(&options.0, &space)?;
            let skin = space.skin(ends[0]).max(space.skin(ends[1]));
            let path = quarry_world::find_path(
                this.map(),
                ends.map(|it| space.in_cells(it)),
                skin,
                options,
            );
            Ok(path.into_iter().map(|it| space.in_metres(it).to_engine()).collect())
        })
    }
}

fn path_options(options: &VarDictionary, space: &Space) -> ApiResult<PathOptions> {
    if let Some(key) =
        options.keys_shared().find(|key| !OPTIONS.contains(&key.to_string().as_str()))
    {
        return Err(ApiError::invalid(format_args!(
            "options has \"{key}\", and may have only {}",
            OPTIONS.join(", ")
        )));
    }
    let size =
        api_error::point("options.size", option(options, "size", SIZE)?)? / space.cell_size();
    api_error::length("a side of options.size", size.min_element())?;
    hull("options.size", space, glam::DVec3::ZERO, size / 2.0)?;
    let height = |name: &str, default| {
        let metres = api_error::within(
            &format!("options.{name}"),
            option(options, name, default)?,
            0.0..=f64::INFINITY,
        )?;
        ApiResult::Ok((metres / space.cell_size()).min(MAX_HEIGHT))
    };
    Ok(PathOptions {
        metre: 1.0 / space.cell_size(),
        size,
        step_height: height("step_height", STEP_HEIGHT)?,
        max_drop: height("max_drop", MAX_DROP)?,
        can_swim: option(options, "can_swim", false)?,
        can_climb: option(options, "can_climb", true)?,
        max_cells: api_error::within(
            "options.max_cells",
            option(options, "max_cells", MAX_CELLS)?,
            1..=CELL_LIMIT,
        )? as usize,
        allows_partial: option(options, "allow_partial", false)?,
    })
}

fn option<T: FromGodot>(options: &VarDictionary, name: &str, default: T) -> ApiResult<T> {
    let Some(value) = options.get(name) else { return Ok(default) };
    value.try_to_relaxed().map_err(|_| {
        ApiError::invalid(format_args!("options.{name} is {value}, which is of the wrong type"))
    })
}
