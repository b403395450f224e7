//! Whether a node may have the serving certificate that it asks for.
//!
//! A node writes its own addresses, so they alone prove nothing. It must also not claim what is another's: with the
//! cluster's signature on the API server's name, it could pose as that.

use std::collections::BTreeSet;

use ipnet::IpNet;
use k8s_openapi::api::certificates::v1::CertificateSigningRequestSpec;
use k8s_openapi::api::core::v1::Node;

use super::{Profile, Subject, requested};
use crate::access::NODES;
use crate::names::{Host, is_dns_name};
use crate::node_setup::CONTROL_PLANE_ROLE;

pub const KUBELET_SERVING: &str = "kubernetes.io/kubelet-serving";
const PEM_START: &str = "-----BEGIN CERTIFICATE REQUEST-----";
const LARGEST_REQUEST: usize = 16 << 10;
const USAGES: [&str; 3] = ["digital signature", "key encipherment", "server auth"];

/// What a Node says of itself.
pub struct Claims {
    name: String,
    hosts: BTreeSet<Host>,
    pod_ranges: Vec<IpNet>,
    /// By a label that no node can give itself.
    is_control_plane: bool,
}

impl Claims {
    pub fn of(node: &Node) -> Self {
        let addresses = node.status.iter().flat_map(|status| status.addresses.iter().flatten());
        let pod_ranges = node.spec.iter().flat_map(|spec| spec.pod_cidrs.iter().flatten());
        Self {
            name: node.metadata.name.clone().unwrap_or_default(),
            hosts: addresses.filter_map(|it| it.address.parse().ok()).map(|host| canonical(&host)).collect(),
            pod_ranges: pod_ranges.filter_map(|range| range.parse().ok()).collect(),
            is_control_plane: node.metadata.labels.as_ref().is_some_and(|it| it.contains_key(CONTROL_PLANE_ROLE)),
        }
    }
}

/// The names and addresses that are taken.
pub struct Approver {
    pub nodes: Vec<Claims>,
    /// That of the API server's certificate.
    pub api_server: Profile,
    pub service_ranges: Vec<IpNet>,
}

impl Approver {
    /// The error says why not.
    pub fn check(&self, request: &CertificateSigningRequestSpec) -> Result<(), String> {
        let user = request.username.as_deref().unwrap_or_default();
        let is_in_group = request.groups.iter().flatten().any(|group| group == NODES);
        let name =
            user.strip_prefix("system:node:").filter(|_| is_in_group).ok_or(format!("{user:?} is not a node"))?;
        let node = self.nodes.iter().find(|node| node.name == name).ok_or(format!("there is no Node {name}"))?;
        let is_for_serving = request.usages.iter().flatten().all(|usage| USAGES.contains(&usage.as_str()));
        if request.signer_name != KUBELET_SERVING || !is_for_serving {
            return Err("it is for more than serving".into());
        }
        // Readers of PEM differ in which blocks they pass over, and the signer must see the one that is checked here.
        let text = str::from_utf8(&request.request.0).ok().filter(|text| text.len() <= LARGEST_REQUEST);
        if !text.is_some_and(|text| text.starts_with(PEM_START) && text.matches("-----").count() == 4) {
            return Err("it is not one certificate request in PEM form".into());
        }
        let Profile { subject, hosts, .. } = requested(&request.request.0).map_err(|fault| fault.message)?;
        if subject != Subject::new(user, &[NODES]) {
            return Err(format!("its subject is {subject}, and it came from {user}"));
        }
        if hosts.is_empty() {
            return Err("it has no name or address".into());
        }
        let objection = |host| Some(format!("{host} {}", self.objection(node, &canonical(host))?));
        hosts.iter().find_map(objection).map_or(Ok(()), Err)
    }

    fn objection(&self, node: &Claims, host: &Host) -> Option<String> {
        let is_of = |node: &Claims| node.hosts.contains(host) || *host == Host::Name(node.name.clone());
        if !is_of(node) {
            return Some(format!("is not among the addresses of the Node {}", node.name));
        }
        if let Some(other) = self.nodes.iter().find(|other| other.name != node.name && is_of(other)) {
            return Some(format!("is also an address of the Node {}", other.name));
        }
        let objection = match host {
            Host::Name(name) if !is_dns_name(name) || name == "localhost" => "is not the name of one machine",
            Host::Name(name) if name.split('.').skip(1).any(|label| label == "svc") => "is the name of a Service",
            Host::Address(address) if address.is_loopback() || address.is_unspecified() => "is every machine's address",
            Host::Address(address) if self.service_ranges.iter().any(|range| range.contains(address)) => {
                "is the address of a Service"
            }
            Host::Address(address)
                if self.nodes.iter().flat_map(|it| &it.pod_ranges).any(|it| it.contains(address)) =>
            {
                "is the address of a pod"
            }
            _ if self.api_server.covers(host) && !node.is_control_plane => "is in the API server's certificate",
            _ => return None,
        };
        Some(objection.into())
    }
}

