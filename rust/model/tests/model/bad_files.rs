//! Files that are cut off, corrupt or too large.

use quarry_model::{Model, read_anything};

use crate::writer::{Writer, ints};

fn dot() -> Writer {
    Writer::default().model([1; 3], &[[0, 0, 0, 1]]).clone()
}

fn sample() -> Vec<u8> {
    let mut file = dot();
    file.model([9, 3, 2], &[[8, 2, 1, 2], [0, 1, 0, 3], [4, 0, 0, 255]]).colors(&[[1, 2, 3]]);
    file.scene(&[(0, 4, [1, -2, 3]), (1, 17, [-10, 20, 0])]).shape(9, &[(0, 0), (1, 2)]);
    file.material(2, &[("_type", "_emit"), ("_emit", "0.5")])
        .chunk("MATT", &[ints([3, 2, 0, 2, 0])]);
    file.finish(200)
}

#[track_caller]
fn assert_refused(file: &Writer, cause: &str) {
    let error = Model::from_vox(&file.finish(200)).err().expect("it was read").to_string();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn every_cut_is_an_error() {
    let file = sample();
    let stored = Model::from_vox(&sample()).unwrap().encode();
    let errors = (4..file.len()).map(|length| Model::from_vox(&file[..length]));
    for outcome in errors.chain((4..stored.len()).map(|length| Model::decode(&stored[..length]))) {
        assert!(outcome.err().unwrap().to_string().starts_with("it is cut off, in its "));
    }
}

#[test]
fn each_fault_is_named() {
    let error = |bytes: &[u8]| Model::from_vox(bytes).err().unwrap().to_string();
    assert_eq!(error(b""), "it is not a MagicaVoxel file");
    assert!(error(&dot().finish(300)).starts_with("its version is 300"));
    assert_refused(dot().chunk("XYZI", &[ints([0])]), "no SIZE before it");
    assert_refused(dot().chunk("SIZE", &[ints([1; 3])]), "no XYZI after it");
    assert_refused(dot().chunk("SIZE", &[ints([1; 3])]).chunk("XYZI", &[ints([-1])]), "XYZI chunk");
    assert_refused(dot().model([-1, 1, 1], &[]), "size is [-1, 1, 1]");
    assert_refused(dot().model([2; 3], &[[0, 2, 0, 1]]), "cells outside its size");
    assert_refused(dot().chunk("nGRP", &[ints([0, 0, i32::MAX])]), "nGRP chunk");
    assert_refused(dot().scene(&[(1, 4, [0; 3])]), "model 1, which it lacks");
    assert_refused(dot().group(0, &[5]), "node 5, which it lacks");
    assert_refused(dot().group(0, &[]).group(0, &[]), "two nodes have the id 0");
    assert_refused(dot().scene(&[(0, 3, [0; 3])]), "_r cannot be \"3\"");
    assert_refused(dot().transform([0, 1, 0], &[], &[&[("_t", "1 2")]]), "_t cannot be \"1 2\"");
    assert_refused(dot().material(1, &[("_rough", "nan")]), "_rough cannot be \"nan\"");
    assert_refused(dot().group(0, &[1]).group(1, &[2]).group(2, &[1]), "cycle, through node 1");
}

#[test]
fn each_limit_is_named() {
    let chain = |mut file: Writer, length, width| {
        (0..length).for_each(|id| _ = file.group(id, &vec![id + 1; width]));
        file.shape(length, &[(0, 0)]).clone()
    };
    assert!(Model::from_vox(&chain(dot(), 255, 1).finish(200)).is_ok());
    assert_refused(&chain(dot(), 100_000, 1), "256 nodes in depth");
    assert_refused(&chain(dot(), 60, 2), "instances");
    let heavy = Writer::default().model([1; 3], &[[0, 0, 0, 1]; 5000]).clone();
    assert_refused(&chain(heavy, 16, 2), "134217728 cells");
    assert_refused(dot().scene(&[(0, 4, [i32::MIN; 3]), (0, 4, [i32::MAX; 3])]), "along a side");
    assert_refused(dot().shape(0, &[(0, 0), (0, i32::MAX)]), "4096 frames");
    let spread: Vec<_> = (0..4096_u32)
        .map(|at| [at & 15, at >> 4 & 15, at >> 8, 1].map(|it| it as u8 * 16))
        .collect();
    let copies: Vec<_> = (0..200).map(|at| (0, 4, [256 * at, 0, 0])).collect();
    assert_refused(Writer::default().model([256; 3], &spread).scene(&copies), "256 MB of cells");
}

#[test]
fn no_mutation_panics_or_takes_much_memory() {
    let mut random = fastrand::Rng::with_seed(20_261_225);
    let originals = [sample(), Model::from_vox(&sample()).unwrap().encode()];
    let mut read = 0;
    for round in 0..20_000 {
        let mut bytes = originals[round % 2].clone();
        for _ in 0..random.u8(1..4) {
            // Both formats have their palette in the middle, where any bytes are valid.
            let at = (bytes.len() - 420 + random.usize(..560)) % (bytes.len() - 4);
            match random.u8(..4) {
                0 => bytes[at] = random.u8(..),
                1 => bytes[at] = random.u8(b'-'..=b'9'),
                2 => bytes[at] ^= 1 << random.u8(..8),
                _ => {
                    let extreme = random.choice([0, 1, -1, 256, i32::MAX, i32::MIN]).unwrap();
                    bytes[at..at + 4].copy_from_slice(&extreme.to_le_bytes());
                }
            }
        }
        let memory = allocation_counter::measure(|| read_anything(&bytes));
        assert!(memory.bytes_max < 2_000_000, "round {round}: {memory:?}");
        read += usize::from(Model::from_vox(&bytes).is_ok() || Model::decode(&bytes).is_ok());
    }
    assert!((2_000..18_000).contains(&read), "{read} were read");
}
