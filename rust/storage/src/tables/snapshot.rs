//! Reading one commit of a database, with every row checked against the manifest.

use std::collections::HashMap;
use std::ops::Bound::{Included, Unbounded};
use std::sync::Arc;

use glam::{IVec3, Vec3Swizzles};
use quarry_voxel::{CellBox, MAX_CHUNK_DATA_BYTES};
use rusqlite::{Connection, OptionalExtension, params};

use super::TileRow;
use super::scan::scan;
use crate::Malformed;
use crate::fault::Fault;
use crate::format::manifest::{self, Entry, Manifest, SECTOR_PREFIX, SECTOR_SIDE, Sector};
use crate::format::{record, wire};
use crate::stamp::Stamp;

/// A box of chunks that holds every chunk.
pub(crate) const ALL_COLUMNS: CellBox =
    CellBox { min: IVec3::splat(-(1 << 24)), max: IVec3::splat(1 << 24) };

const MAX_TILE_BYTES: u32 = 1 << 20;
/// A chunk's cells and damage take under 1 MiB.
const MAX_RECORD_BYTES: u32 = (1 << 20) + MAX_CHUNK_DATA_BYTES as u32;
const MAX_CACHED_SECTORS: usize = 256;

/// What a connection has read of the manifest.
#[derive(Default)]
pub(super) struct ManifestCache {
    /// Whether the file's format has a manifest. Format 1 has none.
    is_expected: bool,
    /// The commit that `manifest` is of.
    stamp: Stamp,
    manifest: Option<Arc<Manifest>>,
    /// Sectors by name, each with its checksum, which shows whether a later commit has replaced it.
    sectors: HashMap<String, (u32, Arc<Sector>)>,
    /// Every chunk that a scan has found, in place of a manifest.
    scanned: Option<Arc<Sector>>,
    damage: Option<String>,
}

impl ManifestCache {
    pub(super) fn new(is_expected: bool) -> Self {
        Self { is_expected, ..Self::default() }
    }

    pub(super) fn damage(&self) -> Option<&str> {
        self.damage.as_deref()
    }
}

/// One commit, within a transaction.
pub(crate) struct Snapshot<'a> {
    pub(super) connection: &'a Connection,
    cache: &'a mut ManifestCache,
    /// Whether damage to the manifest is recorded and worked around, as opposed to being an error.
    is_lenient: bool,
}

impl<'a> Snapshot<'a> {
    /// Returns the snapshot of a database that has had no commit.
    pub(super) fn empty(connection: &'a Connection, cache: &'a mut ManifestCache) -> Self {
        cache.manifest = Some(Arc::default());
        Self { connection, cache, is_lenient: false }
    }

    pub(super) fn begin(
        connection: &'a Connection,
        cache: &'a mut ManifestCache,
        is_lenient: bool,
    ) -> Result<Self, Fault> {
        let mut snapshot = Self { connection, cache, is_lenient };
        if snapshot.cache.is_expected {
            let outcome = snapshot.refresh_manifest();
            if snapshot.work_around(outcome, "its manifest")?.is_none() {
                snapshot.cache.manifest = None;
            }
        }
        Ok(snapshot)
    }

    fn refresh_manifest(&mut self) -> Result<(), Fault> {
        let stamp = Stamp::read(self.connection)?;
        if stamp != self.cache.stamp || self.cache.manifest.is_none() {
            let sealed = self.sealed_part(manifest::NAME)?.ok_or(Malformed::Missing)?;
            self.cache.manifest = Some(Manifest::decode(&stamp.current, &sealed)?.into());
            self.cache.stamp = stamp;
        }
        Ok(())
    }

    /// Turns damage to something that reads can do without into `None`, if the snapshot is lenient.
    fn work_around<T>(
        &mut self,
        outcome: Result<T, Fault>,
        what: &str,
    ) -> Result<Option<T>, Fault> {
        let cause = match outcome {
            Ok(value) => return Ok(Some(value)),
            Err(fault @ Fault::Io(_)) => return Err(fault),
            Err(Fault::Corrupt(cause)) => format!("{what} cannot be read: {cause}"),
            Err(Fault::Malformed(cause)) => format!("{what} {cause}"),
        };
        if !self.is_lenient {
            return Err(Fault::Corrupt(cause));
        }
        self.cache.damage.get_or_insert(cause);
        Ok(None)
    }

