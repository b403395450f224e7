//! The builds of nodectl that this machine has for the hosts.

use std::cell::OnceCell;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use elf::ElfStream;
use elf::endian::AnyEndian;
use nodectl_cluster::bundle::{Architecture, Digest, Hasher};
use nodectl_cluster::fault::Fault;

/// The file may be replaced while this runs.
const OWN: &str = "/proc/self/exe";

pub struct Programs(Vec<Program>);

pub struct Program {
    pub path: PathBuf,
    architecture: Architecture,
    digest: OnceCell<Digest>,
}

impl Programs {
    pub fn open(given: &[PathBuf]) -> Result<Self> {
        given.iter().map(PathBuf::as_path).chain([Path::new(OWN)]).map(Program::open).collect::<Result<_>>().map(Self)
    }

    /// `machine` is as `uname` has it.
    pub fn for_machine(&self, machine: &str) -> Result<&Program, Fault> {
        let architecture = machine.parse::<Architecture>().ok();
        self.0.iter().find(|program| Some(program.architecture) == architecture).ok_or_else(|| {
            let at_hand = Vec::from_iter(self.0.iter().map(|program| program.architecture.as_str())).join(" and ");
            Fault::new(format!("its architecture is {machine}, and this nodectl is for {at_hand}"))
                .help("pass a build of this release for that architecture with --nodectl FILE")
        })
    }
}

impl Program {
    fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        let machine = ElfStream::<AnyEndian, _>::open_stream(file).ok().map(|elf| elf.ehdr.e_machine);
        let architecture = machine.and_then(Architecture::of_elf_machine);
        let architecture =
            architecture.with_context(|| format!("{} is not a Linux program for a node", path.display()))?;
        Ok(Self { path: path.into(), architecture, digest: OnceCell::new() })
    }

    pub fn architecture(&self) -> Architecture {
        self.architecture
    }

    pub fn digest(&self) -> Result<&Digest> {
        if let Some(digest) = self.digest.get() {
            return Ok(digest);
        }
        let (mut file, mut hasher, mut chunk) = (File::open(&self.path)?, Hasher::default(), vec![0; 1 << 18]);
        while let length @ 1.. = file.read(&mut chunk)? {
            hasher.update(&chunk[..length]);
        }
        Ok(self.digest.get_or_init(|| hasher.digest()))
    }
}
