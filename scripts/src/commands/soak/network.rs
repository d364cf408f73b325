//! A server and its clients as real processes on loopback. `tests/network/peer.gd` is each of them.

use std::panic::resume_unwind;
use std::thread;

use anyhow::{Context, Result, ensure};

use crate::display::Display;
use crate::engine_log::{self, LogRules};
use crate::godot::Godot;
use crate::{files, layout};

const CLIENTS: usize = 3;
/// How long a process may take beyond its play.
const MARGIN_SECONDS: u64 = 180;

/// Plays for some seconds over each transport. The server restarts from its save half way, and all must end with the
/// same cells. The test project has the addon.
pub fn run(godot: &Godot, seconds: u64) -> Result<()> {
    for (transport, style) in [("enet", "blocky"), ("websocket", "smooth")] {
        let folder = layout::output("soak").join(transport);
        files::reset(&folder)?;
        let play = |role: &str| {
            let mut command = godot.command(&layout::test_project(), &Display::Headless);
            command.args(["--script", "res://network/peer.gd", "--", role, transport, style]);
            command.arg(seconds.to_string()).arg(&folder);
            let log = engine_log::run(command, LogRules::quiet(seconds + MARGIN_SECONDS))?;
            let result = log.iter().find_map(|line| line.strip_prefix("result "));
            result.map(str::to_owned).with_context(|| format!("{role} gave no result"))
        };
        let (server, clients) = thread::scope(|scope| {
            let start = |index| scope.spawn(move || play(&format!("client_{index}")));
            let clients = Vec::from_iter((0..CLIENTS).map(start));
            let server = play("first_server").and_then(|_| play("last_server"));
            let ended =
                clients.into_iter().map(|it| it.join().unwrap_or_else(|it| resume_unwind(it)));
            (server, Vec::from_iter(ended))
        });
        let server = server?;
        let (hash, counts) = server.split_once(' ').context("the server gave no hash")?;
        for client in clients {
            ensure!(client? == hash, "a client ended with other cells than the server");
        }
        println!("ok      {CLIENTS} clients have the server's cells over {transport}: {counts}");
    }
    Ok(())
}
