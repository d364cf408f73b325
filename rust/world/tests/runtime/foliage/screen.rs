//! A stand-in for the engine, which keeps what foliage events have given it.

use std::collections::HashMap;

use quarry_foliage::{FLOATS_PER_INSTANCE, InstanceKey};
use quarry_mesh::far::TileKey;
use quarry_world::FoliageEvent;

use super::*;

/// What the engine would have for foliage.
#[derive(Default)]
pub struct FoliageScreen {
    pub(super) parts: HashMap<(TileKey, usize), Part>,
    pub(super) colliders: HashMap<IVec3, Vec<DAffine3>>,
    pub(super) scenes: HashMap<InstanceKey, DAffine3>,
    pub(super) uploads: usize,
}

pub(super) struct Part {
    pub(super) instances: Vec<[f32; FLOATS_PER_INSTANCE]>,
    pub(super) count: usize,
    pub(super) is_distant: bool,
}

/// One instance on the screen.
pub(super) struct Drawn {
    pub(super) position: DVec3,
    pub(super) sky: u8,
    pub(super) is_distant: bool,
}

impl FoliageScreen {
    pub fn apply(&mut self, event: FoliageEvent) {
        match event {
            FoliageEvent::Part(key, index, part) => {
                let mut instances = vec![[f32::NAN; FLOATS_PER_INSTANCE]; part.instances];
                (part.write)(instances.as_flattened_mut());
                assert!(instances.as_flattened().iter().all(|it| it.is_finite()));
                self.parts.insert(
                    (key, index),
                    Part { instances, count: 0, is_distant: part.is_distant },
                );
                self.uploads += 1;
            }
            FoliageEvent::Count(key, index, count) => {
                self.parts.get_mut(&(key, index)).unwrap().count = count as usize;
            }
            FoliageEvent::FreeTile(key) => self.parts.retain(|(other, _), _| *other != key),
            FoliageEvent::Colliders(chunk, transforms) => {
                _ = self.colliders.insert(chunk, transforms)
            }
            FoliageEvent::Scene(key, Some(transform)) => _ = self.scenes.insert(key, transform),
            FoliageEvent::Scene(key, None) => assert!(self.scenes.remove(&key).is_some()),
            FoliageEvent::Clear => *self = Self::default(),
        }
    }

    pub(super) fn drawn(&self) -> impl Iterator<Item = Drawn> {
        self.parts.iter().flat_map(|((key, _), part)| {
            part.instances[..part.count].iter().map(|it| Drawn {
                position: key.corner().as_dvec3()
                    + glam::Vec3::new(it[3], it[7], it[11]).as_dvec3(),
                sky: it[16] as u8 & 15,
                is_distant: part.is_distant,
            })
        })
    }

    pub(super) fn collider_feet(&self) -> BTreeSet<Foot> {
        self.colliders.values().flatten().map(|it| foot(it.translation)).collect()
    }
}
