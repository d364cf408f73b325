//! Calling a stage's script: the one way in which a worker reaches into Godot.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use godot::global::Error;
use godot::prelude::*;
use quarry_terrain::ScriptInput;
use quarry_voxel::Chunk;

use super::chunk::VoxelChunk;
use super::script_errors::ErrorWatch;
use crate::api_error::{ApiError, ApiResult};

pub const METHOD: &str = "_generate";
const HEIGHTS_METHOD: &str = "_get_height_range";
/// A script that fails this many times before it has ever succeeded is not called again, since the
/// engine logs each of its errors.
const MAX_INITIAL_FAILURES: u32 = 32;

thread_local! {
    static IN_SCRIPT: Cell<bool> = const { Cell::new(false) };
    /// The first API error that the script on this thread has caused, with the member that raised
    /// it.
    static FIRST_ERROR: RefCell<Option<(String, ApiError)>> = const { RefCell::new(None) };
}

/// Returns whether this thread is running a script stage.
pub fn is_in_script() -> bool {
    IN_SCRIPT.get()
}

/// Logs the error of a call, and returns its code. Within a script stage the error fails the chunk,
/// and only the stage's first error is logged, since the same one is likely in thousands of chunks.
pub fn report_call_error(member: String, error: ApiError) -> Error {
    if !is_in_script() {
        return error.report(&member);
    }
    let code = error.code;
    FIRST_ERROR.with_borrow_mut(|first| _ = first.get_or_insert((member, error)));
    code
}

/// Asks a stage's script for the heights that it changes, if it has a method that says.
pub fn height_range(mut stage: Gd<Resource>) -> ApiResult<Option<Range<i32>>> {
    if !stage.has_method(HEIGHTS_METHOD) {
        return Ok(None);
    }
    // The world that asks is borrowed, so the script is refused it as it is in `_generate`.
    let was_in_script = IN_SCRIPT.replace(true);
    let answer = stage.try_call(HEIGHTS_METHOD, &[]);
    IN_SCRIPT.set(was_in_script);
    if let Some((member, error)) = FIRST_ERROR.take() {
        return Err(ApiError::invalid(format_args!(
            "in {HEIGHTS_METHOD}, {member}: {}",
            error.message
        )));
    }
    match answer.ok().and_then(|it| it.try_to::<Vector2i>().ok()) {
        Some(range) if range.x <= range.y => Ok(Some(range.x..range.y)),
        _ => Err(ApiError::invalid(format_args!(
            "{HEIGHTS_METHOD} must take no argument, and return a Vector2i whose x is no greater than its y"
        ))),
    }
}

/// Calls one stage's script. The world keeps the stage alive for as long as its workers run.
pub struct ScriptCaller {
    stage: InstanceId,
    has_succeeded: AtomicBool,
    has_reported: AtomicBool,
    errors: AtomicU32,
}

impl ScriptCaller {
    pub fn new(stage: InstanceId) -> Self {
        let (has_succeeded, has_reported, errors) = Default::default();
        Self { stage, has_succeeded, has_reported, errors }
    }

    /// Runs the script on a chunk, and returns the new cells unless it failed.
    pub fn call(&self, input: ScriptInput) -> Option<Chunk> {
        if self.errors.load(Relaxed) >= MAX_INITIAL_FAILURES && !self.has_succeeded.load(Relaxed) {
            return None;
        }
        let mut stage = Gd::<Resource>::try_from_instance_id(self.stage).ok()?;
        let chunk = VoxelChunk::new(input);
        IN_SCRIPT.set(true);
        let (outcome, has_script_error) =
            ErrorWatch::run(|| stage.try_call(METHOD, &[chunk.to_variant()]));
        if outcome.is_err() {
            let error = ApiError::invalid(format_args!("{METHOD} must take one VoxelChunk"));
            report_call_error("VoxelStageScript".into(), error);
        }
        IN_SCRIPT.set(false);

        let first_error = FIRST_ERROR.take();
        if let Some((member, error)) = &first_error
            && !self.has_reported.swap(true, Relaxed)
        {
            error.report(member);
        }
        if has_script_error
            && self.errors.fetch_add(1, Relaxed) == MAX_INITIAL_FAILURES - 1
            && !self.has_succeeded.load(Relaxed)
        {
            godot_warn!("VoxelStageScript: {METHOD} has failed on every chunk, and is left out.");
        }
        (!has_script_error && first_error.is_none()).then(|| {
            self.has_succeeded.store(true, Relaxed);
            chunk.bind().cells()
        })
    }
}
