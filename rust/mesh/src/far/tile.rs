//! The levels of the mip chain, and the step from one to the next.

use glam::{IVec2, IVec3};
use quarry_voxel::{AIR, CellBox, TypeId};
use thin_vec::ThinVec;

use super::Band;

/// Texels along the side of a whole tile.
pub const TEXELS: i32 = 32;
/// The finest level of the mip chain. A texel of level n is 2^n cells a side.
pub const FINEST: u8 = 2;
/// Steps of a texel's height in one cell.
pub const HEIGHT_STEPS: i32 = 16;
/// The most proxy boxes of foliage in a texel, and the most of other types. Any more join the lowest.
pub const MAX_PROXY_BOXES: usize = 4;

/// The level from which trees are a canopy over a share of their texel, and not proxy boxes.
pub const CANOPY_LEVEL: u8 = 4;
/// Foliage that reaches higher above the ground than this is not a tree.
const TREE_HEIGHT: i32 = 32;

/// A height texel: the summary of all cells over a square of ground.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Texel {
    /// The mean height of the ground, in [`HEIGHT_STEPS`].
    pub height: i32,
    /// The y of the lowest cell that is on top of the ground, and of the highest.
    pub tops: [i16; 2],
    /// The type that shows most. Outside the world, this is air.
    pub ground: TypeId,
    /// The commonest type of the canopy, at the levels where trees are not proxy boxes.
    pub leaves: TypeId,
    /// The share of the texel that the canopy covers, up to 255.
    pub canopy_cover: u8,
    /// The height of the canopy, in cells.
    pub canopy_height: u8,
    /// The proxy boxes of all that is not ground: foliage first, and each group from the top down.
    pub boxes: ThinVec<ProxyBox>,
    /// The liquid that stands over the ground, if there is enough of it.
    pub liquid: Option<LiquidSurface>,
    /// The types of its face from the bottom up, if it is steep.
    pub strata: ThinVec<Band>,
}

/// The top of a sea or a lake.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LiquidSurface {
    /// The liquid's type.
    pub type_id: TypeId,
    /// The y of its highest sources.
    pub y: i16,
}

impl LiquidSurface {
    /// Returns the surface of a square, given that of each of its parts with the y of its lowest ground. It is the
    /// commonest one, unless that would hang over more low, dry land than it covers.
    pub fn of_parts(parts: impl Iterator<Item = (Option<Self>, i32)> + Clone) -> Option<Self> {
        let (first, _) = parts.clone().next()?;
        if parts.clone().all(|(it, _)| it == first) {
            return first;
        }
        let count = |surface: Self| parts.clone().filter(|(it, _)| *it == Some(surface)).count();
        let surface = parts.clone().filter_map(|(it, _)| it).max_by_key(|&it| count(it))?;
        let spilled =
            parts.clone().filter(|&(it, low)| it.is_none() && low < surface.y.into()).count();
        (count(surface) >= spilled).then_some(surface)
    }
}

/// The box around cells that stand on the ground, or float over it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ProxyBox {
    /// The box, with x and z relative to its texel's corner.
    pub cells: CellBox,
    /// The commonest type in the box.
    pub type_id: TypeId,
    /// Whether the cells are of cutout types.
    pub is_foliage: bool,
    /// The number of solid cells in the box.
    pub volume: u32,
}

/// A square of texels.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    /// The tile's level in the mip chain.
    pub level: u8,
    /// Texels along the tile's side, which is a power of two.
    pub across: i32,
    /// The texels, x fastest.
    pub texels: Vec<Texel>,
}

impl Tile {
    /// Creates a whole tile, with nothing in it.
    pub fn new(level: u8) -> Self {
        Self { level, across: TEXELS, texels: vec![Texel::default(); (TEXELS * TEXELS) as usize] }
    }

    /// Returns the texel at an x and z.
    #[inline]
    pub fn get(&self, at: IVec2) -> &Texel {
        &self.texels[(at.y * self.across + at.x) as usize]
    }

    /// Returns the texel at an x and z, for changing it.
    pub fn get_mut(&mut self, at: IVec2) -> &mut Texel {
        &mut self.texels[(at.y * self.across + at.x) as usize]
    }

    /// Returns the tile at the next coarser level. This tile must have more than one texel.
    pub fn halved(&self) -> Self {
        let across = self.across / 2;
        let texel = |at: i32| {
            let first = IVec2::new(at % across, at / across) * 2;
            let steps = [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE];
            Texel::joined(self.level, steps.map(|step| (step, self.get(first + step))))
        };
        Self { level: self.level + 1, across, texels: (0..across * across).map(texel).collect() }
    }

    /// Copies a smaller tile of the same level into this one, with its corner at the texel `first`.
    pub fn paste(&mut self, first: IVec2, part: Self) {
        for (at, texel) in self.indices(first, part.across).zip(part.texels) {
            self.texels[at] = texel;
        }
    }

    /// Returns whether [`Self::paste`] with these arguments would change nothing.
    pub fn has(&self, first: IVec2, part: &Self) -> bool {
        self.indices(first, part.across).map(|at| &self.texels[at]).eq(&part.texels)
    }

    fn indices(&self, first: IVec2, across: i32) -> impl Iterator<Item = usize> + use<> {
        let own = self.across;
        (0..across * across)
            .map(move |at| ((first.y + at / across) * own + first.x + at % across) as usize)
    }
}

