//! Requests and limits as cgroup settings. The runtime translates them for cgroup v2 and for systemd.

use k8s_openapi::api::core::v1::Container;
use nodectl_cluster::quantity::Quantity;
use nodectl_host::runtime::cri;

use crate::Agent;
use crate::pods::resources::{self, QosClass};
use crate::pods::{Origin, Pod};

const PERIOD_MICROSECONDS: i64 = 100_000;
const SHORTEST_QUOTA: i64 = 1000;
const NEARLY_NEVER_KILLED: i64 = -997;
const SYSTEM_CRITICAL: i32 = 2_000_000_000;

pub struct Host {
    memory: Quantity,
    enforces_cpu_limits: bool,
    has_cgroup_v2: bool,
    accounts_for_swap: bool,
}

impl Host {
    pub fn of(Agent { machine, settings, .. }: &Agent) -> Self {
        Self {
            memory: machine.capacity.get("memory").copied().unwrap_or_default(),
            enforces_cpu_limits: settings.cpu_cfs_quota,
            has_cgroup_v2: machine.has_cgroup_v2,
            accounts_for_swap: machine.accounts_for_swap,
        }
    }
}

pub fn resources(pod: &Pod, container: &Container, host: &Host) -> cri::LinuxContainerResources {
    let millicores = resources::request(container, "cpu").unwrap_or_default().millis();
    let cpu_limit = resources::limit(container, "cpu").filter(|_| host.enforces_cpu_limits);
    let quota = |limit: Quantity| limit.millis().saturating_mul(PERIOD_MICROSECONDS / 1000).max(SHORTEST_QUOTA);
    let memory = resources::limit(container, "memory").unwrap_or_default().units();
    cri::LinuxContainerResources {
        cpu_shares: (millicores.saturating_mul(1024) / 1000).clamp(2, 262_144),
        cpu_period: PERIOD_MICROSECONDS,
        cpu_quota: cpu_limit.map_or(0, quota),
        memory_limit_in_bytes: memory,
        // This limit is on memory and swap together, so it leaves no swap.
        memory_swap_limit_in_bytes: if host.accounts_for_swap { memory } else { 0 },
        oom_score_adj: oom_score_adj(pod, container, host.memory),
        // The OOM killer takes the whole container, not one process of it.
        unified: host.has_cgroup_v2.then(|| ("memory.oom.group".into(), "1".into())).into_iter().collect(),
    }
}

/// The more of the node's memory a container has asked for, the later it is killed.
fn oom_score_adj(pod: &Pod, container: &Container, node_memory: Quantity) -> i64 {
    let node_critical = pod.spec.priority_class_name.as_deref() == Some("system-node-critical")
        && (pod.origin == Origin::File || pod.spec.priority >= Some(SYSTEM_CRITICAL));
    match resources::qos_class(pod) {
        _ if node_critical => NEARLY_NEVER_KILLED,
        QosClass::Guaranteed => NEARLY_NEVER_KILLED,
        QosClass::BestEffort => 1000,
        QosClass::Burstable => {
            let request = resources::request(container, "memory").unwrap_or_default();
            (1000 - request.millis() / node_memory.units().max(1)).clamp(1000 + NEARLY_NEVER_KILLED, 999)
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn amounts_become_shares_quota_and_score() {
        let host = Host {
            memory: Quantity::from_units(4 << 30),
            enforces_cpu_limits: true,
            has_cgroup_v2: false,
            accounts_for_swap: true,
        };
        let both = json!({"cpu": "1m", "memory": "1Gi"});
        let cases = [
            (json!({}), (2, 0, 0, 1000)),
            (json!({"requests": {"cpu": "250m", "memory": "1Gi"}, "limits": {"cpu": "2"}}), (256, 200_000, 0, 750)),
            (json!({"requests": both, "limits": both}), (2, 1000, 1 << 30, -997)),
        ];
        for (asked, expected) in cases {
            let pod = Pod::example(json!({"containers": [{"name": "c", "resources": asked}]}));
            let got = resources(&pod, &pod.spec.containers[0], &host);
            assert_eq!((got.cpu_shares, got.cpu_quota, got.memory_limit_in_bytes, got.oom_score_adj), expected);
        }
    }
}
