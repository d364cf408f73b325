//! A job's working memory, and the way from a snapshot to its meshes and colliders.

use glam::IVec3;
use parking_lot::Mutex;
use quarry_light::{LightSolver, VertexLight};
use quarry_mesh::collider::CollisionGrid;
use quarry_mesh::far::FarMesh;
use quarry_mesh::lod::{CoarseLight, GroundMeshers, Seams, Trees};
use quarry_mesh::openings::Openings;
use quarry_mesh::{
    BlockyMesher, CORNERS, CubeMesh, Field, GroundMesh, LiquidMesh, LiquidMesher, LiquidOptions,
    MeshView, Neighborhood, PaddedTypes, SmoothMesher, Stride,
};
use quarry_voxel::simd::Level;
use quarry_voxel::{AIR, CHUNK, CellBox, Form, LodClass, SIDE, SOLID, Style, TypeId, row_index};

use super::{Layer, Layers, SectionCollider, SectionRequest};
use crate::light::{LazyField, LightSnapshot};
use crate::map::ChunkSnapshot;

/// What to mesh of a chunk, and how.
#[derive(Clone, Copy)]
pub struct MeshOptions {
    pub style: Style,
    pub layers: Layers,
    /// The cells of the world, whose outer sides are not meshed.
    pub world: CellBox,
    pub extras: MeshExtras,
}

/// What LOD and culling need of a chunk's job.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct MeshExtras {
    pub has_seams: bool,
    pub has_openings: bool,
    /// Whether a chunk that lies deep in the ground is left unmeshed. It then has only its openings.
    pub may_defer: bool,
}

