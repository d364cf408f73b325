//! Instances as the buffers of MultiMeshes, in an order in which drawing fewer of them thins them out evenly.
//!
//! Each instance has a random rank, and distance takes away the highest ranks first. A large batch is cut into
//! parts by rank, so a distant one needs only its first parts uploaded, and no upload is long.

use std::array;
use std::ops::Range;
use std::sync::LazyLock;

use glam::{IVec3, Vec3, Vec3Swizzles};
use quarry_voxel::CHUNK;

use crate::{Instance, Pose};

/// An instance is three rows of its transform, its colour and its custom data. `foliage.gdshaderinc` reads the last.
pub const FLOATS_PER_INSTANCE: usize = 20;
/// Instances are thinned out in this many steps.
const RANKS: usize = 64;

/// About the most instances in a part.
const PART_SIZE: usize = 6000;

/// How far the instances of each rank are seen, as a share of the view distance. All are seen to a third of
/// it, and from there their density falls with distance to the power of 1.5.
static REACHES: LazyLock<[f32; RANKS]> = LazyLock::new(|| {
    array::from_fn(|rank| {
        let share = (rank as f32 + 0.5) / RANKS as f32;
        ((share * share).cbrt().recip() / 3.0).min(1.0 - 0.5 * share)
    })
});

fn rank_of(instance: &Instance) -> usize {
    usize::from(instance.random[2]) * RANKS / 256
}

/// The linear colours at the corners of a column of chunks, x fastest.
#[derive(Clone, Copy, PartialEq)]
pub struct Tint(pub [Vec3; 4]);

impl Tint {
    /// Leaves colours as they are.
    pub const WHITE: Self = Self([Vec3::ONE; 4]);

    #[inline(always)]
    fn at(&self, cell: IVec3) -> Vec3 {
        let within = (cell.xz() & (CHUNK - 1)).as_vec2() / CHUNK as f32;
        let [first, second, third, fourth] = self.0;
        first.lerp(second, within.x).lerp(third.lerp(fourth, within.x), within.y)
    }
}

/// The instances of one column of chunks, sorted by rank.
#[derive(PartialEq)]
pub struct ColumnInstances {
    instances: Box<[Instance]>,
    tint: Tint,
}

impl ColumnInstances {
    /// Sorts a column's instances, which have some tint.
    pub fn new(placed: &[Instance], tint: Tint) -> Self {
        let mut next = starts_of_ranks(placed.iter());
        let mut instances = Box::<[Instance]>::from(placed);
        for instance in placed {
            instances[next[rank_of(instance)] as usize] = *instance;
            next[rank_of(instance)] += 1;
        }
        Self { instances, tint }
    }

    /// Returns its instances.
    pub fn instances(&self) -> &[Instance] {
        &self.instances
    }

    fn with_ranks(&self, ranks: &Range<usize>) -> &[Instance] {
        let first_of = |rank| self.instances.partition_point(|it| rank_of(it) < rank);
        &self.instances[first_of(ranks.start)..first_of(ranks.end)]
    }
}

/// Returns how many instances have a lower rank than each, and last how many there are.
fn starts_of_ranks<'a>(instances: impl Iterator<Item = &'a Instance>) -> [u32; RANKS + 1] {
    let mut starts = [0; RANKS + 1];
    instances.for_each(|instance| starts[rank_of(instance) + 1] += 1);
    (1..=RANKS).for_each(|rank| starts[rank] += starts[rank - 1]);
    starts
}

/// How the instances of some columns are drawn together.
pub struct Batch {
    origin: IVec3,
    starts: [u32; RANKS + 1],
    ranks_per_part: usize,
    /// The least and the greatest corner of the box around their feet, from the origin.
    pub bounds: [Vec3; 2],
}

impl Batch {
    /// Returns the batch of some columns, measured from the cell `origin`, unless they have no instances.
    pub fn new<'a>(
        columns: impl Iterator<Item = &'a ColumnInstances>,
        origin: IVec3,
    ) -> Option<Self> {
        let mut bounds = [Vec3::MAX, Vec3::MIN];
        let starts =
            starts_of_ranks(columns.flat_map(|column| &column.instances).inspect(|instance| {
                let foot = instance.foot_from(origin);
                bounds = [bounds[0].min(foot), bounds[1].max(foot)];
            }));
        let parts = (starts[RANKS] as usize).div_ceil(PART_SIZE);
        (parts > 0).then(|| Self { origin, starts, ranks_per_part: RANKS.div_ceil(parts), bounds })
    }

    /// Returns the number of its parts, each of which is a MultiMesh.
    pub fn parts(&self) -> usize {
        RANKS.div_ceil(self.ranks_per_part)
    }

    fn ranks_of(&self, part: usize) -> Range<usize> {
        part * self.ranks_per_part..RANKS.min((part + 1) * self.ranks_per_part)
    }

    /// Returns how many instances of a part are drawn at a share of the view distance. At zero that is all of them.
    pub fn count_at(&self, part: usize, distance: f32) -> u32 {
        let ranks = self.ranks_of(part);
        let seen = REACHES.partition_point(|&reach| reach > distance);
        self.starts[seen.clamp(ranks.start, ranks.end)] - self.starts[ranks.start]
    }

    /// Writes one part into [`FLOATS_PER_INSTANCE`] floats for each of its instances. The view distance is in metres.
    pub fn write<'a>(
        &self,
        part: usize,
        columns: impl Iterator<Item = &'a ColumnInstances>,
        pose: Pose,
        view_distance: f32,
        floats: &mut [f32],
    ) {
        let ranks = self.ranks_of(part);
        let mut next =
            self.starts.map(|start| start.saturating_sub(self.starts[ranks.start]) as usize);
        let reaches = REACHES.map(|reach| reach * view_distance);
        let basis_of = pose.bases();
        let (slots, _) = floats.as_chunks_mut::<FLOATS_PER_INSTANCE>();
        for column in columns {
            let is_white = column.tint == Tint::WHITE;
            for instance in column.with_ranks(&ranks) {
                let rank = rank_of(instance);
                let foot = instance.foot_from(self.origin);
                let rows = basis_of(instance).transpose();
                let color = if is_white { Vec3::ONE } else { column.tint.at(instance.cell) };
                // Compatibility keeps half floats, each of which holds two levels exactly.
                let [red, green, blue] = instance.light.block;
                let levels = [instance.light.sky | red << 4, green | blue << 4].map(f32::from);
                let random = f32::from(instance.random[3]) * (1.0 / 255.0);
                slots[next[rank]] = bytemuck::cast([
                    rows.x_axis.extend(foot.x).to_array(),
                    rows.y_axis.extend(foot.y).to_array(),
                    rows.z_axis.extend(foot.z).to_array(),
                    color.extend(1.0).to_array(),
                    [levels[0], levels[1], reaches[rank], random],
                ]);
                next[rank] += 1;
            }
        }
    }
}