    /// Returns the commit's stamp and manifest, if it has usable ones.
    pub(crate) fn manifest(&self) -> Option<(Stamp, &Manifest)> {
        Some((self.cache.stamp, self.cache.manifest.as_deref()?))
    }

    fn sealed_part(&self, name: &str) -> Result<Option<Vec<u8>>, Fault> {
        let mut query = self.connection.prepare_cached("SELECT part FROM header WHERE name = ?")?;
        Ok(query.query_row([name], |row| row.get(0)).optional()?)
    }

    /// Returns the body of a part, if the file has one of this name.
    pub(crate) fn part(&mut self, name: &str) -> Result<Option<Vec<u8>>, Fault> {
        let listed = self.manifest().map(|(_, manifest)| manifest.parts.get(name).copied());
        if listed == Some(None) {
            return Ok(None);
        }
        let Some(mut bytes) = self.sealed_part(name)? else {
            return if listed.is_some() { Err(Malformed::Missing.into()) } else { Ok(None) };
        };
        let length = wire::unseal(name.as_bytes(), &bytes)?.len();
        if listed.flatten().is_some_and(|checksum| checksum != wire::checksum_in(&bytes)) {
            let stale = Err::<(), _>(Malformed::Invalid("it is from another save".into()).into());
            self.work_around(stale, &format!("the part \"{name}\""))?;
        }
        bytes.truncate(length);
        Ok(Some(bytes))
    }

    /// Decodes a part that a world can do without. If it is damaged, that is recorded.
    pub(crate) fn optional_part<T>(
        &mut self,
        name: &str,
        decode: impl FnOnce(Vec<u8>) -> Result<T, Malformed>,
    ) -> Result<Option<T>, Fault> {
        let outcome = self.part(name).and_then(|body| Ok(body.map(decode).transpose()?));
        Ok(self.work_around(outcome, &format!("the part \"{name}\""))?.flatten())
    }

    /// Returns the names of the parts that start with a prefix.
    pub(crate) fn part_names(&mut self, prefix: &str) -> Result<Vec<String>, Fault> {
        if let Some((_, manifest)) = self.manifest() {
            let names =
                manifest.parts.range::<str, _>((Included(prefix), Unbounded)).map(|it| it.0);
            return Ok(names.take_while(|name| name.starts_with(prefix)).cloned().collect());
        }
        let list = || {
            let mut query = self.connection.prepare("SELECT name FROM header WHERE name GLOB ?")?;
            query.query_map([format!("{prefix}*")], |row| row.get(0))?.collect()
        };
        let names: rusqlite::Result<_> = list();
        Ok(self.work_around(names.map_err(Fault::from), "its list of parts")?.unwrap_or_default())
    }

    /// Returns the entries of a sector, or `None` if the manifest cannot say.
    pub(super) fn sector(&mut self, name: &str) -> Result<Option<Arc<Sector>>, Fault> {
        let Some((_, manifest)) = self.manifest() else { return Ok(None) };
        let Some(&checksum) = manifest.parts.get(name) else { return Ok(Some(Arc::default())) };
        if let Some((_, sector)) = self.cache.sectors.get(name).filter(|it| it.0 == checksum) {
            return Ok(Some(sector.clone()));
        }
        let sector = self.optional_part(name, |body| manifest::decode_sector(&body))?.map(Arc::new);
        if self.cache.sectors.len() >= MAX_CACHED_SECTORS {
            self.cache.sectors.clear();
        }
        self.cache.sectors.extend(sector.clone().map(|it| (name.into(), (checksum, it))));
        Ok(sector)
    }

    /// Returns the entries that a scan of the table gives. Every chunk counts as edited.
    fn scanned(&mut self) -> Result<Arc<Sector>, Fault> {
        if let Some(scanned) = &self.cache.scanned {
            return Ok(scanned.clone());
        }
        let scan = scan(self.connection)?;
        if scan.has_gaps {
            let gaps = Err::<(), _>(Fault::Corrupt("a page is malformed".into()));
            self.work_around(gaps, "some of its chunks")?;
        }
        let entry = Entry { checksum: None, is_edited: true, has_data: self.cache.is_expected };
        let entries = Sector::from_iter(scan.keys.into_iter().map(|key| (key, entry)));
        Ok(self.cache.scanned.insert(entries.into()).clone())
    }

