//! Changing the catalog or the size of a running world.

use glam::IVec3;
use quarry_terrain::{Generator, Recipe};
use quarry_voxel::simd::Level;
use quarry_voxel::{Catalog, Cell, CellBox, Transparency};

use crate::rig::{EditShorthand, Rig, sphere};

fn generator(catalog: &Catalog, half_side: i32) -> Generator {
    let bounds = CellBox::new(
        IVec3::new(-half_side, -96, -half_side),
        IVec3::new(half_side, 160, half_side),
    );
    Generator::new(&Recipe::default(), catalog, 11, bounds, Level::new()).unwrap()
}

/// Returns a world that had this catalog and size from the start, with the same edit.
fn fresh(catalog: &Catalog, half_side: i32) -> Rig {
    let mut rig = Rig::hills(70.0);
    rig.world.restart(generator(catalog, half_side));
    rig.world.brush(&sphere([33.0, 0.0, 0.0], 6.0, catalog.find("brick").unwrap())).unwrap();
    rig.settled()
}

#[test]
fn an_adapted_world_settles_to_what_a_fresh_world_shows() {
    let usual = Catalog::default();
    let mut types = usual.types().to_vec();
    types[2].transparency = Transparency::Blended;
    types.reverse();
    let reversed = Catalog::new(types).unwrap();

    let mut rig = fresh(&usual, 45);
    for (catalog, half_side) in [(&usual, 900), (&usual, 20), (&reversed, 64), (&usual, 45)] {
        // Once while jobs are under way, too.
        for frames in [1, 0] {
            rig.world.adapt(generator(catalog, half_side));
            (0..frames).for_each(|_| _ = rig.frame(9));
        }
        rig.settle();
        rig.assert_current();
        let brick = Cell::full(catalog.find("brick").unwrap());
        assert_eq!(
            rig.world.map_mut().cell(IVec3::new(33, 0, 0)),
            if half_side > 33 { brick } else { Cell::EMPTY }
        );
        let expected = fresh(catalog, half_side.max(45));
        if half_side >= 45 {
            assert!(
                expected.screen.iter().all(|(chunk, hash)| rig.screen.get(chunk) == Some(hash))
            );
        }
        assert!(
            rig.screen.keys().all(|&chunk| rig
                .world
                .map()
                .bounds()
                .chunks()
                .contains(chunk.into()))
        );
    }
}
