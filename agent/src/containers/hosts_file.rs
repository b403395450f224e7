//! A pod's /etc/hosts.

use std::fs;
use std::net::IpAddr;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use anyhow::{Context, Result};
use nodectl_cluster::kubelet::Settings;

use crate::pod::{Pod, hostname};

const LOCAL_NAMES: &str = "127.0.0.1\tlocalhost\n::1\tlocalhost ip6-localhost ip6-loopback\nfe00::0\tip6-localnet\n\
                           fe00::0\tip6-mcastprefix\nfe00::1\tip6-allnodes\nfe00::2\tip6-allrouters\n";

/// Writes the file that the pod's containers share as /etc/hosts.
pub fn write_hosts_file(pod: &Pod, settings: &Settings, addresses: &[IpAddr]) -> Result<PathBuf> {
    let mut text = if pod.on_host_network() {
        let host = fs::read_to_string("/etc/hosts").context("cannot read /etc/hosts")?;
        format!("# Kubernetes-managed hosts file (host network).\n{host}")
    } else {
        own_entries(pod, settings, addresses)
    };
    if let Some(aliases) = pod.spec.host_aliases.as_ref().filter(|aliases| !aliases.is_empty()) {
        text.push_str("\n# Entries added by HostAliases.\n");
        let names =
            |alias: &k8s_openapi::api::core::v1::HostAlias| alias.hostnames.clone().unwrap_or_default().join("\t");
        text.extend(aliases.iter().map(|alias| format!("{}\t{}\n", alias.ip, names(alias))));
    }
    let path = pod.directory().join("etc-hosts");
    // It is written in place because running containers have this very file mounted, and so only if it must be.
    if fs::read_to_string(&path).ok().as_ref() != Some(&text) {
        let written =
            fs::write(&path, text).and_then(|()| fs::set_permissions(&path, PermissionsExt::from_mode(0o644)));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(path)
}

fn own_entries(pod: &Pod, settings: &Settings, addresses: &[IpAddr]) -> String {
    let names = match hostname::names(pod, settings) {
        (short, Some(full)) => format!("{full}\t{short}"),
        (short, None) => short,
    };
    let own: String = addresses.iter().map(|address| format!("{address}\t{names}\n")).collect();
    format!("# Kubernetes-managed hosts file.\n{LOCAL_NAMES}{own}")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_subdomain_puts_the_full_name_first() {
        let settings = Settings::parse(&json!({"clusterDomain": "c"})).unwrap();
        let pod = Pod::example(json!({"hostname": "h", "subdomain": "s"}));
        assert!(own_entries(&pod, &settings, &[[10, 0, 0, 2].into()]).ends_with("10.0.0.2\th.s.space.svc.c\th\n"));
    }
}
