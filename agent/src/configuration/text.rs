//! The files as they were written, and the stored copy of the last good ones.

use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use aws_lc_rs::digest::{SHA256, digest};
use nodectl_cluster::kubelet::{DropIns, Flags};
use nodectl_cluster::{paths, versioned, yaml};
use nodectl_host::durable::{self, PRIVATE};
use nodectl_host::files::{self, Files};
use nodectl_host::kubelet_files;
use serde::{Deserialize, Serialize};

use super::{Options, pairs};

const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Text {
    /// Of the KubeletConfiguration. A copy of one file does not stand in for another.
    pub path: PathBuf,
    pub config: String,
    /// The text of each of [`flag_files`].
    pub flags: String,
    #[serde(default, rename = "dropIns", skip_serializing_if = "DropIns::is_empty")]
    pub drop_ins: DropIns,
}

impl Text {
    pub fn read(options: &Options) -> Result<Self> {
        let config = || anyhow::Ok(yaml::decode(&files::read(&options.config)?)?.into_owned());
        let config = config().with_context(|| format!("cannot read {}", options.config.display()))?;
        let flags = read_flags(&options.flags_file)?;
        let drop_ins = kubelet_files::drop_ins(&Files::default(), &Flags::parse(&pairs(&flags).unwrap_or_default()).0)?;
        Ok(Self { path: options.config.clone(), config, flags, drop_ins })
    }

    /// As `cat config.yaml kubeadm-flags.env /etc/default/kubelet | sha256sum` prints it, with any drop-ins last.
    pub fn checksum(&self) -> String {
        let all: String = [&self.config, &self.flags].into_iter().chain(self.drop_ins.values()).cloned().collect();
        hex::encode(digest(&SHA256, all.as_bytes()))
    }

    pub fn store(&self, copy: &Path) -> Result<()> {
        durable::write(copy, versioned::to_json(self, FORMAT), PRIVATE)
    }

    pub fn restore(copy: &Path) -> Result<Self> {
        Ok(versioned::from_json(&fs::read(copy)?, FORMAT, &copy.display().to_string())?)
    }
}

/// The operator's own files go with the node's `kubeadm-flags.env`, and not with one that `--flags-file` names.
pub fn flag_files(flags_file: &Path) -> Vec<&Path> {
    let extra = paths::KUBELET_EXTRA_FLAGS.map(Path::new).into_iter().filter(|_| flags_file == paths::KUBELET_FLAGS);
    [flags_file].into_iter().chain(extra).collect()
}

pub fn read_flags(flags_file: &Path) -> Result<String> {
    let mut all = String::new();
    for path in flag_files(flags_file) {
        let text = match files::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
            bytes => bytes.map_err(anyhow::Error::new).and_then(|bytes| Ok(yaml::decode(&bytes)?.into_owned())),
        };
        all.extend((!all.is_empty() && !all.ends_with('\n')).then_some('\n'));
        all += &text.with_context(|| format!("cannot read {}", path.display()))?;
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_in_format_1_opens_whole() {
        for (name, drop_ins) in [("last-known-good-format-1.json", 0), ("last-known-good-drop-ins-format-1.json", 1)] {
            let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("../testdata/stored").join(name);
            let text = Text::restore(&sample).unwrap();
            assert!(text.config.contains("maxPods: 50") && text.flags.contains("--node-ip"), "{text:?}");
            assert_eq!(text.drop_ins.len(), drop_ins);
            assert_eq!(versioned::to_json(&text, FORMAT), fs::read_to_string(sample).unwrap());
        }
    }
}