/// How a chunk or an octant meets its neighbours.
#[derive(Default)]
pub struct Borders {
    pub seams: Seams,
    /// Without these, it is taken to hide nothing.
    pub openings: Option<Openings>,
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
    /// The borders, if the layer that has the ground was meshed.
    pub borders: Option<Borders>,
    pub is_deferred: bool,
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
        let mut solver = self.light.take();
        let mut field = light.map(|light| {
            let solver = solver.get_or_insert_with(|| LightSolver::new(self.level));
            let mut field = light.snapshot.field(chunks, Stride::One, solver);
            if !options.layers.contains(light.shown) && field.get().hash() != light.shown_hash {
                options.layers |= light.shown;
            }
            field
        });
        self.clear();
        let MeshOptions { style, layers, extras, .. } = options;
        let world = options.world.seen_from(chunks.center().coordinate() * CHUNK);
        let is_in_world = !world.intersection(CellBox::of_chunk(IVec3::ZERO)).is_empty();
        let is_deferred = extras.may_defer && is_deep(chunks);
        let mut borders = None;
        let mut may_have_cubes = style == Style::Smooth;
        if is_in_world && layers.has(Layer::of_ground(style)) {
            let gathered = self.gather(chunks, style, world);
            let openings = extras.has_openings.then(|| self.openings(chunks, style, gathered));
            let seams = (gathered.is_whole && !is_deferred)
                .then(|| self.mesh_gathered(chunks, options, world, field.as_mut()));
            borders = Some(Borders { seams: seams.unwrap_or_default(), openings });
            may_have_cubes &= gathered.may_have_blocks;
        }
        if is_in_world && !is_deferred {
            if may_have_cubes && layers.has(Layer::Cubes) {
                self.mesh_blocks(chunks, world, 0, &[], field.as_mut());
            }
            if layers.has(Layer::Liquid) {
                self.mesh_liquids(chunks, world, (style, Stride::One), field.as_mut());
            }
        }
        let light_hash = field.map_or(0, |field| field.hash());
        self.light = solver;
        ChunkMeshes {
            views: [self.ground.view(), self.cubes.view(), self.liquids.view()],
            layers,
            light_hash,
            borders,
            is_deferred,
        }
    }

    /// Meshes what is not ground in a snapshot's middle chunk, for a coarse octant.
    pub(super) fn mesh_details(
        &mut self,
        chunks: &ChunkSnapshot,
        options: DetailOptions,
        light: Option<&LightSnapshot>,
    ) -> Details<'_> {
        let DetailOptions { style, level, world, has_blocks, thin_cells, guess } = options;
        let stride = Stride::of_level(level);
        let mut solver = self.light.take();
        let mut field = light.map(|light| {
            light.field(chunks, stride, solver.get_or_insert_with(|| LightSolver::new(self.level)))
        });
        self.clear();
        let world = world.seen_from(chunks.center().coordinate() * CHUNK);
        let trees = (has_blocks || !thin_cells.is_empty())
            .then(|| self.mesh_blocks(chunks, world, level, thin_cells, field.as_mut()));
        self.mesh_liquids(chunks, world, (style, stride), field.as_mut());
        let light = field.map(|mut field| CoarseLight::of(field.get(), stride, guess));
        self.light = solver;
        Details {
            blocks: self.cubes.view(),
            trees: trees.unwrap_or_default(),
            liquids: self.liquids.view(),
            light,
        }
    }

    /// Lends the meshers that coarse ground needs.
    pub(super) fn ground_meshers(&mut self) -> GroundMeshers<'_> {
        let Self { level, types, blocky, cubes, field, smooth, ground, .. } = self;
        GroundMeshers { level: *level, types, blocky, cubes, field, smooth, ground }
    }

    fn clear(&mut self) {
        self.ground.clear();
        self.cubes.clear();
        self.liquids.clear();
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

    /// Gathers the cells for the layer that has the ground. `world` is measured from the chunk's corner.
    fn gather(&mut self, chunks: &ChunkSnapshot, style: Style, world: CellBox) -> Gathered {
        let blocks = &chunks.center().source().blocks;
        let own = chunks.center().cells().uniform_type();
        if style == Style::Blocky {
            let is_whole = own != Some(AIR) && !chunks.neighborhood().is_buried(blocks);
            if is_whole {
                self.types.gather(self.level, &chunks.neighborhood());
                self.types.extend_sides(world);
            }
            return Gathered { is_whole, may_have_blocks: is_whole };
        }
        // The corners of a chunk's marched cubes lie in eight chunks.
        let is_alike = |corner: &IVec3| {
            let at = Neighborhood::CENTER + corner.dot(IVec3::new(1, 9, 3)) as usize;
            chunks.0[at].cells().uniform_type() == own
        };
        if let Some(own) = own.filter(|_| CORNERS.iter().all(is_alike)) {
            return Gathered { is_whole: false, may_have_blocks: blocks.form(own) != Form::Ground };
        }
        let may_have_blocks = self.field.gather(self.level, &chunks.neighborhood(), blocks);
        self.field.extend_sides(world);
        Gathered { is_whole: true, may_have_blocks }
    }

    fn openings(&self, chunks: &ChunkSnapshot, style: Style, gathered: Gathered) -> Openings {
        let blocks = &chunks.center().source().blocks;
        match (chunks.center().cells().uniform_type().filter(|_| !gathered.is_whole), style) {
            (Some(own), _) if blocks.hides_face(own, AIR) => Openings::default(),
            (Some(_), _) => Openings::all(),
            (None, Style::Smooth) => Openings::of_field(self.level, &self.field),
            (None, Style::Blocky) => Openings::of_cubes(self.level, &self.types, blocks),
        }
    }

    /// Meshes the cells that have been gathered, and returns their seams if those are wanted.
    fn mesh_gathered(
        &mut self,
        chunks: &ChunkSnapshot,
        options: MeshOptions,
        world: CellBox,
        light: Option<&mut LazyField>,
    ) -> Seams {
        let chunk = Some(chunks.center().coordinate()).filter(|_| options.extras.has_seams);
        let all = CellBox::of_chunk(IVec3::ZERO);
        let seams = if options.style == Style::Smooth {
            self.smooth.mesh(&self.field, all.grown(1), world, &mut self.ground);
            let is_needed = chunk.is_some() || !self.ground.view().is_empty();
            let light = light.filter(|_| is_needed).map(LazyField::get);
            light.filter(|_| !self.ground.view().is_empty()).inspect(|it| self.ground.light(it));
            chunk.map(|chunk| Seams::of_smooth_chunk(chunk, &self.field, world, light))
        } else {
            let blocks = &chunks.center().source().blocks;
            let light = light.map(LazyField::get);
            self.blocky.mesh_at(
                Stride::One,
                &self.types,
                blocks,
                world.intersection(all),
                light,
                &mut self.cubes,
            );
            chunk.map(|chunk| Seams::of_blocky_chunk(chunk, (&self.types, blocks), world, light))
        };
        seams.unwrap_or_default()
    }

    /// Meshes the liquids, if there are any. `world` is measured from the chunk's corner.
    fn mesh_liquids(
        &mut self,
        chunks: &ChunkSnapshot,
        world: CellBox,
        (style, stride): (Style, Stride),
        light: Option<&mut LazyField>,
    ) {
        if !chunks.center().cells().has_liquid() {
            return;
        }
        let blocks = &chunks.center().source().blocks;
        let options = LiquidOptions { blocks, world, is_smooth: style == Style::Smooth, stride };
        let mesher = self.liquid_mesher.get_or_insert_with(|| LiquidMesher::new(self.level));
        mesher.mesh(
            &chunks.neighborhood(),
            options,
            || light.map(LazyField::get),
            &mut self.liquids,
        );
    }

    /// Meshes the cubes and shapes that are not ground, for an octant of some level. From level 2 on, trees are
    /// returned instead. `world` is measured from the chunk's corner.
    fn mesh_blocks(
        &mut self,
        chunks: &ChunkSnapshot,
        world: CellBox,
        level: u8,
        thin_cells: &[(IVec3, TypeId)],
        light: Option<&mut LazyField>,
    ) -> Trees {
        let mut trees = Trees::default();
        if chunks.center().cells().uniform_type() == Some(AIR) {
            return trees;
        }
        let blocks = &chunks.center().source().blocks;
        self.types.gather(self.level, &chunks.neighborhood());
        // Ground that is smooth or coarse may leave any face of a cube bare, so it hides none.
        self.types.take_out_ground(self.level, blocks);
        self.types.extend_sides(world);
        let own = world.intersection(CellBox::of_chunk(IVec3::ZERO));
        if level > 0 {
            self.types.take_out(self.level, LodClass::Detail, blocks);
        }
        match level {
            0 => {}
            1 => self.types.round_leaves(self.level, own, blocks),
            _ => trees = Trees::take(self.level, &mut self.types, blocks, own, level),
        }
        thin_cells.iter().for_each(|&(cell, type_id)| self.types.set_type(cell, type_id));
        let light = light.map(LazyField::get);
        self.blocky.mesh_at(
            Stride::of_level(level),
            &self.types,
            blocks,
            own,
            light,
            &mut self.cubes,
        );
        trees
    }
}

