//! The downward API: a pod's own fields and resources as text, for variables and for files.

use std::collections::BTreeMap;
use std::net::IpAddr;

use anyhow::{Context, Result, bail};
use k8s_openapi::api::core::v1::ResourceFieldSelector;
use nodectl_cluster::quantity::Quantity;

use super::{Pod, resources};

pub struct Downward<'a> {
    pub pod: &'a Pod,
    pub pod_addresses: &'a [IpAddr],
    pub node_addresses: &'a [IpAddr],
    pub allocatable: &'a BTreeMap<String, Quantity>,
}

impl Downward<'_> {
    pub fn field(&self, path: &str) -> Result<String> {
        let Pod { metadata, spec, .. } = self.pod;
        let addresses =
            |all: &[IpAddr], most| all.iter().take(most).map(IpAddr::to_string).collect::<Vec<_>>().join(",");
        let lines = |map: &Option<BTreeMap<String, String>>| {
            map.iter().flatten().map(|(key, value)| format!("{key}={}", quoted(value))).collect::<Vec<_>>().join("\n")
        };
        let entry = |map: &Option<BTreeMap<String, String>>, key| map.as_ref().and_then(|map| map.get(key).cloned());
        let annotations = || Some(self.pod.annotations_on_node());
        let subscripted = path.strip_suffix("']").and_then(|path| path.split_once("['"));
        Ok(match (path, subscripted) {
            (_, Some(("metadata.labels", key))) => entry(&metadata.labels, key).unwrap_or_default(),
            (_, Some(("metadata.annotations", key))) => entry(&annotations(), key).unwrap_or_default(),
            ("metadata.labels", _) => lines(&metadata.labels),
            ("metadata.annotations", _) => lines(&annotations()),
            ("metadata.name", _) => self.pod.name.clone(),
            ("metadata.namespace", _) => self.pod.namespace.clone(),
            ("metadata.uid", _) => self.pod.uid.clone(),
            ("spec.nodeName", _) => spec.node_name.clone().unwrap_or_default(),
            ("spec.serviceAccountName", _) => spec.service_account_name.clone().unwrap_or_default(),
            ("status.hostIP", _) => addresses(self.node_addresses, 1),
            ("status.hostIPs", _) => addresses(self.node_addresses, usize::MAX),
            ("status.podIP", _) => addresses(self.pod_addresses, 1),
            ("status.podIPs", _) => addresses(self.pod_addresses, usize::MAX),
            _ => bail!("unsupported fieldPath: {path}"),
        })
    }

    /// A container with no limit is limited by its pod, or else by the node. `asker` is the container meant where the selector names none.
    pub fn resource(&self, selector: &ResourceFieldSelector, asker: &str) -> Result<String> {
        let name = selector.container_name.as_deref().filter(|name| !name.is_empty()).unwrap_or(asker);
        let container = self.pod.container(name).with_context(|| format!("container {name:?} not found"))?;
        let amount = match selector.resource.split_once('.') {
            Some(("requests", resource)) => resources::request(container, resource),
            Some(("limits", resource)) => {
                let of_node = self.allocatable.get(resource).copied();
                resources::limit(container, resource).or(resources::pod_limit(self.pod, resource)).or(of_node)
            }
            _ => bail!("unsupported container resource: {}", selector.resource),
        };
        let (amount, divisor) =
            (amount.unwrap_or_default(), selector.divisor.as_ref().map(Quantity::try_from).transpose()?);
        Ok(divisor
            .and_then(|divisor| amount.div_ceil(divisor))
            .map_or(amount.units().to_string(), |times| times.to_string()))
    }
}

/// As Go's `%q` writes it, which is what readers of these files parse.
fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' | '\n' | '\r' | '\t' => c.escape_default().to_string(),
        _ if c.is_ascii_control() => format!("\\x{:02x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn fields_and_resources_read_as_the_kubelets() {
        let pod = Pod::example(json!({"containers": [{"name": "c", "resources": {"requests": {"cpu": "250m"}}}]}));
        let addresses = ["10.0.0.2".parse().unwrap(), "fd00::2".parse().unwrap()];
        let allocatable = [("memory".into(), Quantity::from_units(3 << 20))].into();
        let downward =
            Downward { pod: &pod, pod_addresses: &addresses, node_addresses: &[], allocatable: &allocatable };
        let fields = [
            ("metadata.labels", r#"app="a\"b""#),
            ("metadata.labels['app']", "a\"b"),
            ("metadata.annotations['absent']", ""),
            ("status.podIP", "10.0.0.2"),
            ("status.podIPs", "10.0.0.2,fd00::2"),
        ];
        for (path, expected) in fields {
            assert_eq!(downward.field(path).unwrap(), expected);
        }
        assert!(downward.field("spec.hostname").is_err());
        for (resource, divisor, expected) in
            [("requests.cpu", "0", "1"), ("requests.cpu", "1m", "250"), ("limits.memory", "2Mi", "2")]
        {
            let selector = serde_json::from_value(json!({"resource": resource, "divisor": divisor})).unwrap();
            assert_eq!(downward.resource(&selector, "c").unwrap(), expected);
        }
    }
}
