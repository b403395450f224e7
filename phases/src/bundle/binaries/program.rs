//! A program on this machine, and what it needs to run.

use std::collections::BTreeMap;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use elf::ElfStream;
use elf::abi::PT_INTERP;
use elf::endian::AnyEndian;
use nodectl_cluster::bundle::Architecture;
use nodectl_cluster::fault::Fault;
use nodectl_host::programs;

const ANSWER_LIMIT: Duration = Duration::from_secs(60);
const MAX_PATH_BYTES: u64 = 4096;

pub struct Program {
    pub name: &'static str,
    pub path: PathBuf,
    /// The dynamic loader, which even a Go program that links no library may ask for.
    pub loader: Option<String>,
}

impl Program {
    pub fn inspect(name: &'static str, path: PathBuf, architecture: Architecture) -> Result<Self, Fault> {
        let fault = |message: String| Fault::new(message).at(path.display());
        let unreadable = |error| fault(format!("cannot read {name}: {error}"));
        let file = File::open(&path).map_err(unreadable)?;
        let elf = ElfStream::<AnyEndian, _>::open_stream(&file).map_err(|_| {
            fault(format!("{name} is not a whole Linux program")).help("a script or an archive cannot stand for it")
        })?;
        let its = Architecture::of_elf_machine(elf.ehdr.e_machine);
        if its != Some(architecture) {
            let its = its.map_or("another architecture", Architecture::as_str);
            let help = "a bundle is built from programs on a machine of their own architecture";
            return Err(fault(format!("{name} is built for {its}, not {architecture}")).help(help));
        }
        if !programs::is_executable(&path) {
            return Err(
                fault(format!("{name} is not executable")).help("a download often is not: run `chmod +x` on it")
            );
        }
        let mut loader = None;
        if let Some(segment) = elf.segments().iter().find(|segment| segment.p_type == PT_INTERP) {
            let mut text = vec![0; segment.p_filesz.min(MAX_PATH_BYTES) as usize];
            file.read_exact_at(&mut text, segment.p_offset).map_err(unreadable)?;
            loader = String::from_utf8_lossy(&text).split('\0').next().map(String::from);
        }
        Ok(Self { name, path, loader })
    }

    /// What follows `prefix` in the first line that the program prints for `--version`.
    pub async fn version(&self, prefix: &str) -> Result<String, Fault> {
        let fault = |evidence: String| {
            let fault = Fault::new(format!("{} does not tell its version", self.name)).at(self.path.display());
            fault.evidence(vec![evidence]).help("it must be the release's own program, and able to run on this machine")
        };
        let path = self.path.to_string_lossy();
        let answer = tokio::time::timeout(ANSWER_LIMIT, programs::output(&path, &["--version"], "")).await;
        let answer = answer.map_err(|_| fault("it did not answer".into()))?;
        let answer = answer.map_err(|error| fault(format!("{error:#}")))?;
        let line = answer.lines().next().unwrap_or_default();
        line.strip_prefix(prefix).map(|version| version.trim().into()).ok_or_else(|| fault(line.into()))
    }
}

/// The shared libraries that these files load, by the names under which they ask for them.
pub async fn libraries(files: &[&Path]) -> Result<BTreeMap<String, PathBuf>> {
    let names: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
    if names.is_empty() {
        return Ok(BTreeMap::new());
    }
    let listing = programs::output("ldd", &names.iter().map(AsRef::as_ref).collect::<Vec<_>>(), "").await;
    let listing = listing.context("cannot find the programs' libraries")?;
    Ok(parse_listing(&listing).map_err(|fault| fault.at(&names[0]))?)
}

fn parse_listing(listing: &str) -> Result<BTreeMap<String, PathBuf>, Fault> {
    // The loader stands under its whole path, and has a place of its own in an image.
    let found = listing.lines().filter_map(|line| line.trim().split_once(" => "));
    let library = |(name, place): (&str, &str)| match place.rsplit_once(" (0x") {
        Some((path, _)) => Ok((name.into(), path.into())),
        None => Err(Fault::new(format!("the library {name} is not on this machine")).help("install it")),
    };
    found.filter(|(name, _)| !name.contains('/')).map(library).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn libraries_are_read_from_what_ldd_prints() {
        let listing = "/a:\n\tlinux-vdso.so.1 (0x1)\n\tlibc.so.6 => /my libs/libc.so.6 (0x2)\n\t/lib64/ld.so (0x3)\n";
        assert_eq!(parse_listing(listing).unwrap(), [("libc.so.6".into(), "/my libs/libc.so.6".into())].into());
        assert!(parse_listing("\tlibmnl.so.0 => not found").unwrap_err().message.contains("libmnl.so.0"));
    }
}
