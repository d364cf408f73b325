//! Listing the chunks of a file that has no usable manifest, and may have damaged pages.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use rusqlite::Connection;

use crate::fault::Fault;
use crate::format::record;

/// How many ranges of keys are tried in looking for intact pages among damaged ones.
const MAX_PROBES: usize = 4096;

/// The keys that a scan has found.
#[derive(Default)]
pub(super) struct Scan {
    pub(super) keys: Vec<i64>,
    /// Whether damage may have hidden others.
    pub(super) has_gaps: bool,
}

/// Finds the keys of all readable records.
///
/// A damaged page ends a pass. So a range of keys is read from both ends, and what is left between
/// is halved and tried again.
pub(super) fn scan(connection: &Connection) -> Result<Scan, Fault> {
    let mut scan = Scan::default();
    let mut ranges = VecDeque::from([record::KEYS]);
    for _ in 0..MAX_PROBES {
        let Some(mut keys) = ranges.pop_front() else { break };
        if scan.pass(connection, &mut keys, "ASC")? || scan.pass(connection, &mut keys, "DESC")? {
            continue;
        }
        let (first, last) = keys.into_inner();
        if first < last {
            let middle = first.midpoint(last);
            ranges.extend([first..=middle, middle + 1..=last]);
        }
    }
    Ok(scan)
}

impl Scan {
    /// Reads keys from one end of a range, which it shortens. Returns whether it reached the other.
    fn pass(
        &mut self,
        connection: &Connection,
        keys: &mut RangeInclusive<i64>,
        order: &str,
    ) -> Result<bool, Fault> {
        let query =
            format!("SELECT key FROM chunks WHERE key BETWEEN ? AND ? ORDER BY key {order}");
        let mut query = connection.prepare_cached(&query)?;
        for key in query.query_map([keys.start(), keys.end()], |row| row.get(0))? {
            match key.map_err(Fault::from) {
                Ok(key) if keys.contains(&key) => {
                    self.keys.push(key);
                    *keys = match order {
                        "ASC" => key + 1..=*keys.end(),
                        _ => *keys.start()..=key - 1,
                    };
                }
                Err(fault @ Fault::Io(_)) => return Err(fault),
                _ => {
                    self.has_gaps = true;
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}
