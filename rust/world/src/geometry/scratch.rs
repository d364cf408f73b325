//! A job's working memory, and the way from a snapshot to its meshes and colliders.

use glam::IVec3;
use parking_lot::Mutex;
use quarry_light::LightSolver;
use quarry_mesh::collider::CollisionGrid;
use quarry_mesh::far::FarMesh;
use quarry_mesh::{
    BlockyMesher, CORNERS, CubeMesh, Field, GroundMesh, LiquidMesh, LiquidMesher, LiquidOptions,
    MeshView, Neighborhood, PaddedTypes, SmoothMesher, Stride,
};
use quarry_voxel::simd::Level;
use quarry_voxel::{AIR, CHUNK, CellBox, Chunk, Form, Style};

use super::{Layer, Layers, SectionCollider, SectionRequest};
use crate::light::{LazyField, LightSnapshot};
use crate::map::ChunkSnapshot;

/// What to mesh of a chunk, and how.
#[derive(Clone, Copy)]
pub struct MeshOptions {
    pub style: Style,
    /// The level of detail, which only the blocky style has.
    pub stride: Stride,
    pub layers: Layers,
    /// The cells of the world, whose outer sides are not meshed.
    pub world: CellBox,
}

/// How to light a chunk's meshes.
pub struct MeshLight {
    pub snapshot: LightSnapshot,
    /// The layers that are drawn. They are meshed again, wanted or not, unless their light has `shown_hash`.
    pub shown: Layers,
    pub shown_hash: u64,
}

impl From<LightSnapshot> for MeshLight {
    fn from(snapshot: LightSnapshot) -> Self {
        Self { snapshot, shown: Layers::default(), shown_hash: 0 }
    }
}

/// The meshes of one chunk.
#[derive(Default)]
pub struct ChunkMeshes<'a> {
    /// By layer. One that is not in `layers` is empty.
    pub views: [MeshView<'a>; Layer::COUNT],
    /// The layers that were meshed.
    pub layers: Layers,
    /// The hash of the light in every layer that has anything to draw.
    pub light_hash: u64,
}

/// The meshers and their buffers. All worlds share them, and there are as many as threads have used at once.
pub struct WorkerScratch {
    level: Level,
    types: PaddedTypes,
    blocky: BlockyMesher,
    cubes: CubeMesh,
    field: Field,
    smooth: SmoothMesher,
    ground: GroundMesh,
    /// It is made for the first wet chunk.
    liquid_mesher: Option<LiquidMesher>,
    liquids: LiquidMesh,
    /// It is made for the first lit chunk.
    light: Option<LightSolver>,
    pub grid: CollisionGrid,
    pub far: FarMesh,
}

/// The scratches that are not in use, with the most recently used last. With one for each thread, the main
/// thread's first edit would pay some milliseconds for fresh memory while a worker's lay idle.
#[allow(clippy::vec_box, reason = "a scratch is too large to move under a lock")]
static IDLE: Mutex<Vec<Box<WorkerScratch>>> = Mutex::new(Vec::new());

impl WorkerScratch {
    /// Lends a scratch to some work.
    pub fn with<T>(work: impl FnOnce(&mut Self) -> T) -> T {
        let idle = IDLE.lock().pop();
        let mut scratch = idle.unwrap_or_else(|| Self::new().into());
        let result = work(&mut scratch);
        IDLE.lock().push(scratch);
        result
    }

    fn new() -> Self {
        let level = Level::new();
        Self {
            level,
            types: PaddedTypes::default(),
            blocky: BlockyMesher::new(level),
            cubes: CubeMesh::default(),
            field: Field::default(),
            smooth: SmoothMesher::new(level),
            ground: GroundMesh::default(),
            liquid_mesher: None,
            liquids: LiquidMesh::default(),
            light: None,
            grid: CollisionGrid::default(),
            far: FarMesh::default(),
        }
    }

    pub fn light_solver(&mut self) -> &mut LightSolver {
        self.light.get_or_insert_with(|| LightSolver::new(self.level))
    }

