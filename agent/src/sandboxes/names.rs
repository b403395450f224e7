//! What a pod calls itself: its host name and its /etc/hosts.

use std::fs;
use std::net::IpAddr;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use nodectl_cluster::kubelet::Settings;

use crate::pods::Pod;

const LONGEST_LABEL: usize = 63;
const LONGEST_HOSTNAME: usize = 64;
const LOCAL_NAMES: &str = "127.0.0.1\tlocalhost\n::1\tlocalhost ip6-localhost ip6-loopback\nfe00::0\tip6-localnet\n\
                           fe00::0\tip6-mcastprefix\nfe00::1\tip6-allnodes\nfe00::2\tip6-allrouters\n";

/// The short name, and the full one if the pod has a subdomain.
fn names(pod: &Pod, settings: &Settings) -> (String, Option<String>) {
    let given = |field: &Option<String>| field.clone().filter(|text| !text.is_empty());
    if let Some(name) = given(&pod.spec.hostname_override) {
        return (name, None);
    }
    let name = given(&pod.spec.hostname).unwrap_or_else(|| pod.name.clone());
    let short = name.get(..LONGEST_LABEL).unwrap_or(&name).trim_end_matches(['-', '.']);
    let domain = settings.cluster_domain.as_deref().unwrap_or_default();
    (
        short.into(),
        given(&pod.spec.subdomain).map(|subdomain| format!("{short}.{subdomain}.{}.svc.{domain}", pod.namespace)),
    )
}

pub fn kernel_hostname(pod: &Pod, settings: &Settings) -> Result<String> {
    let (short, full) = names(pod, settings);
    let name = full.filter(|_| pod.spec.set_hostname_as_fqdn == Some(true)).unwrap_or(short);
    ensure!(name.len() <= LONGEST_HOSTNAME, "FQDN {name} is too long ({LONGEST_HOSTNAME} characters is the max)");
    Ok(name)
}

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
    let names = match names(pod, settings) {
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
    fn a_subdomain_gives_a_full_name() {
        let settings = Settings::parse(&json!({"clusterDomain": "c"})).unwrap();
        let pod = Pod::example(json!({"hostname": "h", "subdomain": "s", "setHostnameAsFQDN": true}));
        assert_eq!(kernel_hostname(&pod, &settings).unwrap(), "h.s.space.svc.c");
        assert!(own_entries(&pod, &settings, &[[10, 0, 0, 2].into()]).ends_with("10.0.0.2\th.s.space.svc.c\th\n"));
    }

    #[test]
    fn a_long_name_is_cut_to_a_label() {
        let pod = Pod { name: format!("{}-tail", "a".repeat(62)), ..Pod::example(json!({})) };
        assert_eq!(kernel_hostname(&pod, &Settings::parse(&json!({})).unwrap()).unwrap(), "a".repeat(62));
    }
}
