//! Checksums, and a cursor that reads fields from bytes.

/// Why bytes cannot be decoded. The message follows their name, as in "the chunk is cut short".
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Malformed {
    /// The checksum does not match.
    #[error("has a bad checksum")]
    Checksum,
    /// There are no bytes where there should be.
    #[error("is missing")]
    Missing,
    /// The bytes end too soon.
    #[error("is cut short")]
    CutShort,
    /// The bytes hold something that no encoder writes.
    #[error("has {0}")]
    Has(&'static str),
    /// The bytes decode to an invalid value.
    #[error("is invalid: {0}")]
    Invalid(String),
    /// The bytes need a later version: of what, the version needed, and the latest supported.
    #[error("is from a newer Quarry: it needs {0} {1}, and this one has {2}")]
    Newer(&'static str, u32, u32),
}

fn checksum(label: &[u8], body: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(label);
    hasher.update(body);
    hasher.finalize().to_le_bytes()
}

/// Appends a checksum. The label ties the bytes to the place that they are stored in.
pub(crate) fn seal(label: &[u8], mut body: Vec<u8>) -> Vec<u8> {
    body.extend(checksum(label, &body));
    body
}

pub(crate) fn unseal<'a>(label: &[u8], sealed: &'a [u8]) -> Result<&'a [u8], Malformed> {
    let (body, sum) = sealed.split_last_chunk().ok_or(Malformed::CutShort)?;
    if checksum(label, body) == *sum { Ok(body) } else { Err(Malformed::Checksum) }
}

/// Returns the checksum that sealed bytes end in, without checking it.
pub(crate) fn checksum_in(sealed: &[u8]) -> u32 {
    sealed.last_chunk().copied().map_or(0, u32::from_le_bytes)
}

/// Appends bytes after their count.
pub(super) fn put_counted(out: &mut Vec<u8>, bytes: &[u8]) {
    out.extend((bytes.len() as u32).to_le_bytes());
    out.extend(bytes);
}

/// The bytes that are left to read.
pub(super) struct Cursor<'a>(pub(super) &'a [u8]);

impl<'a> Cursor<'a> {
    pub(super) fn array<const N: usize>(&mut self) -> Result<[u8; N], Malformed> {
        let (first, rest) = self.0.split_first_chunk().ok_or(Malformed::CutShort)?;
        self.0 = rest;
        Ok(*first)
    }

    pub(super) fn u32(&mut self) -> Result<u32, Malformed> {
        self.array().map(u32::from_le_bytes)
    }

    /// Reads bytes that [`put_counted`] wrote.
    pub(super) fn counted(&mut self) -> Result<&'a [u8], Malformed> {
        let count = self.u32()? as usize;
        self.0.split_off(..count).ok_or(Malformed::CutShort)
    }

    /// Reads a name that [`put_counted`] wrote.
    pub(super) fn text(&mut self) -> Result<String, Malformed> {
        let text = str::from_utf8(self.counted()?);
        text.map(String::from).map_err(|_| Malformed::Has("a name that is not UTF-8"))
    }
}
