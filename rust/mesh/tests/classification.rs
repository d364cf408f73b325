//! Every mesher classifies cells exactly, whatever ids their types have and however many occur.

mod reference;

use std::collections::HashMap;
use std::sync::LazyLock;

use glam::IVec3;
use quarry_mesh::{BlockyMesher, CubeMesh, Field, Neighborhood, PaddedTypes, Sample, SurfaceKind};
use quarry_voxel::simd::{self, Level};
use quarry_voxel::{
    AIR, BlockTable, Catalog, Cell, CellBox, Chunk, Form, Kind, SIDE, Transparency, TypeId,
    TypeInfo,
};

const WHOLE: CellBox = CellBox { min: IVec3::ZERO, max: IVec3::splat(32) };

/// Ground, foliage, and the two kinds of built types.
const CLASSES: [(Kind, Transparency); 4] = [
    (Kind::Terrain, Transparency::Opaque),
    (Kind::Construction, Transparency::Cutout),
    (Kind::Construction, Transparency::Opaque),
    (Kind::Construction, Transparency::Blended),
];

/// A catalog whose types have the [`CLASSES`] in a random order.
struct Ordering {
    catalog: Catalog,
    table: BlockTable,
    /// For each class, its ids in a random order.
    ids: [Vec<TypeId>; 4],
}

impl Ordering {
    fn new(count: TypeId) -> Self {
        let mut order = Vec::from_iter(1..=count);
        fastrand::Rng::with_seed(count.into()).shuffle(&mut order);
        // The highest id goes to a blended type that every scene uses.
        let last = order.iter().position(|&id| id == count).unwrap();
        order.swap(3, last);
        let mut types = vec![TypeInfo::default(); count.into()];
        let mut ids: [Vec<TypeId>; 4] = Default::default();
        for (id, class) in order.into_iter().zip((0..4).cycle()) {
            let (kind, transparency) = CLASSES[class];
            types[usize::from(id) - 1] =
                TypeInfo { name: id.to_string(), kind, transparency, ..Default::default() };
            ids[class].push(id);
        }
        let catalog = Catalog::new(types).unwrap();
        Self { table: BlockTable::of(&catalog), catalog, ids }
    }

    fn transparency(&self, id: TypeId) -> Transparency {
        self.catalog.get(id).map_or(Transparency::Opaque, |info| info.transparency)
    }

    fn id(&self, block: Option<Block>) -> TypeId {
        block.map_or(AIR, |block| self.ids[block.class][block.variant])
    }

    fn chunks(&self, scene: &Scene) -> [Chunk; 27] {
        Neighborhood::coordinates(IVec3::ZERO).map(|chunk| {
            Chunk::from_rows(|row| {
                let first = chunk * 32 + IVec3::new(0, (row / SIDE) as i32, (row % SIDE) as i32);
                let mut cells = [Cell::EMPTY; SIDE];
                for at in
                    CellBox::sized(first, IVec3::new(32, 1, 1)).intersection(WHOLE.grown(2)).iter()
                {
                    cells[(at.x - first.x) as usize] = self.cell(scene, at);
                }
                (cells.map(Cell::density), cells.map(Cell::type_id))
            })
        })
    }

    fn cell(&self, scene: &Scene, at: IVec3) -> Cell {
        scene.get(&at).map_or(Cell::EMPTY, |&block| Cell::new(200, self.id(Some(block))))
    }
}

static ORDERINGS: LazyLock<[Ordering; 3]> =
    LazyLock::new(|| [200, 1000, TypeId::MAX].map(Ordering::new));

/// A type, independently of its id.
#[derive(Clone, Copy)]
struct Block {
    class: usize,
    variant: usize,
}

type Scene = HashMap<IVec3, Block>;

/// Returns boxes of one ground type and one foliage type, and of `variants` types of each built class.
fn boxes(variants: usize) -> Scene {
    let mut random = fastrand::Rng::with_seed(variants as u64);
    let mut scene = Scene::new();
    for at in 0..160 {
        let class = at % 4;
        let block = Block { class, variant: if class < 2 { 0 } else { at / 4 % variants } };
        let [min, size] = [-3..33, 1..if class < 2 { 12 } else { 5 }]
            .map(|range| IVec3::from([(); 3].map(|()| random.i32(range.clone()))));
        scene.extend(CellBox::sized(min, size).iter().map(|cell| (cell, block)));
    }
    scene
}

/// Returns solid ground with a single blended cell in it.
fn lone_cell(at: IVec3) -> Scene {
    let class = |cell| if cell == at { 3 } else { 0 };
    WHOLE.grown(2).iter().map(|cell| (cell, Block { class: class(cell), variant: 0 })).collect()
}

