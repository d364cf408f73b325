//! The six directions that a face can look in.

/// One direction, and how its `u`, `v` and `n` lie in the chunk. Axes are 0 for x, 1 for y, 2 for z.
pub struct Direction {
    pub u: usize,
    pub v: usize,
    pub n: usize,
    /// Whether the normal points towards greater `n`.
    pub positive: bool,
    /// Whether going from `u` to `v` turns clockwise, seen from in front.
    pub clockwise: bool,
    /// The axis of the frame's rotation, in the engine's octahedral encoding.
    pub frame_axis: [u16; 2],
    /// The angle of the frame's rotation.
    pub frame_angle: u16,
}

const X: [u16; 2] = [65535, 32767];
const MINUS_X: [u16; 2] = [0, 32767];
const Y: [u16; 2] = [32767, 65535];
const MINUS_Y: [u16; 2] = [32767, 0];

// The engine stores an angle as 0.5 + angle / 360 degrees, and keeps it just above 0.5, because
// anything less means a mirrored frame.
const NO_TURN: u16 = 32768;
const QUARTER_TURN: u16 = 49151;
const HALF_TURN: u16 = 65535;

/// The six directions. Each frame is the rotation that takes the face's normal to +z. Tangents are
/// level, and point to the right of a side face; on tops and bottoms they point along +x.
pub const DIRECTIONS: [Direction; 6] = [
    direction(0, true, MINUS_Y, QUARTER_TURN),
    direction(0, false, Y, QUARTER_TURN),
    direction(1, true, X, QUARTER_TURN),
    direction(1, false, MINUS_X, QUARTER_TURN),
    direction(2, true, Y, NO_TURN),
    direction(2, false, Y, HALF_TURN),
];

const fn direction(n: usize, positive: bool, frame_axis: [u16; 2], frame_angle: u16) -> Direction {
    // Side faces have level rows, because terrain's longest runs are level.
    let (u, v) = [(2, 1), (0, 2), (0, 1)][n];
    let right_handed = (u + 1) % 3 == v;
    Direction { u, v, n, positive, clockwise: right_handed != positive, frame_axis, frame_angle }
}

impl Direction {
    /// Returns the padded layer that the faces of layer `n` look into.
    #[inline(always)]
    pub fn front_of(&self, n: usize) -> usize {
        n + 2 * usize::from(self.positive)
    }
}