    /// Returns the entries of the stored chunks within a box of chunks.
    pub(crate) fn entries(&mut self, chunks: CellBox) -> Result<Sector, Fault> {
        let overlaps = |name: &String| {
            manifest::sector_corner(name).is_some_and(|corner| {
                corner.cmplt(chunks.max.xz()).all()
                    && corner.cmpgt(chunks.min.xz() - SECTOR_SIDE).all()
            })
        };
        let mut sectors = Vec::new();
        let mut is_listed = self.manifest().is_some();
        if is_listed {
            for name in self.part_names(SECTOR_PREFIX)?.into_iter().filter(overlaps) {
                let sector = self.sector(&name)?;
                is_listed &= sector.is_some();
                sectors.extend(sector);
            }
        }
        if !is_listed {
            // It comes first, so that what the intact sectors say replaces it.
            sectors.insert(0, self.scanned()?);
        }
        let mut entries = Sector::new();
        for sector in sectors {
            entries
                .extend(sector.iter().filter(|(key, _)| chunks.contains(record::chunk_at(**key))));
        }
        Ok(entries)
    }

    /// Returns whether a chunk has a record, intact or not.
    pub(crate) fn has_chunk(&mut self, key: i64) -> Result<bool, Fault> {
        match self.sector(&manifest::sector_name(key))? {
            Some(sector) => Ok(sector.contains_key(&key)),
            None => Ok(self.unchecked_record(key)?.is_some()),
        }
    }

    /// Returns a chunk's record, if it has one. It is the one that the manifest lists.
    pub(crate) fn record(&mut self, key: i64) -> Result<Option<Vec<u8>>, Fault> {
        let Some(sector) = self.sector(&manifest::sector_name(key))? else {
            return self.unchecked_record(key);
        };
        let Some(entry) = sector.get(&key) else { return Ok(None) };
        let bytes = self.unchecked_record(key)?.ok_or(Malformed::Missing)?;
        if entry.checksum != Some(wire::checksum_in(&bytes)) {
            return Err(Malformed::Checksum.into());
        } else if entry.is_placeholder(&bytes) {
            return Err(Malformed::Missing.into());
        }
        Ok(Some(bytes))
    }

    /// Returns the bytes in a chunk's row. A value that is too long, or is not a blob, is returned empty.
    pub(crate) fn unchecked_record(&self, key: i64) -> Result<Option<Vec<u8>>, Fault> {
        let mut query = self.connection.prepare_cached(
            "SELECT iif(typeof(record) = 'blob' AND length(record) <= ?, record, x'')
             FROM chunks WHERE key = ?",
        )?;
        Ok(query.query_row(params![MAX_RECORD_BYTES, key], |row| row.get(0)).optional()?)
    }

    pub(crate) fn tile(&self, key: i64) -> Result<Option<TileRow>, Fault> {
        let mut query = self.connection.prepare_cached(
            "SELECT version, record FROM tiles WHERE key = ? AND length(record) <= ?",
        )?;
        let tile =
            |row: &rusqlite::Row| Ok(TileRow { key, version: row.get(0)?, record: row.get(1)? });
        Ok(query.query_row(params![key, MAX_TILE_BYTES], tile).optional()?)
    }

    /// Returns the keys of the far tiles.
    pub(crate) fn tile_keys(&self) -> Result<Vec<i64>, Fault> {
        let mut query = self.connection.prepare("SELECT key FROM tiles")?;
        Ok(query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
    }

    /// Returns the key and bytes of each record that has been set aside as damaged.
    pub(crate) fn damaged_records(&self) -> Result<Vec<(i64, Vec<u8>)>, Fault> {
        let mut query = self.connection.prepare("SELECT key, CAST(record AS BLOB) FROM damaged")?;
        Ok(query.query_map([], |row| row.try_into())?.collect::<Result<_, _>>()?)
    }
}
