//! x
mod display;
mod files;
mod godot;
mod layout;
mod process;
fn main() -> anyhow::Result<()> {
    godot::Godot::locate(godot::Version::ADDON)?;
    Ok(())
}
