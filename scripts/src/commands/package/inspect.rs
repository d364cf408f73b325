//! Checking a built library without running it: its processor, imports, oldest system and entry symbol.

use std::fmt;

use anyhow::{Context, Result, bail, ensure};
use goblin::elf::{self, Elf};
use goblin::mach::load_command::CommandVariant;
use goblin::mach::{self, MachO, MultiArch, SingleArch};
use goblin::pe::{self, PE};

use crate::cross::{OLDEST_GLIBC, OLDEST_MACOS, OLDEST_WINDOWS, Platform, dotted};

const ENTRY_SYMBOL: &str = "quarry_init";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Processor {
    X64,
    Arm64,
}

/// What a library's headers say of its code for one processor.
#[derive(Clone)]
pub struct Slice {
    processor: Processor,
    oldest_system: [u32; 2],
    /// The libraries that it loads.
    imports: Vec<String>,
    has_entry_symbol: bool,
    /// Whether its system runs it only with a signature, and it has none.
    lacks_signature: bool,
}

/// What a platform's library must be.
struct Rules {
    processors: &'static [Processor],
    oldest_system: [u32; 2],
    /// The start of the name of each library that every such system has.
    system_libraries: &'static [&'static str],
}

impl Rules {
    fn of(platform: Platform) -> Self {
        let linux = |processors| Self {
            processors,
            oldest_system: OLDEST_GLIBC,
            system_libraries: &["libc.so", "libm.so", "libdl.so", "libpthread.so", "ld-linux"],
        };
        match platform {
            Platform::LinuxX64 => linux(&[Processor::X64]),
            Platform::LinuxArm64 => linux(&[Processor::Arm64]),
            Platform::WindowsX64 => Self {
                processors: &[Processor::X64],
                oldest_system: OLDEST_WINDOWS,
                system_libraries: &[
                    "api-ms-win-",
                    "bcryptprimitives.",
                    "kernel32.",
                    "ntdll.",
                    "userenv.",
                    "ws2_32.",
                ],
            },
            Platform::MacOs => Self {
                processors: &[Processor::X64, Processor::Arm64],
                oldest_system: OLDEST_MACOS,
                system_libraries: &["/usr/lib/"],
            },
        }
    }

    fn check(&self, slices: &[Slice]) -> Result<()> {
        let processors = Vec::from_iter(slices.iter().map(|it| it.processor));
        ensure!(processors == self.processors, "it is for {processors:?}");
        for slice in slices {
            let oldest = slice.oldest_system;
            ensure!(oldest <= self.oldest_system, "it needs version {}", dotted(oldest));
            for import in &slice.imports {
                let is_system = self.system_libraries.iter().any(|it| import.starts_with(it));
                ensure!(is_system, "it imports {import}, which players may lack");
            }
            ensure!(slice.has_entry_symbol, "it does not export {ENTRY_SYMBOL}");
            ensure!(!slice.lacks_signature, "it is not signed");
        }
        Ok(())
    }
}

/// Fails unless a library loads on every system that its platform promises. Returns what it found.
pub fn check(library: &[u8], platform: Platform) -> Result<Vec<Slice>> {
    let slices = match platform {
        Platform::LinuxX64 | Platform::LinuxArm64 => vec![read_elf(&Elf::parse(library)?)?],
        Platform::WindowsX64 => vec![read_pe(&PE::parse(library)?)?],
        Platform::MacOs => read_universal(library)?,
    };
    Rules::of(platform).check(&slices)?;
    Ok(slices)
}

fn read_elf(library: &Elf) -> Result<Slice> {
    let processor = match library.header.e_machine {
        elf::header::EM_X86_64 => Processor::X64,
        elf::header::EM_AARCH64 => Processor::Arm64,
        other => bail!("it is for processor {other}"),
    };
    let glibc_version = |name: usize| {
        let mut numbers = library.dynstrtab.get_at(name)?.strip_prefix("GLIBC_")?.split('.');
        Some([numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?])
    };
    let files = library.verneed.iter().flatten();
    let newest =
        files.filter_map(|file| file.iter().filter_map(|it| glibc_version(it.vna_name)).max());
    let mut defined = library.dynsyms.iter().filter(|it| !it.is_import());
    Ok(Slice {
        processor,
        oldest_system: newest.max().context("it names no version of glibc")?,
        imports: library.libraries.iter().map(|it| it.to_string()).collect(),
        has_entry_symbol: defined
            .any(|it| library.dynstrtab.get_at(it.st_name) == Some(ENTRY_SYMBOL)),
        lacks_signature: false,
    })
}

