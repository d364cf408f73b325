//! Calling a stage's script: the one way in which a worker reaches into Godot.

use std::cell::{Cell, RefCell};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use godot::global::Error;
use godot::prelude::*;
use quarry_terrain::ScriptInput;
use quarry_voxel::Chunk;

use super::chunk::VoxelChunk;
use super::script_errors::ErrorWatch;
use crate::api_error::ApiError;

pub const METHOD: &str = "_generate";
/// The engine logs each error of a script. One that fails this often before it has ever worked is
/// plainly broken, and is not called again.
const PATIENCE: u32 = 32;

thread_local! {
    static IN_SCRIPT: Cell<bool> = const { Cell::new(false) };
    /// The first call that this thread's script has had refused.
    static REFUSAL: RefCell<Option<(String, ApiError)>> = const { RefCell::new(None) };
}

/// Whether this thread is within a script stage.
pub fn is_in_script() -> bool {
    IN_SCRIPT.get()
}

/// Reports a problem with a call. Within a script stage that fails the chunk, and only the stage's
/// first is logged, since the same one is likely in thousands of chunks.
pub fn refuse(member: String, problem: ApiError) -> Error {
    if !is_in_script() {
        return problem.report(&member);
    }
    let code = problem.code;
    REFUSAL.with_borrow_mut(|first| _ = first.get_or_insert((member, problem)));
    code
}

/// Calls one stage. The world keeps that alive for as long as its workers run.
pub struct Caller {
    stage: InstanceId,
    has_worked: AtomicBool,
    has_reported: AtomicBool,
    errors: AtomicU32,
}

impl Caller {
    pub fn new(stage: InstanceId) -> Self {
        let (has_worked, has_reported, errors) = Default::default();
        Self { stage, has_worked, has_reported, errors }
    }

    /// The chunk's new cells, unless the script failed.
    pub fn call(&self, input: ScriptInput) -> Option<Chunk> {
        if self.errors.load(Relaxed) >= PATIENCE && !self.has_worked.load(Relaxed) {
            return None;
        }
        let mut stage = Gd::<Resource>::try_from_instance_id(self.stage).ok()?;
        let chunk = VoxelChunk::new(input);
        IN_SCRIPT.set(true);
        let (outcome, has_erred) =
            ErrorWatch::run(|| stage.try_call(METHOD, &[chunk.to_variant()]));
        if outcome.is_err() {
            let problem = ApiError::invalid(format_args!("{METHOD} must take one VoxelChunk"));
            refuse("VoxelStageScript".into(), problem);
        }
        IN_SCRIPT.set(false);

        let refusal = REFUSAL.take();
        if let Some((member, problem)) = &refusal
            && !self.has_reported.swap(true, Relaxed)
        {
            problem.report(member);
        }
        if has_erred
            && self.errors.fetch_add(1, Relaxed) == PATIENCE - 1
            && !self.has_worked.load(Relaxed)
        {
            godot_warn!("VoxelStageScript: {METHOD} has failed on every chunk, and is left out.");
        }
        (!has_erred && refusal.is_none()).then(|| {
            self.has_worked.store(true, Relaxed);
            chunk.bind().cells()
        })
    }
}