/// To Go, `::ffff:10.0.0.1` is `10.0.0.1`.
fn canonical(host: &Host) -> Host {
    match host {
        Host::Address(address) => address.to_canonical().into(),
        Host::Name(_) => host.clone(),
    }
}

#[cfg(test)]
mod tests {
    use k8s_openapi::ByteString;
    use serde_json::json;

    use super::*;
    use crate::pki::{Key, KeyAlgorithm, request};

    fn profile(user: &str, hosts: &str) -> Profile {
        Profile::server(Subject::new(user, &[NODES]), hosts.split_whitespace().map(|host| host.parse().unwrap()))
    }

    fn node(name: &str, hosts: &str) -> Claims {
        let addresses: Vec<_> = hosts.split(' ').map(|address| json!({"type": "", "address": address})).collect();
        let labels = if name == "cp" { json!({CONTROL_PLANE_ROLE: ""}) } else { json!({}) };
        let node = json!({
            "metadata": {"name": name, "labels": labels}, "spec": {"podCIDRs": ["10.244.0.0/24"]},
            "status": {"addresses": addresses},
        });
        Claims::of(&serde_json::from_value(node).unwrap())
    }

    fn asked_by(name: &str, wanted: &Profile) -> CertificateSigningRequestSpec {
        CertificateSigningRequestSpec {
            request: ByteString(request(wanted, &Key::generate(KeyAlgorithm::EcdsaP256).unwrap()).unwrap().into()),
            signer_name: KUBELET_SERVING.into(),
            usages: Some(vec!["server auth".into()]),
            username: Some(format!("system:node:{name}")),
            groups: Some(vec![NODES.into()]),
            ..Default::default()
        }
    }

    fn approver(claimed: &str) -> Approver {
        Approver {
            nodes: vec![node("cp", "192.0.2.1"), node("w1", claimed), node("w2", "192.0.2.3")],
            api_server: profile("api", "cp 192.0.2.1 192.0.2.100 kubernetes *.api.test"),
            service_ranges: vec!["10.96.0.0/12".parse().unwrap()],
        }
    }

    #[test]
    fn a_node_gets_nothing_that_is_anothers_even_if_its_status_claims_it() {
        for (hosts, words) in [
            ("w1 w1.example.test 192.0.2.2", "Ok"),
            ("w2", "also an address of the Node w2"),
            ("192.0.2.3", "also an address of the Node w2"),
            ("::ffff:192.0.2.1", "also an address of the Node cp"),
            ("192.0.2.100", "API server's"),
            ("kubernetes", "API server's"),
            ("a.api.test", "API server's"),
            ("hook.default.svc", "name of a Service"),
            ("10.96.0.10", "address of a Service"),
            ("10.244.0.7", "of a pod"),
            ("127.0.0.1", "every machine's"),
            ("*.example.test", "one machine"),
        ] {
            let outcome = approver(hosts).check(&asked_by("w1", &profile("system:node:w1", hosts)));
            assert!(format!("{outcome:?}").contains(words), "{hosts}: {outcome:?}");
        }
    }

    #[test]
    fn only_the_node_itself_may_ask_and_only_for_serving() {
        let (approver, own) = (approver("192.0.2.2"), profile("system:node:w1", "w1"));
        assert_eq!(approver.check(&asked_by("cp", &profile("system:node:cp", "cp 192.0.2.1"))), Ok(()));
        let mut two = asked_by("w1", &own);
        two.request.0.extend(asked_by("w1", &profile("system:node:w1", "kubernetes")).request.0);
        for (request, words) in [
            (two, "not one certificate request"),
            (asked_by("w2", &own), "it came from"),
            (asked_by("w9", &own), "no Node w9"),
            (asked_by("w1", &profile("system:node:w1", "192.0.2.9")), "not among"),
            (asked_by("w1", &profile("system:node:w1", "")), "no name"),
            (CertificateSigningRequestSpec { groups: None, ..asked_by("w1", &own) }, "not a node"),
            (
                CertificateSigningRequestSpec { usages: Some(vec!["client auth".into()]), ..asked_by("w1", &own) },
                "more",
            ),
        ] {
            assert!(approver.check(&request).is_err_and(|why| why.contains(words)), "{words}");
        }
    }
}
