//! Reads the KubeletConfiguration and the flags, and names whatever in them the agent does not honour.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result, bail};
use nodectl_cluster::kubelet::{self, Flags, Settings, Severity, flags_file};
use nodectl_cluster::names::NodeName;
use nodectl_cluster::yaml;
use nodectl_host::machine;
use serde_json::Value;
use tracing::warn;

use crate::Options;

pub struct Configuration {
    pub name: NodeName,
    pub settings: Settings,
    pub flags: Flags,
    /// The KubeletConfiguration as it was written.
    pub document: Value,
}

impl Configuration {
    pub fn load(options: &Options) -> Result<Self> {
        let unreadable = |path: &Path| format!("cannot read {}", path.display());
        let document = read_document(&options.config).with_context(|| unreadable(&options.config))?;
        let pairs = read_flags(&options.flags_file).with_context(|| unreadable(&options.flags_file))?;
        if !options.beside_kubelet {
            let (errors, warnings): (Vec<_>, _) =
                kubelet::review(&document, &pairs).into_iter().partition(|found| found.severity == Severity::Error);
            warnings.iter().for_each(|warning| warn!("{warning}"));
            if !errors.is_empty() {
                let list: Vec<_> = errors.iter().map(ToString::to_string).collect();
                bail!(
                    "cannot run with {} and {}: {}",
                    options.config.display(),
                    options.flags_file.display(),
                    list.join("; ")
                );
            }
        }
        let (flags, _) = Flags::parse(&pairs);
        let settings = flags.apply_to(Settings::parse(&document).with_context(|| unreadable(&options.config))?);
        let name = flags.hostname_override.clone().map_or_else(machine::hostname, Ok)?;
        Ok(Self { name, settings, flags, document })
    }
}

fn read_document(path: &Path) -> Result<Value> {
    Ok(yaml::from_bytes(&fs::read(path)?)?)
}

fn read_flags(path: &Path) -> Result<Vec<(String, String)>> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        text => Ok(flags_file::parse(&text?)?),
    }
}
