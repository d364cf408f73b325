//! Edits applied one cell at a time: the definition of their results, and the benchmark's baseline.
//!
//! It has its own shapes, brushes and diff, and shares only the storage of chunks with the library.

mod brush;
mod diff;
mod shape;
mod smoothing;

use glam::{DAffine3, DVec3, IVec3};
use quarry_voxel::{AIR, CHUNK, Cell, CellBox, Change, Chunk, ChunkAccess, Damage, Edit};
use quarry_voxel::{EditContext, Stroke, chunk_of, index_in};
use rustc_hash::FxHashMap;

use brush::Brush;
pub use diff::ChunkDiff;
use diff::listed;
use smoothing::Smoothing;

/// The parameters of a brush's shape.
#[derive(Clone, Copy, Debug)]
pub enum Figure {
    Sphere { center: DVec3, radius: f64 },
    Capsule { from: DVec3, to: DVec3, radius: f64 },
    Box { low: DVec3, size: DVec3 },
}

/// An edit that both the library and the reference can apply.
pub struct Case {
    pub edit: Edit,
    /// The reference's own form of the edit, if that is a brush.
    brush: Option<Brush>,
}

impl Case {
    /// Wraps any edit but a brush.
    pub fn new(edit: Edit) -> Self {
        Self { edit, brush: None }
    }

    /// Builds a brush for each side.
    pub fn brush(figure: Figure, to_space: DAffine3, stroke: Stroke, strength: f64) -> Self {
        macro_rules! build {
            ($shape:ty) => {
                match figure {
                    Figure::Sphere { center, radius } => <$shape>::sphere(to_space, center, radius),
                    Figure::Capsule { from, to, radius } => {
                        <$shape>::capsule(to_space, from, to, radius)
                    }
                    Figure::Box { low, size } => <$shape>::cuboid(to_space, low, size),
                }
            };
        }
        Self {
            edit: Edit::Brush(quarry_voxel::Brush::new(
                build!(quarry_voxel::Shape),
                stroke,
                strength,
            )),
            brush: Some(Brush::new(build!(shape::Shape), stroke, strength)),
        }
    }

    /// Applies the edit cell by cell, and returns what it changed.
    pub fn apply_per_cell(
        &self,
        chunks: &mut impl ChunkAccess,
        context: EditContext,
        diff: &mut ChunkDiff,
    ) -> Change {
        let mut writer =
            Writer { chunks, context, diff, edit: &self.edit, change: Change::default() };
        let one = |at| CellBox::sized(at, IVec3::ONE);
        match &self.edit {
            &Edit::SetCell { at, cell, .. } => {
                writer.write(one(at), |_, _, _| (cell, Damage::NONE))
            }
            &Edit::SetData { at, .. } => writer.write(one(at), |_, cell, damage| (cell, damage)),
            Edit::SetTypes { from, size, types, .. } => {
                writer.write(CellBox::sized(*from, *size), |at, _, _| {
                    (Cell::full(types[index_in(*from, *size, at)]), Damage::NONE)
                });
            }
            Edit::SetCells(array) => {
                writer.write(CellBox::sized(array.from, array.size), |at, old, old_damage| {
                    let index = index_in(array.from, array.size, at);
                    if array.skips_air && array.types[index] == AIR {
                        return (old, old_damage);
                    }
                    let damage = array.damage.get(&index).copied().unwrap_or_default();
                    (Cell::new(array.densities[index], array.types[index]), damage)
                });
            }
            Edit::SetList(list) => {
                for part in list.cells().chunk_by(|a, b| chunk_of(a.0) == chunk_of(b.0)) {
                    let cells = part.iter().fold(CellBox::EMPTY, |all, it| all.union(one(it.0)));
                    writer.write(cells, |at, old, damage| {
                        listed(list, at).map_or((old, damage), |it| (it.cell, it.damage))
                    });
                }
            }
            Edit::Paste(sources) => {
                for (&chunk, source) in sources {
                    writer.write(CellBox::of_chunk(chunk.into()), |at, old, damage| {
                        let new = source.get(at);
                        if new.is_solid() { (new, Damage::NONE) } else { (old, damage) }
                    });
                }
            }
            Edit::SetLiquid { .. } | Edit::ClearLiquids(_) | Edit::Flow(_) => {
                unreachable!("liquids have their own reference")
            }
            Edit::Sculpt(_) | Edit::SetDensities { .. } => unreachable!("no case makes these"),
            Edit::Brush(_) => writer.brush(self.brush.as_ref().expect("made by `Case::brush`")),
            &Edit::Strike { at, power } => writer.write(one(at), |_, cell, damage| {
                let Some(toughness) = context.blocks.toughness(cell.type_id()) else {
                    return (cell, damage);
                };
                let wear = context.style.wear(context.blocks.form(cell.type_id()));
                damage.after(Damage::of_strike(power, toughness), cell, wear)
            }),
            Edit::Erase(cells) => {
                for (&chunk, bits) in cells {
                    writer.write(bits.bounds(IVec3::from(chunk) * CHUNK), |at, old, damage| {
                        (if bits.contains(at) { Cell::EMPTY } else { old }, damage)
                    });
                }
            }
        }
        writer.change
    }
}

