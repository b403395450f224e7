//! A container's resources, as the runtime takes them. It translates them for cgroup v2 and for systemd.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Container;
use nodectl_cluster::quantity::Quantity;
use nodectl_host::cgroups::{CPU_PERIOD_MICROSECONDS, Limits};
use nodectl_host::runtime::cri;

use super::Containers;
use crate::cgroups::PodCgroups;
use crate::machine::swap_bytes;
use crate::pod::resources::{self, QosClass};
use crate::pod::size::page_size_name;
use crate::pod::{Grant, Pod, Role};

const NEARLY_NEVER_KILLED: i64 = -997;

impl Containers {
    pub(super) fn resources(&self, grant: &Grant, container: &Container, size: Limits) -> cri::LinuxContainerResources {
        let (Self { machine, .. }, pod, sized) = (self, &*grant.pod, to_cri(size));
        let node_memory = machine.capacity.borrow().whole("memory");
        let memory = grant.assignment.containers.get(&container.name).and_then(|share| share.memory.as_ref());
        let of_pod = |resource: &str| resources::pod_limit(pod, resource);
        let huge_pages = self.huge_pages(|it| resources::limit(container, it).or(of_pod(it)).unwrap_or_default());
        cri::LinuxContainerResources {
            // This limit is on memory and swap together, so it leaves no swap. Version 2's own wins over it.
            memory_swap_limit_in_bytes: if machine.accounts_for_swap { sized.memory_limit_in_bytes } else { 0 },
            oom_score_adj: oom_score_adj(pod, container, node_memory),
            cpuset_cpus: grant.cpus_of(&container.name).map(ToString::to_string).unwrap_or_default(),
            cpuset_mems: memory.map(|memory| memory.numa_nodes.to_string()).unwrap_or_default(),
            hugepage_limits: huge_pages
                .into_iter()
                .map(|(page_size, limit)| cri::HugepageLimit { page_size, limit })
                .collect(),
            unified: if machine.has_cgroup_v2 {
                self.of_version_2(pod, container, node_memory)
            } else {
                BTreeMap::new()
            },
            ..sized
        }
    }

    /// A limit in bytes for each size of page that the machine has, beside the kernel's name for that size.
    pub fn huge_pages(&self, limit: impl Fn(&str) -> Quantity) -> Vec<(String, u64)> {
        let capacity = self.machine.capacity.borrow();
        let sizes = capacity.whole.keys().filter_map(|resource| Some((resource, resources::huge_page_size(resource)?)));
        sizes.map(|(resource, size)| (page_size_name(size), limit(resource).units().unsigned_abs())).collect()
    }

    pub fn has_huge_pages(&self) -> bool {
        let is_pool = |(resource, amount): (&String, &Quantity)| {
            resources::huge_page_size(resource).is_some() && *amount > Quantity::ZERO
        };
        self.machine.capacity.borrow().whole.iter().any(is_pool)
    }

    fn of_version_2(&self, pod: &Pod, container: &Container, node_memory: Quantity) -> BTreeMap<String, String> {
        // The OOM killer takes the whole container, unless it is told to take one process.
        let as_group = (!self.settings.kills_single_processes).then(|| ("memory.oom.group".into(), "1".into()));
        let mut files = BTreeMap::from_iter(as_group);
        if let swap @ 1.. = swap_bytes()
            && PodCgroups::new(&self.settings).root().can_limit_swap()
        {
            let may_swap = self.settings.has_limited_swap && resources::may_swap(pod, container);
            let request = resources::request(container, "memory").filter(|_| may_swap).unwrap_or_default();
            // As large a part of the swap as it has asked for of the memory.
            let part = i128::from(request.units()) * i128::from(swap) / i128::from(node_memory.units().max(1));
            files.insert("memory.swap.max".into(), part.to_string());
        }
        files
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
            let is_sidecar = pod.members().any(|(role, it)| role == Role::Sidecar && it.name == container.name);
            // A sidecar must not go before the containers that it serves.
            let served = pod.spec.containers.iter().map(of).min().filter(|_| is_sidecar);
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
