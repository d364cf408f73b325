//! The foliage that has been removed from a world. It is kept in memory just as it is stored.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_voxel::{CHUNK, CellBox, VERTICAL_LIMIT};

pub(crate) const FOLIAGE_PREFIX: &str = "foliage/";
/// Cells along a sector's side.
const SECTOR: i32 = 128;

/// An instance: the cell that it stands on, and its number on that cell.
type Instance = (IVec3, u8);
/// An instance within its sector: y (two bytes, the high one first), z, x and its number.
type Entry = [u8; 5];
/// The entries of each sector in order, by the name of its part without [`FOLIAGE_PREFIX`].
pub(crate) type Sectors = BTreeMap<String, Arc<[u8]>>;

/// The removed instances of each kind of foliage. A clone is a snapshot.
#[derive(Clone, Default)]
pub struct RemovedFoliage {
    pub(crate) sectors: Arc<Sectors>,
    /// The base's sectors, which count wherever the world has none of its own.
    defaults: Arc<Sectors>,
}

/// The removed instances of one kind, around one column of chunks.
#[derive(Clone, Default)]
pub struct RemovedSector(Option<Arc<[u8]>>);

impl RemovedSector {
    /// Returns whether it has none.
    pub fn is_empty(&self) -> bool {
        self.entries().is_empty()
    }

    /// Returns whether an instance in its column has been removed.
    pub fn contains(&self, instance: Instance) -> bool {
        self.entries().binary_search(&entry(instance)).is_ok()
    }

    fn entries(&self) -> &[Entry] {
        self.0.as_deref().unwrap_or_default().as_chunks().0
    }
}

impl RemovedFoliage {
    pub(crate) fn new(sectors: Sectors) -> Self {
        Self { sectors: sectors.into(), defaults: Arc::default() }
    }

    /// Lays these removals over those of a base.
    pub fn set_base(&mut self, base: &Self) {
        self.defaults = base.sectors.clone();
    }

    /// Returns the removals of a kind around a column of chunks.
    pub fn sector(&self, kind: u64, column: IVec2) -> RemovedSector {
        if self.sectors.is_empty() && self.defaults.is_empty() {
            return RemovedSector::default();
        }
        self.named(&name(kind, (column * CHUNK).div_euclid(IVec2::splat(SECTOR))))
    }

    fn named(&self, name: &str) -> RemovedSector {
        RemovedSector(self.sectors.get(name).or_else(|| self.defaults.get(name)).cloned())
    }

    /// Adds some instances of a kind.
    pub fn insert(&mut self, kind: u64, mut instances: Vec<Instance>) {
        let sector_of = |(cell, _): &Instance| cell.xz().div_euclid(IVec2::splat(SECTOR));
        instances.sort_unstable_by_key(|it| (sector_of(it).to_array(), entry(*it)));
        for added in instances.chunk_by(|a, b| sector_of(a) == sector_of(b)) {
            let name = name(kind, sector_of(&added[0]));
            let old = self.named(&name);
            let mut entries = old.entries().to_vec();
            entries.extend(added.iter().copied().map(entry));
            // This sort merges the two runs in one pass.
            entries.sort();
            entries.dedup();
            if entries != old.entries() {
                Arc::make_mut(&mut self.sectors).insert(name, entries.as_flattened().into());
            }
        }
    }

    /// Forgets a kind's removals on a box of cells. Returns the parts of the box that had any.
    pub fn restore(&mut self, kind: u64, cells: CellBox) -> Vec<CellBox> {
        let prefix = format!("{kind:016x}/");
        let names = self.sectors.keys().chain(self.defaults.keys());
        let corners = Vec::from_iter(names.filter_map(|name| {
            let (x, z) = name.strip_prefix(&prefix)?.split_once(',')?;
            let sector = IVec2::new(x.parse().ok()?, z.parse().ok()?);
            Some(IVec3::new(
                sector.x.checked_mul(SECTOR)?,
                -VERTICAL_LIMIT,
                sector.y.checked_mul(SECTOR)?,
            ))
        }));
        let mut restored = Vec::new();
        for corner in corners {
            let name = name(kind, corner.xz() / SECTOR);
            let cell_of = |&[high, low, z, x, _]: &Entry| {
                corner.saturating_add(IVec3::new(
                    x.into(),
                    u16::from_be_bytes([high, low]).into(),
                    z.into(),
                ))
            };
            let (inside, kept): (Vec<Entry>, Vec<Entry>) =
                self.named(&name).entries().iter().partition(|it| cells.contains(cell_of(it)));
            let boxes = inside.iter().map(|it| CellBox::sized(cell_of(it), IVec3::ONE));
            if let Some(bounds) = boxes.reduce(CellBox::union) {
                restored.push(bounds);
                let sectors = Arc::make_mut(&mut self.sectors);
                _ = match kept.is_empty() && !self.defaults.contains_key(&name) {
                    true => sectors.remove(&name),
                    false => sectors.insert(name, kept.as_flattened().into()),
                };
            }
        }
        restored
    }
}

fn name(kind: u64, sector: IVec2) -> String {
    format!("{kind:016x}/{},{}", sector.x, sector.y)
}

fn entry((cell, number): Instance) -> Entry {
    let [high, low] = ((cell.y + VERTICAL_LIMIT) as u16).to_be_bytes();
    let local = cell.xz() & (SECTOR - 1);
    [high, low, local.y as u8, local.x as u8, number]
}
