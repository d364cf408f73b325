//! One thread's working memory, and the way from a snapshot to its meshes.

use glam::IVec3;
use quarry_mesh::collider::CollisionGrid;
use quarry_mesh::far::FarMesh;
use quarry_mesh::{
    BlockyMesher, CORNERS, CubeMesh, Field, GroundMesh, MeshView, Neighborhood, PaddedTypes,
    SmoothMesher, Stride,
};
use quarry_voxel::simd::Level;
use quarry_voxel::{AIR, CHUNK, CellBox, Form};

use crate::collision::Shape;
use crate::shared_chunk::SharedChunk;
use crate::style::{Layer, Layers, Style};

pub struct Bench {
    level: Level,
    types: PaddedTypes,
    blocky: BlockyMesher,
    cubes: CubeMesh,
    field: Field,
    smooth: SmoothMesher,
    ground: GroundMesh,
    pub grid: CollisionGrid,
    pub far: FarMesh,
}

impl Default for Bench {
    fn default() -> Self {
        let level = Level::new();
        let (blocky, smooth) = (BlockyMesher::new(level), SmoothMesher::new(level));
        let (types, cubes, field, ground, grid, far) = Default::default();
        Self { level, types, blocky, cubes, field, smooth, ground, grid, far }
    }
}

/// A chunk's neighbourhood, and the world as it is measured from its corner.
struct Place<'a> {
    chunks: &'a [SharedChunk; 27],
    world: CellBox,
}

impl<'a> Place<'a> {
    fn center(&self) -> &'a SharedChunk {
        &self.chunks[Neighborhood::CENTER]
    }

    fn neighborhood(&self) -> Neighborhood<'a> {
        self.chunks.iter().for_each(SharedChunk::generate_if_unclaimed);
        Neighborhood(self.chunks.each_ref().map(SharedChunk::cells))
    }
}

impl Bench {
    /// The meshes that were made last, by layer.
    pub fn meshes(&self) -> [MeshView<'_>; 2] {
        [self.ground.view(), self.cubes.view()]
    }

    pub fn clear(&mut self) {
        self.ground.clear();
        self.cubes.clear();
    }

    /// Meshes some layers of the middle chunk, and leaves the others empty. Only the blocky style has strides.
    pub fn mesh(
        &mut self,
        chunks: &[SharedChunk; 27],
        (style, stride): (Style, Stride),
        layers: Layers,
    ) {
        self.mesh_within(chunks[0].source().generator.bounds(), chunks, (style, stride), layers);
    }

    /// The same for a world of these cells, whose sides are not meshed.
    pub fn mesh_within(
        &mut self,
        bounds: CellBox,
        chunks: &[SharedChunk; 27],
        (style, stride): (Style, Stride),
        layers: Layers,
    ) {
        self.clear();
        let center = &chunks[Neighborhood::CENTER];
        let origin = center.coordinate() * CHUNK;
        let place = Place { chunks, world: bounds.seen_from(origin) };
        if place.world.intersection(CellBox::of_chunk(IVec3::ZERO)).is_empty() {
            return;
        }
        let has_ground = style == Style::Smooth && layers.has(Layer::Ground);
        let may_have_cubes = !has_ground || self.mesh_ground(&place);
        if may_have_cubes && layers.has(Layer::Cubes) {
            self.mesh_cubes(
                &place,
                style,
                if style == Style::Blocky { stride } else { Stride::One },
            );
        }
    }

    /// The collider of one tile of the middle chunk.
    pub fn shape(
        &mut self,
        chunks: &[SharedChunk; 27],
        style: Style,
        tile: usize,
        sink: f32,
    ) -> Shape {
        let (source, center) = (chunks[0].source(), chunks[Neighborhood::CENTER].coordinate());
        Shape::new((center, tile), sink, &mut self.grid, |grid, cells| {
            let needed = grid.reset(cells, source.generator.bounds());
            for chunk in chunks.iter().filter(|chunk| needed.contains(chunk.coordinate())) {
                chunk.add_to(grid, style);
            }
        })
    }

    /// Returns whether the chunk may have cubes.
    fn mesh_ground(&mut self, place: &Place) -> bool {
        let forms = &place.center().source().forms;
        let own = place.center().cells().uniform_type();
        // The corners of its cubes lie in eight chunks.
        let is_alike = |corner: &IVec3| {
            let at = Neighborhood::CENTER + corner.dot(IVec3::new(1, 9, 3)) as usize;
            place.chunks[at].cells().uniform_type() == own
        };
        if let Some(own) = own.filter(|_| CORNERS.iter().all(is_alike)) {
            return forms.form(own) != Form::Ground;
        }
        let has_cubes = self.field.gather(self.level, &place.neighborhood(), forms);
        self.field.extend_sides(place.world);
        self.smooth.mesh(
            &self.field,
            CellBox::of_chunk(IVec3::ZERO).grown(1),
            place.world,
            &mut self.ground,
        );
        has_cubes
    }

    fn mesh_cubes(&mut self, place: &Place, style: Style, stride: Stride) {
        let (source, chunk) = (place.center().source(), CellBox::of_chunk(IVec3::ZERO));
        let own = place.world.intersection(chunk);
        if place.center().cells().uniform_type() == Some(AIR) {
            return;
        }
        let chunks = place.neighborhood();
        if style == Style::Blocky && chunks.is_buried(&source.transparencies) {
            return;
        }
        self.types.gather(self.level, &chunks);
        // The marched surface may leave any face bare, so the ground hides none.
        if style == Style::Smooth {
            self.types.take_out_ground(self.level, &source.forms);
        }
        self.types.extend_sides(place.world);
        self.types.coarsen(self.level, stride, own, &source.stuffs);
        self.blocky.mesh_at(stride, &self.types, &source.transparencies, own, &mut self.cubes);
    }
}
