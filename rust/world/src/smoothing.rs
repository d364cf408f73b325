//! The smoothing brush, which alone reads the cells around the one that it changes.

use glam::IVec3;
use quarry_mesh::{Field, Neighborhood};
use quarry_voxel::simd::Level;
use quarry_voxel::{AIR, BlockTable, Brush, CHUNK, Cell, CellBox, Form, SOLID, chunk_of};
use rustc_hash::FxHashMap;

use crate::shared_chunk::SharedChunk;
use crate::store::Store;

/// The ground in and around a brush as it was before, so that no result depends on the order of cells.
pub struct Smoothing {
    before: FxHashMap<IVec3, SharedChunk>,
    forms: BlockTable,
    field: Field,
    /// The chunk that the field is of.
    gathered: Option<IVec3>,
}

impl Smoothing {
    pub fn new(store: &mut Store, cells: CellBox) -> Self {
        let chunks = cells.intersection(store.bounds()).chunks().grown(1);
        let before = chunks.iter().map(|at| (at, store.share(at))).collect();
        let forms = {
            let opaque = |it: &quarry_voxel::TypeInfo| quarry_voxel::TypeInfo {
                kind: if it.form() == Form::Ground {
                    it.kind
                } else {
                    quarry_voxel::Kind::Construction
                },
                transparency: Default::default(),
                ..it.clone()
            };
            let types = store.source().generator.catalog().types().iter().map(opaque);
            BlockTable::of(
                &quarry_voxel::Catalog::new(types.collect()).expect("the names are the same"),
            )
        };
        Self { before, forms, field: Field::default(), gathered: None }
    }

    /// What a cell in the brush becomes. Cubes stay as they are, and the ground pays them no heed.
    pub fn apply(&mut self, brush: &Brush, at: IVec3, old: Cell) -> Cell {
        let (chunk, local) = (chunk_of(at), at & (CHUNK - 1));
        let source = self.before[&chunk].source();
        if self.forms.form(old.type_id()) != Form::Ground {
            return old;
        }
        if self.gathered.replace(chunk) != Some(chunk) {
            let around = Neighborhood::coordinates(chunk).map(|at| self.before[&at].cells());
            let (world, origin) = (source.generator.bounds(), chunk * CHUNK);
            self.field.gather(Level::new(), &Neighborhood(around), &self.forms);
            self.field.extend_sides(world.seen_from(origin));
        }
        let sample = |offset| self.field.get(local + offset);
        let density = brush.smooth(|offset| {
            if sample(offset).is_block() { old.density() } else { sample(offset).density }
        });
        if density < SOLID || old.is_solid() {
            return Cell::new(density, old.type_id());
        }
        // New ground takes after its fullest neighbour, but bedrock does not spread.
        let bedrock = source.generator.catalog().find(quarry_voxel::BEDROCK);
        let neighbours = CellBox::sized(IVec3::ZERO, IVec3::ONE).grown(1).iter().map(sample);
        let ground = neighbours.filter(|it| it.ground != AIR && Some(it.ground) != bedrock);
        Cell::new(density, ground.max_by_key(|it| it.density).map_or(AIR, |it| it.ground))
    }
}
