//! Killing a game that is saving, and checking what it left.

use std::io::read_to_string;
use std::path::Path;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::script;
use crate::engine_log::{self, LogRules};
use crate::godot::Godot;
use crate::{files, layout, process};

/// A new world is started this often, so that some kills come while its file is being made or migrated.
const KILLS_PER_WORLD: u32 = 4;
/// Every other world starts as this one, which has format 1.
const RELEASED_WORLD: &str = "fixtures/release_47f64a9/edited.quarry";

/// The file that the game writes just before it opens its world.
const STARTED: &str = "started";
const DRAFT: &str = "world.quarry~draft";

/// Kills a saving game repeatedly. After each kill, the world must be as some save left it, and no
/// older than the last confirmed save.
pub fn run(godot: &Godot, kills: u32) -> Result<()> {
    let folder = layout::output("soak").join(format!("{kills}_kills"));
    let game = || script(godot, "saving_soak", &folder);
    let mut reached = 0;
    let mut unconfirmed = 0;
    let mut in_migration = 0;
    for kill in 0..kills {
        let is_new = kill % KILLS_PER_WORLD == 0;
        let is_released = kill / KILLS_PER_WORLD % 2 == 1;
        if is_new {
            files::reset(&folder)?;
            for name in ["world.quarry", "original.quarry"].into_iter().filter(|_| is_released) {
                std::fs::copy(layout::test_project().join(RELEASED_WORLD), folder.join(name))?;
            }
            reached = 0;
        }
        // Half of the kills come while the file is being opened, made or migrated.
        let is_early = kill % KILLS_PER_WORLD < KILLS_PER_WORLD / 2;
        // A migration is over in a few milliseconds, so those kills wait for it to begin.
        let (marker, longest) = match is_early {
            true if is_new && is_released => (DRAFT, 6_000),
            true => (STARTED, 120_000),
            false => (STARTED, 500_000),
        };
        let delay = Duration::from_micros(fastrand::u64(..longest));
        let confirmed = run_and_kill(game(), &folder.join(marker), delay)?.unwrap_or(reached);
        in_migration += u32::from(marker == DRAFT && folder.join(DRAFT).exists());

        let mut check = game();
        check.arg("--check");
        let log = engine_log::run(check, LogRules::quiet(120))?;
        reached =
            last_step(log.iter().map(String::as_str), "whole at ").context("no step was read")?;
        ensure!(reached >= confirmed, "step {confirmed} was confirmed, and the file has {reached}");
        unconfirmed += u32::from(reached > confirmed);
        println!("ok      killed after {delay:.0?}: confirmed {confirmed}, and whole at {reached}");
    }
    println!(
        "{kills} kills lost nothing. {unconfirmed} left a save that was not yet confirmed, \
         and {in_migration} a migration half done."
    );
    Ok(())
}

/// Kills the game `delay` after a marker file appears. Returns the last step it confirmed saved.
fn run_and_kill(mut game: Command, marker: &Path, delay: Duration) -> Result<Option<u64>> {
    let start = Instant::now();
    let _ = std::fs::remove_file(marker);
    let mut game = process::KillOnDrop(game.stdout(Stdio::piped()).spawn()?);
    // A draft can come and go between two looks, and the migrated file is then newer than its start.
    let modified = |name| marker.with_file_name(name).metadata().and_then(|it| it.modified()).ok();
    let is_missed = || {
        marker.ends_with(DRAFT)
            && modified(STARTED).is_some_and(|it| modified("world.quarry") > Some(it))
    };
    while !marker.exists() && !is_missed() {
        ensure!(start.elapsed().as_secs() < 60, "the game did not start");
        thread::sleep(Duration::from_millis(1));
    }
    thread::sleep(delay);
    ensure!(game.0.try_wait()?.is_none(), "the game ended by itself");
    game.0.kill()?;
    let log = read_to_string(game.0.stdout.take().context("the game has no output")?)?;
    Ok(last_step(log.lines(), "saved "))
}

fn last_step<'a>(lines: impl Iterator<Item = &'a str>, prefix: &str) -> Option<u64> {
    lines.filter_map(|line| line.strip_prefix(prefix)?.parse().ok()).last()
}
