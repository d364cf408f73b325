//! What passes through one frame: its time budget, the events for the engine, and the link between
//! meshes and colliders.

use std::time::Duration;

use glam::{DAffine3, IVec3, Vec3};
use quarry_foliage::InstanceKey;
use quarry_mesh::collider::Triangle;
use quarry_mesh::far::TileKey;
use quarry_mesh::lod::Octant;
use quarry_voxel::{CellBox, Change};

use crate::geometry::{Debris, Layer, SectionCollider, SectionRequest};
use crate::map::Map;

/// The most bytes of meshes that a frame uploads.
const MAX_UPLOAD_BYTES: usize = 32 << 20;
/// The most surfaces that a frame uploads.
const MAX_UPLOADS: usize = 512;

/// What the engine must do, or be told.
pub enum Event<'a, M> {
    /// Replace the meshes of a chunk or a coarse octant, by layer. A layer with `None` stays as it is, and a mesh may be empty.
    Meshes(Octant, [Option<M>; Layer::COUNT]),
    /// Replace the skirts that close its ground against other levels of detail. The mesh may be empty.
    Skirts(Octant, M),
    /// Change how all those are drawn. They start as [`Visibility::Shown`].
    Visibility(Octant, Visibility),
    /// Free all those, and its cracks.
    Freed(Octant),
    /// Replace the cracks on a chunk's cubes with what [`crate::Map::cracks`] gives.
    Cracks(IVec3, Option<Vec<u8>>),
    /// Replace the mesh of a far tile. It may be empty.
    Tile(TileKey, M),
    /// Replace the collider of a chunk's section with triangles, from the chunk's corner. There may be none.
    Collider(IVec3, usize, &'a [Triangle]),
    /// An edit has changed the colliders of these cells, so bodies there must wake.
    WakeBodies(CellBox),
    /// A loose piece has left the cells, the meshes and the colliders. Unless it is a crumb, it has debris.
    Detached(Box<Change>, Option<Debris<M>>),
    /// Free every collider.
    ClearColliders,
    /// Change what the engine has for the kind of foliage with this id.
    Foliage(u64, FoliageEvent<'a>),
    /// A chunk has just come into view, at any level of detail.
    Loaded(IVec3),
    /// A chunk has left the view.
    Unloaded(IVec3),
    /// All work is done, and there was some.
    Settled,
    /// Memory ran short, so the view distance has been reduced to this many cells.
    ViewLimited(i32),
    /// A job panicked, or an audit failed. Either is a bug.
    Failed(&'a str),
}

/// How the meshes of an octant are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    /// As the world's other settings say.
    #[default]
    Shown,
    /// A camera may see them, but no light that casts shadows reaches them.
    Shadowless,
    /// No camera can see them, but a light may reach them.
    ShadowsOnly,
    /// Not at all.
    Hidden,
}

impl Visibility {
    /// Returns whether a camera may see the meshes.
    pub fn is_seen(self) -> bool {
        matches!(self, Self::Shown | Self::Shadowless)
    }

    /// Returns whether they may cast shadows.
    pub fn casts_shadows(self) -> bool {
        matches!(self, Self::Shown | Self::ShadowsOnly)
    }
}

/// What the engine must do for one kind of foliage. Transforms lead from an instance's mesh to the world's cells.
pub enum FoliageEvent<'a> {
    /// Replace one MultiMesh of a tile, by its index there.
    Part(TileKey, usize, FoliagePart<'a>),
    /// Change how many instances of such a MultiMesh are drawn, from the first.
    Count(TileKey, usize, u32),
    /// Free every MultiMesh of a tile.
    FreeTile(TileKey),
    /// Replace the colliders of the instances in a chunk. There may be none.
    Colliders(IVec3, Vec<DAffine3>),
    /// Give an instance a new scene, or free the one that it has.
    Scene(InstanceKey, Option<DAffine3>),
    /// Free every tile, collider and scene.
    Clear,
}

/// The instances of one MultiMesh of foliage, measured from its tile's corner.
pub struct FoliagePart<'a> {
    /// How many there are.
    pub instances: usize,
    /// Writes them into a buffer of the right length.
    pub write: &'a dyn Fn(&mut [f32]),
    /// The least and the greatest corner of a box around their feet.
    pub bounds: [Vec3; 2],
    /// Whether they have the distant mesh.
    pub is_distant: bool,
}

/// The caller's side of one frame.
pub struct Frame<'a, M> {
    /// Returns the time since any fixed moment. It is read again as the frame goes on.
    pub clock: &'a dyn Fn() -> Duration,
    /// How long the frame may take, `on_event` included.
    pub budget: Duration,
    /// Applies one event.
    pub on_event: &'a mut dyn FnMut(Event<M>),
}

/// A running frame: what it has spent, and where its events go.
pub struct FrameBudget<'a, M> {
    frame: Frame<'a, M>,
    start: Duration,
    uploads: usize,
    upload_bytes: usize,
}

impl<'a, M> FrameBudget<'a, M> {
    pub fn new(frame: Frame<'a, M>) -> Self {
        Self { start: (frame.clock)(), frame, uploads: 0, upload_bytes: 0 }
    }

    /// Returns the clock's time at the start of the frame.
    pub fn start(&self) -> Duration {
        self.start
    }

    /// Returns whether less than this percentage of the budget is spent.
    pub fn within(&self, percent: u32) -> bool {
        (self.frame.clock)().saturating_sub(self.start) < self.frame.budget * percent / 100
    }

    pub fn uploads(&self) -> usize {
        self.uploads
    }

    pub fn count_upload(&mut self, surfaces: usize, bytes: usize) {
        self.uploads += surfaces;
        self.upload_bytes += bytes;
    }

    pub fn can_upload(&self) -> bool {
        self.uploads < MAX_UPLOADS && self.upload_bytes < MAX_UPLOAD_BYTES && self.within(100)
    }

    pub fn emit(&mut self, event: Event<M>) {
        (self.frame.on_event)(event);
    }

    /// Emits [`Event::Failed`] for each message.
    pub fn report(&mut self, failures: impl IntoIterator<Item = String>) {
        failures.into_iter().for_each(|message| self.emit(Event::Failed(&message)));
    }
}

/// The view's only contact with collision. The job that remeshes a chunk also rebuilds its stale
/// colliders, so that both change in one frame.
pub trait ColliderLink<M> {
    /// Returns the colliders that a chunk's next mesh job is to build.
    fn stale_sections(&self, chunk: IVec3, map: &Map) -> SectionRequest;
    /// Takes one of those, which was built from the cells of some revision.
    fn accept(&mut self, collider: SectionCollider, revision: u64, budget: &mut FrameBudget<M>);
}

/// All that collision knows of the view: how a chunk's meshes stand.
#[derive(Clone, Copy, PartialEq)]
pub enum MeshStatus {
    /// No mesh job is due, or the chunk is not shown.
    Idle,
    /// The chunk's first job is under way, and will load its cells.
    Loading,
    /// The chunk is shown without the edit of this revision.
    Stale(u64),
}
