//! The gain for the glass shader. Glass multiplies what is on the screen. The Mobile and
//! Compatibility renderers scale every colour down to fit their buffers, and would scale that
//! factor too, so the shader is told how much to scale it up.

use std::sync::LazyLock;

use godot::classes::{MeshInstance3D, RenderingServer};
use godot::init::GdextBuild;
use godot::prelude::*;

static RENDERER: LazyLock<String> =
    LazyLock::new(|| RenderingServer::singleton().get_current_rendering_method().into());

/// Returns whether [`gain`] can be anything but 1.
pub fn has_gain() -> bool {
    *RENDERER != "forward_plus"
}

pub fn gain(node: &Gd<MeshInstance3D>) -> f32 {
    let Some(viewport) = node.get_viewport().filter(|_| has_gain()) else { return 1.0 };
    let has_floats = viewport.is_using_hdr_2d();
    if *RENDERER == "mobile" {
        return if has_floats && GdextBuild::since_api("4.6") { 1.0 } else { 2.0 };
    }
    let own = viewport.get_camera_3d().and_then(|camera| camera.get_environment());
    let environment = own.or_else(|| {
        let home = node.get_world_3d()?;
        home.get_environment().or_else(|| home.get_fallback_environment())
    });
    let glows = environment.is_some_and(|environment| environment.is_glow_enabled());
    if glows && !has_floats && !viewport.has_transparent_background() { 4.0 } else { 1.0 }
}
