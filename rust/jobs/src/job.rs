//! What a job is, how it ends, and how it is cancelled.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Weak};

/// Work for any thread. A job keeps its results in itself, and comes back to its queue as [`Finished`].
pub trait Job: Send + 'static {
    /// Does the work, or the next short step of it. Between steps, more urgent jobs go first.
    fn step(&mut self) -> Step;

    /// Returns whether nobody wants the result any more. It is asked before each step.
    fn is_cancelled(&self) -> bool {
        false
    }

    /// Returns how much of its queue's [`crate::Limits::weight`] the job takes. It is asked once.
    fn weight(&self) -> usize {
        1
    }

    /// Returns the memory of the finished job, which counts towards [`crate::Limits::result_bytes`].
    fn result_bytes(&self) -> usize {
        0
    }
}

/// Whether a job has more to do after a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// The job is finished.
    Done,
    /// The job keeps its place at the front of its priority, for another step.
    More,
}

/// How a job ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Every step ran.
    Completed,
    /// The job was cancelled before some step.
    Cancelled,
    /// A step panicked with this message.
    Panicked(String),
}

impl Outcome {
    /// Returns a message if the job panicked. `activity` says what it was doing, as in "loading cells".
    pub fn failure(&self, activity: &str) -> Option<String> {
        let Self::Panicked(message) = self else { return None };
        Some(format!("{activity} panicked: {message}"))
    }
}

/// A job that has ended.
pub struct Finished<J> {
    /// The job, with whatever results it has made.
    pub job: J,
    /// How it ended.
    pub outcome: Outcome,
}

impl<J: Job> Finished<J> {
    /// Runs a whole job on this thread, outside any queue.
    pub fn run_here(mut job: J) -> Self {
        loop {
            if let Some(outcome) = step(&mut job) {
                return Self { job, outcome };
            }
        }
    }
}

/// Runs one step of a job, and returns its outcome if that was the last.
pub(crate) fn step(job: &mut impl Job) -> Option<Outcome> {
    if job.is_cancelled() {
        return Some(Outcome::Cancelled);
    }
    match catch_panic(|| job.step()) {
        Ok(Step::More) => None,
        Ok(Step::Done) => Some(Outcome::Completed),
        Err(message) => Some(Outcome::Panicked(message)),
    }
}

/// Runs some work, and turns a panic into its message.
pub fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message").to_owned()
    })
}

/// Keeps some jobs wanted. Dropping it, and all its clones, cancels them.
#[derive(Clone, Default)]
pub struct CancelSource(Arc<()>);

impl CancelSource {
    /// Returns a token for a job to hold.
    pub fn token(&self) -> CancelToken {
        CancelToken(Arc::downgrade(&self.0))
    }

    /// Returns whether a token came from this source, and not from one that it has replaced.
    pub fn issued(&self, token: &CancelToken) -> bool {
        Arc::as_ptr(&self.0) == token.0.as_ptr()
    }
}

/// Tells a job whether its [`CancelSource`] has been dropped.
#[derive(Clone)]
pub struct CancelToken(Weak<()>);

impl CancelToken {
    /// Returns whether the job is no longer wanted.
    pub fn is_cancelled(&self) -> bool {
        self.0.strong_count() == 0
    }

    /// Returns another clone of the source, unless it has been dropped.
    pub fn source(&self) -> Option<CancelSource> {
        self.0.upgrade().map(CancelSource)
    }
}
