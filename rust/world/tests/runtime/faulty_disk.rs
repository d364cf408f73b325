//! A layer under SQLite that can fail any read or write of the files in a folder.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rusqlite::ffi::{self, sqlite3_file, sqlite3_io_methods, sqlite3_vfs};

/// What SQLite's own layer returns when the system says `EIO`. SQLite reports it as corruption.
pub const EIO: c_int = ffi::SQLITE_IOERR | 33 << 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    Open,
    Read,
    Write,
    Sync,
    Truncate,
}

/// Is called before each operation, and returns the error code to fail it with.
type Hook = Box<dyn FnMut(Operation) -> Option<c_int> + Send>;

/// The faults of one folder. Files that were opened before it was created have none.
#[derive(Clone, Default)]
pub struct Faults(Arc<Mutex<Option<Hook>>>);

static FOLDERS: Mutex<Vec<(PathBuf, Faults)>> = Mutex::new(Vec::new());
static REAL_OPEN: OnceLock<OpenFn> = OnceLock::new();

type OpenFn = unsafe extern "C" fn(
    *mut sqlite3_vfs,
    *const c_char,
    *mut sqlite3_file,
    c_int,
    *mut c_int,
) -> c_int;

impl Faults {
    pub fn in_folder(folder: &Path) -> Self {
        REAL_OPEN.get_or_init(|| {
            // SAFETY: the default layer is never unregistered, and its leaked copy lives as long.
            unsafe {
                let real = *ffi::sqlite3_vfs_find(std::ptr::null());
                let own = sqlite3_vfs { zName: c"faulty".as_ptr(), xOpen: Some(open), ..real };
                ffi::sqlite3_vfs_register(Box::leak(own.into()), 1);
                real.xOpen.unwrap()
            }
        });
        let faults = Self::default();
        FOLDERS.lock().push((folder.canonicalize().unwrap(), faults.clone()));
        faults
    }

    pub fn set(&self, hook: impl FnMut(Operation) -> Option<c_int> + Send + 'static) {
        *self.0.lock() = Some(Box::new(hook));
    }

    pub fn clear(&self) {
        *self.0.lock() = None;
    }

    fn error(&self, operation: Operation) -> Option<c_int> {
        self.0.lock().as_mut()?(operation)
    }
}

/// The methods of one open file. SQLite sees only the first field.
#[repr(C)]
struct Methods {
    own: sqlite3_io_methods,
    real: sqlite3_io_methods,
    faults: Faults,
}

unsafe extern "C" fn open(
    vfs: *mut sqlite3_vfs,
    name: *const c_char,
    file: *mut sqlite3_file,
    flags: c_int,
    out_flags: *mut c_int,
) -> c_int {
    // SAFETY: the arguments are SQLite's, and are passed on as they came. The methods are leaked.
    unsafe {
        let path = (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy().into_owned());
        let is_within = |it: &&(PathBuf, Faults)| {
            path.as_ref().is_some_and(|path| Path::new(path).starts_with(&it.0))
        };
        let faults = FOLDERS.lock().iter().find(is_within).map(|it| it.1.clone());
        if faults.as_ref().and_then(|it| it.error(Operation::Open)).is_some() {
            (*file).pMethods = std::ptr::null();
            return ffi::SQLITE_CANTOPEN;
        }
        let code = REAL_OPEN.wait()(vfs, name, file, flags, out_flags);
        if let Some(faults) = faults.filter(|_| code == ffi::SQLITE_OK) {
            let real = *(*file).pMethods;
            let own = sqlite3_io_methods {
                xRead: Some(read),
                xWrite: Some(write),
                xSync: Some(sync),
                xTruncate: Some(truncate),
                ..real
            };
            (*file).pMethods = Box::into_raw(Box::new(Methods { own, real, faults })).cast();
        }
        code
    }
}

/// Defines a file method that asks the folder's faults first.
macro_rules! method {
    ($name:ident, $field:ident, $operation:ident, $($argument:ident: $kind:ty),*) => {
        unsafe extern "C" fn $name(file: *mut sqlite3_file, $($argument: $kind),*) -> c_int {
            // SAFETY: only `open` installs this method, and does so as part of a `Methods`.
            unsafe {
                let Methods { real, faults, .. } = &*(*file).pMethods.cast();
                let error = faults.error(Operation::$operation);
                error.unwrap_or_else(|| real.$field.unwrap()(file, $($argument),*))
            }
        }
    };
}

method!(read, xRead, Read, bytes: *mut c_void, count: c_int, offset: i64);
method!(write, xWrite, Write, bytes: *const c_void, count: c_int, offset: i64);
method!(sync, xSync, Sync, flags: c_int);
method!(truncate, xTruncate, Truncate, length: i64);
