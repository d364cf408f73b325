//! The built-in types' textures. Each is a function from a pixel to its colour.

mod noise;

use noise::Pixel;
pub use noise::SIDE;

type Rgba = [u8; 4];
type Painter = fn(Pixel) -> Rgba;

/// The name of the texture for a type that is in a world's file but no longer in its catalog.
pub const PLACEHOLDER: &str = "placeholder";

/// Each type's side texture is listed under the type's name. A different top or bottom is listed as
/// `name top` or `name bottom`.
const PAINTERS: [(&str, Painter); 25] = [
    ("bedrock", |p| pebbles(p, 0x44414a, 4, 0.25)),
    ("stone", stone),
    ("dirt", dirt),
    ("grass", grass_side),
    ("grass top", grass),
    ("grass bottom", dirt),
    ("sand", |p| shade(0xd3bf8c, 0.03 * p.value_noise(16, 4) + 0.035 * p.white_noise(1, 1))),
    ("brick", brick),
    ("planks", planks),
    ("glass", glass),
    ("leaves", |p| foliage(p, 0x4f8434, 7, 7)),
    ("needles", |p| foliage(p, 0x35643f, 10, 5)),
    ("log", bark),
    ("log top", rings),
    ("snow", |p| shade(0xe6ecf4, 0.02 * p.value_noise(8, 8) + 0.012 * p.white_noise(1, 1))),
    ("gravel", |p| pebbles(p, 0x8a8178, 6, 0.13)),
    ("sandstone", |p| sedimentary(p, 0xc19a68, 0.07)),
    ("clay", |p| sedimentary(p, 0xa9634a, 0.05)),
    ("limestone", |p| sedimentary(p, 0xbfbaa8, 0.035)),
    ("slate", |p| sedimentary(p, 0x626a78, 0.1)),
    ("basalt", basalt),
    ("coal_ore", |p| ore(p, 0x27262b)),
    ("iron_ore", |p| ore(p, 0xb9764e)),
    ("gold_ore", |p| ore(p, 0xecc244)),
    (PLACEHOLDER, checkerboard),
];

/// One of the built-in textures.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct BuiltInTexture(usize);

impl BuiltInTexture {
    /// Returns a built-in type's textures for its top, its sides and its bottom.
    pub fn of(name: &str) -> [Option<Self>; 3] {
        let find = |face| PAINTERS.iter().position(|(key, _)| key.strip_prefix(name) == Some(face));
        let [top, side, bottom] = [" top", "", " bottom"].map(|face| find(face).map(Self));
        [top, side, bottom.or(top)]
    }

    /// Returns its pixels as RGBA bytes, a row at a time from the top.
    pub fn paint(self) -> Vec<u8> {
        let (_, painter) = PAINTERS[self.0];
        let salt = (self.0 as u32 + 1).wrapping_mul(0x9e37_79b9);
        let pixels = (0..SIDE * SIDE).map(|at| painter(Pixel { x: at % SIDE, y: at / SIDE, salt }));
        pixels.flatten().collect()
    }
}

/// Lightens or darkens a colour in discrete steps. Highlights are slightly warm, and shadows
/// slightly cool.
fn shade(rgb: u32, light: f32) -> Rgba {
    let light = (light * 40.0).round() / 40.0;
    let part =
        |shift: u32, warmth: f32| (f32::from((rgb >> shift) as u8) * (1.0 + light * warmth)) as u8;
    [part(16, 1.1), part(8, 1.0), part(0, 0.8), u8::MAX]
}

fn with_alpha([r, g, b, _]: Rgba, alpha: u8) -> Rgba {
    [r, g, b, alpha]
}

fn checkerboard(p: Pixel) -> Rgba {
    shade(if (p.x < SIDE / 2) == (p.y < SIDE / 2) { 0xc23cb4 } else { 0x2c2a30 }, 0.0)
}

fn stone(p: Pixel) -> Rgba {
    let slab = p.voronoi(3, 4);
    let crack = if slab.from_edge < 0.5 && p.value_noise(8, 8) > 0.0 { -0.1 } else { 0.0 };
    shade(
        0x8b8a88,
        0.035 * slab.shade + 0.04 * p.value_noise(8, 4) + 0.025 * p.white_noise(2, 1) + crack,
    )
}

fn pebbles(p: Pixel, rgb: u32, count: i32, contrast: f32) -> Rgba {
    let pebble = p.voronoi(count, count);
    let light = if pebble.from_edge < 0.45 { -1.3 } else { pebble.shade - 0.15 * pebble.below };
    shade(rgb, contrast * light + 0.02 * p.white_noise(1, 1))
}

fn dirt(p: Pixel) -> Rgba {
    let grit = p.voronoi(4, 4);
    if grit.shade > 0.45 && grit.from_center < 1.5 {
        return shade(0x94816c, -0.07 * grit.below);
    }
    shade(
        0x7d5c3f,
        0.06 * p.value_noise(8, 4) + 0.06 * p.white_noise(2, 2) + 0.025 * p.white_noise(1, 1),
    )
}

