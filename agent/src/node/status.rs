//! Registers the Node, and reports its status whenever that changes and otherwise rarely.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, bail};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::{
    DaemonEndpoint, Node, NodeAddress, NodeCondition, NodeDaemonEndpoints, NodeSpec, NodeStatus, NodeSwapStatus,
    NodeSystemInfo, Taint,
};
use kube::api::{ObjectMeta, Patch, PatchParams, PostParams};
use nodectl_cluster::quantity::Quantity;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};
use tracing::{info, warn};

use super::ownership::{self, Heartbeats, Pulse};
use super::{NodeManager, conditions, extended_resources, features, label, lease};
use crate::api::{OwnNode, Ownership, explain};
use crate::backoff::Backoff;
use crate::machine::swap_bytes;
use crate::waiting::changed;

/// How often another machine's Lease is read.
const LOOK_AGAIN: Duration = Duration::from_secs(1);

/// Ends if the Node turns out to be another machine's.
pub async fn report(manager: &NodeManager) {
    let (mut health, mut node, mut ownership) =
        (manager.health.clone(), manager.node.watch(), manager.node.ownership());
    let mut pressures = manager.pressures.clone();
    // So that a restart does not show a node that is short as sound.
    pressures.wait_for(Option::is_some).await.ok();
    let (mut capacity, mut abilities) = (manager.allocator.capacity(), manager.abilities.clone());
    let mut is_shutting_down = manager.is_shutting_down.clone();
    let mut reporter = Reporter { manager, runtime_version: String::new(), sent: None, stranger: None };
    let mut backoff = Backoff::new("cannot report the node's status");
    while !matches!(*ownership.borrow_and_update(), Ownership::Lost(_)) {
        let pause = match reporter.converge().await {
            Ok(pause) => {
                backoff.reset();
                pause
            }
            Err(error) => {
                // An outage silences the other machine too.
                reporter.stranger = None;
                backoff.failed(&error)
            }
        };
        tokio::select! {
            () = sleep(pause) => {}
            () = changed(&mut health) => {}
            () = changed(&mut node) => {}
            () = changed(&mut ownership) => {}
            () = changed(&mut pressures) => {}
            () = changed(&mut capacity) => {}
            () = changed(&mut abilities) => {}
            () = changed(&mut is_shutting_down) => {}
        }
    }
}

struct Reporter<'a> {
    manager: &'a NodeManager,
    runtime_version: String,
    sent: Option<Sent>,
    /// The machine that the Node names in place of this one.
    stranger: Option<(String, Heartbeats)>,
}

struct Sent {
    /// Without the times of its conditions.
    status: NodeStatus,
    at: Instant,
}

