//! A square of park: a pond with a footbridge, a path, trees, benches and lamps.

use glam::IVec3;

use crate::canvas::{AIR, Canvas, Paint, hash};

const SIDE: i32 = 112;
/// The first cell above the lawn.
const LAWN: i32 = 5;

pub fn build() -> Canvas {
    let mut park = Canvas::new([SIDE, 52, SIDE]);
    ground(&mut park);
    plants(&mut park);
    furniture(&mut park);
    park
}

/// Returns how far into the pond a cell is: 1 in the middle, and 0 at the bank.
fn pond(cell: IVec3) -> f32 {
    let lobe = |x: i32, z: i32, radius: f32| {
        1.0 - (cell.with_y(0) - IVec3::new(x, 0, z)).length_squared() as f32 / (radius * radius)
    };
    lobe(80, 62, 21.0).max(lobe(56, 66, 12.0)).max(lobe(38, 74, 15.0))
}

/// Returns how far a cell is from the middle of the path.
fn from_path(cell: IVec3) -> i32 {
    let bend = (cell.z - 66) * (cell.z - 66).abs() / 260;
    let side = cell.z - 32 - (cell.x - 56).pow(2) / 400;
    (cell.x - 56 - bend).abs().min(if cell.x > 50 { side.abs() + 1 } else { 99 })
}

fn ground(park: &mut Canvas) {
    let grass = park.paint(&[0x6aa644, 0x66a142, 0x6fab48, 0x629c40]);
    let soil = park.paint(&[0x7b573a, 0x6f4d33, 0x84603f]);
    let sand = park.paint(&[0xdcc994, 0xd3bf8a]);
    let tiles = park.paint(&[0xcfdde0, 0xbfd0d6]);
    let paving = park.paint(&[0xc4bba9, 0xb8ae9c, 0xcdc5b4, 0xaea493]);
    let water = park.material(&[0x8ccff2], &[("_type", "_glass"), ("_trans", "0.55")]);
    park.draw([0; 3], [SIDE, LAWN, SIDE], |cell| {
        let inside = pond(cell);
        let depth = LAWN - cell.y;
        let bed = (1.6 + 3.2 * inside).min(4.0) as i32 + i32::from(inside > 0.0);
        Some(match depth {
            1 if inside > 0.0 => AIR,
            _ if inside > 0.0 && depth <= bed.min(4) => water,
            _ if inside > 0.0 => tiles,
            1 if from_path(cell) < 5 => {
                paving.shade(hash([(cell.x + cell.z / 3 % 2 * 2) / 4, 0, cell.z / 3]))
            }
            1 | 2 if inside > -0.22 => sand,
            1 => grass.shade(hash(cell / 3)),
            2 if hash(cell).is_multiple_of(2) => grass,
            _ => soil,
        })
    });
    let rock = park.paint(&[0x8d8f93, 0x7f8287, 0x999b9e]);
    for (x, z, size) in [(98, 76, 5.0), (92, 82, 3.0), (24, 68, 4.0), (102, 69, 2.6), (30, 88, 2.6)]
    {
        park.ellipsoid([x, LAWN - 1, z], [size, 0.9 * size, 0.9 * size], 0.15, rock);
    }
    let pad = park.paint(&[0x3f8a43]);
    let lily = park.paint(&[0xfbe3ee]);
    for (x, z) in [(84, 70), (90, 58), (77, 75), (36, 78)] {
        park.cylinder([x, LAWN - 1, z], 2.2, 1, pad);
        park.fill([x, LAWN, z], [x + 1, LAWN + 1, z + 1], lily);
    }
}

fn tree(park: &mut Canvas, [x, z]: [i32; 2], height: i32, bark: Paint, leaves: Paint) {
    let size = height as f32 * 0.3;
    let top = LAWN + height * 7 / 10;
    for (at, [dx, dy, dz]) in
        [[0, 2, 0], [-3, -1, 1], [3, 0, 2], [1, -1, -3], [-1, -1, 3]].into_iter().enumerate()
    {
        let reach = height / 16;
        let share = if at == 0 { 1.0 } else { 0.72 };
        let center = [x + dx * reach, top + dy * reach, z + dz * reach];
        park.ellipsoid(center, [size * share, size * share * 0.8, size * share], 0.2, leaves);
    }
    park.cylinder([x, LAWN, z], 2.0, top - LAWN, bark);
    park.cylinder([x, LAWN, z], 2.9, 2, bark);
}