/// Trees that are being joined into a texel's canopy.
struct Canopy {
    leaves: TypeId,
    /// The share of a finer texel that the trees cover, out of 255.
    share: u32,
    height: u32,
}

impl Texel {
    /// Returns the height that the texel is drawn at.
    pub(super) fn surface(&self) -> f32 {
        self.height as f32 / HEIGHT_STEPS as f32 + self.canopy_lift()
    }

    /// Returns how far its canopy lifts it. A dense one does to its top.
    pub(super) fn canopy_lift(&self) -> f32 {
        f32::from(self.canopy_height) * (f32::from(self.canopy_cover) / 128.0).min(1.0)
    }

    /// Returns whether the texel has any cell of the world. One that has none has no ground type.
    fn is_in_world(&self) -> bool {
        self.ground != AIR
    }

    /// Joins four texels of a level, each given with its offset, into one of the next level.
    fn joined(level: u8, four: [(IVec2, &Self); 4]) -> Self {
        let parts = || four.into_iter().filter(|(_, texel)| texel.is_in_world());
        let count = parts().count() as i32;
        let side = 1 << level;
        if count == 0 {
            return Self::default();
        }
        let mut boxes = Vec::new();
        let mut canopies = Vec::new();
        for (step, texel) in parts() {
            canopies.push(Canopy {
                leaves: texel.leaves,
                share: texel.canopy_cover.into(),
                height: texel.canopy_height.into(),
            });
            for proxy in texel.boxes.iter().filter(|proxy| level > FINEST || !texel.is_trunk(proxy))
            {
                let size = proxy.cells.size();
                let rise = proxy.cells.max.y - texel.height / HEIGHT_STEPS;
                if level + 1 == CANOPY_LEVEL && texel.is_crown(proxy) {
                    // A crown fills about two thirds of its box.
                    let share = 170 * size.x * size.z / (side * side);
                    canopies.push(Canopy {
                        leaves: proxy.type_id,
                        share: share as u32,
                        height: rise.clamp(0, TREE_HEIGHT) as u32,
                    });
                } else {
                    let first = proxy.cells.min + IVec3::new(step.x, 0, step.y) * side;
                    boxes.push(ProxyBox { cells: CellBox::sized(first, size), ..*proxy });
                }
            }
        }
        let canopy_cover: u32 = canopies.iter().map(|it| it.share).sum();
        let canopy_height: u32 = canopies.iter().map(|it| it.share * it.height).sum();
        // A slope shows more than level ground does.
        let shown = |texel: &Self| 2 * side + i32::from(texel.tops[1]) - i32::from(texel.tops[0]);
        let tops = |end: usize| parts().map(move |(_, texel)| texel.tops[end]);
        let faces = || parts().map(|(_, texel)| &*texel.strata);
        let ends = || faces().flatten().flat_map(|band| band.heights).map(i32::from);
        let face = ends().min().zip(ends().max()).filter(|(low, high)| high - low >= side);
        let strata = face
            .map(|(low, high)| Band::find(low..high + 1, 2 * side, |y| Band::type_at(faces(), y)));
        Self {
            strata: strata.unwrap_or_default(),
            height: (parts().map(|(_, texel)| texel.height).sum::<i32>() + count / 2)
                .div_euclid(count),
            tops: [tops(0).min(), tops(1).max()].map(Option::unwrap_or_default),
            ground: heaviest(parts().map(|(_, texel)| (texel.ground, shown(texel) as u32))),
            leaves: heaviest(canopies.iter().map(|it| (it.leaves, it.share))),
            canopy_cover: (canopy_cover / count as u32).min(255) as u8,
            canopy_height: canopy_height.checked_div(canopy_cover).unwrap_or(0) as u8,
            boxes: ProxyBox::merged(boxes, side),
            liquid: LiquidSurface::of_parts(
                parts().map(|(_, it)| (it.liquid, it.height / HEIGHT_STEPS - 1)),
            ),
        }
    }

    /// Returns whether a proxy box is foliage that is no higher than a tree's.
    pub(super) fn is_crown(&self, proxy: &ProxyBox) -> bool {
        proxy.is_foliage && proxy.cells.max.y - i32::from(self.tops[1]) <= TREE_HEIGHT
    }

    /// Returns whether a proxy box is thin, and ends inside a crown.
    pub(super) fn is_trunk(&self, proxy: &ProxyBox) -> bool {
        let size = proxy.cells.size();
        let top = proxy.cells.max.y;
        let holds =
            |it: &ProxyBox| self.is_crown(it) && (it.cells.min.y..=it.cells.max.y).contains(&top);
        !proxy.is_foliage && size.x * size.z <= 4 && self.boxes.iter().any(holds)
    }
}

impl ProxyBox {
    /// Sorts a texel's proxy boxes, and joins any two with less than `gap` cells of height between them.
    pub fn merged(mut boxes: Vec<Self>, gap: i32) -> ThinVec<Self> {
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

/// Returns the type with the most weight, and the first in a tie. Returns air if no type has any weight.
pub fn heaviest(votes: impl Iterator<Item = (TypeId, u32)> + Clone) -> TypeId {
    let mut best = AIR;
    let mut most = 0;
    for (candidate, _) in votes.clone() {
        if candidate != best {
            let weight = votes.clone().filter(|vote| vote.0 == candidate).map(|vote| vote.1).sum();
            (best, most) = if weight > most { (candidate, weight) } else { (best, most) };
        }
    }
    best
}
