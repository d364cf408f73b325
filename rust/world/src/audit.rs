//! In debug builds, workers mesh clean chunks near recent edits again. One that comes out different
//! was outdated by an edit that did not say so.

use std::collections::VecDeque;

use glam::IVec3;
use quarry_mesh::{Neighborhood, Stride};
use quarry_voxel::{CHUNK, CellBox};

use crate::bench::Bench;
use crate::job::{Errand, Job, Summary};
use crate::pool::Lane;
use crate::shared_chunk::SharedChunk;
use crate::style::{Layers, Style};
use crate::{Staged, World};

pub const IS_ON: bool = cfg!(any(test, debug_assertions));

/// How far from an edit chunks are checked: far more than any mesher reads.
const REACH: i32 = CHUNK / 4;
/// Past this many, the chunks of older edits are forgotten.
const MAX_WAITING: usize = 128;

/// A chunk as it is, and its meshes as they are shown.
pub struct Audit {
    chunks: [SharedChunk; 27],
    stride: Stride,
    shown: [Summary; 2],
}

impl Audit {
    /// Says what is wrong, if anything is.
    pub fn run(&self, bench: &mut Bench, style: Style) -> Option<String> {
        bench.mesh(&self.chunks, (style, self.stride), Layers::BOTH);
        let chunk = self.chunks[Neighborhood::CENTER].coordinate();
        let is_stale = bench.meshes().map(Summary::of) != self.shown;
        is_stale.then(|| format!("chunk {chunk} counts as clean, and its mesh is out of date"))
    }
}

/// The chunks that wait for an audit.
#[derive(Default)]
pub struct Suspects(VecDeque<IVec3>);

impl Suspects {
    pub fn add(&mut self, edited: CellBox) {
        for chunk in edited.grown(REACH).chunks().iter().take(if IS_ON { MAX_WAITING } else { 0 }) {
            if !self.0.contains(&chunk) {
                self.0.push_front(chunk);
            }
        }
        self.0.truncate(MAX_WAITING);
    }
}

impl<M: Staged> World<M> {
    /// Hands out one audit, if the workers have nothing else to do.
    pub(crate) fn hand_out_audit(&mut self) {
        if self.in_flight.is_empty()
            && let Some(chunk) = self.suspects.0.pop_back()
            && let Some(shown) = self.slots.clean(chunk)
        {
            let (chunks, stride) = (self.store.snapshot(chunk), self.rings.stride(chunk));
            let audit = Errand::Audit(Audit { chunks, stride, shown }.into());
            self.submit(Lane::Load, Job::errand(audit, self.style(), self.slots.now));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use quarry_mesh::MeshView;
    use quarry_terrain::{Generator, Recipe};
    use quarry_voxel::simd::Level;
    use quarry_voxel::{Catalog, Cell};

    use super::*;
    use crate::slots::Slots;
    use crate::{Event, Frame, Interest};

    impl Staged for () {
        fn stage(_: MeshView) {}
    }

    fn failures(world: &mut World<()>) -> Vec<String> {
        let mut failures = Vec::new();
        for _ in 0..60 {
            let mut on_event = |event: Event<()>| {
                if let Event::Failed(message) = event {
                    failures.push(message.to_owned());
                }
            };
            let (clock, budget) = (&|| Duration::ZERO, Duration::MAX / 100);
            world.update(Frame { clock, budget, on_event: &mut on_event });
            while world.work() {}
        }
        failures
    }

    #[test]
    fn an_edit_that_outdates_too_little_is_found() {
        let bounds = CellBox::world(-64, 64);
        let generator =
            Generator::new(&Recipe::flat(0), &Catalog::default(), 0, bounds, Level::new());
        let mut world = World::new(generator.unwrap());
        world.set_style(Style::Smooth);
        world.set_interests(&[Interest::Area(CellBox::of_chunk(IVec3::ZERO).grown(1))]);
        failures(&mut world);
        world.set_cell(IVec3::new(0, -1, 9), Cell::EMPTY);
        assert_eq!(failures(&mut world), [""; 0]);

        let cell = CellBox::sized(IVec3::new(9, -1, 9), IVec3::ONE);
        world.store.write(
            cell,
            &mut (&mut Slots::default(), &mut world.collision, &mut world.collapse.changes),
            |_, _, _| Cell::EMPTY,
        );
        world.suspects.add(cell);
        let expected = "chunk [0, -1, 0] counts as clean, and its mesh is out of date";
        assert_eq!(failures(&mut world), [expected]);
    }
}
