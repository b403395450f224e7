//! Finds what is wrong with a configuration, and what the agent would not honour.

use std::fmt;

use serde_json::Value;

use super::field_flags::flag_for;
use super::fields::{FIELDS, SECRET, Support, is_blank, kind_of};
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
    let (flags, of_flags) = Flags::parse(flags);
    let whole = flags.overlay(configuration);
    for &(name, _, support) in FIELDS {
        let value = name.split('.').fold(&whole, |value, key| &value[key]);
        if let Support::Ignored(harmless) = support
            && !is_blank(value)
            && !harmless.contains(&&*value.to_string())
            && !findings.iter().any(|finding| finding.field == name)
        {
            let given_as = flag_for(name).filter(|_| flags.gives(name)).unwrap_or(name.into());
            findings.push(Finding::not_honoured(given_as, Severity::Warning));
        }
    }
    match flags.settings(configuration) {
        Ok(settings) => findings.extend(settings.contradictions()),
        Err(finding) if findings.iter().all(|it| it.severity == Severity::Warning) => findings.push(finding),
        Err(_) => {}
    }
    findings.extend(of_flags);
    findings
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
                let shown = if path == SECRET { "***".into() } else { value.to_string() };
                findings.push(Finding::error(path, format!("must be {expected}, not {shown}")));
            }
        } else {
            check_object(&format!("{path}."), value, findings);
        }
    }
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
            (json!({"enforceNodeAllocatable": ["pods", "kube-reserved"]}), "kubeReservedCgroup", Error, "must be set"),
            (json!({"enforceNodeAllocatable": ["all"]}), "enforceNodeAllocatable[0]", Error, "system-reserved"),
            (json!({"enforceNodeAllocatable": ["pods", "none"]}), "enforceNodeAllocatable", Error, "both"),
            (json!({"cgroupsPerQOS": false}), "enforceNodeAllocatable", Error, "cgroupsPerQOS"),
            (json!({"tracing": {"endpoint": "a:1"}}), "tracing", Warning, "--node-agent=kubelet"),
            (json!({"tlsCipherSuites": ["TLS_AES"]}), "tlsCipherSuites", Error, "not a cipher suite"),
            (json!({"tlsCurvePreferences": [25]}), "tlsCurvePreferences", Error, "must have one of"),
            (json!({"logging": {"format": "xml"}}), "logging.format", Error, "json"),
            (json!({"staticPodURL": "ftp://a"}), "staticPodURL", Error, "http"),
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