/// One edit on its way through the chunks.
struct Writer<'a, C> {
    chunks: &'a mut C,
    context: EditContext<'a>,
    diff: &'a mut ChunkDiff,
    edit: &'a Edit,
    change: Change,
}

impl<C: ChunkAccess> Writer<'_, C> {
    /// Replaces each cell of a box, and its damage, with what `new` makes of them.
    fn write(
        &mut self,
        cells: CellBox,
        mut new: impl FnMut(IVec3, Cell, Damage) -> (Cell, Damage),
    ) {
        let world = self.context.world;
        let cells = cells.intersection(CellBox::new(world.min + IVec3::Y, world.max));
        for at in cells.chunks().iter() {
            let part = cells.intersection(CellBox::of_chunk(at));
            let chunk = self.chunks.read(at);
            self.diff.compute(chunk, part, self.context, &mut new, &mut self.change);
            self.diff.compute_data(chunk, part, self.edit, &mut self.change);
            self.diff.compute_orientations(chunk, part, self.edit, self.context, &mut self.change);
            if !self.diff.is_empty() {
                self.chunks.modify(at, |chunk| self.diff.apply(chunk));
            }
        }
    }

    fn brush(&mut self, brush: &Brush) {
        let blocks = self.context.blocks;
        let is_whole = matches!(brush.stroke(), Stroke::Fill(id) if blocks.is_construction(id));
        let brush = &if is_whole { brush.whole() } else { *brush };
        // Under a very uneven scale, the ramp of a small shape can reach over far more cells.
        let reach = brush.reach().intersection(brush.cells().grown(8));
        let smooths = brush.stroke() == Stroke::Smooth;
        let mut smoothing = smooths.then(|| Smoothing::new(self.chunks, reach, self.context));
        let fills = matches!(brush.stroke(), Stroke::Fill(type_id) if type_id != AIR);
        self.write(reach, |at, old, damage| {
            let new = match &mut smoothing {
                Some(smoothing) if brush.holds(at) => smoothing.apply(brush, at, old),
                _ => brush.apply(at, old),
            };
            let is_renewed = || new.type_id() != old.type_id() || new.density() > old.density();
            let is_repaired = damage != Damage::NONE && (is_renewed() || fills && brush.holds(at));
            (new, if is_repaired { Damage::NONE } else { damage })
        });
    }
}

/// Chunks in memory, each made by a function when it is first read.
pub struct Chunks<F> {
    pub loaded: FxHashMap<IVec3, Chunk>,
    generate: F,
}

impl<F: Fn(IVec3) -> Chunk> Chunks<F> {
    pub fn new(generate: F) -> Self {
        Self { loaded: FxHashMap::default(), generate }
    }

    /// Panics unless each chunk that an edit changed equals the reference's, and takes no more memory.
    pub fn assert_matches(&self, reference: &Self, change: &Change) {
        for at in change.chunks.iter().map(|it| it.chunk) {
            let (own, expected) = (&self.loaded[&at], &reference.loaded[&at]);
            assert!(own == expected, "chunk {at} differs from the reference's");
            // The reference packs its orientations anew after every edit.
            assert!(
                own.has_orientations() || own.bytes() <= expected.bytes(),
                "chunk {at} is larger than the reference's"
            );
        }
    }
}

impl<F: Fn(IVec3) -> Chunk> ChunkAccess for Chunks<F> {
    fn read(&mut self, at: IVec3) -> &Chunk {
        self.loaded.entry(at).or_insert_with(|| (self.generate)(at))
    }

    fn modify(&mut self, at: IVec3, change: impl FnOnce(&mut Chunk)) {
        change(self.loaded.get_mut(&at).expect("a chunk is read before it is modified"));
    }
}
