//! Detects that a script has failed. The engine does not tell its caller, so this listens to the
//! engine's log.
//!
//! Godot 4.4 has no `Logger`. There, what a script wrote before its error stays.

use std::cell::Cell;
use std::sync::{Arc, Weak};

use godot::classes::{GDScript, Os};
use godot::init::GdextBuild;
use godot::prelude::*;
use parking_lot::Mutex;

/// The source of the logger. gdext is built for Godot 4.4, so Rust cannot extend `Logger` itself.
const LOGGER: &str = "@tool
extends Logger
var on_error: Callable
func _log_error(_function: String, _file: String, _line: int, _code: String, _rationale: String,
\t\t_notify: bool, type: int, _backtraces: Array[ScriptBacktrace]) -> void:
\tif type == ERROR_TYPE_SCRIPT:
\t\ton_error.call()
";

thread_local! {
    /// Whether a script on this thread has failed. The engine logs an error on the thread that had
    /// it.
    static HAS_FAILED: Cell<bool> = const { Cell::new(false) };
}

/// Listens for script errors until it is dropped.
///
/// The engine's list of loggers has no lock. So all worlds share one watch, and only their nodes
/// hold it: a worker's reference could be dropped at any moment.
pub struct ErrorWatch(Option<InstanceId>);

impl ErrorWatch {
    pub fn shared() -> Arc<Self> {
        static SHARED: Mutex<Weak<ErrorWatch>> = Mutex::new(Weak::new());
        let mut shared = SHARED.lock();
        let watch = shared.upgrade().unwrap_or_else(|| Self::new().into());
        *shared = Arc::downgrade(&watch);
        watch
    }

    fn new() -> Self {
        if GdextBuild::before_api("4.5") {
            return Self(None);
        }
        let mut script = logger_script();
        let logger =
            script.try_instantiate(&[]).ok().and_then(|it| it.try_to::<Gd<RefCounted>>().ok());
        Self(logger.map(|mut logger| {
            let on_error =
                Callable::from_sync_fn("VoxelStageScript.fail", |_| HAS_FAILED.set(true));
            logger.set("on_error", &on_error.to_variant());
            Os::singleton().call("add_logger", &[logger.to_variant()]);
            logger.instance_id()
        }))
    }

    /// Runs a script, and also returns whether it had an error.
    pub fn run<T>(script: impl FnOnce() -> T) -> (T, bool) {
        HAS_FAILED.set(false);
        (script(), HAS_FAILED.get())
    }
}

/// Returns the logger's script. It is compiled only once, since the engine keeps each script that
/// it has compiled.
fn logger_script() -> Gd<GDScript> {
    static SCRIPT: Mutex<Option<InstanceId>> = Mutex::new(None);
    let mut id = SCRIPT.lock();
    id.and_then(|id| Gd::try_from_instance_id(id).ok()).unwrap_or_else(|| {
        let mut script = GDScript::new_gd();
        script.set_source_code(LOGGER);
        script.reload();
        *id = Some(script.instance_id());
        script
    })
}

impl Drop for ErrorWatch {
    fn drop(&mut self) {
        if let Some(logger) = self.0.and_then(|id| Gd::<RefCounted>::try_from_instance_id(id).ok())
        {
            Os::singleton().call("remove_logger", &[logger.to_variant()]);
        }
    }
}
