//! A closed sitting room, with lamps, a fire, and coloured glass in its window and on its table.

use glam::IVec3;

use crate::canvas::{AIR, Canvas, Paint, hash};

const SIZE: [i32; 3] = [112, 48, 96];
/// The thickness of the floor, the walls and the ceiling.
const SHELL: i32 = 2;

struct Paints {
    oak: Paint,
    walnut: Paint,
    brass: Paint,
    glass: Paint,
    shade: Paint,
}

pub fn build() -> Canvas {
    let mut room = Canvas::new(SIZE);
    let paints = Paints {
        oak: room.paint(&[0xb0804e, 0xa47547, 0xba8b57, 0x9b6d41]),
        walnut: room.paint(&[0x5c3c28]),
        brass: room
            .material(&[0xd9ae55], &[("_type", "_metal"), ("_metal", "0.6"), ("_rough", "0.35")]),
        glass: room.material(
            &[0xf0484a, 0xffc63c, 0x4fd07a, 0x4a8cf5],
            &[("_type", "_glass"), ("_trans", "0.4")],
        ),
        shade: room.material(&[0xffd49a], &[("_type", "_emit"), ("_emit", "0.65"), ("_flux", "1")]),
    };
    shell(&mut room, &paints);
    hearth(&mut room, &paints);
    bookcase(&mut room, &paints);
    seats(&mut room, &paints);
    lamps(&mut room, &paints);
    room
}

fn shell(room: &mut Canvas, Paints { oak, walnut, glass, .. }: &Paints) {
    let plaster = room.paint(&[0xe6dcc6, 0xdfd3b9]);
    let panel = room.paint(&[0x4d7a72, 0x426b64]);
    room.draw([0; 3], SIZE, |cell| {
        let from_edge = cell.min(IVec3::from(SIZE) - 1 - cell);
        let from_wall = from_edge.x.min(from_edge.z);
        let along = if from_edge.x < from_edge.z { cell.z } else { cell.x };
        match cell.y {
            ..SHELL => Some(oak.shade(hash([(cell.x + 11 * (cell.z / 3)) / 24, 0, cell.z / 3]))),
            46.. => Some(plaster.shade(0)),
            44.. if from_wall <= SHELL || cell.x % 24 / 3 == 6 => Some(*walnut),
            2 | 3 | 15 if from_wall <= SHELL => Some(*walnut),
            _ if from_wall >= SHELL => None,
            y if y < 15 => Some(panel.shade(u32::from(along % 6 == 0))),
            _ => Some(plaster.shade(along as u32 / 3)),
        }
    });
    // An arched window, leaded in diamonds.
    room.draw([58, 15, 0], [92, 44, 4], |cell| {
        let x = 2 * cell.x - 149;
        let y = 2 * cell.y - 55;
        let inside = (32 - (x * x + y.max(0).pow(2)).isqrt()).min(y + 26);
        let rising = cell.x + cell.y;
        let falling = cell.x - cell.y + 63;
        match (inside, cell.z) {
            (..=0, _) => None,
            (_, 3) => (cell.y == 15).then_some(*walnut),
            (..=3, _) => Some(*walnut),
            (_, 0 | 2) => Some(AIR),
            _ if rising % 9 == 0 || falling % 9 == 0 => Some(*walnut),
            _ => Some(glass.shade((rising / 9 + 2 * (falling / 9)) as u32)),
        }
    });
    let rug = room.paint(&[0x9c3038, 0xd9b77c, 0x2b3f66, 0x8a2832]);
    room.draw([30, SHELL - 1, 26], [78, SHELL, 70], |cell| {
        let x = (2 * cell.x - 107).abs() / 2;
        let z = (2 * cell.z - 95).abs() / 2;
        Some(rug.shade(match (23 - x).min(21 - z) {
            0 | 4 => 1,
            1..4 => 2 - u32::from((x + z) % 4 == 0),
            _ => [2, 1, 0, 3, 0, 1, 3, 0, 3, 0, 3, 0][((x + z) / 3) as usize],
        }))
    });
}

fn hearth(room: &mut Canvas, Paints { walnut, brass, .. }: &Paints) {
    let brick = room.paint(&[0xa5553f, 0x964a38, 0xb06047]);
    let mortar = room.paint(&[0xb9ab98]);
    let soot = room.paint(&[0x3a322e]);
    let fire = room.material(
        &[0xff5a14, 0xff9424, 0xffcf52],
        &[("_type", "_emit"), ("_emit", "0.6"), ("_flux", "2")],
    );
    room.draw([2, 2, 33], [10, 46, 63], |cell| {
        let run = cell.x + cell.z + cell.y / 3 % 2 * 3;
        let is_breast = cell.x < 7 && (37..59).contains(&cell.z);
        let paint =
            if cell.y % 3 == 2 { mortar } else { brick.shade(hash([run / 6, cell.y / 3, 0])) };
        (cell.y < 21 || is_breast).then_some(paint)
    });
    room.fill([2, 2, 39], [9, 16, 57], soot);
    room.fill([3, 3, 40], [10, 15, 56], AIR);
    room.fill([2, 2, 33], [14, 3, 63], mortar);
    room.fill([2, 21, 31], [12, 23, 65], *walnut);
    room.fill([5, 3, 42], [9, 5, 54], *walnut);
    room.draw([5, 5, 43], [8, 13, 53], |cell| {
        let left =
            7 - (2 * cell.z - 95).abs() / 2 - (hash(cell.with_y(0)) % 4) as i32 - (cell.y - 5);
        (left > 0 || cell.y == 5).then_some(fire.shade((left / 2).clamp(0, 2) as u32))
    });
    for z in [34, 61] {
        room.fill([8, 23, z - 1], [11, 24, z + 2], *brass);
        room.fill([9, 24, z], [10, 29, z + 1], *brass);
    }
    // A landscape in a frame.
    let scene = room.paint(&[0x8fc1e3, 0x5f9a4e, 0x7a8496]);
    room.fill([7, 27, 39], [8, 40, 57], *brass);
    room.draw([7, 28, 40], [8, 39, 56], |cell| {
        let is_peak = cell.y < 37 - (cell.z - 46).abs().min((cell.z - 52).abs() + 2);
        Some(scene.shade(if cell.y < 31 { 1 } else { 2 * u32::from(is_peak) }))
    });
}