fn grass(p: Pixel) -> Rgba {
    shade(
        0x689046,
        0.035 * p.value_noise(8, 8) + 0.05 * p.white_noise(1, 2) + 0.03 * p.white_noise(2, 2),
    )
}

/// Paints the side of a grass block. The turf reaches far down, so that hillsides are still green
/// from afar.
fn grass_side(p: Pixel) -> Rgba {
    let fringe = 14.5 + 3.0 * p.white_noise(2, SIDE) + 2.0 * p.value_noise(8, SIDE);
    match p.y as f32 - fringe {
        ..0.0 => shade(0x689046, 0.05 * p.white_noise(1, 4) - 0.008 * p.y as f32),
        ..2.0 => shade(0x7d5c3f, -0.22),
        _ => dirt(p),
    }
}

/// Paints sedimentary rock, with wavy horizontal layers.
fn sedimentary(p: Pixel, rgb: u32, contrast: f32) -> Rgba {
    let bent =
        Pixel { y: (p.y + (1.6 * p.value_noise(16, SIDE)).round() as i32).rem_euclid(SIDE), ..p };
    let parting = if bent.y % 8 == 0 && p.value_noise(8, 4) > -0.2 { -1.2 } else { 0.0 };
    shade(
        rgb,
        contrast * (0.8 * bent.white_noise(SIDE, 4) + 0.6 * bent.value_noise(8, 2) + parting)
            + 0.02 * p.white_noise(1, 1),
    )
}

fn basalt(p: Pixel) -> Rgba {
    let column = p.voronoi(4, 2);
    let joint = if column.from_edge < 0.5 { -0.22 } else { 0.09 * column.shade };
    shade(0x4d4b52, joint + 0.05 * p.white_noise(1, 2))
}

fn ore(p: Pixel, rgb: u32) -> Rgba {
    let nugget = p.voronoi(4, 4);
    match nugget.from_center - (2.3 + nugget.shade + 0.6 * p.white_noise(1, 1)) {
        ..0.0 => shade(rgb, -0.07 * nugget.below + 0.06 * p.white_noise(1, 1)),
        ..1.0 if nugget.below > 0.0 => shade(0x8b8a88, -0.2),
        _ => stone(p),
    }
}

fn brick(p: Pixel) -> Rgba {
    let laid = Pixel { x: (p.x + p.y / 8 % 2 * 8 + 4) % SIDE, ..p };
    if laid.x % 16 == 15 || p.y % 8 == 7 {
        return shade(0xbdb4a6, 0.04 * p.white_noise(1, 1));
    }
    let bevel = [0.08, 0.0, 0.0, 0.0, 0.0, 0.0, -0.1][p.y as usize % 8];
    shade(0xa4543f, bevel + 0.1 * laid.white_noise(16, 8) + 0.04 * p.white_noise(2, 1))
}

fn planks(p: Pixel) -> Rgba {
    let from_end = (p.x + p.y / 8 * 13) % SIDE;
    let light = match (from_end, p.y % 8) {
        (0, _) | (_, 7) => -0.3,
        (2 | 30, 2 | 4) => -0.22,
        _ => 0.07 * p.white_noise(SIDE, 8) + 0.07 * p.value_noise(16, 1),
    };
    shade(0xb88d58, light)
}

fn glass(p: Pixel) -> Rgba {
    let is_glint = matches!(p.x + p.y, 14..=16 | 20 | 48..=49) && p.margin() > 3;
    match p.margin() {
        0 => with_alpha(shade(0xd6eaf0, 0.0), 220),
        _ if is_glint => with_alpha(shade(0xf2fafc, 0.0), 130),
        _ => with_alpha(shade(0xaed6e4, 0.0), 60),
    }
}

fn foliage(p: Pixel, rgb: u32, across: i32, down: i32) -> Rgba {
    let leaf = p.voronoi(across, down);
    let is_hole = leaf.shade < -0.7 && p.margin() > 0;
    let light = if leaf.from_edge < 0.35 { -0.2 } else { 0.13 * leaf.shade - 0.035 * leaf.below };
    with_alpha(shade(rgb, light), if is_hole { 0 } else { u8::MAX })
}

fn bark(p: Pixel) -> Rgba {
    let plate = p.voronoi(6, 2);
    let light = if plate.from_edge < 0.5 { -0.26 } else { 0.07 * plate.shade };
    shade(0x6a4e34, light + 0.07 * p.value_noise(2, 8))
}

fn rings(p: Pixel) -> Rgba {
    if p.margin() < 2 {
        return bark(p);
    }
    let radius = (p.x as f32 - 15.5).hypot(p.y as f32 - 15.5) + 0.7 * p.value_noise(8, 8);
    shade(0xbd9862, if radius % 3.5 < 1.1 { -0.14 } else { 0.02 * p.white_noise(1, 1) })
}
