//! Painting cells, with y up.

use std::collections::BTreeMap;

use glam::{IVec3, Vec3};
use quarry_voxel::CellBox;

use crate::writer::{Pairs, Writer};

/// A range of palette entries, from which each painted cell takes one.
#[derive(Clone, Copy)]
pub struct Paint {
    first: u8,
    count: u8,
}

pub const AIR: Paint = Paint { first: 0, count: 1 };

impl Paint {
    /// Returns a paint of a single entry, chosen by `number`.
    pub fn shade(self, number: u32) -> Self {
        Self { first: self.first + (number % u32::from(self.count)) as u8, count: 1 }
    }
}

/// Returns a pseudo-random number that depends only on the position.
pub fn hash(at: impl Into<IVec3>) -> u32 {
    let mix = |hash: u32, part: i32| (hash ^ hash >> 15 ^ part as u32).wrapping_mul(0x9e37_79b9);
    at.into().to_array().into_iter().chain([7, 11]).fold(1, mix) >> 8
}

pub struct Canvas {
    size: IVec3,
    cells: BTreeMap<[i32; 3], u8>,
    entries: Vec<(u32, Pairs<'static>)>,
}

impl Canvas {
    pub fn new(size: [i32; 3]) -> Self {
        Self { size: size.into(), cells: BTreeMap::new(), entries: Vec::new() }
    }

    pub fn paint(&mut self, colors: &[u32]) -> Paint {
        self.material(colors, &[])
    }

    pub fn material(&mut self, colors: &[u32], material: Pairs<'static>) -> Paint {
        let first = self.entries.len() as u8 + 1;
        self.entries.extend(colors.iter().map(|&color| (color, material)));
        Paint { first, count: colors.len() as u8 }
    }

    /// Paints each cell of a box, whose far end is exclusive, with what `paint_at` returns for it.
    pub fn draw(
        &mut self,
        from: [i32; 3],
        to: [i32; 3],
        paint_at: impl Fn(IVec3) -> Option<Paint>,
    ) {
        let cells = CellBox::new(from.into(), to.into())
            .intersection(CellBox::sized(IVec3::ZERO, self.size));
        for (cell, paint) in cells.iter().filter_map(|cell| Some((cell, paint_at(cell)?))) {
            self.cells.insert(cell.into(), paint.shade(hash(cell / 2)).first);
        }
    }

    pub fn fill(&mut self, from: [i32; 3], to: [i32; 3], paint: Paint) {
        self.draw(from, to, |_| Some(paint));
    }

    /// Paints an ellipsoid, whose surface is roughened by up to the fraction `ragged` of its size.
    pub fn ellipsoid(&mut self, center: [i32; 3], radii: [f32; 3], ragged: f32, paint: Paint) {
        let center = IVec3::from(center);
        let radii = Vec3::from(radii);
        let reach = radii.as_ivec3() + 1;
        self.draw((center - reach).into(), (center + reach).into(), |cell| {
            let bite = ragged * (hash(cell / 2 + 99) % 16) as f32 / 16.0;
            ((((cell - center).as_vec3() + 0.5) / radii).length() < 1.0 - bite).then_some(paint)
        });
    }

    /// Paints an upright cylinder, from the centre of its base.
    pub fn cylinder(&mut self, [x, y, z]: [i32; 3], radius: f32, height: i32, paint: Paint) {
        let reach = radius as i32 + 1;
        self.draw([x - reach, y, z - reach], [x + reach, y + height, z + reach], |cell| {
            let offset = (cell - IVec3::new(x, y, z)).as_vec3() + 0.5;
            (offset.with_y(0.0).length() < radius).then_some(paint)
        });
    }

    pub fn to_vox(&self) -> Vec<u8> {
        let IVec3 { x: width, y: height, z: depth } = self.size;
        let mut file = Writer::default();
        let solid = self.cells.iter().filter(|(_, index)| **index != 0);
        let cells =
            solid.map(|(&[x, y, z], &index)| [x as u8, (depth - 1 - z) as u8, y as u8, index]);
        file.model([width, depth, height], &Vec::from_iter(cells)).scene(&[(
            0,
            4,
            [0, 0, height / 2],
        )]);
        let colors =
            self.entries.iter().map(|(color, _)| [16, 8, 0].map(|bit| (color >> bit) as u8));
        file.colors(&Vec::from_iter(colors));
        (1..)
            .zip(&self.entries)
            .for_each(|(index, (_, material))| _ = file.material(index, material));
        file.finish(200)
    }
}
