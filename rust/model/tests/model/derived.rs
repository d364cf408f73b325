//! Boxes, emissive clusters and quads, against references that take one cell at a time.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DVec3, IVec3};
use quarry_model::{Boxes, Emitter, Emitters, Indices, Model, quads};
use quarry_voxel::CellBox;

use crate::{CellMap, GLASS, GLOWING, after_each_edit, blank};

fn listed(boxes: &Boxes) -> Vec<CellBox> {
    boxes.groups().concat()
}

fn solid(size: IVec3) -> Model {
    let mut model = blank(size);
    model.frames()[0].bounds().each(|cell| _ = model.set(0, cell, 1));
    model
}

#[test]
fn boxes_hold_each_wanted_cell_once_and_equal_a_full_rebuild() {
    let mut kept = [Boxes::default(), Boxes::default()];
    after_each_edit(|model, reference| {
        for (boxes, indices) in kept.iter_mut().zip([Indices::SOLID, model.palette.opaque()]) {
            let mut fresh = Boxes::default();
            boxes.update(&model.frames()[0], indices).unwrap();
            fresh.update(&model.frames()[0], indices).unwrap();
            assert_eq!(listed(boxes), listed(&fresh));
            let mut held: Vec<_> =
                listed(boxes).iter().flat_map(|it| it.iter()).map(<[i32; 3]>::from).collect();
            held.sort_unstable();
            let wanted = reference.iter().filter(|(_, index)| indices.contains(**index));
            assert!(held.iter().eq(wanted.map(|(cell, _)| cell)));
        }
    });
}

#[test]
fn a_solid_model_is_one_box_and_six_quads() {
    let model = solid(IVec3::new(100, 70, 33));
    let mut boxes = Boxes::default();
    boxes.update(&model.frames()[0], Indices::SOLID).unwrap();
    assert_eq!(boxes.widest(), [model.frames()[0].bounds()]);
    assert_eq!(quads(&model.frames()[0], &model.palette).unwrap().len(), 6);
}

#[test]
fn an_edit_to_a_rugged_model_replaces_one_group() {
    let mut model = solid(IVec3::new(128, 2, 128));
    let mut boxes = Boxes::default();
    let holes =
        model.frames()[0].bounds().iter().filter(|cell| cell.y == 1 && (cell.x + cell.z) % 3 == 0);
    holes.for_each(|cell| _ = model.set(0, cell, 0));
    boxes.update(&model.frames()[0], Indices::SOLID).unwrap();
    let before = boxes.groups();
    model.set(0, IVec3::new(40, 0, 40), 0);
    boxes.update(&model.frames()[0], Indices::SOLID).unwrap();
    let is_new = |group: &&Arc<_>| !before.iter().any(|old| Arc::ptr_eq(old, group));
    assert_eq!((before.len(), boxes.groups().iter().filter(is_new).count()), (16, 1));
    assert!(boxes.widest()[..15].iter().all(|it| it.volume() == 32 * 32));
}

fn flooded(model: &Model, reference: &CellMap) -> Vec<Emitter> {
    let glowing = reference.iter().filter(|(_, index)| GLOWING.contains(index));
    let mut left: BTreeSet<_> = glowing.map(|(&cell, _)| cell).collect();
    let mut emitters = Vec::new();
    while let Some(first) = left.pop_first() {
        let mut cells = vec![IVec3::from(first)];
        let mut next = 0;
        while let Some(&cell) = cells.get(next) {
            cells.extend(
                CellBox::new(cell - 1, cell + 2).iter().filter(|it| left.remove(&it.to_array())),
            );
            next += 1;
        }
        let entries =
            || cells.iter().map(|it| model.palette.entries()[reference[&it.to_array()] as usize]);
        let strength: f32 = entries().map(|it| it.strength).sum();
        emitters.push(Emitter {
            center: cells.iter().map(|it| it.as_dvec3() + 0.5).sum::<DVec3>() / next as f64,
            color: entries().map(|it| it.linear() * it.strength / strength).sum(),
            strength: strength / next as f32,
            cells: next as u64,
        });
    }
    emitters
}

#[test]
fn emitters_are_what_a_flood_fill_finds() {
    let mut emitters = Emitters::default();
    let mut count = 0;
    after_each_edit(|model, reference| {
        emitters.update(&model.frames()[0], &model.palette).unwrap();
        let expected = flooded(model, reference);
        assert!(
            emitters.all().len() == expected.len()
                && emitters.all().is_sorted_by_key(|it| -it.power())
        );
        for emitter in &expected {
            let is_same = |it: &Emitter| {
                it.cells == emitter.cells
                    && it.center.distance(emitter.center) < 1e-9
                    && it.color.extend(it.strength).distance(emitter.color.extend(emitter.strength))
                        < 1e-3
            };
            assert!(emitters.all().iter().any(is_same), "{emitter:?}");
        }
        count += expected.len();
    });
    assert!(count > 300, "only {count} lamps");
}

#[test]
fn quads_cover_each_face_that_can_be_seen_once_and_wind_clockwise() {
    after_each_edit(|model, reference| {
        let mut faces = Vec::new();
        for quad in quads(&model.frames()[0], &model.palette).unwrap() {
            let [a, b, c, _] = quad.corners();
            assert_eq!((c - a).cross(b - a), quad.normal * quad.cells.volume() as i32);
            assert_eq!(a + c - quad.normal, quad.cells.min + quad.cells.max);
            faces.extend(
                quad.cells.iter().map(|it| (it.to_array(), quad.normal.to_array(), quad.index)),
            );
        }
        let mut expected = Vec::new();
        for (&cell, &index) in reference {
            for normal in IVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                let other = reference.get(&(IVec3::from(cell) + normal).to_array());
                if other.is_none_or(|&other| other == GLASS && index != GLASS) {
                    expected.push((cell, normal.to_array(), index));
                }
            }
        }
        faces.sort_unstable();
        expected.sort_unstable();
        assert_eq!(faces, expected);
    });
}
