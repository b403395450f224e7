//! The kubelet flags that the agent honours.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::path::PathBuf;

use serde_json::Value;

use super::field_flags::FieldFlags;
use super::flag_values::items;
use super::{Finding, ImageRetention, Settings, Severity};
use crate::bundle::Reference;
use crate::names::{NodeName, is_label_key, is_label_value};
use crate::paths;

/// A flag that begins like one of these guards access, so a misspelt one is an error.
const GUARDS: [&str; 7] =
    ["anonymous-", "authentication-", "authorization-", "client-ca-", "tls-", "seccomp-", "rotate-server-"];
/// These have nothing to act on, and `docs/agent-configuration.md` says why. One that ends in a dash begins several.
const MOOT: [&str; 15] = [
    "application-metrics-count-limit",
    "boot-id-file",
    "container-hints",
    "containerd",
    "containerd-namespace",
    "enable-load-reader",
    "event-storage-",
    "experimental-mounter-path",
    "global-housekeeping-interval",
    "housekeeping-interval",
    "log-cadvisor-usage",
    "log-flush-frequency",
    "machine-id-file",
    "storage-driver-",
    "vmodule",
];
/// `nodectl agent` has these itself, with the same defaults.
const OF_THE_COMMAND: [(&str, &str); 3] = [
    ("config", paths::KUBELET_CONFIG),
    ("kubeconfig", paths::KUBELET_KUBECONFIG),
    ("bootstrap-kubeconfig", paths::BOOTSTRAP_KUBECONFIG),
];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Flags {
    pub hostname_override: Option<NodeName>,
    pub node_ips: Vec<IpAddr>,
    pub node_labels: BTreeMap<String, String>,
    /// `--cloud-provider=external`
    pub has_external_cloud: bool,
    pub root_dir: Option<PathBuf>,
    pub cert_dir: Option<PathBuf>,
    /// That of the drop-ins.
    pub config_dir: Option<PathBuf>,
    pub credential_provider_config: Option<PathBuf>,
    pub credential_provider_bin_dir: Option<PathBuf>,
    /// Only measured, as the system container `runtime`.
    pub runtime_cgroup: Option<PathBuf>,
    sandbox_image: Option<String>,
    fields: FieldFlags,
}

impl Flags {
    /// The flags that could be used, and a finding for each other one.
    pub fn parse(flags: &[(String, String)]) -> (Self, Vec<Finding>) {
        let mut parsed = Self::default();
        let set = |(name, value): &(String, String)| parsed.set(&name.replace('_', "-"), value).err();
        let findings = flags.iter().filter_map(set).collect();
        (parsed, findings)
    }

    /// The KubeletConfiguration that says what `document` and these flags say together. A flag wins over its field.
    pub fn overlay(&self, document: &Value) -> Value {
        let mut document = document.clone();
        self.fields.write_into(&mut document);
        document
    }

    pub fn settings(&self, document: &Value) -> Result<Settings, Finding> {
        let settings = Settings::parse(&self.overlay(document))?;
        Ok(Settings {
            // In the file, zero means the default.
            max_pods: if self.fields.get("maxPods").is_some_and(|it| *it == 0) { 0 } else { settings.max_pods },
            images: ImageRetention { sandbox_image: self.sandbox_image.clone(), ..settings.images },
            cert_dir: self.cert_dir.clone().unwrap_or(settings.cert_dir),
            runtime_cgroup: self.runtime_cgroup.clone(),
            ..settings
        })
    }

    /// As [`Self::settings`], from the document that `settings` were made of.
    pub fn apply_to(&self, settings: Settings) -> Settings {
        self.settings(&settings.document.0).unwrap_or(settings)
    }

