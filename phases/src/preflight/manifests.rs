//! Copies of a component's manifest that were left beside it. The node may run the copy, and never see an edit.

use std::path::Path;

use anyhow::Result;
use nodectl_cluster::fault::Fault;
use nodectl_cluster::manifests::{Manifest, is_backup};
use nodectl_cluster::paths::MANIFESTS_DIR;
use nodectl_cluster::record::NodeAgent;
use nodectl_host::files::Files;

use super::Checks;

pub fn check(checks: &mut Checks, files: &Files, agent: NodeAgent) -> Result<()> {
    for name in files.list(MANIFESTS_DIR)?.into_iter().filter(|name| !name.starts_with('.')) {
        let path = format!("{MANIFESTS_DIR}/{name}");
        let content = files.resolve(&path).is_file().then(|| files.read(&path).ok()?).flatten();
        let described = content.and_then(|content| Manifest::parse(&content).ok()?.component());
        let Some(own) = described.map(|component| component.manifest_path()).filter(|own| *own != path) else {
            continue;
        };
        let fault = Fault::new(format!("{path} describes the same pod as {own}"))
            .help(format!("move {name} out of {MANIFESTS_DIR}"));
        // nodectl's agent passes over a backup, and takes the name that sorts first. The kubelet takes any.
        match agent {
            NodeAgent::Embedded if is_backup(Path::new(&name)) => {}
            NodeAgent::Embedded if own < path => checks.warn("DuplicateManifest", fault),
            _ => checks.fail("DuplicateManifest", fault),
        }
    }
    Ok(())
}