fn bookcase(room: &mut Canvas, Paints { walnut, brass, oak, .. }: &Paints) {
    let books = room.paint(&[0xa83a3a, 0x36588f, 0x3f7a4f, 0xd2a648, 0xd9cfb8, 0x6d4679]);
    room.draw([18, 2, 2], [48, 39, 9], |cell| {
        let shelf = (cell.y - 3) / 7;
        let above = (cell.y - 3) % 7;
        let book = hash([cell.x, shelf, 0]);
        if above <= 0 || cell.z == 2 || matches!(cell.x, 18 | 33 | 47) {
            return Some(*walnut);
        }
        let is_there =
            !hash([cell.x / 3, shelf, 1]).is_multiple_of(5) && above <= 3 + (book % 3) as i32;
        (is_there && cell.z < 8).then_some(books.shade(book / 3))
    });
    // A door, on the wall across from the fire.
    room.fill([109, 2, 54], [110, 37, 74], *walnut);
    room.draw([108, 2, 56], [109, 35, 72], |cell| Some(oak.shade(cell.z as u32 / 4)));
    room.fill([107, 17, 58], [108, 19, 60], *brass);
}

fn seats(room: &mut Canvas, Paints { oak, walnut, brass, glass, shade }: &Paints) {
    let cloth = room.paint(&[0x3f6396, 0x4a70a6]);
    let cushion = room.paint(&[0xe0b050]);
    room.fill([58, 3, 5], [92, 7, 19], cloth.shade(0));
    room.fill([58, 3, 4], [92, 15, 8], cloth.shade(0));
    for x in [56, 90] {
        room.fill([x, 2, 4], [x + 4, 12, 19], cloth.shade(0));
    }
    for x in [60, 70, 80] {
        room.fill([x + i32::from(x > 60), 7, 8], [x + 10, 9, 20], cloth.shade(1));
    }
    room.fill([61, 9, 8], [67, 14, 11], cushion);
    room.fill([30, 2, 78], [50, 8, 92], cloth.shade(1));
    room.fill([30, 2, 89], [50, 18, 93], cloth.shade(0));
    for x in [28, 48] {
        room.fill([x, 2, 78], [x + 4, 12, 93], cloth.shade(0));
    }
    // A low table.
    for (x, z) in [(44, 34), (62, 34), (44, 46), (62, 46)] {
        room.fill([x, 2, z], [x + 2, 9, z + 2], *walnut);
    }
    room.draw([42, 9, 32], [66, 10, 50], |cell| Some(oak.shade(cell.z as u32 / 3)));
    // The table's lantern has a pane of another colour on each side.
    room.draw([48, 10, 36], [57, 21, 45], |cell| {
        let x = cell.x - 52;
        let z = cell.z - 40;
        let ring = x.abs().max(z.abs());
        let side = if x.abs() > z.abs() { x.signum() + 1 } else { z.signum() + 2 };
        match cell.y {
            10 => Some(*walnut),
            18.. => (ring <= 2 * (20 - cell.y)).then_some(*brass),
            _ if ring == 4 && x.abs() == z.abs() => Some(*brass),
            _ if ring == 4 => Some(glass.shade(side as u32)),
            11..=16 if ring <= 2 => Some(*shade),
            _ => None,
        }
    });
    let pot = room.paint(&[0xb8643f]);
    let leaves = room.paint(&[0x3f8a3f, 0x357835, 0x4e9c48]);
    for (x, z) in [(11, 76), (101, 86)] {
        room.cylinder([x, 2, z], 3.6, 6, pot);
        room.cylinder([x, 8, z], 1.0, 7, *walnut);
        room.ellipsoid([x, 19, z], [6.0, 8.0, 6.0], 0.3, leaves);
    }
}

fn lamps(room: &mut Canvas, Paints { brass, shade, walnut, .. }: &Paints) {
    for (x, z) in [(101, 13), (62, 85)] {
        room.cylinder([x, 2, z], 3.0, 1, *walnut);
        room.cylinder([x, 3, z], 1.0, 21, *brass);
        (0..6).for_each(|y| room.cylinder([x, 24 + y, z], 4.6 - 0.35 * y as f32, 1, *shade));
    }
    room.cylinder([54, 40, 42], 1.0, 6, *brass);
    (0..4).for_each(|y| room.cylinder([54, 36 + y, 42], 4.2 - 0.7 * y as f32, 1, *shade));
}
