//! Edits, copies, rays and turns, against a map of cells.

use glam::{DVec3, IVec3};
use quarry_model::{Model, OrientedCells};
use quarry_voxel::Orientation;
use quarry_voxel::{CellBox, Ray};

use crate::{CellMap, after_each_edit, blank, to_map};

#[test]
fn edits_match_a_map_and_leave_earlier_copies_alone() {
    let mut before: Option<(Model, CellMap)> = None;
    after_each_edit(|model, reference| {
        let cells = &model.frames()[0];
        assert_eq!((&to_map(cells), cells.count()), (reference, reference.len() as u64));
        assert_eq!(cells.used(), reference.values().copied().collect());
        let stored = Model::decode(&model.encode()).unwrap();
        assert_eq!((&to_map(&stored.frames()[0]), &stored.palette), (reference, &model.palette));
        if let Some((model, reference)) = before.replace((model.clone(), reference.clone())) {
            assert_eq!(to_map(&model.frames()[0]), reference);
        }
    });
}

#[test]
fn a_side_of_any_length_holds_its_last_cell_and_nothing_past_it() {
    for side in [1, 8, 32, 33, 64, 65, 128, 129, 512, 513, 1 << 21] {
        let mut model = blank(IVec3::splat(side));
        let last = IVec3::splat(side - 1);
        assert!(
            model.set(0, last, 1) && !model.set(0, last + 1, 1) && !model.set(0, IVec3::NEG_X, 1)
        );
        assert_eq!(to_map(&model.frames()[0]), [(last.into(), 1)].into());
        assert!(model.carve(CellBox::new(IVec3::MIN, IVec3::MAX), |_| true));
        assert_eq!(model.frames()[0].count(), 0);
    }
    assert!(Model::new(IVec3::new(1, (1 << 21) + 1, 1)).is_err());
}

#[test]
fn a_ray_hits_what_walking_all_of_it_does() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut hits = 0;
    after_each_edit(|model, reference| {
        let cells = &model.frames()[0];
        for _ in 0..40 {
            let mut point = || {
                (DVec3::from([0; 3].map(|_| random.f64())) * 3.0 - 1.0) * cells.size().as_dvec3()
            };
            let from = point();
            let to = point();
            let index = |cell: IVec3| reference.get(&cell.to_array()).map_or(0, |&it| it.into());
            let walked = Ray::towards(from, to, cells.bounds()).unwrap().cast(index);
            let brief = |hit: quarry_voxel::Hit| (hit.cell, hit.normal, hit.type_id);
            assert_eq!(cells.cast(from, to).map(brief), walked.map(brief));
            hits += usize::from(walked.is_some());
        }
    });
    assert!(hits > 100, "only {hits} rays hit");
    let mut model = blank(IVec3::ONE);
    model.set(0, IVec3::ZERO, 1);
    let hit =
        model.frames()[0].cast(DVec3::new(0.5, 1e6, 0.5), DVec3::new(0.5, -1e6, 0.5)).unwrap();
    assert_eq!((hit.position, hit.normal), (DVec3::new(0.5, 1.0, 0.5), DVec3::Y));
}

#[test]
fn turned_cells_fill_a_box_from_the_given_cell() {
    let mut model = blank(IVec3::new(2, 3, 4));
    let from = IVec3::new(-7, 5, 100);
    let cells: Vec<_> = model.frames()[0].bounds().iter().zip(1..).collect();
    cells.iter().for_each(|&(cell, index)| _ = model.set(0, cell, index));
    for orientation in Orientation::all() {
        let turned = OrientedCells::new(&model.frames()[0], orientation, from);
        let orientation = orientation.rotation();
        let low = cells.iter().fold(IVec3::MAX, |low, (cell, _)| low.min(orientation.apply(*cell)));
        assert_eq!((turned.bounds.min, turned.bounds.volume()), (from, 24));
        assert!(
            cells
                .iter()
                .all(|&(cell, index)| turned.get(orientation.apply(cell) - low + from) == index)
        );
    }
}
