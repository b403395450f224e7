//! The KubeletConfiguration and the flags: what they say, and which version of them the agent runs with.

mod demands;
pub mod directory;
mod managers;
mod reloader;
mod status;
mod text;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use nodectl_cluster::kubelet::{self, Finding, Flags, Settings, Severity, flags_file};
use nodectl_cluster::names::NodeName;
use nodectl_cluster::yaml;
use nodectl_host::machine;

pub use self::demands::{check_enforceable, check_host, check_reservations};
pub use self::managers::topology_for;
pub use self::reloader::Reloader;
pub use self::status::{Status, announce_errors};
use self::text::Text;

#[derive(Debug, Clone)]
pub struct Options {
    /// The KubeletConfiguration.
    pub config: PathBuf,
    /// `kubeadm-flags.env`, which need not exist.
    pub flags_file: PathBuf,
    pub kubeconfig: PathBuf,
    pub bootstrap_kubeconfig: PathBuf,
    /// Leave pods, the Node and its certificate to the kubelet, and look after only the pod network, the
    /// cluster's endpoint, and a control plane's certificates and snapshots.
    pub beside_kubelet: bool,
}

#[derive(Clone)]
pub struct Configuration {
    pub name: NodeName,
    pub settings: Settings,
    pub flags: Flags,
    /// What the agent does not honour.
    warnings: Vec<Finding>,
    text: Text,
}

impl Configuration {
    fn parse(text: Text, options: &Options) -> Result<Self> {
        let (config, flags_file) = (options.config.display(), named(&options.flags_file));
        let document = yaml::from_str(&text.config).with_context(|| format!("cannot read {config}"))?;
        let document = kubelet::with_drop_ins(document, &text.drop_ins)?;
        let pairs = pairs(&text.flags).with_context(|| format!("cannot read {flags_file}"))?;
        let findings = if options.beside_kubelet { Vec::new() } else { kubelet::review(&document, &pairs) };
        let (errors, warnings): (Vec<_>, _) = findings.into_iter().partition(|found| found.severity == Severity::Error);
        let errors: Vec<_> = errors.iter().map(ToString::to_string).collect();
        ensure!(errors.is_empty(), "cannot run with {config} and {flags_file}: {}", errors.join("; "));

        let (flags, _) = Flags::parse(&pairs);
        let settings = flags.settings(&document).with_context(|| format!("cannot read {config}"))?;
        Ok(Self { name: node_name(&flags)?, settings, flags, warnings, text })
    }

    /// Whether the two differ in comments or layout at most.
    fn means_the_same_as(&self, other: &Self) -> bool {
        self.settings.document.0 == other.settings.document.0 && self.flags == other.flags
    }
}

/// They do not depend on the KubeletConfiguration being sound.
pub fn flags(flags_file: &Path) -> Result<Flags> {
    Ok(Flags::parse(&flag_pairs(flags_file)?).0)
}

pub fn flag_pairs(flags_file: &Path) -> Result<Vec<(String, String)>> {
    pairs(&text::read_flags(flags_file)?).with_context(|| format!("cannot read {}", named(flags_file)))
}

/// The operator's flags come last, and so win.
fn pairs(text: &str) -> Result<Vec<(String, String)>> {
    Ok([flags_file::parse(text)?, flags_file::parse_extra(text)?].concat())
}

fn named(flags_file: &Path) -> String {
    let present = text::flag_files(flags_file).into_iter().filter(|path| *path == flags_file || path.exists());
    present.map(Path::to_string_lossy).collect::<Vec<_>>().join(", ")
}

pub fn node_name(flags: &Flags) -> Result<NodeName> {
    Ok(flags.hostname_override.clone().map_or_else(machine::hostname, Ok)?)
}
