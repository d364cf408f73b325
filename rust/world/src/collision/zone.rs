//! Where colliders are wanted.

use glam::{DVec3, IVec3};
use quarry_voxel::{CHUNK, CellBox, VERTICAL_LIMIT, cell_at};

use crate::geometry::{SECTION, Sections};

/// The furthest that colliders reach from an anchor, in cells.
pub const MAX_COLLISION_DISTANCE: f64 = 256.0;
/// An anchor counts as a box of this side, so that the plan changes only when it leaves that.
const SNAP: i32 = 2;

/// A reason to have colliders. Lengths are in cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Zone {
    core: CellBox,
    radius: i32,
    /// Whether the zone looks ahead of a body. The world counts as settled without its colliders.
    is_for_body: bool,
}

impl Zone {
    /// Returns the zone of a ball around a finite point.
    pub fn anchor(center: DVec3, radius: f64) -> Self {
        let core = CellBox::sized(cell_at(center) & -SNAP, IVec3::splat(SNAP));
        let radius = radius.min(MAX_COLLISION_DISTANCE).ceil() as i32;
        Self { core: if radius > 0 { core } else { CellBox::EMPTY }, radius, is_for_body: false }
    }

    /// Returns the zone of a box that something waits for.
    pub fn area(cells: CellBox) -> Self {
        // The ground in a cell may belong to the section before.
        Self { core: quarry_mesh::cubes_near(cells), radius: 0, is_for_body: false }
    }

    /// Returns the zone of a box that a body may soon be in.
    pub fn body(cells: CellBox) -> Self {
        let cells = Self::area(cells).core;
        Self {
            core: CellBox::new(cells.min & -SECTION, (cells.max + SECTION - 1) & -SECTION),
            radius: 0,
            is_for_body: true,
        }
    }

    /// Returns the box around the zone.
    pub(crate) fn bounds(self) -> CellBox {
        self.core.grown(self.radius)
    }

    pub(super) fn is_for_body(self) -> bool {
        self.is_for_body
    }

    /// Returns a chunk's place in the order of building: bodies' chunks first, and then from near to far.
    pub(super) fn rank(self, chunk: IVec3) -> i64 {
        let middle = (self.core.min + self.core.max).as_i64vec3() / 2;
        let distance = middle.distance_squared((chunk * CHUNK + CHUNK / 2).as_i64vec3());
        if self.is_for_body { distance - i64::MAX } else { distance }
    }

    /// Returns each chunk that can have colliders, with its sections within `margin` cells of the zone.
    pub(super) fn sections(
        self,
        margin: i32,
        world: CellBox,
    ) -> impl Iterator<Item = (IVec3, Sections)> {
        let (core, radius) = if self.radius == 0 {
            (self.core.grown(margin), 0)
        } else {
            (self.core, self.radius + margin)
        };
        // Above the world only its walls have colliders.
        let walled = CellBox::new(world.min, world.max.with_y(VERTICAL_LIMIT + CHUNK));
        let open = CellBox::new(world.min + 1, walled.max - 1);
        let can_have = move |at: &IVec3| {
            let cells = CellBox::of_chunk(*at);
            cells.min.y < world.max.y || cells.intersection(open) != cells
        };
        let chunks = core.grown(radius).intersection(walled).chunks().iter().filter(can_have);
        chunks
            .map(move |at| (at, Sections::within(at, core, radius)))
            .filter(|(_, sections)| sections.any())
    }
}
