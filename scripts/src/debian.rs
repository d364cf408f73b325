//! Programs from Debian's archive, each unpacked into a private folder with every library that it
//! needs. This takes no root rights, and leaves the system's own packages alone.

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::{files, process};

const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

/// Returns whether the system is Debian itself. Its derivatives have other mirrors and keys.
pub fn is_this_system() -> bool {
    fs::read_to_string("/etc/os-release").is_ok_and(|text| text.lines().any(|l| l == "ID=debian"))
}

/// Which of Debian's packages are meant.
#[derive(Clone, Copy)]
pub struct Source {
    pub suite: &'static str,
    /// As Rust names it: `x86_64`, `aarch64` or this machine's.
    pub processor: &'static str,
}

impl Source {
    /// This machine's packages from the testing suite, which has Godot 4.6. It moves, so no version is pinned.
    pub const TESTING: Self = Self { suite: "forky", processor: ARCH };
}

/// The folder that the packages are unpacked in.
pub struct Packages {
    root: PathBuf,
    source: Source,
}

impl Packages {
    /// Fetches and unpacks the packages, and has them finished, unless they are in the cache.
    pub fn install(
        source: Source,
        cache: &Path,
        name: &str,
        wanted: &[&str],
        finish: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<Self> {
        let root = cache.join(format!("{name}-debian-{}", source.suite));
        let packages = Self { root, source };
        files::install_once(&packages.root, || {
            eprintln!("Setting up {name} in {}", packages.root.display());
            let apt = packages.root.join("apt");
            packages.unpack(&download(&apt, source, wanted)?)?;
            fs::remove_dir_all(apt)?;
            finish(&packages)
        })?;
        Ok(packages)
    }

    /// Returns where a file of the packages is, given its path on a system without the first slash.
    pub fn path(&self, file: &str) -> PathBuf {
        self.root.join(file)
    }

    /// Returns the folder's dynamic loader.
    pub fn loader(&self) -> Result<PathBuf> {
        let libraries = files::list(&self.libraries())?;
        libraries
            .into_iter()
            .find(|path| files::name(path).starts_with("ld-linux"))
            .context("the packages hold no dynamic loader")
    }

    /// Returns a command that runs a program with the folder's loader and libraries, which are newer than the system's.
    pub fn command(&self, program: &Path) -> Result<Command> {
        let mut command = Command::new(self.loader()?);
        command.arg("--library-path").arg(self.libraries()).arg(program);
        Ok(command)
    }

    /// Returns the folder of the shared libraries.
    pub fn libraries(&self) -> PathBuf {
        self.root.join(format!("usr/lib/{}-linux-gnu", self.source.processor))
    }

    /// Returns a command that runs the folder's `patchelf`, which must be among the packages.
    pub fn patchelf(&self) -> Result<Command> {
        self.command(&self.path("usr/bin/patchelf"))
    }

    /// Makes programs use the folder's loader and libraries by themselves, so that they can start more copies.
    pub fn relink(&self, programs: &[&str]) -> Result<()> {
        let search = std::env::join_paths([self.libraries(), self.libraries().join("pulseaudio")])?;
        let mut patchelf = self.patchelf()?;
        patchelf.arg("--set-interpreter").arg(self.loader()?);
        patchelf.args(["--force-rpath", "--set-rpath"]).arg(search);
        process::run(patchelf.args(programs.iter().map(|program| self.path(program))))
    }

    fn unpack(&self, archives: &[PathBuf]) -> Result<()> {
        for (index, archive) in archives.iter().enumerate() {
            process::run(Command::new("dpkg").arg("-x").arg(archive).arg(&self.root))?;
            if (index + 1) % 25 == 0 || index + 1 == archives.len() {
                eprintln!("Unpacked {} of {} packages", index + 1, archives.len());
            }
        }
        Ok(())
    }
}

/// Downloads the packages and all that they depend on, with an apt whose state is in `folder`.
fn download(folder: &Path, source: Source, wanted: &[&str]) -> Result<Vec<PathBuf>> {
    let Source { suite, processor } = source;
    for part in ["lists/partial", "cache/archives/partial", "nothing"] {
        fs::create_dir_all(folder.join(part))?;
    }
    let line = format!("deb [signed-by={KEYRING}] {} {suite} main\n", mirror()?);
    fs::write(folder.join("sources.list"), line)?;
    fs::write(folder.join("status"), "")?;
    // Apt's hooks belong to the system's packages: some empty the system's own download folder.
    let hooks = "#clear APT::Update::Pre-Invoke;\n#clear APT::Update::Post-Invoke;\n\
                 #clear APT::Update::Post-Invoke-Success;\n";
    fs::write(folder.join("apt.conf"), hooks)?;

    let apt = || {
        let mut command = Command::new("apt-get");
        command.arg("-c").arg(folder.join("apt.conf"));
        for (option, part) in [
            ("Dir::Etc::SourceList", "sources.list"),
            ("Dir::Etc::SourceParts", "nothing"),
            ("Dir::Etc::PreferencesParts", "nothing"),
            ("Dir::State::Lists", "lists"),
            ("Dir::State::status", "status"),
            ("Dir::Cache", "cache"),
        ] {
            command.arg(format!("-o{option}={}", folder.join(part).display()));
        }
        command.args(["-oAPT::Install-Recommends=false", "-oAPT::Default-Release="]);
        command.args(["-oAcquire::Retries=3", "-oDebug::NoLocking=true"]);
        if processor != ARCH {
            let name = if processor == "aarch64" { "arm64" } else { "amd64" };
            command.args(["Architecture", "Architectures"].map(|it| format!("-oAPT::{it}={name}")));
        }
        // Download progress is kept out of this command's standard output.
        command.stdout(std::io::stderr());
        command
    };
    process::run(apt().args(["update", "--error-on=any"]))?;
    process::run(apt().args(["install", "--download-only", "--yes"]).args(wanted))?;

    let mut archives = files::list(&folder.join("cache/archives"))?;
    archives.retain(|path| files::name(path).ends_with(".deb"));
    Ok(archives)
}

/// Returns the Debian mirror that this machine is set up to use.
fn mirror() -> Result<String> {
    let mut command = Command::new("apt-get");
    command.args(["indextargets", "--no-release-info"]);
    let targets = process::read(command.args(["--format", "$(REPO_URI) $(RELEASE)"]))?;
    let system = fs::read_to_string("/etc/os-release")?;
    let codename = system.lines().find_map(|line| line.strip_prefix("VERSION_CODENAME="));
    pick_mirror(&targets, codename.unwrap_or("sid")).context("apt knows of no Debian mirror")
}

/// Picks the mirror from lines of `address suite`. Security archives have no testing suite, and other makers'
/// archives may borrow the system's codename, but Debian's own also serves `codename-updates`.
fn pick_mirror(targets: &str, codename: &str) -> Option<String> {
    let sources = || targets.lines().filter_map(|line| line.split_once(' '));
    let updates = format!("{codename}-updates");
    [&updates, codename, "stable", "testing", "unstable"]
        .into_iter()
        .find_map(|wanted| {
            sources()
                .filter(|(_, suite)| *suite == wanted)
                .min_by_key(|(address, _)| !address.ends_with("/debian/"))
        })
        .map(|(address, _)| address.to_owned())
}

#[cfg(test)]
mod tests {
    use super::pick_mirror;

    #[test]
    fn the_main_archive_is_picked_over_security_and_other_makers() {
        let others = "http://a.test/debian-security/ bookworm-security\n\
                      http://maker.test/linux/ bookworm\n";
        let pick = |own: &str| pick_mirror(&format!("{others}{own}"), "bookworm").unwrap();
        assert_eq!(pick("http://a.test/debian/ bookworm"), "http://a.test/debian/");
        assert_eq!(pick("http://b.test/ bookworm-updates"), "http://b.test/");
        assert_eq!(pick_mirror("http://maker.test/ nodistro", "bookworm"), None);
    }
}
