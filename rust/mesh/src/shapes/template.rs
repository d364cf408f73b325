//! The models that a mesher has needed, as quads that are ready to be copied.

use std::ops::{Index, Range};
use std::sync::Arc;

use quarry_voxel::{BlockModel, BlockShape, Connections, Orientation, SIDES};
use rustc_hash::FxHashMap;

use super::quad::Quad;

/// A model with more quads than this is detailed. A chunk that is full of the others is within its budget.
const MAX_PLAIN_QUADS: usize = 32;
/// The cache is emptied between chunks once it has this many templates, or 16 times as many quads.
/// With one more for each padded cell, their numbers still fit in 16 bits.
const MAX_TEMPLATES: usize = 1 << 14;
/// Stands for the side of a face that lies on none.
pub const INSIDE: usize = SIDES.len();

/// A model that is ready to be drawn.
pub struct Template {
    pub model: Arc<BlockModel>,
    /// The numbers of its quads: one for each drawn face of the model, in the same order.
    pub quads: Range<usize>,
    /// The numbers of the quads of its bounding box, if the model is detailed.
    pub proxy: Option<Range<usize>>,
    /// A bit for each side of the cell that has any faces.
    pub used_sides: u8,
    /// A bit for each side of the cell that the faces cover whole.
    pub full_sides: u8,
}

/// What a neighbour must cover to hide a quad.
#[derive(Clone, Copy)]
pub struct Footprint {
    /// The tiles of the side's outline that the quad overlaps.
    pub tiles: u64,
    /// The side of the cell, or [`INSIDE`].
    pub side: u8,
}

/// Templates by number.
#[derive(Default)]
pub struct Templates {
    all: Vec<Template>,
    /// By the address of the model, which its template keeps alive.
    numbers: FxHashMap<usize, u16>,
    /// The quads of all templates, by number.
    pub quads: Vec<Quad>,
    /// One for each quad.
    pub footprints: Vec<Footprint>,
}

impl Templates {
    /// Returns the number of a model's template, which is made if it is new.
    pub fn number_of(&mut self, model: &Arc<BlockModel>) -> u16 {
        let known = self.numbers.get(&Arc::as_ptr(model).addr()).copied();
        known.unwrap_or_else(|| self.add(model))
    }

    fn add(&mut self, model: &Arc<BlockModel>) -> u16 {
        let sides = |has: &dyn Fn(usize) -> bool| {
            (0..SIDES.len()).fold(0, |bits, side| bits | u8::from(has(side)) << side)
        };
        let quads = self.add_quads(model);
        let proxy = (quads.len() > MAX_PLAIN_QUADS).then(|| {
            let shape = BlockShape::Boxes([model.bounds].into());
            self.add_quads(&BlockModel::new(
                &shape,
                &[],
                Orientation::UPRIGHT,
                Connections::default(),
            ))
        });
        let number = self.all.len() as u16;
        self.all.push(Template {
            model: model.clone(),
            quads,
            proxy,
            used_sides: sides(&|side| !model.drawn.on_side(side).is_empty()),
            full_sides: sides(&|side| model.drawn.outline(side).is_full()),
        });
        self.numbers.insert(Arc::as_ptr(model).addr(), number);
        number
    }

    fn add_quads(&mut self, model: &BlockModel) -> Range<usize> {
        let surface = &model.drawn;
        let first = self.quads.len();
        for (number, face) in surface.faces().iter().enumerate() {
            let side = (0..SIDES.len()).find(|&side| surface.on_side(side).contains(&number));
            let tiles = |side| surface.outline(side).tiles(number - surface.on_side(side).start);
            self.quads.push(Quad::new(face, side));
            self.footprints.push(Footprint {
                // A sliver may overlap no tile, and is still drawn unless something covers its side.
                tiles: side.map(tiles).filter(|&tiles| tiles != 0).unwrap_or(u64::MAX),
                side: side.unwrap_or(INSIDE) as u8,
            });
        }
        first..self.quads.len()
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// Returns whether there are so many templates that it is time to start afresh.
    pub fn is_full(&self) -> bool {
        self.all.len() > MAX_TEMPLATES || self.quads.len() > 16 * MAX_TEMPLATES
    }
}

impl Index<u16> for Templates {
    type Output = Template;

    #[inline(always)]
    fn index(&self, number: u16) -> &Template {
        &self.all[usize::from(number)]
    }
}