    pub(super) fn gives(&self, field: &str) -> bool {
        self.fields.get(field).is_some()
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), Finding> {
        if let Some(outcome) = self.fields.set(name, value) {
            return outcome;
        }
        let flag = format!("--{name}");
        let bad = |expected: &str| Finding::error(&flag, format!("must be {expected}, not {value:?}"));
        let path = || match value {
            "" => Ok(None),
            _ if value.starts_with('/') && !value.split('/').any(|part| part == "..") => Ok(Some(PathBuf::from(value))),
            _ => Err(bad("an absolute path")),
        };
        let items = items(value);
        match name {
            "hostname-override" => self.hostname_override = Some(value.parse().map_err(|_| bad("a DNS name"))?),
            "node-ip" => {
                let addresses = items.map(str::parse).collect::<Result<Vec<IpAddr>, _>>().ok();
                let usable = |addresses: &Vec<IpAddr>| match addresses.as_slice() {
                    [first, second] => first.is_ipv4() != second.is_ipv4(),
                    others => others.len() < 2,
                };
                self.node_ips = addresses.filter(usable).ok_or_else(|| bad("an IP address, or one of each family"))?;
            }
            "node-labels" => {
                for item in items {
                    let label = item.split_once('=').filter(|(key, value)| is_label_key(key) && is_label_value(value));
                    let (key, value) = label.ok_or_else(|| bad("a list of KEY=VALUE, each a valid label"))?;
                    if !is_own_label(key) {
                        let message =
                            format!("cannot set {key}, which no node may give itself: use `kubectl label node`");
                        return Err(Finding::error(flag, message));
                    }
                    self.node_labels.insert(key.into(), value.into());
                }
            }
            "cloud-provider" if !matches!(value, "" | "external") => return Err(bad("external, or empty")),
            "cloud-provider" => self.has_external_cloud = !value.is_empty(),
            "root-dir" if !value.is_empty() && value.trim_matches('/').is_empty() => return Err(bad("below /")),
            "root-dir" => self.root_dir = path()?,
            "cert-dir" => self.cert_dir = path()?,
            "config-dir" => self.config_dir = path()?,
            "image-credential-provider-config" => self.credential_provider_config = path()?,
            "image-credential-provider-bin-dir" => self.credential_provider_bin_dir = path()?,
            "runtime-cgroups" => self.runtime_cgroup = path()?,
            "pod-infra-container-image" if value.is_empty() => self.sandbox_image = None,
            "pod-infra-container-image" => {
                value.parse::<Reference>().map_err(|_| bad("the name of an image"))?;
                self.sandbox_image = Some(value.into());
            }
            _ if MOOT.iter().any(|&moot| name == moot || moot.ends_with('-') && name.starts_with(moot)) => {}
            _ if OF_THE_COMMAND.contains(&(name, value)) => {}
            _ if OF_THE_COMMAND.iter().any(|(own, _)| name == *own) => {
                let message = "counts only on the command line of `nodectl agent`: `systemctl edit nodectl-agent`";
                return Err(Finding { field: flag, severity: Severity::Warning, message: message.into() });
            }
            _ if GUARDS.iter().any(|guard| name.starts_with(guard)) => {
                return Err(Finding::error(flag, "is not a flag of the kubelet"));
            }
            _ => return Err(Finding::not_honoured(flag, Severity::Warning)),
        }
        Ok(())
    }
}

/// The API server refuses to register a node that claims any other label of Kubernetes' own.
fn is_own_label(key: &str) -> bool {
    let (domain, name) = key.split_once('/').unwrap_or(("", key));
    let is_under =
        |parent: &str| domain.strip_suffix(parent).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    match domain {
        "kubernetes.io" => ["hostname", "os", "arch"].contains(&name),
        "beta.kubernetes.io" => ["instance-type", "os", "arch"].contains(&name),
        "topology.kubernetes.io" | "failure-domain.beta.kubernetes.io" => ["zone", "region"].contains(&name),
        _ if is_under("kubelet.kubernetes.io") || is_under("node.kubernetes.io") => true,
        _ => !is_under("kubernetes.io") && !is_under("k8s.io"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(name: &str, value: &str) -> (Flags, Vec<Finding>) {
        Flags::parse(&[(name.into(), value.into())])
    }

    #[test]
    fn taints_may_lack_a_value() {
        let flags = parse("register-with-taints", "a/b=c:NoSchedule,d:NoExecute").0;
        let taints = flags.settings(&Value::Null).unwrap().register_with_taints;
        let parts: Vec<_> = taints.iter().map(|taint| (&*taint.key, taint.value.as_deref(), &*taint.effect)).collect();
        assert_eq!(parts, [("a/b", Some("c"), "NoSchedule"), ("d", None, "NoExecute")]);
    }

    #[test]
    fn bad_values_and_ignored_guards_are_errors() {
        let cases = [
            ("node-ip", "10.0.0.1,fd00::1", None),
            ("node-ip", "10.0.0.1,10.0.0.2", Some(Severity::Error)),
            ("register-with-taints", "a:Sometimes", Some(Severity::Error)),
            ("register-with-taints", "a=b/c:NoSchedule", Some(Severity::Error)),
            ("cloud-provider", "external", None),
            ("cloud-provider", "aws", Some(Severity::Error)),
            ("node-labels", "a=b,notk8s.io/c=,topology.kubernetes.io/zone=z,x.node.kubernetes.io/y=z", None),
            ("node-labels", "node-role.kubernetes.io/worker=", Some(Severity::Error)),
            ("node-labels", "rack=a/1", Some(Severity::Error)),
            ("tls-minimum-version", "VersionTLS13", Some(Severity::Error)),
            ("lock-file", "/run/lock", Some(Severity::Warning)),
            ("storage-driver-db", "a", None),
            ("kubeconfig", paths::KUBELET_KUBECONFIG, None),
            ("kubeconfig", "/other", Some(Severity::Warning)),
            ("root-dir", "//", Some(Severity::Error)),
        ];
        for (name, value, severity) in cases {
            assert_eq!(parse(name, value).1.first().map(|finding| finding.severity), severity, "{name}={value}");
        }
    }
}