fn plants(park: &mut Canvas) {
    let bark = park.paint(&[0x6b4a30, 0x5e402a]);
    let oak = park.paint(&[0x4c8f38, 0x438232, 0x59a040]);
    let cherry = park.paint(&[0xf2a9c4, 0xea94b5, 0xf8c4d7]);
    let maple = park.paint(&[0xe8a23a, 0xdc8a2e, 0xf0b84c]);
    let fir = park.paint(&[0x2e6b46, 0x296040, 0x35774e]);
    tree(park, [20, 22], 44, bark, oak);
    tree(park, [92, 17], 36, bark, cherry);
    tree(park, [15, 96], 27, bark, maple);
    for (x, z, height) in [(66, 11, 38), (10, 53, 28)] {
        park.cylinder([x, LAWN, z], 1.5, 8, bark);
        for y in 5..height {
            let left = (height - y) as f32;
            let tier = ((height - y) % 6) as f32;
            park.cylinder([x, LAWN + y, z], 0.8 + 0.19 * left + 0.5 * tier, 1, fir);
        }
    }
    for (x, z, size) in
        [(104, 100, 6.0), (95, 104, 4.5), (40, 46, 4.5), (34, 50, 3.5), (106, 46, 4.0)]
    {
        park.ellipsoid([x, LAWN + 1, z], [size, size * 0.9, size], 0.2, oak);
    }
    let stem = park.paint(&[0x4e8c38]);
    let petals = park.paint(&[0xe8483f, 0xf7d54a, 0xfafafa, 0x9a6fdc]);
    park.draw([1, LAWN, 1], [SIDE - 1, LAWN + 3, SIDE - 1], |cell| {
        let random = hash(cell.with_y(0));
        let patch = hash(cell.with_y(0) / 14);
        let grows = pond(cell) < -0.35 && from_path(cell) > 5;
        match (grows, patch.is_multiple_of(4) && random.is_multiple_of(13), cell.y - LAWN) {
            (true, true, 0) => Some(stem),
            (true, true, 1) => Some(petals.shade(patch / 4 + u32::from(random % 5 == 0))),
            (true, false, 0) if random.is_multiple_of(90) => Some(stem),
            _ => None,
        }
    });
}

fn furniture(park: &mut Canvas) {
    let wood = park.paint(&[0xb98750, 0xa97845]);
    let red = park.paint(&[0xbf4034]);
    let iron =
        park.material(&[0x30343c], &[("_type", "_metal"), ("_metal", "0.3"), ("_rough", "0.5")]);
    let lamp = park.material(&[0xffdf9e], &[("_type", "_emit"), ("_emit", "0.75"), ("_flux", "1")]);
    // The bridge, with a rail on each side.
    park.draw([50, LAWN, 50], [63, LAWN + 12, 83], |cell| {
        let above = cell.y - LAWN - 4 + (cell.z - 66).pow(2) / 58;
        let is_side = matches!(cell.x, 50 | 62);
        match above {
            -1 | 0 if !is_side => Some(wood.shade(cell.z as u32 / 2)),
            -1 | 0 | 5 if is_side => Some(red),
            1..=6 if is_side && (cell.z - 50) % 8 == 0 => Some(red),
            _ => None,
        }
    });
    for (x, z) in [(72, 22), (76, 92)] {
        for leg in [x + 1, x + 12] {
            park.fill([leg, LAWN, z], [leg + 1, LAWN + 9, z + 1], iron);
            park.fill([leg, LAWN, z + 4], [leg + 1, LAWN + 3, z + 5], iron);
        }
        park.draw([x, LAWN + 3, z + 1], [x + 14, LAWN + 9, z + 6], |cell| {
            let is_back = cell.z == z + 1 && matches!(cell.y - LAWN, 5 | 7 | 8);
            (cell.y == LAWN + 3 || is_back).then_some(wood.shade((cell.y + cell.z) as u32))
        });
    }
    for (x, z) in [(44, 30), (51, 96)] {
        park.fill([x - 1, LAWN, z - 1], [x + 2, LAWN + 3, z + 2], iron);
        park.fill([x, LAWN, z], [x + 1, LAWN + 26, z + 1], iron);
        park.fill([x - 1, LAWN + 19, z - 1], [x + 2, LAWN + 25, z + 2], iron);
        park.fill([x - 1, LAWN + 20, z - 1], [x + 2, LAWN + 23, z + 2], lamp);
        park.fill([x - 2, LAWN + 23, z - 2], [x + 3, LAWN + 24, z + 3], iron);
    }
}
