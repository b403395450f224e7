//! Registers the Node, and reports its status whenever that changes and otherwise rarely.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::{
    DaemonEndpoint, Node, NodeAddress, NodeCondition, NodeDaemonEndpoints, NodeSpec, NodeStatus, NodeSystemInfo, Taint,
};
use kube::api::{ObjectMeta, Patch, PatchParams, PostParams};
use nodectl_cluster::quantity::Quantity;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};
use tracing::info;

use super::conditions;
use crate::Agent;
use crate::api::{code, explain};
use crate::patience::{Patience, changed};

pub async fn report(agent: &Agent) {
    let (mut health, mut node) = (agent.health.subscribe(), agent.node.subscribe());
    let mut pressures = agent.pressure.follow_conditions().await;
    let mut reporter = Reporter { agent, runtime_version: String::new(), sent: None };
    let mut patience = Patience::new("cannot report the node's status");
    loop {
        let pause = match reporter.converge().await {
            Ok(()) => {
                patience.reset();
                agent.settings.status_update_frequency
            }
            Err(error) => patience.failed(&error),
        };
        tokio::select! {
            () = sleep(pause) => {}
            () = changed(&mut health) => {}
            () = changed(&mut node) => {}
            () = changed(&mut pressures) => {}
        }
    }
}

struct Reporter<'a> {
    agent: &'a Agent,
    runtime_version: String,
    sent: Option<Sent>,
}

struct Sent {
    /// Without the times of its conditions.
    status: NodeStatus,
    at: Instant,
    /// The conditions in the API server's answer.
    conditions: Vec<NodeCondition>,
}

impl Reporter<'_> {
    async fn converge(&mut self) -> Result<()> {
        let status = self.describe().await;
        let shown = self.agent.node.borrow().as_deref().map(conditions_of);
        let earlier = match (&self.sent, shown) {
            (None, _) => conditions_of(&self.register(&status).await?),
            // The node controller marks a silent node Unknown, and only the node can say otherwise.
            (Some(_), Some(shown)) if ready(&shown) == Some("Unknown") => shown,
            (Some(sent), _)
                if sent.status == status && sent.at.elapsed() < self.agent.settings.status_report_frequency =>
            {
                return Ok(());
            }
            (Some(sent), _) => sent.conditions.clone(),
        };
        let mut update = dated(&status, &earlier);
        update.addresses.take_if(|_| self.agent.machine.is_in_cloud);
        let patch = Patch::Strategic(patch(update)?);
        let name = self.agent.name.as_str();
        let send = async |client| kube::Api::all(client).patch_status(name, &PatchParams::default(), &patch).await;
        let conditions = conditions_of(&self.agent.api.request(send).await.map_err(explain)?);
        for reason in conditions::turns(&conditions, &earlier) {
            info!("status is now {reason}");
            let message = format!("Node {name} status is now: {reason}");
            self.agent.events.normal(super::reference(self.agent), &reason, message);
        }
        self.sent = Some(Sent { status, at: Instant::now(), conditions });
        Ok(())
    }

    async fn describe(&mut self) -> NodeStatus {
        let Agent { name, settings, machine, runtime, health, pressure, .. } = self.agent;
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
        let problem = health.borrow().problem();
        NodeStatus {
            addresses: Some(internal.chain([address("Hostname", name.to_string())]).collect()),
            capacity: quantities(&machine.capacity),
            allocatable: quantities(&machine.allocatable),
            conditions: Some(conditions::assess(problem, &pressure.conditions())),
            images: pressure.images(),
            daemon_endpoints: Some(NodeDaemonEndpoints {
                kubelet_endpoint: Some(DaemonEndpoint { port: settings.port.into() }),
            }),
            node_info: Some(NodeSystemInfo {
                container_runtime_version: self.runtime_version.clone(),
                ..machine.info.clone()
            }),
            ..Default::default()
        }
    }

    /// Creates the Node, or takes over the one that is there. Its taints and spec are then the cluster's business.
    async fn register(&self, status: &NodeStatus) -> Result<Node> {
        let Agent { name, settings, machine, api, .. } = self.agent;
        let mut labels = machine.extra_labels.clone();
        for prefix in ["kubernetes.io", "beta.kubernetes.io"] {
            labels.insert(format!("{prefix}/os"), machine.info.operating_system.clone());
            labels.insert(format!("{prefix}/arch"), machine.info.architecture.clone());
        }
        labels.entry("kubernetes.io/hostname".into()).or_insert_with(|| name.to_string());
        let mut annotations =
            BTreeMap::from([("volumes.kubernetes.io/controller-managed-attach-detach".into(), "true".into())]);
        let mut taints = settings.register_with_taints.clone();
        if machine.is_in_cloud {
            let (key, effect) = ("node.cloudprovider.kubernetes.io/uninitialized".into(), "NoSchedule".into());
            taints.push(Taint { key, effect, value: Some("true".into()), time_added: None });
        }
        if machine.is_in_cloud && machine.has_given_addresses {
            let addresses: Vec<_> = machine.addresses.iter().map(ToString::to_string).collect();
            annotations.insert("alpha.kubernetes.io/provided-node-ip".into(), addresses.join(","));
        }
        let node = Node {
            metadata: ObjectMeta {
                name: Some(name.to_string()),
                labels: Some(labels),
                annotations: Some(annotations),
                ..Default::default()
            },
            spec: Some(NodeSpec {
                taints: Some(taints),
                provider_id: settings.provider_id.clone(),
                ..Default::default()
            }),
            status: Some(dated(status, &[])),
        };
        let exchange = async |client| {
            let nodes = kube::Api::<Node>::all(client);
            match nodes.create(&PostParams::default(), &node).await {
                Err(error) if code(&error) == Some(409) => {
                    let patch = Patch::Merge(json!({"metadata": node.metadata}));
                    nodes.patch(name.as_str(), &PatchParams::default(), &patch).await
                }
                answer => answer,
            }
        };
        let node = api.request(exchange).await.map_err(explain)?;
        info!("registered the node");
        Ok(node)
    }
}

fn dated(status: &NodeStatus, earlier: &[NodeCondition]) -> NodeStatus {
    let mut status = status.clone();
    conditions::date(status.conditions.get_or_insert_default(), earlier, Timestamp::now());
    status
}

/// Conditions and resources merge with those that others report. Addresses must not: two may be of one type.
fn patch(status: NodeStatus) -> Result<Value> {
    let mut status = serde_json::to_value(status)?;
    if let Some(addresses) = status.get_mut("addresses").and_then(Value::as_array_mut) {
        addresses.push(json!({"$patch": "replace"}));
    }
    Ok(json!({"status": status}))
}

fn conditions_of(node: &Node) -> Vec<NodeCondition> {
    node.status.as_ref().and_then(|status| status.conditions.clone()).unwrap_or_default()
}

fn ready(conditions: &[NodeCondition]) -> Option<&str> {
    conditions.iter().find(|condition| condition.type_ == "Ready").map(|condition| condition.status.as_str())
}
