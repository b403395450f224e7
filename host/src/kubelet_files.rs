//! The files that the kubelet's flags name: drop-ins, and the configuration of credential providers.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use nodectl_cluster::kubelet::credential_providers::{self, Provider};
use nodectl_cluster::kubelet::{DropIns, Flags};
use nodectl_cluster::yaml;

use crate::files::Files;
use crate::programs;

/// Ends a circle of links.
const DEEPEST: usize = 8;

/// Every `*.conf` in `--config-dir` and below it. A directory that is not there has none.
pub fn drop_ins(files: &Files, flags: &Flags) -> Result<DropIns> {
    let (mut found, mut directories) = (DropIns::new(), Vec::from_iter(flags.config_dir.clone().map(|it| (it, 0))));
    while let Some((directory, depth)) = directories.pop() {
        ensure!(depth < DEEPEST, "{} is nested too deeply for --config-dir", directory.display());
        for path in files.list(&directory)?.into_iter().map(|name| directory.join(name)) {
            if files.resolve(&path).is_dir() {
                directories.push((path, depth + 1));
            } else if path.extension().is_some_and(|extension| extension == "conf") {
                let bytes = files.require(&path)?;
                let text = yaml::decode(&bytes).with_context(|| format!("cannot read {}", path.display()))?;
                found.insert(path, text.into_owned());
            }
        }
    }
    Ok(found)
}

/// Each with its program. The configuration is one file, or a directory of them.
pub fn credential_providers(files: &Files, flags: &Flags) -> Result<Vec<(Provider, PathBuf)>> {
    let (config, programs) = match (&flags.credential_provider_config, &flags.credential_provider_bin_dir) {
        (Some(config), Some(programs)) => (config, programs),
        (Some(_), None) => bail!("--image-credential-provider-config needs --image-credential-provider-bin-dir"),
        (None, _) => return Ok(Vec::new()),
    };
    let is_config = |path: &PathBuf| path.extension().is_some_and(|it| it == "json" || it == "yaml" || it == "yml");
    let paths = match files.resolve(config).is_dir() {
        true => files.list(config)?.into_iter().map(|name| config.join(name)).filter(is_config).collect(),
        false => vec![config.clone()],
    };
    let mut found = Vec::<(Provider, PathBuf)>::new();
    for path in paths {
        for provider in read_providers(files, &path).with_context(|| format!("cannot use {}", path.display()))? {
            let (name, program) = (&provider.name, programs.join(&provider.name));
            ensure!(found.iter().all(|(other, _)| other.name != *name), "there are two credential providers {name:?}");
            ensure!(
                programs::is_executable(&files.resolve(&program)),
                "the credential provider {} is missing, or is not executable",
                program.display()
            );
            found.push((provider, program));
        }
    }
    ensure!(!found.is_empty(), "{} names no credential provider", config.display());
    Ok(found)
}

fn read_providers(files: &Files, path: &Path) -> Result<Vec<Provider>> {
    Ok(credential_providers::parse(&files.require(path)?)?)
}
