//! The job pool that all worlds share.
//!
//! A [`Pool`] owns the threads. Each world has a [`Scheduler`], which is its share of them, and each
//! of the world's subsystems has a typed [`Queue`] that it submits [`Job`]s to and collects them from.
//!
//! - **Priorities.** A scheduler runs its highest [`Priority`] first, and each priority in order of
//!   submission. Between schedulers, the one that has had the least time goes next.
//! - **Cancellation.** A job whose [`CancelToken`] has fired comes back without having run.
//! - **Back-pressure.** A queue has room for a bounded weight of jobs, and workers leave its jobs
//!   alone while too many bytes of results wait to be collected. Nothing is dropped.
//! - **Panics.** A job's panic comes back as its [`Outcome`], and the worker goes on.
//! - **Inline mode.** A scheduler with no threads runs jobs only through [`Scheduler::run_next`].
//!
//! This crate depends on no other of ours.

mod backlog;
mod job;
mod pool;
mod queue;
mod scheduler;
mod wait;

pub use backlog::Priority;
pub use job::{CancelSource, CancelToken, Finished, Job, Outcome, Step, catch_panic};
pub use pool::Pool;
pub use queue::{Limits, Queue};
pub use scheduler::Scheduler;
pub use wait::{Once, set_wait_hook, wait_while};
