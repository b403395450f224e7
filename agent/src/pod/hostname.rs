//! What a pod calls itself.

use anyhow::{Result, ensure};
use nodectl_cluster::kubelet::Settings;

use super::Pod;

const LONGEST_LABEL: usize = 63;
const LONGEST_HOSTNAME: usize = 64;

/// The short name, and the full one if the pod has a subdomain.
pub fn names(pod: &Pod, settings: &Settings) -> (String, Option<String>) {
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_subdomain_gives_a_full_name() {
        let settings = Settings::parse(&json!({"clusterDomain": "c"})).unwrap();
        let pod = Pod::example(json!({"hostname": "h", "subdomain": "s", "setHostnameAsFQDN": true}));
        assert_eq!(kernel_hostname(&pod, &settings).unwrap(), "h.s.space.svc.c");
    }

    #[test]
    fn a_long_name_is_cut_to_a_label() {
        let pod = Pod { name: format!("{}-tail", "a".repeat(62)), ..Pod::example(json!({})) };
        assert_eq!(kernel_hostname(&pod, &Settings::parse(&json!({})).unwrap()).unwrap(), "a".repeat(62));
    }
}
