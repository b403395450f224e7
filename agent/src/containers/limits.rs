//! A container's resources, as the runtime takes them. It translates them for cgroup v2 and for systemd.

use k8s_openapi::api::core::v1::Container;
use nodectl_cluster::quantity::Quantity;
use nodectl_host::cgroups::{CPU_PERIOD_MICROSECONDS, Limits};
use nodectl_host::runtime::cri;

use crate::machine::Machine;
use crate::pod::Pod;
use crate::pod::resources::{self, QosClass};

const NEARLY_NEVER_KILLED: i64 = -997;

pub fn resources(machine: &Machine, pod: &Pod, container: &Container, size: Limits) -> cri::LinuxContainerResources {
    let sized = to_cri(size);
    cri::LinuxContainerResources {
        // This limit is on memory and swap together, so it leaves no swap.
        memory_swap_limit_in_bytes: if machine.accounts_for_swap { sized.memory_limit_in_bytes } else { 0 },
        oom_score_adj: oom_score_adj(pod, container, machine.capacity.borrow().whole("memory")),
        // The OOM killer takes the whole container, not one process of it.
        unified: machine.has_cgroup_v2.then(|| ("memory.oom.group".into(), "1".into())).into_iter().collect(),
        ..sized
    }
}

pub fn to_cri(limits: Limits) -> cri::LinuxContainerResources {
    cri::LinuxContainerResources {
        cpu_shares: limits.cpu_shares,
        cpu_period: CPU_PERIOD_MICROSECONDS,
        cpu_quota: limits.cpu_quota.unwrap_or(0),
        memory_limit_in_bytes: limits.memory.unwrap_or(0),
        ..Default::default()
    }
}

pub fn size_in(resources: &cri::LinuxContainerResources) -> Limits {
    let limit = |number: i64| (number > 0).then_some(number);
    Limits {
        cpu_shares: resources.cpu_shares,
        cpu_quota: limit(resources.cpu_quota),
        memory: limit(resources.memory_limit_in_bytes),
        processes: None,
    }
}

/// The more of the node's memory a container has asked for, the later it is killed.
fn oom_score_adj(pod: &Pod, container: &Container, node_memory: Quantity) -> i64 {
    let node_critical = pod.spec.priority_class_name.as_deref() == Some("system-node-critical") && pod.is_critical();
    match resources::qos_class(pod) {
        _ if node_critical => NEARLY_NEVER_KILLED,
        QosClass::Guaranteed => NEARLY_NEVER_KILLED,
        QosClass::BestEffort => 1000,
        QosClass::Burstable => {
            let of = |container| resources::request(container, "memory").unwrap_or_default();
            // A sidecar must not go before the containers that it serves.
            let served = pod.spec.containers.iter().map(of).min().filter(|_| container.restart_policy.is_some());
            let request = of(container).max(served.unwrap_or_default());
            (1000 - request.millis() / node_memory.units().max(1)).clamp(1000 + NEARLY_NEVER_KILLED, 999)
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_score_follows_the_class_and_the_request() {
        let both = json!({"cpu": "1m", "memory": "1Gi"});
        let cases =
            [(json!({}), 1000), (json!({"requests": both}), 750), (json!({"requests": both, "limits": both}), -997)];
        for (asked, expected) in cases {
            let pod = Pod::example(json!({"containers": [{"name": "c", "resources": asked}]}));
            assert_eq!(oom_score_adj(&pod, &pod.spec.containers[0], Quantity::from_units(4 << 30)), expected);
        }
        let main = json!({"name": "c", "resources": {"requests": both}});
        let pod =
            Pod::example(json!({"initContainers": [{"name": "s", "restartPolicy": "Always"}], "containers": [main]}));
        assert_eq!(oom_score_adj(&pod, pod.container("s").unwrap(), Quantity::from_units(4 << 30)), 750);
    }
}
