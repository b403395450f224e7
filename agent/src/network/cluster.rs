//! What the cluster says of its pod network: whether it wants ours, and which Nodes there are.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::fmt::Debug;
use std::future::pending;
use std::net::IpAddr;
use std::pin::pin;
use std::time::Duration;

use futures::StreamExt;
use ipnet::IpNet;
use k8s_openapi::api::core::v1::{ConfigMap, Node};
use kube::runtime::watcher::{self, Event, watcher};
use kube::{Api, Client, Resource, ResourceExt};
use serde::de::DeserializeOwned;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};
use tracing::warn;

use super::plan::Member;

const CONFIG_MAP: &str = "nodectl-config";
/// Whole Nodes are large, and a page of them is the most that is ever in memory.
const NODES_PER_PAGE: u32 = 100;
const QUIET_FAILURES: Duration = Duration::from_secs(30);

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

/// Keeps `view` current, with whichever client is the newest.
pub(super) async fn follow(mut clients: watch::Receiver<Option<Client>>, view: &watch::Sender<View>) -> Infallible {
    loop {
        let client = clients.borrow_and_update().clone();
        let following = async {
            let Some(client) = client else { return pending().await };
            tokio::join!(follow_choice(client.clone(), view), follow_members(client, view)).0
        };
        tokio::select! {
            never = following => match never {},
            Ok(()) = clients.changed() => {}
        }
    }
}

async fn follow_choice(client: Client, view: &watch::Sender<View>) -> Infallible {
    let by_name = watcher::Config::default().fields(&format!("metadata.name={CONFIG_MAP}"));
    let publish = |choice: Result<Choice, String>| match choice {
        Ok(choice) => view.send_modify(|view| view.choice = Some(choice)),
        Err(mistake) => warn!("the pod network stays as it is: in the ConfigMap kube-system/{CONFIG_MAP}, {mistake}"),
    };
    let mut listed = None;
    let on_event = |event: Event<ConfigMap>| match event {
        Event::Init => listed = None,
        Event::InitApply(map) => listed = map.data,
        Event::InitDone => publish(choice(&listed.take().unwrap_or_default())),
        Event::Apply(map) => publish(choice(&map.data.unwrap_or_default())),
        Event::Delete(_) => publish(Ok(Choice::None)),
    };
    follow_objects(Api::namespaced(client, "kube-system"), by_name, on_event).await
}

/// Nodes are watched only while the cluster wants our network: others neither grant the right nor need the load.
async fn follow_members(client: Client, view: &watch::Sender<View>) -> Infallible {
    let is_wanted = |view: &View| matches!(view.choice, Some(Choice::Builtin(_)));
    let mut changes = view.subscribe();
    loop {
        changes.wait_for(is_wanted).await.ok();
        let mut listed = BTreeMap::new();
        let on_event = |event| {
            view.send_if_modified(|view| record(event, &mut listed, &mut view.members));
        };
        let paged = watcher::Config::default().page_size(NODES_PER_PAGE);
        tokio::select! {
            never = follow_objects(Api::all(client.clone()), paged, on_event) => match never {},
            _ = changes.wait_for(|view| !is_wanted(view)) => {}
        }
        view.send_modify(|view| view.members = None);
    }
}

async fn follow_objects<K>(api: Api<K>, config: watcher::Config, mut on_event: impl FnMut(Event<K>)) -> Infallible
where
    K: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned + Send + 'static,
{
    let mut events = pin!(watcher(api, config.timeout(crate::api::WATCH_SECONDS)));
    let (mut failing_since, mut complained_at) = (None, Instant::now());
    loop {
        match events.next().await {
            // Every attempt to list begins with `Init`, so that alone is no sign of health.
            Some(Ok(Event::Init)) => on_event(Event::Init),
            Some(Ok(event)) => {
                failing_since = None;
                on_event(event);
            }
            Some(Err(error)) => {
                let failing_for = failing_since.get_or_insert_with(Instant::now).elapsed();
                if failing_for > QUIET_FAILURES && complained_at.elapsed() > failing_for / 2 {
                    warn!("the pod network cannot read {}: {error}", K::plural(&()));
                    complained_at = Instant::now();
                }
                sleep(retry_pause(&error, failing_for)).await;
            }
            None => return pending().await,
        }
    }
}

