//! Luanti's server as a peer. It runs a game of one mod, with no terrain of its own and no players.

use std::fs;
use std::net::{Ipv4Addr, TcpListener, UdpSocket};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::debian::{self, Packages, Source};
use crate::{files, layout, process};

const TIMEOUT: Duration = Duration::from_secs(600);

pub struct Luanti(Packages);

impl Luanti {
    /// Fetches the server, unless it is in the cache. Returns `None` on any system but Debian.
    pub fn install() -> Result<Option<Self>> {
        let link_data = |packages: &Packages| {
            // The server looks for its own Lua files beside the folder of the running program, which is the loader.
            #[cfg(unix)]
            std::os::unix::fs::symlink("../share", packages.path("usr/lib/share"))?;
            Ok(())
        };
        let install = || {
            Packages::install(
                Source::TESTING,
                &layout::cache()?,
                "luanti",
                &["luanti-server"],
                link_data,
            )
        };
        debian::is_this_system().then(|| install().map(Self)).transpose()
    }

    /// Runs a mod in a world in `folder`, and returns what that writes to `report.json` there.
    pub fn run(&self, name: &str, code: &str, folder: &Path) -> Result<Value> {
        // The server always listens, so it gets ports on loopback that were free a moment ago.
        let port = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port();
        let metrics = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        let settings = format!(
            "bind_address = 127.0.0.1\nport = {port}\nprometheus_listener_address = {metrics}\n\
             ipv6_server = false\nserver_announce = false\n\
             mg_name = singlenode\nmg_flags = nolight\nwater_level = -1000\nnum_emerge_threads = 1\n"
        );
        let world = "gameid = bench\nbackend = dummy\nplayer_backend = dummy\nauth_backend = sqlite3\nmod_storage_backend = dummy\n";
        for (file, text) in [
            ("settings.conf", settings.as_str()),
            ("world.mt", world),
            ("game/game.conf", "title = bench\n"),
            (&format!("game/mods/{name}/mod.conf"), &format!("name = {name}\n")),
            (&format!("game/mods/{name}/init.lua"), code),
        ] {
            files::replace(&folder.join(file), text.as_bytes())?;
        }
        let mut server = self.0.command(&self.0.path("usr/libexec/luanti/luantiserver"))?;
        server
            .env("HOME", folder)
            .arg("--config")
            .arg(folder.join("settings.conf"))
            .arg("--world")
            .arg(folder);
        let mut log = Vec::new();
        let status = process::watch(server, TIMEOUT, |line| {
            log.push(line.to_owned());
            Ok(())
        })?;
        ensure!(status.success(), "Luanti failed: {status}\n{}", log.join("\n"));
        Ok(fs::read_to_string(folder.join("report.json"))
            .context("Luanti's mod wrote no report")?
            .parse()?)
    }
}
