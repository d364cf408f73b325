//! The world: the map and its subsystems, and the only place where they meet.

mod files;
mod frame;
mod saves;
mod stats;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use glam::{DVec3, IVec3};
use quarry_jobs::{Pool, Scheduler};
use quarry_light::{Light, Optics};
use quarry_mesh::MeshView;
use quarry_mesh::far::TileKey;
use quarry_mesh::lod::Octant;
use quarry_terrain::Generator;
use quarry_voxel::{CellBox, Change, Edit, Style};

use crate::collision::{Colliders, Zone};
use crate::foliage::{Foliage, FoliageAccess, Sources, Viewer};
use crate::geometry::{Layer, Staged};
use crate::interest::{Interest, InterestVolume, Interests, RemoteViewer};
use crate::light::{LightSwitch, Lighting};
use crate::map::{Cause, ChangeSet, Map, TooLarge};
use crate::priority::PRIORITIES;
use crate::saving::{Baker, GameData, SavePolicy, Saver};
use crate::sim::{Behaviors, Collapse, MAX_SIMULATION_DISTANCE};
use crate::view::{Observers, View};
pub use stats::Stats;

/// Cells that can be read and edited anywhere, and that are streamed in wherever there is an interest.
pub struct World<M: Staged> {
    jobs: Scheduler,
    map: Map,
    lighting: Lighting,
    interests: Interests,
    view: Option<View<M>>,
    foliage: Foliage,
    colliders: Colliders,
    collapse: Collapse<M>,
    behaviors: Behaviors,
    game_data: GameData,
    saver: Saver,
    save_policy: SavePolicy,
    baker: Baker,
    /// The start of the latest frame.
    now: Duration,
    /// Whether there has been work since the last [`crate::Event::Settled`].
    was_busy: bool,
}

impl<M: Staged> World<M> {
    /// Returns a world with a view, no interests and no threads.
    pub fn new(generator: Generator) -> Self {
        let mut world = Self::without_view(generator);
        world.view = Some(View::new(&world.jobs));
        world
    }

    /// Returns a world that loads, collides, simulates and saves, and meshes no chunk: a server's.
    pub fn without_view(generator: Generator) -> Self {
        let jobs = Scheduler::new(Pool::shared(), &PRIORITIES);
        let map = Map::new(generator, &jobs);
        Self {
            lighting: Lighting::new(&map),
            map,
            interests: Interests::default(),
            view: None,
            foliage: Foliage::new(&jobs),
            colliders: Colliders::default(),
            collapse: Collapse::new(&jobs),
            behaviors: Behaviors::new(&jobs),
            game_data: GameData::default(),
            saver: Saver::new(&jobs),
            save_policy: SavePolicy::default(),
            baker: Baker::new(&jobs),
            now: Duration::ZERO,
            was_busy: true,
            jobs,
        }
    }

    /// Makes it a world that meshes nothing from now on. The meshes that it has sent are its owner's to free.
    pub fn drop_view(&mut self) {
        self.view = None;
        self.follow_interests();
    }

    /// Returns what runs its jobs, for queues of other work on its cells.
    pub fn scheduler(&self) -> &Scheduler {
        &self.jobs
    }

    /// Returns the cells.
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// Returns the cells, for reads that may load them. Edits go through [`Self::apply`].
    pub fn map_mut(&mut self) -> &mut Map {
        &mut self.map
    }

    /// Returns the meshes, if the world has a view.
    pub fn view(&self) -> Option<&View<M>> {
        self.view.as_ref()
    }

    /// Returns the meshes, if the world has a view, for changing its settings.
    pub fn view_mut(&mut self) -> Option<&mut View<M>> {
        self.view.as_mut()
    }

