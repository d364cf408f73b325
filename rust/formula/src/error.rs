//! A mistake in a formula, and where it is.

/// Why a formula cannot be compiled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct FormulaError {
    /// The line of the mistake, from 1.
    pub line: usize,
    /// The character within that line, from 1.
    pub column: usize,
    /// What is wrong.
    pub message: String,
}

/// A mistake at a byte offset of a formula's text.
#[derive(Debug)]
pub struct Mistake {
    pub offset: usize,
    pub message: String,
}

impl Mistake {
    pub fn new(offset: usize, message: impl Into<String>) -> Self {
        Self { offset, message: message.into() }
    }

    /// Returns the mistake with its line and column in `text`.
    pub fn located(self, text: &str) -> FormulaError {
        let before = &text[..self.offset];
        let own_line = before.rsplit('\n').next().unwrap_or_default();
        FormulaError {
            line: before.split('\n').count(),
            column: own_line.chars().count() + 1,
            message: self.message,
        }
    }
}
