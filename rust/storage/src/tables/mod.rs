//! The tables of one SQLite database, read and written together with their manifest.

mod scan;
mod snapshot;
mod writer;

use std::path::Path;

use rusqlite::{Connection, TransactionBehavior};

use super::fault::{Fault, retried};
use super::sqlite;
use snapshot::ManifestCache;
pub(crate) use snapshot::{ALL_COLUMNS, Snapshot};
pub(crate) use writer::{Receipt, Writer};

/// A far tile's row.
pub(crate) struct TileRow {
    pub(crate) key: i64,
    pub(crate) version: i64,
    pub(crate) record: Vec<u8>,
}

/// One connection to a world's tables.
pub(crate) struct Tables {
    connection: Connection,
    cache: ManifestCache,
    /// Whether reads work around a damaged manifest. The owner must then report [`Self::damage`].
    is_lenient: bool,
}

impl Tables {
    /// Wraps a connection to a file of some format version.
    pub(crate) fn new(connection: Connection, version: u32) -> Self {
        Self { connection, cache: ManifestCache::new(version >= 2), is_lenient: true }
    }

    /// Wraps a connection to a database of the current format, in which any damage is an error.
    fn strict(connection: Connection) -> Self {
        Self { is_lenient: false, ..Self::new(connection, sqlite::VERSION) }
    }

    /// Creates a database, and has `fill` make its first commit. With an empty path, it is a
    /// temporary file that is deleted on closing.
    pub(crate) fn create(
        path: &Path,
        fill: impl FnOnce(&mut Writer) -> Result<(), Fault>,
    ) -> Result<(Self, Receipt), Fault> {
        let mut tables = Self::strict(sqlite::create(path)?);
        let transaction = tables.connection.transaction()?;
        let mut writer = Writer::new(Snapshot::empty(&transaction, &mut tables.cache));
        fill(&mut writer)?;
        let receipt = writer.finish()?;
        transaction.commit()?;
        Ok((tables, receipt))
    }

    pub(crate) fn connection(&self) -> &Connection {
        &self.connection
    }

    pub(crate) fn into_connection(self) -> Connection {
        self.connection
    }

    /// Returns the first damage to the manifest that a read has had to work around.
    pub(crate) fn damage(&self) -> Option<&str> {
        self.cache.damage()
    }

    /// Reads the latest commit, and tries again after a failure. The last attempt may work around a
    /// damaged manifest.
    pub(crate) fn read<T>(
        &mut self,
        mut read: impl FnMut(&mut Snapshot) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        retried(|is_last| {
            let is_lenient = self.is_lenient && (is_last || self.damage().is_some());
            // A `Transaction` would compile both statements anew for each chunk.
            let run = |statement| self.connection.prepare_cached(statement)?.execute([]);
            if self.connection.is_autocommit() {
                run("BEGIN")?;
            }
            let snapshot = Snapshot::begin(&self.connection, &mut self.cache, is_lenient);
            let outcome = snapshot.and_then(|mut snapshot| read(&mut snapshot));
            // An I/O error ends the transaction by itself.
            if !self.connection.is_autocommit() {
                run("ROLLBACK")?;
            }
            outcome
        })
    }

    /// Commits all that `write` writes, or nothing.
    pub(crate) fn write(
        &mut self,
        write: impl FnOnce(&mut Writer) -> Result<(), Fault>,
    ) -> Result<Receipt, Fault> {
        let transaction =
            self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let mut writer = Writer::new(Snapshot::begin(&transaction, &mut self.cache, false)?);
        write(&mut writer)?;
        let receipt = writer.finish()?;
        transaction.commit()?;
        Ok(receipt)
    }
}
