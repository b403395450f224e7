//! The processors that images are built for.

use std::fmt;
use std::str::FromStr;

use crate::fault::Fault;

/// Each as Go and OCI name it, as `uname` or Rust does, and as an ELF header does.
const KNOWN: [(&str, &str, u16); 5] = [
    ("amd64", "x86_64", 62),
    ("arm64", "aarch64", 183),
    ("ppc64le", "powerpc64", 21),
    ("s390x", "s390x", 22),
    ("riscv64", "riscv64", 243),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Architecture(&'static str);

impl Architecture {
    pub fn as_str(self) -> &'static str {
        self.0
    }

    pub fn of_elf_machine(machine: u16) -> Option<Self> {
        KNOWN.into_iter().find(|known| known.2 == machine).map(|known| Self(known.0))
    }
}

impl FromStr for Architecture {
    type Err = Fault;

    fn from_str(text: &str) -> Result<Self, Fault> {
        let found = KNOWN.into_iter().find(|&(name, alias, _)| text == name || text == alias);
        found.map(|known| Self(known.0)).ok_or_else(|| {
            Fault::new(format!("{text:?} is not an architecture of bundles")).suggest(text, KNOWN.map(|known| known.0))
        })
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0)
    }
}

serde_as_text!(Architecture);
