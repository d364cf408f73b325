//! What can be tested only by breaking the rule that every change is published whole.

use quarry_terrain::Recipe;
use quarry_voxel::simd::Level;
use quarry_voxel::{Catalog, Cell};

use super::*;
use crate::{Event, Frame};

struct Unseen;

impl Staged for Unseen {
    fn stage(_: MeshView) -> Self {
        Self
    }
}

/// Runs enough frames for every audit, and returns the failures.
fn failures(world: &mut World<Unseen>) -> Vec<String> {
    let mut failures = Vec::new();
    for _ in 0..100 {
        let on_event = &mut |event: Event<Unseen>| {
            if let Event::Failed(message) = event {
                failures.push(message.to_owned());
            }
        };
        world.update(Frame { clock: &|| Duration::ZERO, budget: Duration::from_secs(1), on_event });
        while world.run_next_job() {}
    }
    failures
}

#[test]
fn an_audit_finds_an_edit_that_invalidates_too_little() {
    let bounds = CellBox::world(-64, 64);
    let generator = Generator::new(&Recipe::flat(0), &Catalog::default(), 0, bounds, Level::new());
    let mut world = World::new(generator.unwrap());
    world.set_style(Style::Smooth);
    world.set_interests(&[Interest::Area(CellBox::of_chunk(IVec3::ZERO).grown(1))]);
    failures(&mut world);
    let dig = |x| Edit::SetCell {
        at: IVec3::new(x, -1, 9),
        cell: Cell::EMPTY,
        orientation: Default::default(),
    };
    world.apply(&dig(0)).unwrap();
    assert_eq!(failures(&mut world), [""; 0]);

    let mut changes = world.map.apply(&dig(9), Cause::Edit);
    changes.change.chunks.clear();
    world.publish(&changes);
    let expected = "chunk [0, -1, 0] counts as clean, and its mesh is out of date";
    assert_eq!(failures(&mut world), [expected]);
}
