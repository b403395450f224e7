//! Requests and limits as a cgroup has them, for a container and for a whole pod.

use k8s_openapi::api::core::v1::Container;
use nodectl_cluster::kubelet::{Feature, Features, Settings};
use nodectl_cluster::quantity::Quantity;
use nodectl_host::cgroups::{CPU_PERIOD_MICROSECONDS, FEWEST_SHARES, Limits, MOST_SHARES};

use super::resources::{self, peak};
use super::{Grant, Pod};

const SHORTEST_QUOTA: i64 = 1000;

/// What the node's configuration, and the pod's grant, have to say about sizes.
#[derive(Debug, Clone, Copy, Default)]
pub struct Sizing {
    pub ignores_cpu_limits: bool,
    pub processes_per_pod: Option<i64>,
    /// A quota would only throttle a container that has processors of its own.
    pub spares_exclusive_cpus: bool,
}

impl Sizing {
    pub fn of(settings: &Settings, features: &Features, grant: &Grant) -> Self {
        Self {
            ignores_cpu_limits: !settings.cpu_cfs_quota,
            processes_per_pod: settings.pod_pids_limit,
            spares_exclusive_cpus: grant.assignment.has_exclusive_cpus()
                && features.has(Feature::DisableCPUQuotaWithExclusiveCPUs),
        }
    }

    /// A container with no limit of its own has the pod's, so that it can see what that is.
    pub fn container(self, pod: &Pod, container: &Container) -> Limits {
        let limit = |resource| resources::limit(container, resource).or(resources::pod_limit(pod, resource));
        let is_spared = self.spares_exclusive_cpus && resources::exclusive_cpus(pod, container) > 0;
        Limits {
            cpu_shares: shares(resources::request(container, "cpu").unwrap_or_default()),
            cpu_quota: limit("cpu").filter(|_| !is_spared).and_then(|limit| self.quota(limit)),
            memory: limit("memory").map(Quantity::units),
            processes: None,
        }
    }

    /// Room for each container, both as it should be and as it `is`: so a pod grows before them, and shrinks after.
    pub fn pod(self, pod: &Pod, is: impl Fn(&Container) -> Option<Limits>) -> Limits {
        let total = |resource, of_container: fn(Limits) -> Option<i64>, in_units: &dyn Fn(Quantity) -> Option<i64>| {
            let larger = |container: &Container| {
                let wanted = of_container(self.container(pod, container))?;
                is(container).map_or(Some(wanted), |now| Some(of_container(now)?.max(wanted)))
            };
            let together = match resources::pod_limit(pod, resource) {
                Some(own) => pod
                    .members()
                    .filter_map(|(_, container)| of_container(is(container)?))
                    .fold(in_units(own)?, i64::max),
                None if pod.members().any(|(_, container)| larger(container).is_none()) => return None,
                None => {
                    peak(pod, |container| Quantity::from_units(larger(container).unwrap_or(0).unsigned_abs())).units()
                }
            };
            Some(together.saturating_add(resources::overhead(pod, resource).and_then(in_units).unwrap_or(0)))
        };
        Limits {
            cpu_shares: shares(resources::peak_request(pod, "cpu")),
            cpu_quota: total("cpu", |limits| limits.cpu_quota, &|limit| self.quota(limit)),
            memory: total("memory", |limits| limits.memory, &|limit| Some(limit.units())),
            processes: self.processes_per_pod,
        }
    }

    /// What the pod's RuntimeClass adds for the sandbox itself.
    pub fn overhead(self, pod: &Pod) -> Limits {
        let (cpu, memory) = (resources::overhead(pod, "cpu"), resources::overhead(pod, "memory"));
        let cpu_quota = cpu.and_then(|cpu| self.quota(cpu));
        Limits { cpu_shares: cpu.map_or(0, shares), cpu_quota, memory: memory.map(Quantity::units), processes: None }
    }

    fn quota(self, limit: Quantity) -> Option<i64> {
        let quota = limit.millis().saturating_mul(CPU_PERIOD_MICROSECONDS / 1000).max(SHORTEST_QUOTA);
        (!self.ignores_cpu_limits).then_some(quota)
    }
}

pub fn shares(cpu: Quantity) -> i64 {
    (cpu.millis().saturating_mul(1024) / 1000).clamp(FEWEST_SHARES, MOST_SHARES)
}

/// The size of a page as the kernel's cgroups name it, such as `2MB`.
pub fn page_size_name(bytes: u64) -> String {
    format!("{}B", Quantity::from_units(bytes).to_string().trim_end_matches('i'))
}

#[cfg(test)]
mod tests {
    use nodectl_cluster::yaml;

    use super::*;

    #[test]
    fn a_pod_is_limited_only_where_all_of_it_is() {
        let both = "resources: {requests: {cpu: 250m}, limits: {cpu: 500m, memory: 1k}}";
        let memory = "resources: {limits: {memory: 4k}}";
        let cases = [
            ("containers: [{name: a}]".into(), (2, None, None)),
            (format!("containers: [{{name: a, {both}}}, {{name: b, {both}}}]"), (512, Some(100_000), Some(2000))),
            (format!("containers: [{{name: a, {both}}}, {{name: b, {memory}}}]"), (256, None, Some(5000))),
            (
                format!("initContainers: [{{name: i, {memory}}}], containers: [{{name: a, {both}}}]"),
                (256, None, Some(4000)),
            ),
            (
                format!("overhead: {{cpu: 250m, memory: 1k}}, containers: [{{name: a, {both}}}]"),
                (512, Some(75_000), Some(2000)),
            ),
            (format!("{both}, containers: [{{name: a}}, {{name: b}}]"), (256, Some(50_000), Some(1000))),
        ];
        for (spec, expected) in cases {
            let pod = Pod::example(yaml::from_str(&format!("{{{spec}}}")).unwrap());
            let limits = Sizing::default().pod(&pod, |_| None);
            assert_eq!((limits.cpu_shares, limits.cpu_quota, limits.memory), expected, "{spec}");
        }
    }
}
