//! The model crate, against plain references.

mod atlas;
mod bad_files;
mod derived;
mod editing;
mod reading;
mod real_files;
#[path = "../writer/mod.rs"]
mod writer;

use std::collections::BTreeMap;

use glam::IVec3;
use quarry_model::{Cells, Kind, Model};
use quarry_voxel::CellBox;

/// The index of each cell that is not empty.
type CellMap = BTreeMap<[i32; 3], u8>;

const GLASS: u8 = 3;
const GLOWING: [u8; 2] = [4, 5];

fn to_map(cells: &Cells) -> CellMap {
    let mut all = CellMap::new();
    cells.each(|cell, index| assert!(all.insert(cell.into(), index).is_none()));
    all
}

fn point(random: &mut fastrand::Rng, size: IVec3) -> IVec3 {
    size.to_array().map(|side| random.i32(0..side)).into()
}

/// Returns an empty model with a glass entry and two emissive ones.
fn blank(size: IVec3) -> Model {
    let mut model = Model::new(size).unwrap();
    let entries = model.palette.entries_mut();
    entries[usize::from(GLASS)].kind = Kind::Glass;
    for index in GLOWING {
        let entry = &mut entries[usize::from(index)];
        entry.kind = Kind::Emissive;
        entry.strength = f32::from(index) / 2.0;
    }
    model
}

/// Fills a box, sprinkles one or carves a ball, in a model and in its reference.
fn edit(random: &mut fastrand::Rng, model: &mut Model, reference: &mut CellMap) {
    let at = point(random, model.size());
    let index = random.u8(0..=5);
    let area = CellBox::sized(at - 9, point(random, IVec3::splat(26)) + 1);
    let area = area.intersection(model.frames()[0].bounds());
    match random.u8(..3) {
        0 => {
            let radius = random.i32(0..16);
            let holds = |cell: IVec3| cell.distance_squared(at) <= radius * radius;
            let before = reference.len();
            reference.retain(|&cell, _| !holds(cell.into()));
            let bounds = CellBox::sized(at, IVec3::ONE).grown(radius);
            assert_eq!(model.carve(bounds, holds), reference.len() < before);
        }
        style => {
            for cell in area.iter().filter(|_| style == 1 || random.u8(..9) == 0) {
                let key = cell.to_array();
                let old =
                    if index == 0 { reference.remove(&key) } else { reference.insert(key, index) };
                assert_eq!(model.set(0, cell, index), old.unwrap_or(0) != index);
            }
        }
    }
}

/// Calls a check after each of a series of random edits, to models of several shapes.
fn after_each_edit(mut check: impl FnMut(&Model, &CellMap)) {
    let mut random = fastrand::Rng::with_seed(9);
    for size in [[3, 5, 7], [32, 32, 32], [45, 40, 70], [140, 9, 33]] {
        let mut model = blank(size.into());
        let mut reference = CellMap::new();
        for _ in 0..25 {
            edit(&mut random, &mut model, &mut reference);
            check(&model, &reference);
        }
    }
}
