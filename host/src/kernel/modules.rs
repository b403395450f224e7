//! The kernel modules that are not loaded on demand, or not in time.

use std::path::Path;
use std::{fmt, fs};

use anyhow::{Context, Result};

use crate::programs;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Module {
    /// For containers' file systems.
    Overlay,
    /// A reply from a Service's pod on the same bridge must get its address translated back.
    BridgeNetfilter,
    /// kube-proxy sizes its table before any rule has loaded it.
    Conntrack,
}

impl Module {
    pub const ALL: [Self; 3] = [Self::Overlay, Self::BridgeNetfilter, Self::Conntrack];

    /// Does nothing where the kernel has it already, so a host with no working modprobe is served too.
    pub async fn load(self) -> Result<()> {
        self.modprobe(&[]).await
    }

    /// Fails where [`Self::load`] would find no such module, and changes nothing.
    pub async fn find(self) -> Result<()> {
        self.modprobe(&["--dry-run"]).await
    }

    async fn modprobe(self, options: &[&str]) -> Result<()> {
        if self.is_present() {
            return Ok(());
        }
        let outcome = programs::output("modprobe", &[options, &[self.name()]].concat(), "").await;
        outcome.map(drop).with_context(|| format!("cannot load the kernel module {self}"))
    }

    /// Goes by what it provides, since `/sys/module` leaves out some that are built in.
    fn is_present(self) -> bool {
        match self {
            Self::Overlay => fs::read_to_string("/proc/filesystems").is_ok_and(|known| known.contains("\toverlay\n")),
            Self::BridgeNetfilter => Path::new("/proc/sys/net/bridge").exists(),
            Self::Conntrack => Path::new("/proc/sys/net/netfilter/nf_conntrack_count").exists(),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Overlay => "overlay",
            Self::BridgeNetfilter => "br_netfilter",
            Self::Conntrack => "nf_conntrack",
        }
    }
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
