//! Tileable noise for the built-in textures.

/// Pixels along a texture's side.
pub const SIDE: i32 = 32;

/// A pixel position from the top left, with a salt that gives each texture different noise.
#[derive(Clone, Copy)]
pub struct Pixel {
    pub x: i32,
    pub y: i32,
    pub salt: u32,
}

/// A pixel's place in a Voronoi diagram of jittered points.
pub struct VoronoiSample {
    /// A random value from -1 to 1 that is constant across the Voronoi cell.
    pub shade: f32,
    /// The pixel's distance from the cell's point.
    pub from_center: f32,
    /// The pixel's approximate distance from the cell's edge.
    pub from_edge: f32,
    /// How far the pixel is below the cell's point.
    pub below: f32,
}

impl Pixel {
    /// Hashes three numbers to a value from -1 to 1.
    pub fn random(self, a: i32, b: i32, c: i32) -> f32 {
        let mix = |bits: u32, part: i32| {
            let bits = (bits ^ part as u32).wrapping_mul(0x2c92_77b5);
            (bits ^ bits >> 15).wrapping_mul(0x5f35_6495).rotate_left(13)
        };
        ([a, b, c, 1].into_iter().fold(self.salt, mix) >> 8) as f32 / 8_388_608.0 - 1.0
    }

    /// Returns white noise from -1 to 1 that is constant within each block of this size.
    pub fn white_noise(self, width: i32, height: i32) -> f32 {
        self.random(self.x / width, self.y / height, width * SIDE + height)
    }

    /// Returns smooth value noise from -1 to 1, with about one bump in each block of this size.
    pub fn value_noise(self, width: i32, height: i32) -> f32 {
        let corner = |right, down| {
            let (x, y) = (self.x / width + right, self.y / height + down);
            self.random(x % (SIDE / width), y % (SIDE / height), -width * SIDE - height)
        };
        let blend = |a: f32, b: f32, at: i32, size: i32| {
            let fraction = (at % size) as f32 / size as f32;
            a + (b - a) * fraction * fraction * (3.0 - 2.0 * fraction)
        };
        let [upper, lower] =
            [0, 1].map(|down| blend(corner(0, down), corner(1, down), self.x, width));
        blend(upper, lower, self.y, height)
    }

    /// Samples a Voronoi diagram that has this many points across and down.
    pub fn voronoi(self, across: i32, down: i32) -> VoronoiSample {
        let (own_x, own_y) = (self.x * across / SIDE, self.y * down / SIDE);
        let mut samples: [_; 9] = std::array::from_fn(|index| {
            let (i, j) = (own_x + index as i32 % 3 - 1, own_y + index as i32 / 3 - 1);
            let random = |key| self.random(i.rem_euclid(across), j.rem_euclid(down), key);
            let x =
                self.x as f32 - (i as f32 + 0.5 + 0.35 * random(1)) * SIDE as f32 / across as f32;
            let y = self.y as f32 - (j as f32 + 0.5 + 0.35 * random(2)) * SIDE as f32 / down as f32;
            VoronoiSample {
                shade: random(3),
                from_center: (x * x + y * y).sqrt(),
                from_edge: 0.0,
                below: y,
            }
        });
        samples.sort_by(|a, b| a.from_center.total_cmp(&b.from_center));
        let [nearest, next, ..] = samples;
        VoronoiSample { from_edge: (next.from_center - nearest.from_center) / 2.0, ..nearest }
    }

    /// Returns the number of pixels between this pixel and the texture's nearest edge.
    pub fn margin(self) -> i32 {
        self.x.min(self.y).min(SIDE - 1 - self.x.max(self.y))
    }
}
