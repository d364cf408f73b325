//! What good files come out as.

use glam::{DAffine3, DMat3, DVec3, IVec3};
use quarry_model::{Kind, Model};

use crate::writer::{Writer, dictionary, ints};
use crate::{CellMap, to_map};

fn read(file: &Writer) -> Model {
    Model::from_vox(&file.finish(200)).unwrap()
}

/// Returns the index of the cell at the origin in each frame.
fn first_cells(model: &Model) -> Vec<u8> {
    model.frames().iter().map(|cells| cells.get(IVec3::ZERO)).collect()
}

/// Returns a file of one-cell models, whose indices count from 1.
fn dots(count: u8) -> Writer {
    let mut file = Writer::default();
    (1..=count).for_each(|index| _ = file.model([1; 3], &[[0, 0, 0, index]]));
    file
}

/// Returns each rotation's byte, and its matrix as the format's specification defines it.
fn rotations() -> Vec<(u8, DMat3)> {
    let columns = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];
    let all = columns.into_iter().flat_map(|columns: [usize; 3]| {
        (0..8_u8).map(move |signs| {
            let sign = |row: usize| if signs >> row & 1 == 1 { -1.0 } else { 1.0 };
            let [x, y, z] = [0, 1, 2].map(|row| DVec3::AXES[columns[row]] * sign(row));
            (
                (columns[0] | columns[1] << 2) as u8 | signs << 4,
                DMat3::from_cols(x, y, z).transpose(),
            )
        })
    });
    all.collect()
}

#[test]
fn lopsided_parts_land_by_the_formula_in_all_48_orientations_in_nested_groups() {
    let parts = [
        ([3, 4, 5], [[0, 0, 0, 1], [2, 0, 0, 2], [0, 3, 1, 3], [1, 1, 4, 4]]),
        ([6, 1, 2], [[0, 0, 0, 5], [5, 0, 0, 6], [1, 0, 1, 7], [2, 0, 0, 8]]),
    ];
    let shifts = [[7, -3, 11], [-20, 5, 1], [13, 30, -9]];
    for (outer, inner) in
        rotations().iter().flat_map(|a| rotations().into_iter().map(move |b| (*a, b)))
    {
        let mut file = Writer::default();
        let mut cells = Vec::new();
        parts.iter().for_each(|(size, cells)| _ = file.model(*size, cells));
        let mut add = |id, (byte, matrix): (u8, DMat3), [x, y, z]: [i32; 3]| {
            let byte = byte.to_string();
            let shift = format!("{x} {y} {z}");
            file.transform([id, id + 1, -1], &[], &[&[("_r", &byte), ("_t", &shift)]]);
            DAffine3::from_mat3_translation(matrix, IVec3::new(x, y, z).as_dvec3())
        };
        let top = add(0, outer, shifts[0]);
        let middle = add(2, inner, shifts[1]);
        let transforms = [top * middle * add(4, outer, shifts[2]), top * add(6, inner, shifts[2])];
        file.group(1, &[2, 6]).group(3, &[4]).shape(5, &[(0, 0)]).shape(7, &[(1, 0)]);
        for ((size, part), transform) in parts.into_iter().zip(transforms) {
            for [x, y, z, index] in part {
                let centre = DVec3::from([x, y, z].map(f64::from)) + 0.5
                    - (IVec3::from(size) / 2).as_dvec3();
                let at = transform.transform_point3(centre);
                cells.push((DVec3::new(at.x, at.z, -at.y).floor().as_ivec3(), index));
            }
        }
        let low = cells.iter().fold(IVec3::MAX, |low, (cell, _)| low.min(*cell));
        let size = cells.iter().fold(IVec3::ZERO, |size, (cell, _)| size.max(cell - low + 1));
        let expected: CellMap =
            cells.iter().rev().map(|(cell, index)| ((cell - low).into(), *index)).collect();
        let model = read(&file);
        assert_eq!((to_map(&model.frames()[0]), model.size()), (expected, size));
    }
}

#[test]
fn a_model_stands_upright_and_unmirrored() {
    let model =
        read(Writer::default().model([3, 5, 7], &[[2, 0, 0, 1], [0, 4, 0, 2], [0, 0, 6, 3]]));
    assert_eq!(model.size(), IVec3::new(3, 7, 5));
    assert_eq!(to_map(&model.frames()[0]), [([2, 0, 4], 1), ([0, 0, 0], 2), ([0, 6, 4], 3)].into());
}

#[test]
fn the_version_says_which_of_two_instances_wins() {
    let mut file = dots(2);
    file.scene(&[(0, 4, [0; 3]), (1, 4, [0; 3])]);
    let winner = |version| first_cells(&Model::from_vox(&file.finish(version)).unwrap());
    assert_eq!([150, 200].map(winner), [[2], [1]]);
}

