//! The levels of the mip chain, and the step from one to the next.

use glam::{IVec2, IVec3};
use quarry_voxel::{AIR, CellBox, TypeId};

/// Plots along the side of a whole tile.
pub const PLOTS: i32 = 32;
/// The first level. A plot of level n is 2^n cells a side.
pub const FINEST: u8 = 2;
/// Steps of a plot's height in one cell.
pub const HEIGHT_STEPS: i32 = 16;
/// The most lumps of foliage in a plot, and the most others. Any more join the lowest.
pub const MAX_LUMPS: usize = 4;

/// From this level on, trees are only a share of their plot.
const WOODED: u8 = 4;
/// Foliage that reaches higher above the ground than this is no tree.
const TREE_HEIGHT: i32 = 32;

/// All cells over a square of ground.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plot {
    /// The mean height of the ground, in [`HEIGHT_STEPS`].
    pub height: i32,
    /// The y of the lowest cell that is on top of the ground, and of the highest.
    pub tops: [i16; 2],
    /// The type that shows most. It is air outside the world.
    pub ground: TypeId,
    /// The commonest type of its trees, once they are no longer lumps.
    pub leaves: TypeId,
    /// The share of it that they cover, up to 255.
    pub wooded: u8,
    /// How many cells high they are.
    pub canopy: u8,
    /// All that is not ground: foliage first, and each from the top down.
    pub lumps: Box<[Lump]>,
}

/// The box around some cells that stand on the ground, or float over it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lump {
    /// With x and z measured from its plot's corner.
    pub cells: CellBox,
    /// The type that it has most of.
    pub type_id: TypeId,
    /// Whether it is of cutout types.
    pub is_foliage: bool,
    /// How many of its cells are solid.
    pub volume: u32,
}

/// A square of plots.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    /// Its level.
    pub level: u8,
    /// Plots along its side, which is a power of two.
    pub across: i32,
    /// x fastest.
    pub plots: Vec<Plot>,
}

impl Tile {
    /// A whole one, with nothing in it.
    pub fn new(level: u8) -> Self {
        Self { level, across: PLOTS, plots: vec![Plot::default(); (PLOTS * PLOTS) as usize] }
    }

    /// One plot.
    #[inline]
    pub fn get(&self, at: IVec2) -> &Plot {
        &self.plots[(at.y * self.across + at.x) as usize]
    }

    /// The next level, of one that has several plots.
    pub fn halved(&self) -> Self {
        let across = self.across / 2;
        let plot = |at: i32| {
            let first = IVec2::new(at % across, at / across) * 2;
            let steps = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];
            Plot::joined(self.level, steps.map(|step| (step, self.get(first + step))))
        };
        Self { level: self.level + 1, across, plots: (0..across * across).map(plot).collect() }
    }

    /// Puts a smaller one of its level in, from some plot on.
    pub fn paste(&mut self, first: IVec2, part: Self) {
        for (at, plot) in self.places(first, part.across).zip(part.plots) {
            self.plots[at] = plot;
        }
    }

    /// Whether that would change nothing.
    pub fn has(&self, first: IVec2, part: &Self) -> bool {
        self.places(first, part.across).map(|at| &self.plots[at]).eq(&part.plots)
    }

    fn places(&self, first: IVec2, across: i32) -> impl Iterator<Item = usize> + use<> {
        let own = self.across;
        (0..across * across)
            .map(move |at| ((first.y + at / across) * own + first.x + at % across) as usize)
    }
}

