//! Whether there is room. The scheduler has checked already, unless the pod named its node itself.

use std::collections::BTreeMap;
use std::sync::Arc;

use k8s_openapi::api::core::v1::ContainerPort;
use nodectl_cluster::quantity::Quantity;

use crate::pod::resources::peak_request;
use crate::pod::{Failure, Pod, Role};

pub fn check_fit(pod: &Pod, others: &[Arc<Pod>], allocatable: &BTreeMap<String, Quantity>) -> Result<(), Failure> {
    check_room(pod, others, allocatable).and_then(|()| check_ports(pod, others))
}

pub fn check_ports(pod: &Pod, others: &[Arc<Pod>]) -> Result<(), Failure> {
    let is_taken = |wanted| others.iter().flat_map(|other| host_ports(other)).any(|taken| collide(wanted, taken));
    if host_ports(pod).any(is_taken) {
        let message = "Predicate NodePorts failed: node(s) didn't have free ports for the requested pod ports";
        return Err(Failure::new("NodePorts", message));
    }
    Ok(())
}

pub fn check_room(pod: &Pod, others: &[Arc<Pod>], allocatable: &BTreeMap<String, Quantity>) -> Result<(), Failure> {
    for (resource, &capacity) in allocatable {
        let requested = need(pod, resource);
        if requested == Quantity::ZERO {
            continue;
        }
        let used: Quantity = others.iter().map(|other| need(other, resource)).sum();
        if used + requested > capacity {
            let [requested, used, capacity] =
                [requested, used, capacity].map(if resource == "cpu" { Quantity::millis } else { Quantity::units });
            let message = format!(
                "Node didn't have enough resource: {resource}, \
                 requested: {requested}, used: {used}, capacity: {capacity}"
            );
            return Err(Failure::new(format!("OutOf{resource}"), message));
        }
    }
    Ok(())
}

pub fn need(pod: &Pod, resource: &str) -> Quantity {
    if resource == "pods" { Quantity::from_units(1) } else { peak_request(pod, resource) }
}

fn host_ports(pod: &Pod) -> impl Iterator<Item = &ContainerPort> {
    let lasting = pod.members().filter(|(role, _)| *role != Role::Init);
    lasting.flat_map(|(_, container)| container.ports.iter().flatten()).filter(|port| port.host_port > Some(0))
}

fn collide<'a>(one: &'a ContainerPort, other: &'a ContainerPort) -> bool {
    let protocol = |port: &'a ContainerPort| port.protocol.as_deref().unwrap_or("TCP");
    let address = |port: &'a ContainerPort| port.host_ip.as_deref().filter(|ip| !matches!(*ip, "" | "0.0.0.0"));
    (one.host_port, protocol(one)) == (other.host_port, protocol(other))
        && address(one).zip(address(other)).is_none_or(|(one, other)| one == other)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_pod_needs_room_and_free_ports() {
        let pod = |cpu: &str, port: Value| {
            Pod::example(
                json!({"containers": [{"name": "c", "resources": {"requests": {"cpu": cpu}}, "ports": [port]}]}),
            )
        };
        let others = [Arc::new(pod("1500m", json!({"hostPort": 80, "hostIP": "10.0.0.1"})))];
        let cases = [
            (pod("500m", json!({"hostPort": 80, "protocol": "UDP"})), 2, None),
            (pod("0", json!({"hostPort": 80, "hostIP": "10.0.0.2"})), 2, None),
            (pod("501m", json!({})), 2, Some("OutOfcpu")),
            (pod("0", json!({})), 1, Some("OutOfpods")),
            (pod("0", json!({"hostPort": 80})), 2, Some("NodePorts")),
        ];
        for (pod, most_pods, reason) in cases {
            let allocatable =
                [("cpu", 2), ("pods", most_pods)].map(|(name, units)| (name.into(), Quantity::from_units(units)));
            assert_eq!(
                check_fit(&pod, &others, &allocatable.into()).err().map(|failure| failure.reason).as_deref(),
                reason
            );
        }
    }
}
