//! All that a world keeps for one kind of foliage.

use std::sync::Arc;

use glam::{DAffine3, IVec3};
use quarry_foliage::Instance;
use quarry_mesh::far::TileKey;
use quarry_voxel::{CellBox, cell_at};
use rustc_hash::FxHashSet;

use super::chunk_instances::{ChunkInstances, Purpose};
use super::layout::{Layout, Viewer};
use super::placer::Placer;
use super::tiles::Tiles;
use super::{FoliageId, FoliageSettings};
use crate::frame::FoliageEvent;
use crate::map::Map;

/// A kind is planned again when a viewer has moved this many cells, or this share of its view distance if that is more.
const MIN_STEP: f64 = 4.0;
const STEP_SHARE: f64 = 1.0 / 64.0;
/// Scenes reach this many cells further up and down than sideways, since a tile that is near may be a steep one.
const SCENE_HEADROOM: f64 = 32.0;
const EVERYWHERE: CellBox = CellBox { min: IVec3::splat(-1 << 30), max: IVec3::splat(1 << 30) };

pub struct Kind {
    pub id: FoliageId,
    pub settings: FoliageSettings,
    pub placer: Arc<Placer>,
    pub tiles: Tiles,
    pub colliders: ChunkInstances,
    pub scenes: ChunkInstances,
    /// The viewers that tiles and scenes were planned for, unless they must be planned again.
    pub viewers: Option<Vec<Viewer>>,
    /// The boxes of chunks that colliders were planned for, likewise.
    zones: Option<Vec<CellBox>>,
    /// The transforms of the removed instances that the game has yet to hear of.
    pub removed: Vec<DAffine3>,
    /// Whether it has had a frame. Until then, edits are building the level.
    pub is_live: bool,
}

impl Kind {
    pub fn new(id: FoliageId, settings: FoliageSettings, map: &Map) -> Self {
        Self {
            id,
            placer: Placer::new(&settings.placement, map),
            settings,
            tiles: Tiles::default(),
            colliders: ChunkInstances::new(Purpose::Colliders),
            scenes: ChunkInstances::new(Purpose::Scenes),
            viewers: None,
            zones: None,
            removed: Vec::new(),
            is_live: false,
        }
    }

    pub fn configure(&mut self, settings: FoliageSettings, map: &Map) {
        let old = std::mem::replace(&mut self.settings, settings);
        if old.placement != self.settings.placement
            || old.view_distance != self.settings.view_distance
        {
            self.restart(map);
        } else if old != self.settings {
            self.viewers = None;
            self.zones = None;
        }
    }

    /// Places everything again. What is shown stays until it is replaced.
    pub fn restart(&mut self, map: &Map) {
        self.placer = Placer::new(&self.settings.placement, map);
        self.tiles.invalidate_all();
        self.colliders.invalidate(EVERYWHERE);
        self.scenes.invalidate(EVERYWHERE);
        self.viewers = None;
        self.zones = None;
    }

    /// Places the instances on a box of cells again.
    pub fn invalidate(&mut self, cells: CellBox) {
        self.tiles.invalidate(cells);
        self.colliders.invalidate(cells);
        self.scenes.invalidate(cells);
    }

    pub fn report_removed(&mut self, instances: &[Instance]) {
        self.removed.extend(instances.iter().map(|it| self.placer.pose.transform(it)));
    }

    pub fn instances_for(&mut self, purpose: Purpose) -> &mut ChunkInstances {
        match purpose {
            Purpose::Colliders => &mut self.colliders,
            Purpose::Scenes => &mut self.scenes,
        }
    }

    /// Notes that the viewers have moved, if that is far enough to matter.
    pub fn follow_viewers(&mut self, viewers: &[Viewer]) {
        let step = MIN_STEP.max(self.settings.view_distance * STEP_SHARE);
        let is_close = |(old, new): (&Viewer, &Viewer)| {
            old.terrain_distance == new.terrain_distance && old.center.distance(new.center) < step
        };
        self.viewers
            .take_if(|old| old.len() != viewers.len() || !old.iter().zip(viewers).all(is_close));
    }

    /// Plans the tiles and the scenes, if the viewers have moved.
    pub fn plan(&mut self, viewers: &[Viewer], world: CellBox, emit: &mut dyn FnMut(FoliageEvent)) {
        self.is_live = true;
        if self.viewers.is_some() {
            return;
        }
        self.viewers = Some(viewers.to_vec());
        self.tiles.plan(&Layout { settings: &self.settings, viewers, world }, emit);
        let distance = self.settings.lod_distance.min(self.settings.view_distance);
        let allowed = self.placer.rules.clip(world).chunks();
        let mut chunks = FxHashSet::default();
        for viewer in viewers.iter().filter(|_| self.settings.has_scene) {
            let cells =
                CellBox::sized(cell_at(viewer.center), IVec3::ONE).grown(distance as i32 + 1);
            for key in TileKey::covering(cells, 0).filter(|&key| viewer.distance_to(key) < distance)
            {
                let column = viewer
                    .heights(distance + SCENE_HEADROOM)
                    .map(|y| IVec3::new(key.at.x, y, key.at.y));
                chunks.extend(column.filter(|&chunk| allowed.contains(chunk)));
            }
        }
        self.scenes.plan(&chunks);
    }

    /// Returns the chunks whose colliders could reach into a box of cells.
    pub fn chunks_touching(&self, cells: CellBox, world: CellBox) -> CellBox {
        let reach = self.settings.collider_reach.filter(|_| !cells.is_empty());
        let feet =
            reach.map(|reach| cells.grown(reach + quarry_foliage::REACH.y)).unwrap_or_default();
        self.placer.rules.clip(feet.intersection(world)).chunks()
    }

    /// Plans the colliders for some boxes of cells.
    pub fn follow_zones(&mut self, zones: &[CellBox], world: CellBox) {
        let boxes = zones.iter().map(|&cells| self.chunks_touching(cells, world));
        let boxes = Vec::from_iter(boxes.filter(|it| !it.is_empty()));
        if self.zones.as_ref() != Some(&boxes) {
            self.colliders.plan(&boxes.iter().flat_map(|it| it.iter()).collect());
            self.zones = Some(boxes);
        }
    }

    pub fn is_settled(&self) -> bool {
        self.viewers.is_some()
            && self.tiles.is_settled()
            && self.colliders.is_idle()
            && self.scenes.is_idle()
            && self.removed.is_empty()
    }
}
