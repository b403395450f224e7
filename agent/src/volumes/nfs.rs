//! An NFS export, in a pod's spec or behind a PersistentVolume. The host's own `mount.nfs` mounts it.

use std::net::Ipv6Addr;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use k8s_openapi::api::core::v1::NFSVolumeSource;
use nodectl_host::{mounts, programs};

use super::{Place, own_path};
use crate::pod::Pod;

fn mount_point(pod: &Pod, name: &str) -> PathBuf {
    own_path(pod, "nfs", name)
}

/// Its files' labels are the server's business.
pub(super) fn place(pod: &Pod, name: &str, is_read_only: bool) -> Result<Place> {
    Ok(Place { has_label: true, ..Place::of_mount(name, mount_point(pod, name), is_read_only)? })
}

pub async fn mount(pod: &Pod, name: &str, source: &NFSVolumeSource, options: &[String]) -> Result<()> {
    let target = mount_point(pod, name);
    if mounts::is_mount_point(&target).unwrap_or(false) {
        return Ok(());
    }
    ensure!(
        programs::find("mount.nfs").is_some(),
        "mount.nfs is not installed on the node: install the package nfs-common or nfs-utils"
    );
    mounts::mount_by_program("nfs", &export(source)?, &target, options, source.read_only == Some(true)).await
}

/// As `mount` takes it. The helper would read a leading dash as an option, and the kernel a comma as the next one.
fn export(NFSVolumeSource { server, path, .. }: &NFSVolumeSource) -> Result<String> {
    let is_plain = server.chars().all(|c| c.is_ascii_alphanumeric() || "-._:[]%".contains(c));
    ensure!(is_plain && !server.starts_with('-'), "{server:?} is neither a host name nor an address");
    Ok(if server.parse::<Ipv6Addr>().is_ok() { format!("[{server}]:{path}") } else { format!("{server}:{path}") })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_server_is_a_name_or_an_address_and_never_an_option() {
        for (server, expected) in
            [("nas.test", Some("nas.test:/a b")), ("fd00::1", Some("[fd00::1]:/a b")), ("-osuid", None), ("a,ro", None)]
        {
            let source = NFSVolumeSource { server: server.into(), path: "/a b".into(), read_only: None };
            assert_eq!(export(&source).ok().as_deref(), expected);
        }
    }
}
