//! How support passes from a cell to its neighbour. `docs/collapse.md` has the rules in words.

use glam::IVec3;

use crate::{BlockTable, Cell};

/// The longest that a type's span can be.
pub const MAX_SPAN: u8 = 250;

/// How well a cell is held: one more than the cells that may still follow it sideways or hang from it.
pub type Reach = u8;
pub const LOOSE: Reach = 0;
/// That of terrain that is held at all, and of what stands on it.
pub const GROUNDED: Reach = u8::MAX;

/// From the last that a search takes to the first.
pub const FACES: [IVec3; 6] =
    [IVec3::Y, IVec3::X, IVec3::Z, IVec3::NEG_X, IVec3::NEG_Z, IVec3::NEG_Y];

/// All that the rules need of a cell.
#[derive(Clone, Copy, Default)]
pub struct Member {
    /// 0 if it is not solid, or else its density less 127.
    pub firmness: u8,
    /// [`GROUNDED`] for terrain, which has none.
    pub span: u8,
    pub is_anchored: bool,
}

impl Member {
    pub const ANCHOR: Self = Self { firmness: 128, span: GROUNDED, is_anchored: true };

    /// Returns what the rules need of a cell.
    pub fn of(cell: Cell, blocks: &BlockTable) -> Self {
        let type_id = cell.type_id();
        if !blocks.supports(type_id) {
            return Self::default();
        }
        Self {
            firmness: cell.density().saturating_sub(127),
            span: if blocks.is_construction(type_id) { blocks.span(type_id) } else { GROUNDED },
            is_anchored: blocks.is_anchored(type_id),
        }
    }

    pub fn is_solid(self) -> bool {
        self.firmness > 0
    }

    pub fn is_terrain(self) -> bool {
        self.span == GROUNDED
    }

    /// What it gives a solid neighbour in some direction, if it has this reach.
    #[inline]
    pub fn offer(self, reach: Reach, direction: IVec3, to: Self) -> Reach {
        let cells = reach.saturating_sub(1).min(to.span);
        match direction.y {
            _ if reach == LOOSE => LOOSE,
            _ if to.is_terrain() => GROUNDED,
            1 => reach,
            0 => (u16::from(cells) * u16::from(self.firmness) / 128) as Reach,
            _ => cells,
        }
    }

    /// From 0 for a loose cell, to 1 for a grounded one.
    pub fn share(self, reach: Reach) -> f64 {
        if reach == GROUNDED {
            return 1.0;
        }
        f64::from(reach.min(self.span.max(1))) / (f64::from(self.span.max(1)) + 1.0)
    }
}
