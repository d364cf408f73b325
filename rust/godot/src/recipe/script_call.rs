//! Calling a stage's script: the one way in which a worker reaches into Godot.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use godot::global::Error;
use godot::prelude::*;
use parking_lot::Mutex;
use quarry_terrain::{ScriptInput, ScriptTraits};
use quarry_voxel::Chunk;

use super::chunk::VoxelChunk;
use super::script_errors::ErrorWatch;
use crate::api_error::{ApiError, ApiResult};

pub const METHOD: &str = "_generate";
/// A script that fails this many times before it has ever succeeded is not called again, since the
/// engine logs each of its errors.
const MAX_INITIAL_FAILURES: u32 = 32;
/// The most inputs that are kept for running again, and the longest that is spent on that.
const MAX_KEPT_INPUTS: usize = 256;
const MAX_REPEAT_TIME: Duration = Duration::from_millis(30);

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

/// Asks a stage's script what it promises, through those of the optional methods that it has.
pub fn traits_of(mut stage: Gd<Resource>) -> ApiResult<ScriptTraits> {
    let range =
        |it: Variant| it.try_to::<Vector2i>().ok().filter(|it| it.x <= it.y).map(|it| it.x..it.y);
    let flag = |it: Variant| it.try_to::<bool>().ok();
    let ordered = "a Vector2i whose x is no greater than its y";
    Ok(ScriptTraits {
        heights: ask(&mut stage, "_get_height_range", ordered, range)?,
        is_repeatable: ask(&mut stage, "_is_repeatable", "a bool", flag)?.unwrap_or(false),
        affects_distant_terrain: ask(&mut stage, "_affects_distant_terrain", "a bool", flag)?
            .unwrap_or(true),
    })
}

/// Calls an optional method of a stage. `read` accepts its answer if that is what is `expected`.
fn ask<T>(
    stage: &mut Gd<Resource>,
    method: &str,
    expected: &str,
    read: impl FnOnce(Variant) -> Option<T>,
) -> ApiResult<Option<T>> {
    if !stage.has_method(method) {
        return Ok(None);
    }
    // The world that asks is borrowed, so the script is refused it as it is in `_generate`.
    let was_in_script = IN_SCRIPT.replace(true);
    let answer = stage.try_call(method, &[]);
    IN_SCRIPT.set(was_in_script);
    if let Some((member, error)) = FIRST_ERROR.take() {
        return Err(ApiError::invalid(format_args!("in {method}, {member}: {}", error.message)));
    }
    let wrong =
        || ApiError::invalid(format_args!("{method} must take no argument, and return {expected}"));
    answer.ok().and_then(read).map(Some).ok_or_else(wrong)
}

/// Returns whether a call has returned at an `await`, with the rest of the method still to run.
fn is_suspended(result: &Variant) -> bool {
    result.try_to::<Gd<Object>>().is_ok_and(|it| it.get_class() == "GDScriptFunctionState")
}

/// Calls one stage's script. The world keeps the stage alive for as long as its workers run.
pub struct ScriptCaller {
    stage: InstanceId,
    has_run: AtomicBool,
    has_succeeded: AtomicBool,
    has_reported: AtomicBool,
    errors: AtomicU32,
    /// The latest inputs, oldest first, if they are kept.
    latest: Option<Mutex<VecDeque<ScriptInput>>>,
}

impl ScriptCaller {
    pub fn new(stage: InstanceId, keeps_inputs: bool) -> Self {
        let (has_run, has_succeeded, has_reported, errors) = Default::default();
        Self {
            stage,
            has_run,
            has_succeeded,
            has_reported,
            errors,
            latest: keeps_inputs.then(Mutex::default),
        }
    }

    pub fn has_run(&self) -> bool {
        self.has_run.load(Relaxed)
    }

    /// Runs the script again on the inputs that it has kept, from the newest, until `is_done` or time is up.
    pub fn repeat_latest_until(&self, is_done: impl Fn() -> bool) {
        let start = Instant::now();
        let inputs = self.latest.as_ref().map(|it| std::mem::take(&mut *it.lock()));
        for input in inputs.into_iter().flatten().rev() {
            self.call(input);
            if is_done() || start.elapsed() > MAX_REPEAT_TIME {
                break;
            }
        }
    }

    /// Runs the script on a chunk, and returns the new cells unless it failed.
    pub fn call(&self, input: ScriptInput) -> Option<Chunk> {
        if self.errors.load(Relaxed) >= MAX_INITIAL_FAILURES && !self.has_succeeded.load(Relaxed) {
            return None;
        }
        let mut stage = Gd::<Resource>::try_from_instance_id(self.stage).ok()?;
        self.has_run.store(true, Relaxed);
        if let Some(mut latest) = self.latest.as_ref().map(Mutex::lock) {
            let excess = (latest.len() + 1).saturating_sub(MAX_KEPT_INPUTS);
            latest.drain(..excess);
            latest.push_back(input.clone());
        }
        let chunk = VoxelChunk::new(input);
        IN_SCRIPT.set(true);
        let (outcome, has_script_error) =
            ErrorWatch::run(|| stage.try_call(METHOD, &[chunk.to_variant()]));
        let misuse = match &outcome {
            Ok(result) => is_suspended(result)
                .then_some("must not await, since its chunk is needed as soon as it returns"),
            Err(_) => Some("must take one VoxelChunk"),
        };
        if let Some(misuse) = misuse {
            let error = ApiError::invalid(format_args!("{METHOD} {misuse}"));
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
