//! What is mounted in a container: the pod's volumes, its hosts file and its termination message.

use std::path::{Path, PathBuf};

use anyhow::Result;
use nodectl_host::runtime::cri;

use super::environment::Variables;
use super::hosts_file::write_hosts_file;
use super::{Launch, termination};
use crate::pod::Grant;
use crate::volumes;

impl Launch<'_> {
    pub(super) async fn mounts(&self, variables: &Variables) -> Result<Vec<cri::Mount>> {
        let Self { containers, grant: Grant { pod, .. }, container, addresses, attempt, .. } = *self;
        let own_file = |host_path: PathBuf, container_path: &str| cri::Mount {
            host_path: host_path.to_string_lossy().into(),
            container_path: container_path.into(),
            selinux_relabel: true,
            ..Default::default()
        };
        let mut mounts =
            volumes::mounts(&containers.settings.runtime_endpoint, pod, container, |name| variables.text(name)).await?;
        if !mounts.iter().any(|mount| Path::new(&mount.container_path) == Path::new("/etc/hosts")) {
            let readonly = container.security_context.as_ref().and_then(|context| context.read_only_root_filesystem);
            let file = write_hosts_file(pod, &containers.settings, addresses)?;
            mounts.push(cri::Mount { readonly: readonly == Some(true), ..own_file(file, "/etc/hosts") });
        }
        if let Some(path) = container.termination_message_path.as_deref().filter(|path| !path.is_empty()) {
            mounts.push(own_file(termination::make_file(pod, &container.name, attempt)?, path));
        }
        Ok(mounts)
    }
}