#[test]
fn hidden_nodes_and_layers_empty_models_and_unknown_chunks_add_nothing() {
    let mut file = dots(3);
    file.model([0; 3], &[]).model([9; 3], &[[8, 8, 8, 0]]).chunk("NEW!", &[vec![7; 33]]);
    file.transform([0, 1, -1], &[], &[]).group(1, &[2, 4, 6, 8, 9]);
    file.transform([2, 3, 0], &[("_hidden", "1")], &[&[]]).shape(3, &[(0, 0)]);
    file.transform([4, 5, 1], &[], &[&[]]).shape(5, &[(1, 0)]);
    file.transform([6, 7, 0], &[("_hidden", "0")], &[&[]]).shape(7, &[(2, 0)]);
    file.shape(8, &[(3, 0)]).shape(9, &[(4, 0)]);
    for (layer, hidden) in [(0, "0"), (1, "1")] {
        file.chunk("LAYR", &[ints([layer]), dictionary(&[("_hidden", hidden)]), ints([-1])]);
    }
    assert_eq!((first_cells(&read(&file)), read(&file).size()), (vec![3], IVec3::ONE));
    assert_eq!(read(&Writer::default()).size(), IVec3::ZERO);
}

#[test]
fn frames_hold_each_key_until_the_next_and_share_one_box() {
    assert_eq!(first_cells(&read(&dots(3))), [1, 2, 3]);
    let mut file = dots(2);
    let keys = [[("_f", "5"), ("_t", "4 0 0")], [("_f", "2"), ("_t", "0 0 0")]];
    file.transform([0, 1, -1], &[], &[&keys[0], &keys[1]]).shape(1, &[(1, 3), (0, 1)]);
    let model = read(&file);
    assert_eq!((first_cells(&model), model.size()), (vec![1, 1, 1, 2, 2, 0], IVec3::new(5, 1, 1)));
    assert_eq!(to_map(&model.frames()[5]), [([4, 0, 0], 2)].into());
    assert_eq!(first_cells(&Model::decode(&model.encode()).unwrap()), first_cells(&model));
}

#[test]
fn colours_are_the_files() {
    let colors: Vec<_> = (1..=255).map(|index| [index, 0, 255 - index]).collect();
    let own = read(dots(1).colors(&colors)).palette;
    assert_eq!([1, 255].map(|index| own.entries()[index].color), [[1, 0, 254], [255, 0, 0]]);
}

#[cfg(feature = "peers")]
#[test]
fn a_file_with_no_palette_has_the_default_colours() {
    let theirs = dot_vox::DEFAULT_PALETTE[..255].iter().map(|it| [it.r, it.g, it.b]);
    assert!(read(&dots(1)).palette.entries()[1..].iter().map(|entry| entry.color).eq(theirs));
}

#[test]
fn both_kinds_of_material_chunk_are_read() {
    let mut file = dots(1);
    file.material(1, &[("_type", "_metal"), ("_metal", "0.75"), ("_rough", "0,25")]);
    file.material(2, &[("_type", "_glass"), ("_weight", "0.25")]);
    file.material(3, &[("_type", "_emit"), ("_emit", "0.5"), ("_flux", "3")]);
    file.material(4, &[("_type", "_blend"), ("_emit", "1")]).material(256, &[("_type", "_emit")]);
    let floats = |all: &[f32]| all.iter().flat_map(|it| it.to_le_bytes()).collect();
    file.chunk("MATT", &[ints([5, 1]), floats(&[0.5]), ints([0b11]), floats(&[1.0, 0.125])]);
    file.chunk("MATT", &[ints([6, 3]), floats(&[0.5]), ints([0b1010_0000]), floats(&[2.0])]);
    let palette = read(&file).palette;
    let found = palette.entries()[1..7].iter().map(|it| (it.kind, it.strength, it.roughness));
    let expected = [
        (Kind::Metal, 0.75, 0.25),
        (Kind::Glass, 0.75, 0.0),
        (Kind::Emissive, 4.0, 1.0),
        (Kind::Diffuse, 1.0, 1.0),
        (Kind::Metal, 0.5, 0.125),
        (Kind::Emissive, 2.0, 1.0),
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn memory_follows_the_cells_and_not_their_box() {
    let file = dots(1).scene(&[(0, 4, [-900_000; 3]), (0, 4, [900_000; 3])]).finish(150);
    let memory = allocation_counter::measure(|| {
        let model = Model::from_vox(&file).unwrap();
        assert_eq!((model.size(), model.frames()[0].count()), (IVec3::splat(1_800_001), 2));
    });
    assert!(memory.bytes_max < 100_000, "{memory:?}");
}
