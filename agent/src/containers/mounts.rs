//! What is mounted in a container: the pod's volumes, its hosts file and its termination message.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use nodectl_host::runtime::cri;

use super::environment::Variables;
use super::hosts_file::write_hosts_file;
use super::security::id_mappings;
use super::{Launch, termination};
use crate::pod::Grant;
use crate::volumes::Mounting;

impl Launch<'_> {
    /// And the volumes that it has as block devices.
    pub(super) async fn mounts(
        &self,
        variables: &Variables,
        of_devices: Vec<cri::Mount>,
    ) -> Result<(Vec<cri::Mount>, Vec<cri::Device>)> {
        let Self { containers, grant: Grant { pod, assignment, .. }, container, addresses, attempt, .. } = *self;
        let own_file = |host_path: PathBuf, container_path: &str| cri::Mount {
            host_path: host_path.to_string_lossy().into(),
            container_path: container_path.into(),
            selinux_relabel: true,
            ..Default::default()
        };
        let mounting = Mounting {
            pod: pod.clone(),
            runtime_endpoint: containers.settings.runtime_endpoint.clone(),
            can_recurse: containers.abilities.borrow().of_handler(self.handler).recursive_read_only_mounts,
            images: self.volume_images.clone(),
        };
        let (of_volumes, block_devices) = mounting.of(container, |name| variables.text(name)).await?;
        if of_volumes.iter().any(|mount| mount.image.is_some()) {
            check_image_mounts(&containers.runtime.version().await?, &of_volumes)?;
        }
        let mut mounts = [of_devices, of_volumes].concat();
        if !mounts.iter().any(|mount| Path::new(&mount.container_path) == Path::new("/etc/hosts")) {
            let readonly = container.security_context.as_ref().and_then(|context| context.read_only_root_filesystem);
            let file = write_hosts_file(pod, &containers.settings, addresses)?;
            mounts.push(cri::Mount { readonly: readonly == Some(true), ..own_file(file, "/etc/hosts") });
        }
        if let Some(path) = container.termination_message_path.as_deref().filter(|path| !path.is_empty()) {
            mounts.push(own_file(termination::make_file(pod, &container.name, attempt)?, path));
        }
        for mount in mounts.iter_mut().filter(|mount| mount.image.is_none()) {
            (mount.uid_mappings, mount.gid_mappings) = (id_mappings(assignment), id_mappings(assignment));
        }
        Ok((mounts, block_devices))
    }
}

/// CRI does not say whether a runtime can. containerd 2.1 would mount all of an image in place of its subPath.
fn check_image_mounts(runtime: &cri::VersionResponse, mounts: &[cri::Mount]) -> Result<()> {
    let has_sub_path = mounts.iter().any(|mount| !mount.image_sub_path.is_empty());
    let (what, needed) =
        if has_sub_path { ("a subPath of an image volume", [2, 2]) } else { ("an image volume", [2, 1]) };
    let version = runtime.runtime_version.trim_start_matches('v');
    let numbers: Vec<u32> = version.split('.').take(2).map_while(|number| number.parse().ok()).collect();
    let is_too_old = runtime.runtime_name == "containerd" && numbers.len() == 2 && numbers[..] < needed[..];
    ensure!(!is_too_old, "{what} needs containerd {}.{}, and this node has {version}", needed[0], needed[1]);
    Ok(())
}
