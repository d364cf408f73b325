//! The official Godot download, checked against its published SHA-512.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha512};

use crate::{files, process};

const RELEASE: &str = "4.6.3-stable";
const RELEASES: &str = "https://github.com/godotengine/godot/releases/download";

/// One platform's download.
struct Build {
    archive: String,
    /// The program's path within the archive.
    program: String,
}

impl Build {
    fn for_platform(os: &str, architecture: &str) -> Result<Self> {
        let stem = format!("Godot_v{RELEASE}");
        // On Windows only the console wrapper passes the engine's log on.
        let (flavour, program) = match (os, architecture) {
            ("linux", "x86_64") => ("linux.x86_64", format!("{stem}_linux.x86_64")),
            ("linux", "aarch64") => ("linux.arm64", format!("{stem}_linux.arm64")),
            ("windows", "x86_64") => ("win64.exe", format!("{stem}_win64_console.exe")),
            ("macos", _) => ("macos.universal", "Godot.app/Contents/MacOS/Godot".into()),
            _ => bail!("no Godot download is known for {os} on {architecture}"),
        };
        let archive = format!("{stem}_{flavour}.zip");
        Ok(Self { archive, program })
    }
}

/// Fetches and unpacks this platform's Godot, unless it is in the cache, and returns its program.
pub fn install(cache: &Path) -> Result<PathBuf> {
    install_from(RELEASES, &Build::for_platform(OS, ARCH)?, cache)
}

fn install_from(releases: &str, build: &Build, cache: &Path) -> Result<PathBuf> {
    let folder = cache.join(format!("godot-{RELEASE}"));
    let fetch = |name: &str| -> Result<Vec<u8>> {
        eprintln!("Downloading {name} to {}", folder.display());
        let path = folder.join(name);
        let mut curl = Command::new("curl");
        curl.args(["--fail", "--location", "--progress-bar", "--retry", "2"]);
        curl.args(["--connect-timeout", "30", "--speed-time", "60"]);
        curl.args(["--noproxy", "127.0.0.1", "--output"]).arg(&path);
        process::run(curl.arg(format!("{releases}/{RELEASE}/{name}")))?;
        let contents = fs::read(&path)?;
        fs::remove_file(path)?;
        Ok(contents)
    };
    files::install_once(&folder, || {
        let sums = String::from_utf8(fetch("SHA512-SUMS.txt")?)?;
        let published = sums
            .lines()
            .filter_map(|line| line.split_once(' '))
            .find_map(|(sum, name)| (name.trim() == build.archive).then_some(sum))
            .with_context(|| format!("no SHA-512 is published for {}", build.archive))?;
        let archive = fetch(&build.archive)?;
        ensure!(
            sha512(&archive).eq_ignore_ascii_case(published),
            "{} does not match its published SHA-512",
            build.archive
        );
        Ok(zip::ZipArchive::new(Cursor::new(archive))?.extract(&folder)?)
    })?;
    Ok(folder.join(&build.program))
}

fn sha512(bytes: &[u8]) -> String {
    let digest = Sha512::digest(bytes);
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;

    /// Serves a release on loopback: its list of sums, then its archive, then nothing more.
    fn serve(sums: String, archive: Vec<u8>) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().map(Result::unwrap).take(2) {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let wants_sums = request[0].contains("/4.6.3-stable/SHA512-SUMS.txt ");
                let body = if wants_sums { sums.as_bytes() } else { &archive };
                let length = body.len();
                write!(stream, "HTTP/1.0 200 OK\r\nContent-Length: {length}\r\n\r\n").unwrap();
                stream.write_all(body).unwrap();
            }
        });
        address
    }

    fn archive_of(build: &Build) -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let options = zip::write::SimpleFileOptions::default().unix_permissions(0o755);
        zip.start_file(&build.program, options).unwrap();
        zip.write_all(b"the engine").unwrap();
        zip.finish().unwrap().into_inner()
    }

    #[test]
    fn only_a_download_that_matches_its_sum_is_installed() {
        let cache = std::env::temp_dir().join(format!("quarry-download-{}", std::process::id()));
        let build = Build::for_platform("macos", "aarch64").unwrap();
        let archive = archive_of(&build);
        let sums = format!("00  other.zip\n{}  {}\n", sha512(&archive), build.archive);

        let cut_off = serve(sums.clone(), archive[1..].to_vec());
        let error = install_from(&cut_off, &build, &cache).unwrap_err();
        assert!(error.to_string().contains("does not match"), "{error}");

        let unlisted = serve("00  other.zip\n".into(), archive.clone());
        let error = install_from(&unlisted, &build, &cache).unwrap_err();
        assert!(error.to_string().contains("no SHA-512"), "{error}");

        let whole = serve(sums, archive);
        let program = install_from(&whole, &build, &cache).unwrap();
        assert_eq!(fs::read(&program).unwrap(), b"the engine");
        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            assert_ne!(fs::metadata(&program).unwrap().permissions().mode() & 1, 0);
        }
        // The server has stopped, so this can only come from the cache.
        assert_eq!(install_from(&whole, &build, &cache).unwrap(), program);
        fs::remove_dir_all(cache).unwrap();
    }
}
