//! Patches the editor help that gdext generates, where Rust cannot express the right thing.

use std::ffi::c_char;
use std::sync::OnceLock;

use godot::sys::GDExtensionInt;

use super::arguments::KEYWORDS;

pub static ENGINE_LOAD: OnceLock<unsafe extern "C" fn(*const c_char, GDExtensionInt)> =
    OnceLock::new();

pub unsafe extern "C" fn load(text: *const c_char, length: GDExtensionInt) {
    let Some(engine) = ENGINE_LOAD.get() else { return };
    // SAFETY: the binding passes a whole string, and the engine copies ours.
    unsafe {
        let page = patch(&String::from_utf8_lossy(std::slice::from_raw_parts(
            text.cast(),
            length as usize,
        )));
        engine(page.as_ptr().cast(), page.len() as GDExtensionInt);
    }
}

fn patch(page: &str) -> String {
    let rename = |page: String, word| {
        page.replace(&format!("name=\"{word}_\""), &format!("name=\"{word}\""))
    };
    let page = KEYWORDS.into_iter().fold(page.to_owned(), rename);
    match page.contains("<class name=\"VoxelWalker\"") {
        true => page.replace("</members>", &format!("{}</members>", crate::walker::VELOCITY_HELP)),
        false => page,
    }
}
