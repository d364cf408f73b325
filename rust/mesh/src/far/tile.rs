//! The levels of the mip chain, and the step from one to the next.

use glam::{IVec2, IVec3};
use quarry_voxel::{AIR, CellBox, TypeId};

/// Plots along the side of a whole tile.
pub const TEXELS: i32 = 32;
/// The first level. A texel of level n is 2^n cells a side.
pub const FINEST: u8 = 2;
/// Steps of a texel's height in one cell.
pub const HEIGHT_STEPS: i32 = 16;
/// The most boxes of foliage in a texel, and the most others. Any more join the lowest.
pub const MAX_PROXY_BOXES: usize = 4;

/// From this level on, trees are only a share of their texel.
const WOODED: u8 = 4;
/// Foliage that reaches higher above the ground than this is no tree.
const TREE_HEIGHT: i32 = 32;

/// All cells over a square of ground.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Texel {
    /// The mean height of the ground, in [`HEIGHT_STEPS`].
    pub height: i32,
    /// The y of the lowest cell that is on top of the ground, and of the highest.
    pub tops: [i16; 2],
    /// The type that shows most. It is air outside the world.
    pub ground: TypeId,
    /// The commonest type of its trees, once they are no longer boxes.
    pub leaves: TypeId,
    /// The share of it that they cover, up to 255.
    pub canopy_cover: u8,
    /// How many cells high they are.
    pub canopy_height: u8,
    /// All that is not ground: foliage first, and each from the top down.
    pub boxes: Box<[ProxyBox]>,
}

/// The box around some cells that stand on the ground, or float over it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ProxyBox {
    /// With x and z measured from its texel's corner.
    pub cells: CellBox,
    /// The type that it has most of.
    pub type_id: TypeId,
    /// Whether it is of cutout types.
    pub is_foliage: bool,
    /// How many of its cells are solid.
    pub volume: u32,
}

/// A square of texels.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    /// Its level.
    pub level: u8,
    /// Plots along its side, which is a power of two.
    pub across: i32,
    /// x fastest.
    pub texels: Vec<Texel>,
}

impl Tile {
    /// A whole one, with nothing in it.
    pub fn new(level: u8) -> Self {
        Self { level, across: TEXELS, texels: vec![Texel::default(); (TEXELS * TEXELS) as usize] }
    }

    /// One texel.
    #[inline]
    pub fn get(&self, at: IVec2) -> &Texel {
        &self.texels[(at.y * self.across + at.x) as usize]
    }

    /// The next level, of one that has several texels.
    pub fn halved(&self) -> Self {
        let across = self.across / 2;
        let texel = |at: i32| {
            let first = IVec2::new(at % across, at / across) * 2;
            let steps = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];
            Texel::joined(self.level, steps.map(|step| (step, self.get(first + step))))
        };
        Self { level: self.level + 1, across, texels: (0..across * across).map(texel).collect() }
    }

    /// Puts a smaller one of its level in, from some texel on.
    pub fn paste(&mut self, first: IVec2, part: Self) {
        for (at, texel) in self.places(first, part.across).zip(part.texels) {
            self.texels[at] = texel;
        }
    }

    /// Whether that would change nothing.
    pub fn has(&self, first: IVec2, part: &Self) -> bool {
        self.places(first, part.across).map(|at| &self.texels[at]).eq(&part.texels)
    }

    fn places(&self, first: IVec2, across: i32) -> impl Iterator<Item = usize> + use<> {
        let own = self.across;
        (0..across * across)
            .map(move |at| ((first.y + at / across) * own + first.x + at % across) as usize)
    }
}

impl Texel {
    /// One from the four of some level that it is made of, each with its place among them.
    fn joined(level: u8, four: [(IVec2, &Self); 4]) -> Self {
        let parts = || four.into_iter().filter(|(_, texel)| texel.ground != AIR);
        let (count, side) = (parts().count() as i32, 1 << level);
        if count == 0 {
            return Self::default();
        }
        let (mut boxes, mut woods) = (Vec::new(), Vec::new());
        for (step, texel) in parts() {
            woods.push((
                texel.leaves,
                u32::from(texel.canopy_cover),
                u32::from(texel.canopy_height),
            ));
            for proxy in texel.boxes.iter().filter(|proxy| level > FINEST || !texel.is_trunk(proxy))
            {
                let (size, rise) =
                    (proxy.cells.size(), proxy.cells.max.y - texel.height / HEIGHT_STEPS);
                if level + 1 == WOODED && texel.is_crown(proxy) {
                    // A crown fills about two thirds of its box.
                    let share = 170 * size.x * size.z / (side * side);
                    woods.push((proxy.type_id, share as u32, rise.clamp(0, TREE_HEIGHT) as u32));
                } else {
                    let first = proxy.cells.min + IVec3::new(step.x, 0, step.y) * side;
                    boxes.push(ProxyBox { cells: CellBox::sized(first, size), ..*proxy });
                }
            }
        }
        let canopy_cover: u32 = woods.iter().map(|&(_, share, _)| share).sum();
        let canopy_height: u32 = woods.iter().map(|&(_, share, height)| share * height).sum();
        // A slope shows more than level ground does.
        let shown = |texel: &Self| 2 * side + i32::from(texel.tops[1]) - i32::from(texel.tops[0]);
        let tops = |end: usize| parts().map(move |(_, texel)| texel.tops[end]);
        Self {
            height: (parts().map(|(_, texel)| texel.height).sum::<i32>() + count / 2)
                .div_euclid(count),
            tops: [tops(0).min(), tops(1).max()].map(Option::unwrap_or_default),
            ground: heaviest(parts().map(|(_, texel)| (texel.ground, shown(texel) as u32))),
            leaves: heaviest(woods.iter().map(|&(leaves, share, _)| (leaves, share))),
            canopy_cover: (canopy_cover / count as u32).min(255) as u8,
            canopy_height: canopy_height.checked_div(canopy_cover).unwrap_or(0) as u8,
            boxes: ProxyBox::merged(boxes, side),
        }
    }

    /// Whether a proxy is foliage that is no higher than a tree's.
    pub(super) fn is_crown(&self, proxy: &ProxyBox) -> bool {
        proxy.is_foliage && proxy.cells.max.y - i32::from(self.tops[1]) <= TREE_HEIGHT
    }

    /// Whether it is thin, and ends inside a crown.
    pub(super) fn is_trunk(&self, proxy: &ProxyBox) -> bool {
        let (size, top) = (proxy.cells.size(), proxy.cells.max.y);
        let holds =
            |it: &ProxyBox| self.is_crown(it) && (it.cells.min.y..=it.cells.max.y).contains(&top);
        !proxy.is_foliage && size.x * size.z <= 4 && self.boxes.iter().any(holds)
    }
}

impl ProxyBox {
    /// Puts those of a texel in order, and joins any two that have less than `gap` cells of height between them.
    pub(super) fn merged(mut boxes: Vec<Self>, gap: i32) -> Box<[Self]> {
        boxes.sort_by_key(|proxy| (!proxy.is_foliage, -proxy.cells.max.y));
        let mut count = 1;
        boxes.dedup_by(|next, last| {
            let is_alike = next.is_foliage == last.is_foliage;
            let joins =
                is_alike && (last.cells.min.y - next.cells.max.y < gap || count == MAX_PROXY_BOXES);
            if joins {
                last.type_id = if next.volume > last.volume { next.type_id } else { last.type_id };
                last.cells = last.cells.union(next.cells);
                last.volume = last.volume.saturating_add(next.volume);
            } else {
                count = if is_alike { count + 1 } else { 1 };
            }
            joins
        });
        boxes.into()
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