/// Visits each scene in each ordering. The scenes have from one type that is not ground to many
/// more than a palette lists, and have a lone cell at each end of the halo and of the chunk.
fn each_case(mut check: impl FnMut(&Scene, &Ordering, &Neighborhood)) {
    let lone = [[-2; 3], [-1; 3], [0; 3], [-1, 5, 5], [32, 5, 5], [5, -1, 5], [32; 3], [33; 3]];
    let lone = lone.into_iter().map(IVec3::from).map(lone_cell);
    for scene in [1, 7, 8, 15, 16, 40].into_iter().map(boxes).chain(lone) {
        for ordering in &*ORDERINGS {
            check(&scene, ordering, &Neighborhood(ordering.chunks(&scene).each_ref()));
        }
    }
}

fn gathered(level: Level, chunks: &Neighborhood) -> PaddedTypes {
    let mut cells = PaddedTypes::default();
    cells.gather(level, chunks);
    cells
}

fn flattened(cells: &PaddedTypes) -> &[TypeId] {
    cells.ids.as_flattened().as_flattened()
}

#[test]
fn each_face_goes_in_the_surface_of_its_transparency() {
    let mut mesh = CubeMesh::default();
    each_case(|_, ordering, chunks| {
        let cells = gathered(Level::new(), chunks);
        let mut outputs = Vec::new();
        for level in simd::levels() {
            BlockyMesher::new(level).mesh(&cells, &ordering.table, WHOLE, &mut mesh);
            outputs.push(Vec::from_iter(mesh.view().streams().map(<[u8]>::to_vec)));
        }
        assert!(outputs.iter().all(|output| *output == outputs[0]), "the levels differ");
        let mut faces = reference::Faces::new();
        for surface in mesh.view().surfaces() {
            let own = reference::read(surface.streams);
            let kind = |id| SurfaceKind::Cubes(ordering.transparency(id));
            assert!(own.values().all(|&(id, _)| kind(id) == surface.kind));
            faces.extend(own);
        }
        let is_clear = |id| ordering.transparency(id) != Transparency::Opaque;
        assert!(faces == reference::naive(&cells, WHOLE, is_clear));
    });
}

#[test]
fn the_smooth_style_splits_cells_into_ground_and_cubes() {
    let mut field = Field::default();
    each_case(|scene, ordering, chunks| {
        let form = |cell: Cell| ordering.catalog.form(cell.type_id());
        let cells = |halo| WHOLE.grown(halo).iter().map(|at| ordering.cell(scene, at));
        let samples = Vec::from_iter(cells(2).map(|cell| Sample::of(cell, form(cell))));
        let has_cubes = cells(0).any(|cell| form(cell) != Form::Ground);
        let cube = |cell: Cell| if form(cell) == Form::Ground { AIR } else { cell.type_id() };
        let cubes = Vec::from_iter(cells(1).map(cube));
        for level in simd::levels() {
            assert_eq!(field.gather(level, chunks, &ordering.table), has_cubes);
            assert!(WHOLE.grown(2).iter().map(|at| field.get(at)).eq(samples.iter().copied()));
            let mut padded = gathered(level, chunks);
            padded.take_out_ground(level, &ordering.table);
            assert!(flattened(&padded) == cubes);
        }
    });
}

#[test]
fn rounded_leaves_depend_on_classes_and_not_on_ids() {
    // With one type of each class, no palette overflows and the ids are as small as they can be.
    let plain = Ordering::new(4);
    each_case(|scene, ordering, chunks| {
        let one_variant = |(&at, &block): (&IVec3, &Block)| (at, Block { variant: 0, ..block });
        let plain_chunks = plain.chunks(&scene.iter().map(one_variant).collect());
        let mut rounded = gathered(Level::new(), &Neighborhood(plain_chunks.each_ref()));
        rounded.round_leaves(Level::new(), WHOLE, &plain.table);
        let expected = WHOLE.grown(1).iter().zip(flattened(&rounded)).map(|(at, &id)| {
            let built = scene.get(&at).copied().filter(|block| block.class != 1);
            let class = plain.ids.iter().position(|ids| ids[0] == id);
            ordering.id(built.or(class.map(|class| Block { class, variant: 0 })))
        });
        let expected = Vec::from_iter(expected);
        for level in simd::levels() {
            let mut cells = gathered(level, chunks);
            cells.round_leaves(level, WHOLE, &ordering.table);
            assert!(flattened(&cells) == expected);
        }
    });
}