fn read_pe(library: &PE) -> Result<Slice> {
    let processor = match library.header.coff_header.machine {
        pe::header::COFF_MACHINE_X86_64 => Processor::X64,
        other => bail!("it is for processor {other}"),
    };
    let fields = library.header.optional_header.context("it has no header")?.windows_fields;
    Ok(Slice {
        processor,
        oldest_system: [fields.major_subsystem_version, fields.minor_subsystem_version]
            .map(u32::from),
        imports: library.libraries.iter().map(|it| it.to_lowercase()).collect(),
        has_entry_symbol: library.exports.iter().any(|it| it.name == Some(ENTRY_SYMBOL)),
        lacks_signature: false,
    })
}

fn read_universal(library: &[u8]) -> Result<Vec<Slice>> {
    let read = |part| match part? {
        SingleArch::MachO(part) => read_mach(&part),
        SingleArch::Archive(_) => bail!("it holds a static library"),
    };
    MultiArch::new(library)?.into_iter().map(read).collect()
}

fn read_mach(library: &MachO) -> Result<Slice> {
    let processor = match library.header.cputype {
        mach::cputype::CPU_TYPE_X86_64 => Processor::X64,
        mach::cputype::CPU_TYPE_ARM64 => Processor::Arm64,
        other => bail!("it is for processor {other}"),
    };
    let commands = || library.load_commands.iter().map(|it| &it.command);
    let oldest = commands().find_map(|command| match command {
        CommandVariant::BuildVersion(it) => Some(it.minos),
        CommandVariant::VersionMinMacosx(it) => Some(it.version),
        _ => None,
    });
    let oldest = oldest.context("it names no version of macOS")?;
    let is_signed = commands().any(|it| matches!(it, CommandVariant::CodeSignature(_)));
    Ok(Slice {
        processor,
        oldest_system: [oldest >> 16, oldest >> 8 & 0xff],
        // The first is the library itself.
        imports: library.libs.iter().skip(1).map(|it| it.to_string()).collect(),
        has_entry_symbol: library.exports()?.iter().any(|it| it.name == format!("_{ENTRY_SYMBOL}")),
        lacks_signature: processor == Processor::Arm64 && !is_signed,
    })
}

impl fmt::Display for Slice {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let version = dotted(self.oldest_system);
        write!(
            out,
            "{:?}, from version {version}, imports {}",
            self.processor,
            self.imports.join(" ")
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_broken_rule_is_named() {
        let good = Slice {
            processor: Processor::X64,
            oldest_system: [6, 0],
            imports: vec!["kernel32.dll".into()],
            has_entry_symbol: true,
            lacks_signature: false,
        };
        let check = |slice| Rules::of(Platform::WindowsX64).check(&[slice]);
        assert!(check(good.clone()).is_ok());
        for (slice, cause) in [
            (Slice { processor: Processor::Arm64, ..good.clone() }, "Arm64"),
            (Slice { oldest_system: [10, 1], ..good.clone() }, "10.1"),
            (Slice { imports: vec!["vcruntime140.dll".into()], ..good.clone() }, "vcruntime140"),
            (Slice { has_entry_symbol: false, ..good.clone() }, ENTRY_SYMBOL),
            (Slice { lacks_signature: true, ..good.clone() }, "signed"),
        ] {
            assert!(check(slice).unwrap_err().to_string().contains(cause), "{cause}");
        }
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_program_of_this_system_is_no_library_of_ours() {
        let program = std::fs::read(std::env::current_exe().unwrap()).unwrap();
        let slice = read_elf(&Elf::parse(&program).unwrap()).unwrap();
        assert!(!slice.has_entry_symbol && slice.oldest_system >= [2, 17]);
        assert!(slice.imports.iter().any(|it| it == "libc.so.6"));
    }
}