/// In a new cluster the right to read arrives a moment after the API server, and `init` is waiting for us.
fn retry_pause(error: &watcher::Error, failing_for: Duration) -> Duration {
    let is_forbidden =
        matches!(error, watcher::Error::InitialListFailed(kube::Error::Api(status)) if status.code == 403);
    let (least, slowdown) = if is_forbidden { (50, 50) } else { (250, 20) };
    (failing_for / slowdown).clamp(Duration::from_millis(least), Duration::from_secs(30))
}

/// A mistyped value is no reason to take every pod's network away, so it is an error and not `none`.
fn choice(data: &BTreeMap<String, String>) -> Result<Choice, String> {
    match data.get("podNetwork").map(|value| value.trim()) {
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
fn record(
    event: Event<Node>,
    listed: &mut BTreeMap<String, Member>,
    members: &mut Option<BTreeMap<String, Member>>,
) -> bool {
    match (event, members) {
        (Event::Init, _) => listed.clear(),
        (Event::InitApply(node), _) => drop(listed.insert(node.name_any(), member(&node))),
        (Event::InitDone, members) => {
            *members = Some(std::mem::take(listed));
            return true;
        }
        (Event::Apply(node), Some(members)) => {
            let member = member(&node);
            return members.insert(node.name_any(), member.clone()) != Some(member);
        }
        (Event::Delete(node), Some(members)) => return members.remove(&node.name_any()).is_some(),
        (Event::Apply(_) | Event::Delete(_), None) => {}
    }
    false
}

fn member(node: &Node) -> Member {
    let addresses = node.status.iter().flat_map(|status| status.addresses.iter().flatten());
    let cidrs = node.spec.iter().flat_map(|spec| spec.pod_cidrs.iter().flatten());
    Member {
        addresses: addresses.filter(|it| it.type_ == "InternalIP").filter_map(|it| it.address.parse().ok()).collect(),
        pod_cidrs: cidrs.filter_map(|cidr| cidr.parse().ok()).map(|cidr: IpNet| cidr.trunc()).collect(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn choice_of(data: serde_json::Value) -> Result<Choice, String> {
        choice(&serde_json::from_value(data).unwrap())
    }

    fn node(name: &str, address: &str, heartbeat: &str) -> Node {
        let addresses = json!([{ "type": "Hostname", "address": name }, { "type": "InternalIP", "address": address }]);
        let metadata = json!({ "name": name, "resourceVersion": heartbeat });
        serde_json::from_value(json!({ "metadata": metadata, "status": { "addresses": addresses } })).unwrap()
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
        let (mut listed, mut members) = (BTreeMap::new(), None);
        let steps = [
            (Event::Init, false, None),
            (Event::InitApply(node("a", "192.0.2.1", "1")), false, None),
            (Event::InitDone, true, Some("a")),
            (Event::Apply(node("a", "192.0.2.1", "2")), false, Some("a")),
            (Event::Apply(node("a", "192.0.2.9", "3")), true, Some("a")),
            (Event::Apply(node("b", "192.0.2.2", "4")), true, Some("ab")),
            (Event::Init, false, Some("ab")),
            (Event::InitApply(node("b", "192.0.2.2", "4")), false, Some("ab")),
            (Event::InitDone, true, Some("b")),
            (Event::Delete(node("b", "192.0.2.2", "5")), true, Some("")),
        ];
        for (step, (event, wakes, names)) in steps.into_iter().enumerate() {
            assert_eq!(record(event, &mut listed, &mut members), wakes, "step {step}");
            let known = members.as_ref().map(|members| members.keys().cloned().collect::<String>());
            assert_eq!(known.as_deref(), names, "step {step}");
        }
    }
}
