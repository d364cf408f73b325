//! Reading little-endian values from bytes that may end too soon.

use crate::ModelError;
use crate::error::Result;

pub struct Bytes<'a> {
    pub rest: &'a [u8],
    /// The name of the bytes in errors: a chunk's id, or a description.
    pub name: &'a [u8],
}

impl<'a> Bytes<'a> {
    #[cold]
    fn truncated(&self) -> ModelError {
        let kind = if self.name.len() == 4 { " chunk" } else { "" };
        ModelError::Truncated(format!("{}{kind}", self.name.escape_ascii()))
    }

    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..count).ok_or_else(|| self.truncated())
    }

    pub fn array<const N: usize>(&mut self) -> Result<&'a [u8; N]> {
        Ok(&self.arrays(1)?[0])
    }

    pub fn arrays<const N: usize>(&mut self, count: usize) -> Result<&'a [[u8; N]]> {
        Ok(self.take(count.saturating_mul(N))?.as_chunks().0)
    }

    pub fn int(&mut self) -> Result<i32> {
        self.array().copied().map(i32::from_le_bytes)
    }

    pub fn float(&mut self) -> Result<f32> {
        self.array().copied().map(f32::from_le_bytes)
    }

    /// Reads a count. It is untrusted, so nothing may be allocated for the items before they are
    /// read.
    pub fn count(&mut self) -> Result<usize> {
        Ok(self.int()? as u32 as usize)
    }

    /// Reads a count, and then that many bytes.
    pub fn counted(&mut self) -> Result<&'a [u8]> {
        let count = self.count()?;
        self.take(count)
    }
}
