//! Finds what is wrong with a configuration, and what the agent would not honour.

use std::fmt;

use serde_json::Value;

use super::fields::{FIELDS, Kind, Support, is_blank};
use super::{Flags, Settings};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// Reads as a sentence: the field, then the message.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Finding {
    /// A dotted path, or a `--flag`.
    pub field: String,
    pub severity: Severity,
    pub message: String,
}

impl Finding {
    pub(super) fn error(field: impl Into<String>, message: impl Into<String>) -> Self {
        Self { field: field.into(), severity: Severity::Error, message: message.into() }
    }

    pub(super) fn not_honoured(field: impl Into<String>, severity: Severity) -> Self {
        let message = "is not honoured by nodectl's agent; the kubelet honours it (--node-agent=kubelet)".into();
        Self { field: field.into(), severity, message }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.field, self.message)
    }
}

impl std::error::Error for Finding {}

/// What is wrong whichever agent runs: a bad value is an error, an unknown field a warning.
pub fn check(configuration: &Value) -> Vec<Finding> {
    let mut findings = Vec::new();
    check_object("", configuration, &mut findings);
    if findings.iter().all(|finding| finding.severity == Severity::Warning) {
        findings.extend(Settings::parse(configuration).err());
    }
    findings
}

/// All that [`check`] finds, and each field and flag that the agent does not honour. A flag's name has no dashes.
pub fn review(configuration: &Value, flags: &[(String, String)]) -> Vec<Finding> {
    let mut findings = check(configuration);
    findings.extend(unenforceable(configuration));
    for &(name, _, support) in FIELDS {
        let value = name.split('.').fold(configuration, |value, key| &value[key]);
        if is_blank(value) || findings.iter().any(|finding| finding.field == name) {
            continue;
        }
        findings.push(match support {
            Support::Honoured | Support::Moot => continue,
            Support::Ignored(harmless) | Support::Guard(harmless) if harmless.contains(&&*value.to_string()) => {
                continue;
            }
            Support::Ignored(_) => Finding::not_honoured(name, Severity::Warning),
            Support::Guard(_) => Finding::not_honoured(name, Severity::Error),
        });
    }
    let (flags, of_flags) = Flags::parse(flags);
    findings.extend(of_flags);
    findings.extend(Settings::parse(configuration).into_iter().flat_map(|it| flags.apply_to(it).contradictions()));
    findings
}

/// The agent enforces the allocatable resources on the pods, and on nothing else.
fn unenforceable(configuration: &Value) -> Option<Finding> {
    const FIELD: &str = "enforceNodeAllocatable";
    let default = [Value::from("pods")];
    let levels = configuration[FIELD].as_array().map_or(&default[..], Vec::as_slice);
    let has = |wanted: &str| levels.iter().any(|level| level == wanted);
    let message = if let Some(other) = levels.iter().find(|level| *level != "pods" && *level != "none") {
        format!(
            "has {other}, and nodectl's agent enforces only pods or none; the kubelet knows more (--node-agent=kubelet)"
        )
    } else if has("pods") && has("none") {
        "cannot have both pods and none".into()
    } else if has("pods") && configuration["cgroupsPerQOS"] == false {
        "has pods, as it does by default, which cannot be enforced with cgroupsPerQOS: false".into()
    } else {
        return None;
    };
    Some(Finding::error(FIELD, message))
}

fn check_object(prefix: &str, object: &Value, findings: &mut Vec<Finding>) {
    let Some(object) = object.as_object() else {
        let name = prefix.strip_suffix('.').unwrap_or("KubeletConfiguration");
        return findings.push(Finding::error(name, format!("must be a map, not {object}")));
    };
    let siblings = || FIELDS.iter().filter_map(|(name, ..)| name.strip_prefix(prefix)?.split('.').next());
    for (key, value) in object.iter().filter(|(_, value)| !value.is_null()) {
        let path = format!("{prefix}{key}");
        if !siblings().any(|sibling| sibling == key) {
            let help = closest(key, siblings()).map(|known| format!("; did you mean {known}?")).unwrap_or_default();
            let message = format!("is not a field of KubeletConfiguration{help}");
            findings.push(Finding { field: path, severity: Severity::Warning, message });
        } else if let Some(kind) = kind_of(&path) {
            if let Some(expected) = kind.expectation(value) {
                findings.push(Finding::error(path, format!("must be {expected}, not {value}")));
            }
        } else {
            check_object(&format!("{path}."), value, findings);
        }
    }
}

