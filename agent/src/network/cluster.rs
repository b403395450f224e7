//! What the cluster says of its pod network: whether it wants ours, and which Nodes there are.

use std::collections::BTreeMap;
use std::net::IpAddr;

use futures::StreamExt;
use ipnet::IpNet;
use k8s_openapi::api::core::v1::Node;
use kube::ResourceExt;
use kube::runtime::watcher;
use nodectl_cluster::access::SYSTEM_NAMESPACE;
use nodectl_cluster::stored::POD_NETWORK;
use tokio::sync::watch;
use tracing::warn;

use super::plan::Member;
use crate::api::{Api, Change, WatchOptions};
use crate::cluster_settings::{Keys, retry_pause};
use crate::waiting::{changed, found};

const CONFIG_MAP: &str = POD_NETWORK.config_map;
/// Whole Nodes are large, and a page of them is the most that is ever in memory.
const NODES_PER_PAGE: u32 = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Choice {
    Builtin(Addresses),
    None,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Addresses {
    pub pod_subnets: Vec<IpNet>,
    /// That of the API's Service, where kube-proxy is to translate it.
    pub api_service: Option<IpAddr>,
}

/// Each part is absent until it has been read whole, so that nothing is ever removed on partial knowledge.
#[derive(Default)]
pub(super) struct View {
    pub choice: Option<Choice>,
    pub members: Option<BTreeMap<String, Member>>,
}

/// Keeps `view` current, and never ends.
pub(super) async fn follow(api: &Api, keys: watch::Receiver<Keys>, view: &watch::Sender<View>) {
    tokio::join!(follow_choice(keys, view), follow_members(api, view));
}

async fn follow_choice(mut keys: watch::Receiver<Keys>, view: &watch::Sender<View>) {
    loop {
        match found(&mut keys, |keys| keys.as_ref().map(choice)).await {
            Ok(choice) => view.send_modify(|view| view.choice = Some(choice)),
            Err(mistake) => {
                warn!("the pod network stays as it is: in the ConfigMap {SYSTEM_NAMESPACE}/{CONFIG_MAP}, {mistake}");
            }
        }
        changed(&mut keys).await;
    }
}

/// Nodes are watched only while the cluster wants our network: others neither grant the right nor need the load.
async fn follow_members(api: &Api, view: &watch::Sender<View>) {
    let is_wanted = |view: &View| matches!(view.choice, Some(Choice::Builtin(_)));
    let mut choices = view.subscribe();
    loop {
        choices.wait_for(is_wanted).await.ok();
        let options = WatchOptions {
            config: watcher::Config::default().page_size(NODES_PER_PAGE),
            keep: member,
            complaint: "the pod network cannot read nodes".into(),
            pause: retry_pause,
        };
        let following = api.follow_on(options, kube::Api::all).for_each(|change| async {
            view.send_if_modified(|view| record(change, &mut view.members));
        });
        tokio::select! {
            () = following => {}
            _ = choices.wait_for(|view| !is_wanted(view)) => {}
        }
        view.send_modify(|view| view.members = None);
    }
}

/// A mistyped value is no reason to take every pod's network away, so it is an error and not `none`.
fn choice(data: &BTreeMap<String, String>) -> Result<Choice, String> {
    match data.get(POD_NETWORK.key).map(|value| value.trim()) {
        None | Some("none") => Ok(Choice::None),
        Some("builtin") => {
            let address =
                |text: &String| text.trim().parse().map_err(|_| format!("apiService is {text:?}, not an address"));
            let api_service = data.get("apiService").map(address).transpose()?;
            let text = data.get("podSubnet").map_or("", String::as_str);
            let subnets: Result<Vec<IpNet>, _> = text.split(',').map(|subnet| subnet.trim().parse()).collect();
            match subnets.as_deref() {
                Ok(subnets @ ([_] | [IpNet::V4(_), IpNet::V6(_)] | [IpNet::V6(_), IpNet::V4(_)])) => {
                    Ok(Choice::Builtin(Addresses {
                        pod_subnets: subnets.iter().map(IpNet::trunc).collect(),
                        api_service,
                    }))
                }
                _ => Err(format!("podSubnet is {text:?}, not a CIDR or one of each family")),
            }
        }
        Some(other) => Err(format!("podNetwork is {other:?}, not builtin or none")),
    }
}

/// Says whether `members` changed, which it does not for the heartbeats that make up nearly all events.
fn record(change: Change<(String, Member)>, members: &mut Option<BTreeMap<String, Member>>) -> bool {
    match (change, members) {
        (Change::Listed(all), members) => {
            *members = Some(all.into_iter().collect());
            true
        }
        (Change::Applied((name, member)), Some(members)) => members.insert(name, member.clone()) != Some(member),
        (Change::Deleted((name, _)), Some(members)) => members.remove(&name).is_some(),
        (Change::Applied(_) | Change::Deleted(_), None) => false,
    }
}

fn member(node: Node) -> (String, Member) {
    let addresses = node.status.iter().flat_map(|status| status.addresses.iter().flatten());
    let cidrs = node.spec.iter().flat_map(|spec| spec.pod_cidrs.iter().flatten());
    let member = Member {
        created: node.creation_timestamp().map(|time| time.0).unwrap_or_default(),
        addresses: addresses.filter(|it| it.type_ == "InternalIP").filter_map(|it| it.address.parse().ok()).collect(),
        pod_cidrs: cidrs.filter_map(|cidr| cidr.parse().ok()).map(|cidr: IpNet| cidr.trunc()).collect(),
    };
    (node.name_any(), member)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn choice_of(data: serde_json::Value) -> Result<Choice, String> {
        choice(&serde_json::from_value(data).unwrap())
    }

    fn node(name: &str, address: &str, heartbeat: &str) -> (String, Member) {
        let addresses = json!([{ "type": "Hostname", "address": name }, { "type": "InternalIP", "address": address }]);
        let metadata = json!({ "name": name, "resourceVersion": heartbeat });
        member(serde_json::from_value(json!({ "metadata": metadata, "status": { "addresses": addresses } })).unwrap())
    }

    #[test]
    fn the_choice_is_none_unless_it_is_made() {
        assert_eq!(choice_of(json!({})), Ok(Choice::None));
        assert_eq!(choice_of(json!({ "podNetwork": "none", "podSubnet": "" })), Ok(Choice::None));
        let pod_subnets = vec!["10.244.0.0/16".parse().unwrap(), "fd44::/48".parse().unwrap()];
        let builtin = json!({ "podNetwork": "builtin", "podSubnet": "10.244.0.1/16, fd44::/48" });
        assert_eq!(choice_of(builtin), Ok(Choice::Builtin(Addresses { pod_subnets, api_service: None })));
    }

    #[test]
    fn a_mistake_is_named() {
        assert!(choice_of(json!({ "podNetwork": "built-in" })).unwrap_err().contains("\"built-in\""));
        for subnet in ["", "10.244.0.0", "10.1.0.0/16,10.2.0.0/16", "10.1.0.0/16 -j DROP"] {
            let mistake = choice_of(json!({ "podNetwork": "builtin", "podSubnet": subnet })).unwrap_err();
            assert!(mistake.starts_with("podSubnet"), "{mistake}");
        }
    }

    #[test]
    fn only_a_whole_list_or_a_real_change_wakes_the_network() {
        let mut members = None;
        let steps = [
            (Change::Applied(node("a", "192.0.2.1", "1")), false, None),
            (Change::Listed(vec![node("a", "192.0.2.1", "1")]), true, Some("a")),
            (Change::Applied(node("a", "192.0.2.1", "2")), false, Some("a")),
            (Change::Applied(node("a", "192.0.2.9", "3")), true, Some("a")),
            (Change::Applied(node("b", "192.0.2.2", "4")), true, Some("ab")),
            (Change::Listed(vec![node("b", "192.0.2.2", "4")]), true, Some("b")),
            (Change::Deleted(node("b", "192.0.2.2", "5")), true, Some("")),
        ];
        for (step, (change, wakes, names)) in steps.into_iter().enumerate() {
            assert_eq!(record(change, &mut members), wakes, "step {step}");
            let known = members.as_ref().map(|members| members.keys().cloned().collect::<String>());
            assert_eq!(known.as_deref(), names, "step {step}");
        }
    }
}
