//! The foliage that has been removed from a world. It is kept in memory just as it is stored.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{IVec2, IVec3, Vec3Swizzles};
use quarry_voxel::{CHUNK, CellBox, VERTICAL_LIMIT};
use serde::{Deserialize, Serialize};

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

/// How the removals of one kind have changed in one sector.
#[derive(Serialize, Deserialize)]
pub struct SectorChange {
    /// The kind's key.
    pub kind: u64,
    sector: [i32; 2],
    added: Vec<Entry>,
    forgotten: Vec<Entry>,
}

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
        let names = self.sectors.keys().chain(self.defaults.keys()).filter_map(|name| parse(name));
        let corners =
            Vec::from_iter(names.filter(|it| it.0 == kind).filter_map(|it| corner_of(it.1)));
        let mut restored = Vec::new();
        for corner in corners {
            let name = name(kind, corner.xz() / SECTOR);
            let cell_of = |entry: &Entry| cell_of(corner, entry);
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

    /// Takes on the sectors in which another has other removals, up to a number of sectors and of bytes. Returns the changes.
    pub fn catch_up(
        &mut self,
        other: &Self,
        max_count: usize,
        max_bytes: usize,
    ) -> Vec<SectorChange> {
        if Arc::ptr_eq(&self.sectors, &other.sectors)
            && Arc::ptr_eq(&self.defaults, &other.defaults)
        {
            return Vec::new();
        }
        let all = [&other.sectors, &other.defaults, &self.sectors].map(Arc::clone);
        let mut changes = Vec::new();
        let mut bytes = 0;
        for name in all.iter().flat_map(|sectors| sectors.keys()) {
            let [old, new] = [&*self, other].map(|it| it.named(name));
            let is_same =
                std::ptr::eq(old.entries(), new.entries()) || old.entries() == new.entries();
            let Some((kind, sector)) = parse(name).filter(|_| !is_same) else { continue };
            if changes.len() == max_count || bytes >= max_bytes {
                return changes;
            }
            let only_in = |first: &RemovedSector, second: &RemovedSector| {
                Vec::from_iter(
                    first
                        .entries()
                        .iter()
                        .copied()
                        .filter(|it| second.entries().binary_search(it).is_err()),
                )
            };
            let change = SectorChange {
                kind,
                sector: sector.into(),
                added: only_in(&new, &old),
                forgotten: only_in(&old, &new),
            };
            bytes += (change.added.len() + change.forgotten.len()) * size_of::<Entry>();
            changes.push(change);
            Arc::make_mut(&mut self.sectors).insert(name.clone(), new.0.unwrap_or_default());
        }
        self.clone_from(other);
        changes
    }

    /// Makes a change that [`Self::catch_up`] gave. Returns the box around its cells, unless it is of no sector.
    pub fn follow(&mut self, change: &SectorChange) -> Option<CellBox> {
        let corner = corner_of(change.sector.into())?;
        let name = name(change.kind, change.sector.into());
        let mut entries =
            BTreeSet::from_iter(self.named(&name).entries().iter().chain(&change.added).copied());
        change.forgotten.iter().for_each(|entry| _ = entries.remove(entry));
        Arc::make_mut(&mut self.sectors).insert(name, entries.into_iter().flatten().collect());
        let cells = change
            .added
            .iter()
            .chain(&change.forgotten)
            .map(|it| CellBox::sized(cell_of(corner, it), IVec3::ONE));
        Some(cells.fold(CellBox::EMPTY, CellBox::union))
    }
}

/// Returns the kind and the sector that have a name.
fn parse(name: &str) -> Option<(u64, IVec2)> {
    let (kind, sector) = name.split_once('/')?;
    let (x, z) = sector.split_once(',')?;
    Some((u64::from_str_radix(kind, 16).ok()?, IVec2::new(x.parse().ok()?, z.parse().ok()?)))
}

/// Returns the cell that a sector's entries are measured from.
fn corner_of(sector: IVec2) -> Option<IVec3> {
    Some(IVec3::new(sector.x.checked_mul(SECTOR)?, -VERTICAL_LIMIT, sector.y.checked_mul(SECTOR)?))
}

fn cell_of(corner: IVec3, &[high, low, z, x, _]: &Entry) -> IVec3 {
    corner.saturating_add(IVec3::new(x.into(), u16::from_be_bytes([high, low]).into(), z.into()))
}

fn name(kind: u64, sector: IVec2) -> String {
    format!("{kind:016x}/{},{}", sector.x, sector.y)
}

fn entry((cell, number): Instance) -> Entry {
    let [high, low] = ((cell.y + VERTICAL_LIMIT) as u16).to_be_bytes();
    let local = cell.xz() & (SECTOR - 1);
    [high, low, local.y as u8, local.x as u8, number]
}
