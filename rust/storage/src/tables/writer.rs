//! Writing one commit, and keeping its manifest in step.

use std::collections::btree_map::Entry::{Occupied, Vacant};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::SystemTime;

use rusqlite::params;

use super::{Snapshot, Tables, TileRow};
use crate::fault::{Fault, retried};
use crate::format::manifest::{self, Entry, Manifest, Sector};
use crate::format::{ChunkRecord, Part, record, tile, wire};
use crate::sqlite;
use crate::stamp::Stamp;

/// What a commit has written.
#[derive(Default)]
pub(crate) struct Receipt {
    pub(crate) stamp: Stamp,
    chunks: Vec<i64>,
    parts: Vec<String>,
}

impl Receipt {
    /// Fails unless a file, read afresh and without its log, has all that the commit wrote intact.
    pub(crate) fn read_back(&self, path: &Path) -> Result<(), Fault> {
        let connection = retried(|_| Ok(sqlite::open_alone(path)?))?;
        Tables::strict(connection).read(|snapshot| self.check(snapshot))
    }

    fn check(&self, snapshot: &mut Snapshot) -> Result<(), Fault> {
        let lost = || Fault::Corrupt("what was just saved cannot be read back".into());
        for name in &self.parts {
            snapshot.part(name)?.ok_or_else(lost)?;
        }
        for &key in &self.chunks {
            snapshot.record(key)?.filter(|bytes| record::is_intact(key, bytes)).ok_or_else(lost)?;
        }
        Ok(())
    }
}

/// The changes of one transaction.
pub(crate) struct Writer<'a> {
    snapshot: Snapshot<'a>,
    manifest: Manifest,
    /// The sectors that the transaction has looked at, by name.
    sectors: BTreeMap<String, Sector>,
    /// The chunks whose edits make the far tiles over them stale.
    edited: Vec<i64>,
    receipt: Receipt,
}

impl<'a> Writer<'a> {
    /// Begins on top of a snapshot that has a manifest.
    pub(super) fn new(snapshot: Snapshot<'a>) -> Self {
        let (stamp, manifest) = snapshot.manifest().expect("a strict snapshot has one");
        Self {
            manifest: manifest.clone(),
            snapshot,
            sectors: BTreeMap::new(),
            edited: Vec::new(),
            receipt: Receipt { stamp, ..Receipt::default() },
        }
    }

    fn execute(&self, statement: &str, values: &[&dyn rusqlite::ToSql]) -> Result<(), Fault> {
        self.snapshot.connection.prepare_cached(statement)?.execute(values)?;
        Ok(())
    }

    pub(crate) fn put_part(&mut self, Part { name, body }: Part) -> Result<(), Fault> {
        let bytes = wire::seal(name.as_bytes(), body);
        self.execute("REPLACE INTO header VALUES (?, ?)", params![name, bytes])?;
        self.manifest.parts.insert(name.clone(), wire::checksum_in(&bytes));
        self.receipt.parts.push(name);
        Ok(())
    }

    /// Removes each part whose name has a prefix, unless `keeps` accepts the rest of its name.
    pub(crate) fn remove_parts(
        &mut self,
        prefix: &str,
        keeps: impl Fn(&str) -> bool,
    ) -> Result<(), Fault> {
        let goes =
            |name: &String, _: &mut u32| name.strip_prefix(prefix).is_some_and(|it| !keeps(it));
        for (name, _) in Vec::from_iter(self.manifest.parts.extract_if(.., goes)) {
            self.execute("DELETE FROM header WHERE name = ?", params![name])?;
        }
        Ok(())
    }

    fn sector_of(&mut self, key: i64) -> Result<&mut Sector, Fault> {
        Ok(match self.sectors.entry(manifest::sector_name(key)) {
            Occupied(sector) => sector.into_mut(),
            Vacant(slot) => {
                let stored = self.snapshot.sector(slot.key())?;
                slot.insert(stored.as_deref().cloned().unwrap_or_default())
            }
        })
    }

    /// Stores an edited chunk, or a generated one that has no record yet.
    ///
    /// The record that it replaces is moved to the `damaged` table, unless that is intact and
    /// `was_loadable`.
    pub(crate) fn put_chunk(&mut self, new: &ChunkRecord, was_loadable: bool) -> Result<(), Fault> {
        let key = new.key;
        if let Some(&listed) = self.sector_of(key)?.get(&key) {
            if !new.entry.is_edited {
                return Ok(());
            }
            let old = self.snapshot.unchecked_record(key)?;
            // Writing into a table that has lost a row could overwrite it.
            let old = old.ok_or_else(|| Fault::Corrupt("a chunk's record is missing".into()))?;
            if !was_loadable || !listed.describes(key, &old) {
                self.execute(
                    "INSERT INTO damaged SELECT * FROM chunks WHERE key = ?",
                    params![key],
                )?;
            }
        }
        self.edited.extend(new.entry.is_edited.then_some(key));
        self.copy_chunk(new)
    }

    /// Stores an intact record, or an empty one that stands for a lost chunk.
    pub(crate) fn copy_chunk(
        &mut self,
        ChunkRecord { key, bytes, entry }: &ChunkRecord,
    ) -> Result<(), Fault> {
        self.execute("REPLACE INTO chunks VALUES (?, ?)", params![key, bytes])?;
        self.receipt.chunks.extend((!bytes.is_empty()).then_some(key));
        let checksum = Some(wire::checksum_in(bytes));
        self.sector_of(*key)?.insert(*key, Entry { checksum, ..*entry });
        Ok(())
    }

    pub(crate) fn put_damaged(&mut self, key: i64, bytes: &[u8]) -> Result<(), Fault> {
        self.execute("INSERT INTO damaged VALUES (?, ?)", params![key, bytes])
    }

    /// Stores a far tile that includes every edit so far.
    pub(crate) fn put_tile(
        &mut self,
        TileRow { key, version, record }: &TileRow,
    ) -> Result<(), Fault> {
        self.delete_stale_tiles()?;
        self.execute("REPLACE INTO tiles VALUES (?, ?, ?)", params![key, version, record])
    }

    fn delete_stale_tiles(&mut self) -> Result<(), Fault> {
        let chunks = self.edited.drain(..).map(record::chunk_at);
        let stale = BTreeSet::from_iter(chunks.flat_map(tile::keys_over));
        stale
            .iter()
            .try_for_each(|key| self.execute("DELETE FROM tiles WHERE key = ?", params![key]))
    }

    /// Writes the sectors, the manifest and the stamp. The caller then commits.
    pub(super) fn finish(mut self) -> Result<Receipt, Fault> {
        self.delete_stale_tiles()?;
        for (name, sector) in std::mem::take(&mut self.sectors) {
            self.put_part(Part::new(name, manifest::encode_sector(&sector)))?;
        }
        self.receipt.stamp = self.receipt.stamp.write_next(self.snapshot.connection)?;
        self.manifest.saved_at = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let bytes = self.manifest.encode(&self.receipt.stamp.current);
        self.execute("REPLACE INTO header VALUES (?, ?)", params![manifest::NAME, bytes])?;
        Ok(self.receipt)
    }
}
