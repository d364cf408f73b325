//! A streamed, editable world: its cells, and all that is drawn, simulated and saved from them.
//!
//! An [`Edit`](quarry_voxel::Edit) goes to the [`Map`], which returns a change set. [`World`] passes
//! that to each subsystem, and once a frame calls them in a fixed order. A module imports only from
//! the groups above its own in the list below, so no subsystem knows another.
//!
//! This crate never sees Godot or a real clock, and it can run with no threads, so that `cargo test`
//! covers each scheduling rule. `docs/architecture.md` is the code map.

// Foundations, each built on those before it.
mod priority;

mod transform;

mod map;

mod light;

mod geometry;

mod frame;

mod interest;

// Subsystems.
mod collision;
mod foliage;
mod navigation;
mod saving;
mod sim;
mod view;

// Their owner.
mod world;

// Which world is open.
mod session;

pub use collision::{
    BodyGuard, BodyKind, BodySample, Buoyancy, Contact, Correction, FloatingBody, Ground, Hull,
    MAX_HULL_SIDE, Mover, ObstacleCache, Obstacles, PathOptions, Surroundings, TickPhase,
    TrackedBody, Walker, Zone, find_path, may_be_wet,
};
pub use foliage::{FoliageAccess, FoliageBoxError, FoliageId, FoliagePlacement, FoliageSettings};
pub use frame::{Event, FoliageEvent, FoliagePart, Frame, Visibility};
pub use geometry::{Debris, Layer, Staged, faces};
pub use interest::{Interest, InterestVolume, MAX_AREA_CELLS, MAX_VIEW_DISTANCE, RemoteViewer};
pub use map::{
    CURRENT_SPEED, KnownCells, LiquidReader, LiquidSample, MAX_BRUSH_CELLS, Map, MapReader,
    MapVersion, RayTarget, SharedChunk, SolidProbe, Submersion, TooLarge, UnknownType,
};
pub use navigation::{
    BakeSettings, NavigationTiles, TileLayout, TileSource, WallCorner, clear_corners, slivers,
};
pub use priority::STREAMING;
pub use saving::{Bake, GameData, SaveMode, SaveSettings, SaveTicket, UserDataError};
pub use session::{
    DEFAULT_HEIGHTS, Definition, DefinitionError, HasPlaceholder, Released, Session, Transition,
    TypeList, UpgradeError,
};
pub use sim::{MAX_SIMULATION_DISTANCE, Simulated, SimulationStep};
pub use transform::{GridTransform, decompose};
pub use view::{Camera, MAX_FAR_DISTANCE, Observers, TileService, View, sampling_errors};
pub use world::{Stats, World};