fn kind_of(path: &str) -> Option<Kind> {
    FIELDS.iter().find(|(name, ..)| *name == path).map(|&(_, kind, _)| kind)
}

fn closest<'a>(unknown: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let distance = |name: &str| strsim::damerau_levenshtein(&unknown.to_lowercase(), &name.to_lowercase());
    known.min_by_key(|name| distance(name)).filter(|name| distance(name) <= unknown.len().div_ceil(4))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Severity::{Error, Warning};
    use super::*;

    #[test]
    fn values_that_ask_for_nothing_new_give_no_finding() {
        let configuration = json!({
            "authentication": {"anonymous": {"enabled": false}, "webhook": {"cacheTTL": "0s", "enabled": true}},
            "containerRuntimeEndpoint": "", "crashLoopBackOff": {}, "imageMaximumGCAge": "0s", "memorySwap": {},
            "logging": {"flushFrequency": 0, "options": {"json": {"infoBufferSize": "0"}}, "verbosity": 0},
            "evictionHard": {"nodefs.available": "0%"}, "cpuManagerPolicy": "none", "serverTLSBootstrap": false,
        });
        assert_eq!(review(&configuration, &[]), []);
    }

    #[test]
    fn each_fault_is_named_once() {
        let cases = [
            (json!({"cgroupDriver": "sytemd"}), "cgroupDriver", Error, "systemd or cgroupfs"),
            (json!({"maxPod": 50}), "maxPod", Warning, "did you mean maxPods?"),
            (json!({"port": 70000}), "port", Error, "65535"),
            (
                json!({"authentication": {"webhook": {"enable": true}}}),
                "authentication.webhook.enable",
                Warning,
                "enabled?",
            ),
            (json!({"authorization": "Webhook"}), "authorization", Error, "a map"),
            (json!({"clusterDNS": ["dns"]}), "clusterDNS[0]", Error, "address"),
            (json!({"imageMinimumGCAge": "2d"}), "imageMinimumGCAge", Error, "duration"),
            (json!({"tlsCertFile": "/a"}), "tlsCertFile", Error, "tlsPrivateKeyFile"),
            (json!({"enforceNodeAllocatable": ["pods", "kube-reserved"]}), "enforceNodeAllocatable", Error, "kube-res"),
            (json!({"enforceNodeAllocatable": ["pods", "none"]}), "enforceNodeAllocatable", Error, "both"),
            (json!({"enforceNodeAllocatable": [], "cgroupsPerQOS": false}), "cgroupsPerQOS", Warning, "not honoured"),
            (json!({"podsPerCore": 10}), "podsPerCore", Warning, "--node-agent=kubelet"),
            (json!({"tlsCipherSuites": ["TLS_AES_128_GCM_SHA256"]}), "tlsCipherSuites", Error, "--node-agent=kubelet"),
        ];
        for (configuration, field, severity, words) in cases {
            let findings = review(&configuration, &[]);
            let [finding] = findings.as_slice() else { panic!("{configuration}: {findings:?}") };
            assert_eq!((finding.field.as_str(), finding.severity), (field, severity));
            assert!(finding.message.contains(words), "{finding}");
        }
    }

    #[test]
    fn what_only_the_agent_lacks_passes_the_check() {
        assert_eq!(check(&json!({"cpuManagerPolicy": "static", "enforceNodeAllocatable": ["kube-reserved"]})), []);
    }
}
