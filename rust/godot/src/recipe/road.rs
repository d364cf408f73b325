//! `VoxelStageRoad`: the stage that builds a road along a curve.

use godot::classes::Curve3D;
use godot::prelude::*;
use parking_lot::Mutex;
use quarry_terrain::{RoadCurve, RoadSettings};

use super::listener::Listener;
use super::mirror::{Mirror, mirror};
use crate::api_error::ApiResult;
use crate::property::{Watched, derived_property};

/// Builds a road along a curve. It cuts through higher ground, fills lower ground, and bridges rivers and lakes.
///
/// Wherever the stage is listed, it runs after the last one that shapes the ground. Scatter stages keep off it.
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct VoxelStageRoad {
    /// Whether the stage runs.
    #[export]
    enabled: Watched<bool>,
    /// The middle of the road's surface, in cells, with at least two points. Their tilt is ignored. A [Path3D] under the
    /// world can share the curve, to draw it in the editor. A change to it starts a new world.
    #[export]
    curve: WatchedCurve,
    /// The width of the road.
    #[export(range = (1.0, 32.0, 0.1, suffix = "cells"))]
    width: Watched<f32>,
    /// The type of its surface, by its name in the catalog.
    #[export]
    type_name: Watched<StringName>,
}

mirror!(VoxelStageRoad, RoadSettings as Road: curve, width, type_name);

/// A `Curve3D` property that notices when its points move.
pub struct WatchedCurve {
    curve: Option<Gd<Curve3D>>,
    listener: Mutex<Listener>,
}

derived_property!(WatchedCurve as Option<Gd<Curve3D>>);

impl WatchedCurve {
    fn new(curve: Option<Gd<Curve3D>>) -> Self {
        Self { curve, listener: Mutex::default() }
    }

    fn get(&self) -> Option<Gd<Curve3D>> {
        self.curve.clone()
    }
}

impl Mirror<RoadCurve> for WatchedCurve {
    fn from_plain(plain: &RoadCurve) -> Self {
        Self::new((!plain.points.is_empty()).then(|| {
            let mut curve = Curve3D::new_gd();
            for point in &plain.points {
                let [position, incoming, outgoing] = point.map(Vector3::from_array);
                curve.add_point_ex(position).in_(incoming).out(outgoing).done();
            }
            curve.set_closed(plain.closed);
            curve
        }))
    }

    fn to_plain(&self) -> ApiResult<RoadCurve> {
        self.listener.lock().listen(self.curve.as_ref().map(Gd::instance_id));
        let Some(curve) = &self.curve else { return Ok(RoadCurve::default()) };
        let point = |index| {
            [curve.get_point_position(index), curve.get_point_in(index), curve.get_point_out(index)]
                .map(|it| it.to_array())
        };
        Ok(RoadCurve {
            points: (0..curve.get_point_count()).map(point).collect(),
            closed: curve.is_closed(),
        })
    }
}
