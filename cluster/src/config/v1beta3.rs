//! Turns documents of `kubeadm.k8s.io/v1beta3` into those of v1beta4.

use super::Kind;
use super::reader::Problem;
use super::tree::{Content, Node};
use crate::fault::Fault;

pub const API_VERSION: &str = "kubeadm.k8s.io/v1beta3";

/// Maps in v1beta3, and lists of name and value in v1beta4.
pub const ARGUMENTS: [&str; 5] = [
    "nodeRegistration.kubeletExtraArgs",
    "apiServer.extraArgs",
    "controllerManager.extraArgs",
    "scheduler.extraArgs",
    "etcd.local.extraArgs",
];

const ONLY_IN_V1BETA4: [&str; 12] = [
    "dryRun",
    "timeouts",
    "nodeRegistration.imagePullSerial",
    "apiServer.extraEnvs",
    "controllerManager.extraEnvs",
    "scheduler.extraEnvs",
    "etcd.local.extraEnvs",
    "dns.disabled",
    "proxy",
    "encryptionAlgorithm",
    "certificateValidityPeriod",
    "caCertificateValidityPeriod",
];

pub fn has(kind: Kind) -> bool {
    matches!(kind, Kind::Init | Kind::Cluster | Kind::Join)
}

/// The one timeout that a document of this kind has in v1beta3. v1beta4 has it under `timeouts`.
pub fn timeout_field(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Cluster => Some("apiServer.timeoutForControlPlane"),
        Kind::Join => Some("discovery.timeout"),
        _ => None,
    }
}

pub fn convert(document: &mut Node) -> Vec<Problem> {
    let mut problems = Vec::new();
    for field in ONLY_IN_V1BETA4.into_iter().filter(|field| document.get_mut(field).is_some()) {
        let help = "convert the file with `nodectl config migrate`, and add the field then";
        problems.push((field.into(), Fault::new(format!("{field} is a field of v1beta4, not of v1beta3")).help(help)));
    }
    for field in ARGUMENTS {
        let Some(arguments) = document.get_mut(field) else { continue };
        match &mut arguments.content {
            Content::Map(entries) => arguments.content = Content::List(entries.drain(..).map(argument).collect()),
            Content::List(_) => {
                let fault = Fault::new(format!("{field}: v1beta3 takes a map of flags, not a list"));
                problems.push((field.into(), fault.help("write `flag: value` lines, or use v1beta4")));
            }
            _ => {}
        }
    }
    problems
}

fn argument((name, value): (String, Node)) -> Node {
    let position = value.position;
    let name = Node { position, ..serde_json::Value::from(name).into() };
    Node { content: Content::Map(vec![("name".into(), name), ("value".into(), value)]), position }
}