    /// Meshes a snapshot's middle chunk, with light or without.
    pub fn mesh(
        &mut self,
        chunks: &ChunkSnapshot,
        mut options: MeshOptions,
        light: Option<&MeshLight>,
    ) -> ChunkMeshes<'_> {
        if options.style == Style::Smooth {
            options.stride = Stride::One;
        }
        let mut solver = self.light.take();
        let mut field = light.map(|light| {
            let solver = solver.get_or_insert_with(|| LightSolver::new(self.level));
            let mut field = light.snapshot.field(chunks, options.stride, solver);
            if !options.layers.contains(light.shown) && field.get().hash() != light.shown_hash {
                options.layers |= light.shown;
            }
            field
        });
        self.ground.clear();
        self.cubes.clear();
        self.liquids.clear();
        let world = options.world.seen_from(chunks.center().coordinate() * CHUNK);
        if !world.intersection(CellBox::of_chunk(IVec3::ZERO)).is_empty() {
            let has_ground = options.style == Style::Smooth && options.layers.has(Layer::Ground);
            let may_have_cubes = !has_ground || self.mesh_ground(chunks, world);
            if let Some(field) = field.as_mut().filter(|_| !self.ground.view().is_empty()) {
                self.ground.light(field.get());
            }
            if may_have_cubes && options.layers.has(Layer::Cubes) {
                self.mesh_cubes(chunks, world, options, field.as_mut());
            }
            if options.layers.has(Layer::Liquid) && chunks.center().cells().has_liquid() {
                self.mesh_liquids(chunks, world, options, field.as_mut());
            }
        }
        let light_hash = field.map_or(0, |field| field.hash());
        self.light = solver;
        ChunkMeshes {
            views: [self.ground.view(), self.cubes.view(), self.liquids.view()],
            layers: options.layers,
            light_hash,
        }
    }

    /// Builds the colliders of some sections of a snapshot's middle chunk.
    pub fn colliders(
        &mut self,
        chunks: &ChunkSnapshot,
        style: Style,
        request: SectionRequest,
    ) -> Vec<SectionCollider> {
        let center = chunks.center();
        let gather = |grid: &mut CollisionGrid, cells| {
            let needed = grid.reset(cells, center.source().generator.bounds());
            let chunks = chunks.0.iter().filter(|chunk| needed.contains(chunk.coordinate()));
            chunks.for_each(|chunk| chunk.add_to(grid, style));
        };
        let build = |section| {
            SectionCollider::build(
                center.coordinate(),
                section,
                request.options,
                &mut self.grid,
                gather,
            )
        };
        request.sections.iter().map(build).collect()
    }

    /// Marches the ground, and returns whether the chunk may have cubes too. `world` is measured from its corner.
    fn mesh_ground(&mut self, chunks: &ChunkSnapshot, world: CellBox) -> bool {
        let blocks = &chunks.center().source().blocks;
        let own = chunks.center().cells().uniform_type();
        // The corners of a chunk's marched cubes lie in eight chunks.
        let is_alike = |corner: &IVec3| {
            let at = Neighborhood::CENTER + corner.dot(IVec3::new(1, 9, 3)) as usize;
            chunks.0[at].cells().uniform_type() == own
        };
        if let Some(own) = own.filter(|_| CORNERS.iter().all(is_alike)) {
            return blocks.form(own) != Form::Ground;
        }
        let has_cubes = self.field.gather(self.level, &chunks.neighborhood(), blocks);
        self.field.extend_sides(world);
        let cubes = CellBox::of_chunk(IVec3::ZERO).grown(1);
        self.smooth.mesh(&self.field, cubes, world, &mut self.ground);
        has_cubes
    }

    /// Meshes the liquids. `world` is measured from the chunk's corner.
    fn mesh_liquids(
        &mut self,
        chunks: &ChunkSnapshot,
        world: CellBox,
        options: MeshOptions,
        light: Option<&mut LazyField>,
    ) {
        let blocks = &chunks.center().source().blocks;
        let options = LiquidOptions {
            blocks,
            world,
            is_smooth: options.style == Style::Smooth,
            stride: options.stride,
        };
        let mesher = self.liquid_mesher.get_or_insert_with(|| LiquidMesher::new(self.level));
        mesher.mesh(
            &chunks.neighborhood(),
            options,
            || light.map(LazyField::get),
            &mut self.liquids,
        );
    }

    /// Meshes the cubes. `world` is measured from the chunk's corner.
    fn mesh_cubes(
        &mut self,
        chunks: &ChunkSnapshot,
        world: CellBox,
        options: MeshOptions,
        light: Option<&mut LazyField>,
    ) {
        let blocks = &chunks.center().source().blocks;
        if has_no_cubes(chunks.center().cells()) {
            return;
        }
        let chunks = chunks.neighborhood();
        let is_blocky = options.style == Style::Blocky;
        if is_blocky && chunks.is_buried(blocks) {
            return;
        }
        self.types.gather(self.level, &chunks);
        // The marched surface may leave any face of a cube bare, so smooth ground hides none.
        if !is_blocky {
            self.types.take_out_ground(self.level, blocks);
        }
        self.types.extend_sides(world);
        let own = world.intersection(CellBox::of_chunk(IVec3::ZERO));
        self.types.coarsen(self.level, options.stride, own, blocks);
        let light = light.map(LazyField::get);
        self.blocky.mesh_at(options.stride, &self.types, blocks, own, light, &mut self.cubes);
    }
}

/// Returns whether a chunk is known to have no cubes or liquids to draw, at any stride and beside any neighbours.
pub fn has_no_cubes(cells: &Chunk) -> bool {
    cells.uniform_type() == Some(AIR) && !cells.has_liquid()
}
