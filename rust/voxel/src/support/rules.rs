//! How support passes from a cell to its neighbour. `docs/collapse.md` has the rules in words.

use glam::IVec3;

use crate::{BlockTable, Cell};

/// The longest that a type's span can be.
pub const MAX_SPAN: u8 = 250;

/// How well a cell is supported: one more than the cells that may still follow it sideways or hang from it.
pub type Reach = u8;
/// The reach of a cell that nothing supports.
pub const LOOSE: Reach = 0;
/// The reach of terrain that has any support, and of what stands on it.
pub const GROUNDED: Reach = u8::MAX;

/// The six face directions, from the last that a search takes to the first.
pub const FACES: [IVec3; 6] =
    [IVec3::Y, IVec3::X, IVec3::Z, IVec3::NEG_X, IVec3::NEG_Z, IVec3::NEG_Y];

/// A cell as a structural member: all that the rules of support need of it.
#[derive(Clone, Copy, Default)]
pub struct Member {
    /// The cell's density less 127, or 0 if its type takes no part in support.
    pub strength: u8,
    /// The span of the cell's type, or [`GROUNDED`] for terrain, which has no limit.
    pub span: u8,
    pub is_anchored: bool,
    /// Whether the cell holds up only other flimsy ones, as a plant does.
    pub is_flimsy: bool,
}

impl Member {
    pub const ANCHOR: Self =
        Self { strength: 128, span: GROUNDED, is_anchored: true, is_flimsy: false };

    /// Returns what the rules need of a cell.
    pub fn of(cell: Cell, blocks: &BlockTable) -> Self {
        let type_id = cell.type_id();
        if !blocks.supports(type_id) {
            return Self::default();
        }
        Self {
            strength: cell.density().saturating_sub(127),
            span: if blocks.is_construction(type_id) { blocks.span(type_id) } else { GROUNDED },
            is_anchored: blocks.is_anchored(type_id),
            is_flimsy: blocks.is_flimsy(type_id),
        }
    }

    /// Returns whether the cell takes part in support, as [`BlockTable::supports`] decides.
    pub fn bears_load(self) -> bool {
        self.strength > 0
    }

    pub fn is_terrain(self) -> bool {
        self.span == GROUNDED
    }

    /// Returns the reach that this member, which has `reach`, gives a load-bearing neighbour in a direction.
    #[inline]
    pub fn offer(self, reach: Reach, direction: IVec3, to: Self) -> Reach {
        let cells = reach.saturating_sub(1).min(to.span);
        match direction.y {
            _ if reach == LOOSE || self.is_flimsy && !to.is_flimsy => LOOSE,
            _ if to.is_terrain() => GROUNDED,
            1 => reach,
            0 => (u16::from(cells) * u16::from(self.strength) / 128) as Reach,
            _ => cells,
        }
    }

    /// Returns a reach as a share of the span: from 0 for a loose cell to 1 for a grounded one.
    pub fn share(self, reach: Reach) -> f64 {
        if reach == GROUNDED {
            return 1.0;
        }
        f64::from(reach.min(self.span.max(1))) / (f64::from(self.span.max(1)) + 1.0)
    }
}
