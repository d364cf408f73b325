//! Why bytes are not a valid model, or why a model exceeds a limit.

/// An error in reading or processing a model.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ModelError {
    /// The bytes are not in the named format.
    #[error("it is not a {0}")]
    NotA(&'static str),
    /// The bytes are from an unsupported version of the format.
    #[error("its version is {0}, which Quarry cannot read")]
    Version(i32),
    /// The bytes end too soon, in the named part.
    #[error("it is cut off, in its {0}")]
    Truncated(String),
    /// The bytes are inconsistent.
    #[error("it is corrupt: {0}")]
    Corrupt(String),
    /// The scene graph node with this id is its own descendant.
    #[error("its scene graph has a cycle, through node {0}")]
    Cycle(i32),
    /// A limit is exceeded.
    #[error("it is past the limit of {} {}", .0.max, .0.what)]
    LimitExceeded(Limit),
}

impl ModelError {
    pub(crate) fn corrupt(cause: impl ToString) -> Self {
        Self::Corrupt(cause.to_string())
    }
}

/// An upper limit on a quantity, with its name for error messages.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    /// The highest allowed count.
    pub max: u64,
    /// What is counted, such as `frames`.
    pub what: &'static str,
}

impl Limit {
    /// Fails if a count exceeds the limit.
    pub fn check(self, count: impl TryInto<u64>) -> Result<()> {
        let is_within = count.try_into().is_ok_and(|count| count <= self.max);
        if is_within { Ok(()) } else { Err(ModelError::LimitExceeded(self)) }
    }
}

pub type Result<T> = std::result::Result<T, ModelError>;
