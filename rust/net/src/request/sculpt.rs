//! Brushes on their way to the server. A mesh goes as the depths of its cells, so the server never voxelises one.

use glam::{DVec3, DVec4};
use quarry_voxel::{
    AIR, CellBox, Convex, DepthGrid, RAMP_REACH, Sculpt, SculptMode, Shape, ShapeKind, TypeId,
    Volume,
};
use serde::{Deserialize, Serialize};

use super::{Checks, MAX_CELLS};
use crate::message::{Coordinate, MAX_LISTED};
use crate::wire::List;

/// How many cells too long a shape of just the allowed size may come out, after rounding.
const ROUNDING: f64 = 1e-3;

#[derive(Serialize, Deserialize)]
pub struct WireShape {
    kind: WireKind,
    /// Each has its bytes reversed, which makes the round ones short.
    numbers: [u64; Shape::NUMBERS],
}

#[derive(Serialize, Deserialize)]
enum WireKind {
    Capsule,
    Box,
    Cylinder,
}

#[derive(Serialize, Deserialize)]
enum WireVolume {
    Shape(WireShape),
    Convex { from: Coordinate, size: Coordinate, planes: List<[f64; 4], { Convex::MAX_PLANES }> },
    Grid { from: Coordinate, size: Coordinate, depths: List<i16, MAX_CELLS> },
}

#[derive(Serialize, Deserialize)]
enum WireMode {
    Carve,
    Fill(TypeId),
    Paint(TypeId),
    Smooth,
    Flatten([f64; 4], TypeId),
}

/// A [`Sculpt`].
#[derive(Serialize, Deserialize)]
pub struct WireSculpt {
    volume: WireVolume,
    mode: WireMode,
    strength: f32,
    falloff: f32,
    uses_toughness: bool,
    only_types: List<TypeId, MAX_LISTED>,
    keep_types: List<TypeId, MAX_LISTED>,
    phase: f32,
}

impl WireShape {
    pub fn of(shape: &Shape) -> Self {
        let kind = match shape.kind() {
            ShapeKind::Sphere | ShapeKind::Capsule => WireKind::Capsule,
            ShapeKind::Box => WireKind::Box,
            ShapeKind::Cylinder => WireKind::Cylinder,
        };
        Self { kind, numbers: shape.to_numbers().map(|it| it.to_bits().swap_bytes()) }
    }
}

impl WireSculpt {
    /// Converts a sculpt, with each type as `id` gives it, unless it has too many cells or types.
    pub fn of(sculpt: &Sculpt, id: impl Fn(TypeId) -> TypeId) -> Option<Self> {
        let place = |cells: CellBox| (cells.min.into(), cells.size().into());
        let volume = match &sculpt.volume {
            Volume::Shape(shape) => WireVolume::Shape(WireShape::of(shape)),
            Volume::Convex(convex) => {
                let (from, size) = place(convex.cells());
                WireVolume::Convex {
                    from,
                    size,
                    planes: convex.planes().iter().map(DVec4::to_array).collect(),
                }
            }
            Volume::Grid(grid) => {
                let (from, size) = place(grid.cells());
                let depths = Some(grid.depths()).filter(|it| it.len() <= MAX_CELLS)?;
                WireVolume::Grid { from, size, depths: List(depths.into()) }
            }
        };
        let ids = |types: &[TypeId]| {
            (types.len() <= MAX_LISTED).then(|| types.iter().map(|&it| id(it)).collect())
        };
        Some(Self {
            volume,
            mode: match sculpt.mode {
                SculptMode::Carve => WireMode::Carve,
                SculptMode::Fill(type_id) => WireMode::Fill(id(type_id)),
                SculptMode::Paint(type_id) => WireMode::Paint(id(type_id)),
                SculptMode::Smooth => WireMode::Smooth,
                SculptMode::Flatten { plane, type_id } => {
                    WireMode::Flatten(plane.into(), id(type_id))
                }
            },
            strength: sculpt.strength,
            falloff: sculpt.falloff,
            uses_toughness: sculpt.uses_toughness,
            only_types: ids(&sculpt.only_types)?,
            keep_types: ids(&sculpt.keep_types)?,
            phase: sculpt.phase,
        })
    }
}

impl Checks<'_> {
    pub(super) fn shape(&self, WireShape { kind, numbers }: WireShape) -> Option<Shape> {
        let kind = match kind {
            WireKind::Capsule => ShapeKind::Capsule,
            WireKind::Box => ShapeKind::Box,
            WireKind::Cylinder => ShapeKind::Cylinder,
        };
        let shape = Shape::from_numbers(kind, numbers.map(|it| f64::from_bits(it.swap_bytes())))?;
        self.cuboid(shape.cells().min.into(), [0; 3])?;
        let longest = DVec3::splat(f64::from(self.max_side) + ROUNDING);
        (2.0 * shape.half_extent(0.0)).cmple(longest).all().then_some(shape)
    }

    fn volume(&self, volume: WireVolume) -> Option<Volume> {
        // A volume overlaps one cell more than it is long, and a grid has its ramp too.
        let grown = |cells: i32| Checks { max_side: self.max_side.saturating_add(cells), ..*self };
        match volume {
            WireVolume::Shape(shape) => self.shape(shape).map(Volume::Shape),
            WireVolume::Convex { from, size, planes } => {
                let planes = planes.0.into_iter().map(DVec4::from).collect();
                Convex::new(planes, grown(1).cuboid(from, size)?).map(Volume::Convex)
            }
            WireVolume::Grid { from, size, depths } => {
                let cells = grown(1 + 2 * RAMP_REACH as i32).cuboid(from, size)?;
                DepthGrid::new(cells, depths.0).map(Volume::Grid)
            }
        }
    }

    pub(super) fn sculpt(&self, wire: WireSculpt) -> Option<Sculpt> {
        let dry = |type_id| self.known(type_id).filter(|&it| !self.blocks.is_liquid(it));
        let mode = match wire.mode {
            WireMode::Carve => SculptMode::Carve,
            WireMode::Fill(type_id) => {
                SculptMode::Fill(self.known(type_id).filter(|&it| it != AIR)?)
            }
            WireMode::Paint(type_id) => SculptMode::Paint(dry(type_id).filter(|&it| it != AIR)?),
            WireMode::Smooth => SculptMode::Smooth,
            WireMode::Flatten(plane, type_id) => SculptMode::Flatten {
                plane: Some(DVec4::from(plane)).filter(|it| it.is_finite())?,
                type_id: dry(type_id)?,
            },
        };
        Some(Sculpt {
            volume: self.volume(wire.volume)?,
            mode,
            strength: Some(wire.strength).filter(|it| (0.0..=1.0).contains(it))?,
            falloff: Some(wire.falloff).filter(|it| (0.0..f32::MAX).contains(it))?,
            uses_toughness: wire.uses_toughness,
            only_types: wire.only_types.0,
            keep_types: wire.keep_types.0,
            phase: Some(wire.phase).filter(|it| (0.0..1.0).contains(it))?,
        })
    }
}