impl Plot {
    /// One from the four of some level that it is made of, each with its place among them.
    fn joined(level: u8, four: [(IVec2, &Self); 4]) -> Self {
        let parts = || four.into_iter().filter(|(_, plot)| plot.ground != AIR);
        let (count, side) = (parts().count() as i32, 1 << level);
        if count == 0 {
            return Self::default();
        }
        let (mut lumps, mut woods) = (Vec::new(), Vec::new());
        for (step, plot) in parts() {
            woods.push((plot.leaves, u32::from(plot.wooded), u32::from(plot.canopy)));
            for lump in plot.lumps.iter().filter(|lump| level > FINEST || !plot.is_trunk(lump)) {
                let (size, rise) =
                    (lump.cells.size(), lump.cells.max.y - plot.height / HEIGHT_STEPS);
                if level + 1 == WOODED && plot.is_crown(lump) {
                    // A crown fills about two thirds of its box.
                    let share = 170 * size.x * size.z / (side * side);
                    woods.push((lump.type_id, share as u32, rise.clamp(0, TREE_HEIGHT) as u32));
                } else {
                    let first = lump.cells.min + IVec3::new(step.x, 0, step.y) * side;
                    lumps.push(Lump { cells: CellBox::sized(first, size), ..*lump });
                }
            }
        }
        let wooded: u32 = woods.iter().map(|&(_, share, _)| share).sum();
        let canopy: u32 = woods.iter().map(|&(_, share, height)| share * height).sum();
        // A slope shows more than level ground does.
        let shown = |plot: &Self| 2 * side + i32::from(plot.tops[1]) - i32::from(plot.tops[0]);
        let tops = |end: usize| parts().map(move |(_, plot)| plot.tops[end]);
        Self {
            height: (parts().map(|(_, plot)| plot.height).sum::<i32>() + count / 2)
                .div_euclid(count),
            tops: [tops(0).min(), tops(1).max()].map(Option::unwrap_or_default),
            ground: heaviest(parts().map(|(_, plot)| (plot.ground, shown(plot) as u32))),
            leaves: heaviest(woods.iter().map(|&(leaves, share, _)| (leaves, share))),
            wooded: (wooded / count as u32).min(255) as u8,
            canopy: canopy.checked_div(wooded).unwrap_or(0) as u8,
            lumps: Lump::merged(lumps, side),
        }
    }

    /// Whether a lump is foliage that is no higher than a tree's.
    pub(super) fn is_crown(&self, lump: &Lump) -> bool {
        lump.is_foliage && lump.cells.max.y - i32::from(self.tops[1]) <= TREE_HEIGHT
    }

    /// Whether it is thin, and ends inside a crown.
    pub(super) fn is_trunk(&self, lump: &Lump) -> bool {
        let (size, top) = (lump.cells.size(), lump.cells.max.y);
        let holds =
            |it: &Lump| self.is_crown(it) && (it.cells.min.y..=it.cells.max.y).contains(&top);
        !lump.is_foliage && size.x * size.z <= 4 && self.lumps.iter().any(holds)
    }
}

impl Lump {
    /// Puts those of a plot in order, and joins any two that have less than `gap` cells of height between them.
    pub(super) fn merged(mut lumps: Vec<Self>, gap: i32) -> Box<[Self]> {
        lumps.sort_by_key(|lump| (!lump.is_foliage, -lump.cells.max.y));
        let mut count = 1;
        lumps.dedup_by(|next, last| {
            let is_alike = next.is_foliage == last.is_foliage;
            let joins =
                is_alike && (last.cells.min.y - next.cells.max.y < gap || count == MAX_LUMPS);
            if joins {
                last.type_id = if next.volume > last.volume { next.type_id } else { last.type_id };
                last.cells = last.cells.union(next.cells);
                last.volume = last.volume.saturating_add(next.volume);
            } else {
                count = if is_alike { count + 1 } else { 1 };
            }
            joins
        });
        lumps.into()
    }
}

/// The type with the most weight, and the first of those that tie. It is air if none has any.
pub(super) fn heaviest(votes: impl Iterator<Item = (TypeId, u32)> + Clone) -> TypeId {
    let (mut best, mut most) = (AIR, 0);
    for (candidate, _) in votes.clone() {
        if candidate != best {
            let weight = votes.clone().filter(|vote| vote.0 == candidate).map(|vote| vote.1).sum();
            (best, most) = if weight > most { (candidate, weight) } else { (best, most) };
        }
    }
    best
}
