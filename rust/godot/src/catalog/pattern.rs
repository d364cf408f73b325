//! Noise that tiles, for the built-in textures.

/// Pixels along a texture's side.
pub const SIDE: i32 = 32;

/// A pixel, counted from the top left, with a number that makes each texture's noise its own.
#[derive(Clone, Copy)]
pub struct Pixel {
    pub x: i32,
    pub y: i32,
    pub salt: u32,
}

/// The nearest of some scattered points.
pub struct Pebble {
    /// From -1 to 1, the same all over it.
    pub shade: f32,
    /// The distance to its middle and to its edge, and how far below its middle the pixel is.
    pub from_middle: f32,
    pub from_edge: f32,
    pub below: f32,
}

impl Pixel {
    /// From -1 to 1, for any three numbers.
    pub fn random(self, a: i32, b: i32, c: i32) -> f32 {
        let mix = |bits: u32, part: i32| {
            let bits = (bits ^ part as u32).wrapping_mul(0x2c92_77b5);
            (bits ^ bits >> 15).wrapping_mul(0x5f35_6495).rotate_left(13)
        };
        ([a, b, c, 1].into_iter().fold(self.salt, mix) >> 8) as f32 / 8_388_608.0 - 1.0
    }

    /// From -1 to 1, the same within each block of this size.
    pub fn grain(self, width: i32, height: i32) -> f32 {
        self.random(self.x / width, self.y / height, width * SIDE + height)
    }

    /// From -1 to 1, smooth, with about one bump in each block of this size.
    pub fn clouds(self, width: i32, height: i32) -> f32 {
        let corner = |right, down| {
            let (x, y) = (self.x / width + right, self.y / height + down);
            self.random(x % (SIDE / width), y % (SIDE / height), -width * SIDE - height)
        };
        let blend = |a: f32, b: f32, at: i32, size: i32| {
            let share = (at % size) as f32 / size as f32;
            a + (b - a) * share * share * (3.0 - 2.0 * share)
        };
        let [upper, lower] =
            [0, 1].map(|down| blend(corner(0, down), corner(1, down), self.x, width));
        blend(upper, lower, self.y, height)
    }

    /// With this many points across and down.
    pub fn pebble(self, across: i32, down: i32) -> Pebble {
        let (own_x, own_y) = (self.x * across / SIDE, self.y * down / SIDE);
        let mut pebbles: [_; 9] = std::array::from_fn(|index| {
            let (i, j) = (own_x + index as i32 % 3 - 1, own_y + index as i32 / 3 - 1);
            let random = |key| self.random(i.rem_euclid(across), j.rem_euclid(down), key);
            let x =
                self.x as f32 - (i as f32 + 0.5 + 0.35 * random(1)) * SIDE as f32 / across as f32;
            let y = self.y as f32 - (j as f32 + 0.5 + 0.35 * random(2)) * SIDE as f32 / down as f32;
            Pebble {
                shade: random(3),
                from_middle: (x * x + y * y).sqrt(),
                from_edge: 0.0,
                below: y,
            }
        });
        pebbles.sort_by(|a, b| a.from_middle.total_cmp(&b.from_middle));
        let [nearest, next, ..] = pebbles;
        Pebble { from_edge: (next.from_middle - nearest.from_middle) / 2.0, ..nearest }
    }

    /// How many pixels lie between it and the texture's nearest edge.
    pub fn margin(self) -> i32 {
        self.x.min(self.y).min(SIDE - 1 - self.x.max(self.y))
    }
}