impl Reporter<'_> {
    /// Says when to come back if nothing changes.
    async fn converge(&mut self) -> Result<Duration> {
        let manager = self.manager;
        let (status, shown) = (self.describe().await, manager.node.watch().borrow().clone());
        if *manager.node.ownership().borrow() == Ownership::Held && self.is_up_to_date(&status, shown.as_deref()) {
            return Ok(manager.settings.status_update_frequency);
        }
        let read = async |client| kube::Api::<Node>::all(client).get_opt(manager.node.name.as_str()).await;
        let node = match manager.api.request(read).await.map_err(explain)? {
            Some(node) => node,
            None if self.sent.is_none() && !manager.settings.registers_node => {
                bail!("registerNode is false, and nobody has made the Node yet")
            }
            None if self.sent.is_none() => {
                let created = self.create(&status).await?;
                self.note_sent(status.clone());
                created
            }
            None => {
                // Its pods are deleted next, and must be stopped.
                manager.node.confirm();
                bail!("the Node has been deleted: restart the agent to register it again");
            }
        };
        match ownership::stranger_behind(&manager.machine, &node) {
            None => manager.node.confirm(),
            Some(stranger) if self.has_gone(&stranger, &node).await? => info!("taking the Node over from {stranger}"),
            Some(_) => return Ok(LOOK_AGAIN),
        }
        if !self.is_up_to_date(&status, Some(&node)) {
            self.send(status, &node).await?;
        }
        self.stranger = None;
        manager.node.confirm();
        Ok(manager.settings.status_update_frequency)
    }

    /// The node controller marks a silent node Unknown, and only the node can say otherwise.
    fn is_up_to_date(&self, status: &NodeStatus, shown: Option<&Node>) -> bool {
        let is_recent = |sent: &Sent| sent.at.elapsed() < self.manager.settings.status_report_frequency;
        self.sent.as_ref().is_some_and(|sent| sent.status == *status && is_recent(sent))
            && shown.is_none_or(|node| {
                !is_unknown(node)
                    && extended_resources::withdrawn(node).next().is_none()
                    && self.manager.machine.identity.has_reported(node)
            })
    }

    /// Whether the machine that the Node names is gone. If it proves to be at work, this one gives up.
    async fn has_gone(&mut self, stranger: &str, node: &Node) -> Result<bool> {
        self.manager.node.doubt();
        if is_unknown(node) {
            return Ok(true);
        }
        let lease = lease::read(&self.manager.api, &self.manager.node).await.map_err(explain)?;
        self.stranger.take_if(|(known, _)| known != stranger);
        let (_, heartbeats) = self.stranger.get_or_insert_with(|| {
            warn!("the Node names {stranger}: waiting to see whether that is still at work");
            (stranger.into(), Heartbeats::starting_at(lease.as_ref(), Instant::now()))
        });
        let pulse = heartbeats.observe(lease.as_ref(), Instant::now());
        if pulse == Pulse::Beating {
            ownership::give_up(&self.manager.node, stranger);
        }
        Ok(pulse == Pulse::Silent)
    }

    /// Fails if the Node is no longer as `node` shows it, since another machine may have taken it.
    async fn send(&mut self, status: NodeStatus, node: &Node) -> Result<()> {
        let NodeManager { node: OwnNode { name, .. }, machine, api, events, .. } = self.manager;
        let earlier = conditions_of(node);
        let mut update = dated(&status, &earlier);
        update.addresses.take_if(|_| machine.is_in_cloud);
        // The labels of a Node that was there already are set once. Its taints and spec are the cluster's business.
        let own = if self.sent.is_none() { self.metadata() } else { ObjectMeta::default() };
        let metadata = ObjectMeta { resource_version: node.metadata.resource_version.clone(), ..own };
        let patch = Patch::Strategic(patch(metadata, update, node)?);
        let send =
            async |client| kube::Api::all(client).patch_status(name.as_str(), &PatchParams::default(), &patch).await;
        let conditions = conditions_of(&api.request(send).await.map_err(explain)?);
        self.note_sent(status);
        let (earlier_boot, boot) =
            (node.status.as_ref().and_then(|it| Some(&it.node_info.as_ref()?.boot_id)), &machine.info.boot_id);
        if earlier_boot.is_some_and(|earlier| !earlier.is_empty() && earlier != boot) {
            events.warning(events.node(), "Rebooted", format!("Node {name} has been rebooted, boot id: {boot}"));
        }
        for reason in conditions::turns(&conditions, &earlier) {
            info!("status is now {reason}");
            events.normal(events.node(), &reason, format!("Node {name} status is now: {reason}"));
        }
        Ok(())
    }

    fn note_sent(&mut self, status: NodeStatus) {
        if self.sent.replace(Sent { status, at: Instant::now() }).is_none() {
            info!("registered the node");
        }
    }

    async fn describe(&mut self) -> NodeStatus {
        let NodeManager { node: OwnNode { name, .. }, settings, machine, runtime, health, pressures, images, .. } =
            self.manager;
        // A runtime that is down keeps its last known version; Ready tells of the outage.
        if health.borrow().conditions.as_ref().is_none_or(|conditions| conditions.runtime_problem.is_none())
            && let Ok(version) = runtime.version().await
        {
            let number = version.runtime_version.trim_start_matches('v');
            self.runtime_version = format!("{}://{number}", version.runtime_name);
        }
        let address = |kind: &str, address: String| NodeAddress { type_: kind.into(), address };
        let internal = machine.addresses.iter().map(|ip| address("InternalIP", ip.to_string()));
        let quantities = |amounts: &BTreeMap<String, Quantity>| {
            Some(amounts.iter().map(|(resource, &amount)| (resource.clone(), amount.into())).collect())
        };
        let shutdown = self.manager.is_shutting_down.borrow().then(|| "node is shutting down".into());
        let swap = i64::try_from(swap_bytes()).ok().filter(|&bytes| bytes > 0);
        let (problem, capacity) =
            (shutdown.or(health.borrow().problem()), self.manager.allocator.capacity().borrow().clone());
        NodeStatus {
            addresses: Some(internal.chain([address("Hostname", name.to_string())]).collect()),
            capacity: quantities(&capacity.whole),
            allocatable: quantities(&capacity.allocatable),
            conditions: Some(conditions::assess(problem, &pressures.borrow().clone().unwrap_or_default())),
            images: images.borrow().clone(),
            daemon_endpoints: Some(NodeDaemonEndpoints {
                kubelet_endpoint: Some(DaemonEndpoint { port: settings.port.into() }),
            }),
            node_info: Some(NodeSystemInfo {
                container_runtime_version: self.runtime_version.clone(),
                swap: swap.map(|bytes| NodeSwapStatus { capacity: Some(bytes) }),
                ..machine.info.clone()
            }),
            ..features::describe(&machine.features, &settings.managers, &self.manager.abilities.borrow())
        }
    }

    fn metadata(&self) -> ObjectMeta {
        let NodeManager { node: OwnNode { name, .. }, machine, .. } = self.manager;
        let mut labels = machine.extra_labels.clone();
        for prefix in ["kubernetes.io", "beta.kubernetes.io"] {
            labels.insert(format!("{prefix}/os"), machine.info.operating_system.clone());
            labels.insert(format!("{prefix}/arch"), machine.info.architecture.clone());
        }
        labels.insert(label::KEY.into(), label::VALUE.into());
        labels.entry("kubernetes.io/hostname".into()).or_insert_with(|| name.to_string());
        let mut annotations =
            BTreeMap::from([("volumes.kubernetes.io/controller-managed-attach-detach".into(), "true".into())]);
        if machine.is_in_cloud && machine.has_given_addresses {
            let addresses: Vec<_> = machine.addresses.iter().map(ToString::to_string).collect();
            annotations.insert("alpha.kubernetes.io/provided-node-ip".into(), addresses.join(","));
        }
        let name = Some(name.to_string());
        ObjectMeta { name, labels: Some(labels), annotations: Some(annotations), ..Default::default() }
    }

    /// Of two machines that try at once, one fails.
    async fn create(&self, status: &NodeStatus) -> Result<Node> {
        let NodeManager { settings, machine, api, .. } = self.manager;
        let mut taints = settings.register_with_taints.clone();
        if machine.is_in_cloud {
            let (key, effect) = ("node.cloudprovider.kubernetes.io/uninitialized".into(), "NoSchedule".into());
            taints.push(Taint { key, effect, value: Some("true".into()), time_added: None });
        }
        let spec = NodeSpec { taints: Some(taints), provider_id: settings.provider_id.clone(), ..Default::default() };
        let node = Node { metadata: self.metadata(), spec: Some(spec), status: Some(dated(status, &[])) };
        let create = async |client| kube::Api::all(client).create(&PostParams::default(), &node).await;
        api.request(create).await.map_err(explain)
    }
}

fn dated(status: &NodeStatus, earlier: &[NodeCondition]) -> NodeStatus {
    let mut status = status.clone();
    conditions::date(status.conditions.get_or_insert_default(), earlier, Timestamp::now());
    status
}

/// Conditions and resources merge with those that others report. Addresses must not: two may be of one type.
fn patch(metadata: ObjectMeta, status: NodeStatus, node: &Node) -> Result<Value> {
    let mut status = serde_json::to_value(status)?;
    for resource in extended_resources::withdrawn(node) {
        // A plugin's resource goes back into the capacity with this very patch.
        if status["capacity"].get(resource).is_none() {
            status["allocatable"][resource] = Value::Null;
        }
    }
    if let Some(addresses) = status.get_mut("addresses").and_then(Value::as_array_mut) {
        addresses.push(json!({"$patch": "replace"}));
    }
    Ok(json!({"metadata": metadata, "status": status}))
}

fn conditions_of(node: &Node) -> Vec<NodeCondition> {
    node.status.as_ref().and_then(|status| status.conditions.clone()).unwrap_or_default()
}

fn is_unknown(node: &Node) -> bool {
    conditions_of(node).iter().any(|condition| condition.type_ == "Ready" && condition.status == "Unknown")
}
