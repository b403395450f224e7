//! The kubelet flags that the agent honours.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::path::PathBuf;

use k8s_openapi::api::core::v1::Taint;

use super::field_flags::FieldFlags;
use super::{Finding, ImageRetention, Settings, Severity};
use crate::bundle::Reference;
use crate::names::{NodeName, is_label_key, is_label_value};
use crate::node_setup::TAINT_EFFECTS;

/// A flag that begins like one of these guards access, so to ignore it is an error.
const GUARDS: [&str; 7] =
    ["anonymous-auth", "authentication-", "authorization-", "client-ca-file", "tls-", "seccomp-", "rotate-server-"];
/// So is one that would leave a door open which the operator shut.
const DOORS: [&str; 3] = ["address", "enable-server", "enable-debugging-handlers"];

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Flags {
    pub hostname_override: Option<NodeName>,
    pub node_ips: Vec<IpAddr>,
    pub node_labels: BTreeMap<String, String>,
    /// `--cloud-provider=external`
    pub has_external_cloud: bool,
    taints: Option<Vec<Taint>>,
    provider_id: Option<String>,
    max_pods: Option<u32>,
    resolv_conf: Option<PathBuf>,
    runtime_endpoint: Option<String>,
    sandbox_image: Option<String>,
    fields: FieldFlags,
}

impl Flags {
    /// The flags that could be used, and a finding for each other one.
    pub fn parse(flags: &[(String, String)]) -> (Self, Vec<Finding>) {
        let mut parsed = Self::default();
        let findings = flags.iter().filter_map(|(name, value)| parsed.set(name, value).err()).collect();
        (parsed, findings)
    }

    /// A flag wins over the field of the same meaning.
    pub fn apply_to(&self, settings: Settings) -> Settings {
        let settings = self.fields.apply_to(settings);
        let resolv_conf = self.resolv_conf.clone().or(settings.resolv_conf);
        Settings {
            register_with_taints: self.taints.clone().unwrap_or(settings.register_with_taints),
            provider_id: self.provider_id.clone().or(settings.provider_id),
            max_pods: self.max_pods.unwrap_or(settings.max_pods),
            resolv_conf: resolv_conf.filter(|path| !path.as_os_str().is_empty()),
            runtime_endpoint: self.runtime_endpoint.clone().unwrap_or(settings.runtime_endpoint),
            images: ImageRetention { sandbox_image: self.sandbox_image.clone(), ..settings.images },
            ..settings
        }
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), Finding> {
        if let Some(outcome) = self.fields.set(name, value) {
            return outcome;
        }
        let flag = format!("--{name}");
        let bad = |expected: &str| Finding::error(&flag, format!("must be {expected}, not {value:?}"));
        let items = value.split(',').map(str::trim).filter(|item| !item.is_empty());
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
            "register-with-taints" => {
                let taints = items.map(taint).collect::<Option<_>>();
                self.taints = Some(taints.ok_or_else(|| bad("a list of KEY[=VALUE]:EFFECT"))?);
            }
            "cloud-provider" if !matches!(value, "" | "external") => return Err(bad("external, or empty")),
            "cloud-provider" => self.has_external_cloud = !value.is_empty(),
            "provider-id" => self.provider_id = Some(value.into()),
            "max-pods" => self.max_pods = Some(value.parse().map_err(|_| bad("a whole number"))?),
            "resolv-conf" => self.resolv_conf = Some(value.into()),
            "container-runtime-endpoint" => self.runtime_endpoint = Some(value.into()),
            "pod-infra-container-image" if value.is_empty() => self.sandbox_image = None,
            "pod-infra-container-image" => {
                value.parse::<Reference>().map_err(|_| bad("the name of an image"))?;
                self.sandbox_image = Some(value.into());
            }
            _ if DOORS.contains(&name) || GUARDS.iter().any(|guard| name.starts_with(guard)) => {
                let message = "is not honoured by nodectl's agent as a flag: set it in the KubeletConfiguration, \
                               or use --node-agent=kubelet";
                return Err(Finding::error(flag, message));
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

fn taint(text: &str) -> Option<Taint> {
    let (pair, effect) = text.rsplit_once(':')?;
    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    (is_label_key(key) && is_label_value(value) && TAINT_EFFECTS.contains(&effect)).then(|| Taint {
        key: key.into(),
        value: (!value.is_empty()).then(|| value.into()),
        effect: effect.into(),
        time_added: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(name: &str, value: &str) -> (Flags, Vec<Finding>) {
        Flags::parse(&[(name.into(), value.into())])
    }

    #[test]
    fn taints_may_lack_a_value() {
        let taints = parse("register-with-taints", "a/b=c:NoSchedule,d:NoExecute").0.taints.unwrap();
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
            ("tls-min-version", "VersionTLS13", Some(Severity::Error)),
            ("pods-per-core", "10", Some(Severity::Warning)),
        ];
        for (name, value, severity) in cases {
            assert_eq!(parse(name, value).1.first().map(|finding| finding.severity), severity, "{name}={value}");
        }
    }
}