/// What to mesh of a chunk in a coarse octant.
#[derive(Clone, Copy)]
pub(super) struct DetailOptions<'a> {
    pub style: Style,
    pub level: u8,
    pub world: CellBox,
    pub has_blocks: bool,
    /// The cells of ground that are drawn as cubes, since the octant's ground lacks them.
    pub thin_cells: &'a [(IVec3, TypeId)],
    /// The light to assume where none is known.
    pub guess: VertexLight,
}

/// What a chunk has besides its ground, as a coarse octant draws it.
pub(super) struct Details<'a> {
    pub blocks: MeshView<'a>,
    pub trees: Trees,
    pub liquids: MeshView<'a>,
    pub light: Option<CoarseLight>,
}

#[derive(Clone, Copy)]
struct Gathered {
    /// Whether the cells have been copied. Otherwise they are all alike, and have no surface of ground.
    is_whole: bool,
    may_have_blocks: bool,
}

/// Returns whether a chunk has solid ground high above it, and so is likely to be out of sight.
fn is_deep(chunks: &ChunkSnapshot) -> bool {
    let above = chunks.0[Neighborhood::CENTER + 9].cells();
    let solid_in =
        |z| above.densities(row_index(SIDE / 2, z)).into_iter().filter(|&it| it >= SOLID).count();
    4 * (0..SIDE).map(solid_in).sum::<usize>() >= 3 * SIDE * SIDE
}