    /// Returns the foliage, for changing its kinds and for queries.
    pub fn foliage(&mut self) -> FoliageAccess<'_> {
        let removed = self.game_data.removed_foliage();
        let sources = Sources { map: &mut self.map, lighting: &mut self.lighting, removed };
        FoliageAccess::new(&mut self.foliage, sources)
    }

    /// Returns the game's own values.
    pub fn game_data(&self) -> &GameData {
        &self.game_data
    }

    /// Returns the game's own values, for changing them.
    pub fn game_data_mut(&mut self) -> &mut GameData {
        &mut self.game_data
    }

    /// Applies an edit at once, loaded or not, unless it is past its limit.
    pub fn apply(&mut self, edit: &Edit) -> Result<Change, TooLarge> {
        self.apply_as(edit, Cause::Edit)
    }

    fn apply_as(&mut self, edit: &Edit, cause: Cause) -> Result<Change, TooLarge> {
        self.map.check_edit(edit)?;
        let changes = self.map.apply(edit, cause);
        self.publish(&changes);
        if self.foliage.is_full_of_edits() {
            self.foliage().uproot();
        }
        self.spill_if_full();
        Ok(changes.change)
    }

    /// Tells every subsystem of a change to the map.
    fn publish(&mut self, changes: &ChangeSet) {
        let relit = self.lighting.on_change(changes, &mut self.map);
        if let Some(view) = &mut self.view {
            view.on_change(changes, self.now);
            if self.lighting.is_enabled() {
                relit.iter().for_each(|&cells| view.invalidate_light(cells, changes.revision));
            }
        }
        self.foliage.on_change(changes, &relit, &self.map, self.lighting.is_enabled());
        self.colliders.on_change(changes);
        self.collapse.on_change(changes);
        if changes.is_global() || !self.map.is_remote() {
            self.behaviors.on_change(changes, &mut self.map);
        }
        self.interests.on_change(changes);
        if changes.is_global() {
            self.was_busy |= changes.cause == Cause::NewWorld;
            self.follow_interests();
        }
    }

    /// Draws the same cells another way. Each chunk keeps its old meshes until the new ones are ready.
    pub fn set_style(&mut self, style: Style) {
        if style != self.map.style() {
            self.foliage().uproot();
            let changes = self.map.set_style(style);
            self.publish(&changes);
        }
    }

    /// Sets whether invisible walls stand at the world's sides.
    pub fn set_walls(&mut self, has_walls: bool) {
        if has_walls != self.map.has_walls() {
            self.foliage().uproot();
            let changes = self.map.set_walls(has_walls);
            self.publish(&changes);
        }
    }

    /// Sets whether meshes get light, and the optics of each type but air in the order of their ids.
    pub fn set_light(&mut self, is_enabled: bool, optics: &Arc<[Optics]>) {
        let switch = self.lighting.configure(is_enabled, optics, &self.map);
        self.view.iter_mut().for_each(|view| view.on_light_switch(switch, &self.map, self.now));
        if switch != LightSwitch::Same {
            self.foliage.restart(&self.map);
        }
    }

    /// Returns the light in a cell, loaded or not, and whether or not meshes get light.
    pub fn light_at(&mut self, cell: IVec3) -> Light {
        self.lighting.light_at(cell, &mut self.map)
    }

    /// Sets where chunks are wanted from now on.
    pub fn set_interests(&mut self, interests: &[Interest]) {
        self.interests.set(interests);
        self.follow_interests();
    }

    /// Sets where a server's clients are. Within `reach` cells of each, cells are loaded and behave as near an anchor.
    pub fn set_remote_viewers(&mut self, viewers: &[RemoteViewer], reach: f64) {
        let reach = reach.min(MAX_SIMULATION_DISTANCE);
        self.interests
            .remote_mut()
            .set(viewers, reach, &mut self.map, |column| self.game_data.visit(column));
    }

    /// Returns where chunks are drawn.
    pub fn views(&self) -> &[InterestVolume] {
        self.interests.views()
    }

    /// Returns the position of the first anchor that sees anything, or else of any, with how many cells it sees.
    pub fn first_anchor(&self) -> Option<(DVec3, f64)> {
        self.interests.anchors_with_radii().min_by_key(|&(_, radius)| radius <= 0.0)
    }

    fn follow_interests(&mut self) {
        self.interests.set_cell_reach(self.view.as_ref().map_or(i32::MAX, View::cell_reach));
        self.interests.plan(self.map.bounds(), self.now);
        self.view
            .iter_mut()
            .for_each(|view| view.set_views(self.interests.views(), &self.map, self.now));
        let far = self.view.as_ref().map(|view| f64::from(view.far().distance()));
        self.foliage.set_viewers(self.interests.anchors_with_radii().map(|(center, radius)| {
            Viewer {
                center,
                terrain_distance: far.filter(|_| radius > 0.0).map_or(0.0, |far| far.max(radius)),
            }
        }));
    }

    /// Sets what looks at the world and shines on it from now on. With `None`, caves are not culled.
    pub fn set_observers(&mut self, observers: Option<Observers>) {
        if let Some(view) = &mut self.view {
            view.set_observers(observers, &self.map, self.now);
        }
    }

    /// Sets how many bytes cells and meshes may take before the view distance is reduced.
    pub fn set_memory_ceiling(&mut self, bytes: u64) {
        self.interests.set_memory_ceiling(bytes);
    }

    /// Sets where colliders are wanted from now on.
    pub fn set_zones(&mut self, zones: &[Zone]) {
        self.colliders.set_zones(zones, &mut self.map);
        self.foliage.set_zones(zones.iter().map(|zone| zone.bounds()), &self.map);
    }

    /// Starts again with no colliders. The skirts of new ones will slope down by this many cells.
    pub fn reset_colliders(&mut self, skirt_depth: f32) {
        self.colliders.reset(skirt_depth, &mut self.map);
        self.foliage.set_zones([].into_iter(), &self.map);
    }

    /// Returns whether every collider that something in these cells could touch is built. Those of the terrain have every edit.
    pub fn has_colliders(&self, cells: CellBox) -> bool {
        self.colliders.covers(cells, &self.map) && self.foliage.has_colliders(cells, &self.map)
    }

    /// Sets whether edits from now on bring down what they leave loose, and how many pieces of one get a body.
    pub fn set_collapse(&mut self, is_enabled: bool, max_debris: usize) {
        self.collapse.configure(is_enabled && !self.map.is_remote(), max_debris);
    }

    /// Returns how well a cell is held: 1 if it is grounded, towards 0 at the end of a span, and 0 if it
    /// is loose or air.
    pub fn support(&mut self, cell: IVec3) -> f64 {
        self.collapse.support(cell, &mut self.map)
    }

    /// Changes the world's share of the workers. With none, jobs wait for [`Self::run_next_job`].
    pub fn set_threads(&mut self, count: usize) -> io::Result<()> {
        self.baker.set_workers(count);
        self.view.iter_mut().for_each(|view| view.far_mut().set_workers(count));
        self.jobs.set_threads(count)
    }

    /// Runs the step that a worker would run next on this thread, and returns whether there was one.
    pub fn run_next_job(&mut self) -> bool {
        self.jobs.run_next()
    }

    /// Returns whether all that is wanted is there, with every edit, and nothing else is.
    pub fn is_settled(&self) -> bool {
        self.interests.is_settled()
            && self.view.as_ref().map_or_else(|| !self.map.is_loading(), View::is_settled)
            && self.foliage.is_settled()
            && self.colliders.is_settled()
            && self.collapse.is_settled()
            && self.behaviors.is_settled()
    }

    /// Returns the chunks of a box that lack their meshes or wanted colliders, with every edit up to a
    /// revision. With no view, loaded cells stand for meshes. With `needs_colliders`, colliders count
    /// whether or not a zone wants them yet.
    pub fn unready(
        &self,
        cells: CellBox,
        revision: u64,
        needs_colliders: bool,
    ) -> impl Iterator<Item = IVec3> {
        let is_ready = move |chunk: IVec3| {
            let is_loaded = || self.map.loaded_chunk(chunk).is_some();
            self.view.as_ref().map_or_else(is_loaded, |view| view.is_ready(chunk, revision))
                && self.colliders.is_ready(chunk, cells, revision, needs_colliders)
                && (!needs_colliders
                    || self
                        .foliage
                        .has_colliders(cells.intersection(CellBox::of_chunk(chunk)), &self.map))
        };
        cells.intersection(self.map.bounds()).chunks().iter().filter(move |&chunk| !is_ready(chunk))
    }

    /// Meshes every drawn chunk and coarse octant again from its cells on this thread, in order, for checking what is
    /// drawn. Each comes with its meshes by layer, and its cracks.
    pub fn rebuild_octants(
        &mut self,
        visit: impl FnMut(Octant, [MeshView; Layer::COUNT], Option<Vec<u8>>),
    ) {
        if let Some(view) = &self.view {
            let lighting = &mut self.lighting.started_afresh(&self.map);
            view.rebuild(&mut self.map, lighting, visit);
        }
    }

    /// Meshes every wanted far tile again on this thread, for checking what is drawn.
    pub fn rebuild_tiles(&mut self, visit: impl FnMut(TileKey, MeshView)) {
        if let Some(view) = &mut self.view {
            view.far_mut().rebuild(&self.map, visit);
        }
    }

    /// Builds every collider again, and returns the cells of those that come out different.
    pub fn stale_colliders(&mut self) -> Vec<CellBox> {
        self.colliders.verify(&mut self.map)
    }

    /// Returns the world's figures as of the last frame.
    pub fn stats(&self) -> Stats {
        Stats::of(self)
    }
}

impl<M: Staged> Drop for World<M> {
    fn drop(&mut self) {
        // Only starting a thread can fail.
        let _ = self.jobs.set_threads(0);
        // An owner that wants to hear of a failure flushes first.
        let _ = self.flush();
        self.map.storage().close();
    }
}

#[cfg(test)]
mod tests;
