//! Why some bytes are not a model, or a model is too much for something.

/// The cause of a refusal.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ModelError {
    /// The bytes are something else.
    #[error("it is not a {0}")]
    NotA(&'static str),
    /// They are from another version of the format.
    #[error("its version is {0}, which Quarry cannot read")]
    Version(i32),
    /// They end too soon, in the part that is named.
    #[error("it is cut off, in its {0}")]
    CutOff(String),
    /// They contradict themselves.
    #[error("it is corrupt: {0}")]
    Corrupt(String),
    /// This node of the scene graph is below itself.
    #[error("its scene graph has a cycle, through node {0}")]
    Cycle(i32),
    /// There is too much of something.
    #[error("it is past the limit of {} {}", .0.most, .0.of)]
    Past(Limit),
}

impl ModelError {
    pub(crate) fn corrupt(cause: impl ToString) -> Self {
        Self::Corrupt(cause.to_string())
    }
}

/// The most that there may be of something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limit {
    /// How many.
    pub most: u64,
    /// Of what.
    pub of: &'static str,
}

impl Limit {
    /// Fails if a count is past it.
    pub fn check(self, count: impl TryInto<u64>) -> Result<()> {
        let is_within = count.try_into().is_ok_and(|count| count <= self.most);
        if is_within { Ok(()) } else { Err(ModelError::Past(self)) }
    }
}

pub type Result<T> = std::result::Result<T, ModelError>;
