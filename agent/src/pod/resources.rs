//! What a pod asks for, and the class of service that follows from it.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::Container;
use k8s_openapi::apimachinery::pkg::api::resource;
use nodectl_cluster::quantity::Quantity;

use super::{Pod, Role};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum QosClass {
    Guaranteed,
    Burstable,
    BestEffort,
}

pub fn request(container: &Container, resource: &str) -> Option<Quantity> {
    amount(container.resources.as_ref()?.requests.as_ref()?, resource)
}

pub fn limit(container: &Container, resource: &str) -> Option<Quantity> {
    amount(container.resources.as_ref()?.limits.as_ref()?, resource)
}

/// The limit on the pod as a whole, which its containers share.
pub fn pod_limit(pod: &Pod, resource: &str) -> Option<Quantity> {
    amount(pod.spec.resources.as_ref()?.limits.as_ref()?, resource)
}

pub fn pod_request(pod: &Pod, resource: &str) -> Option<Quantity> {
    amount(pod.spec.resources.as_ref()?.requests.as_ref()?, resource)
}

pub fn overhead(pod: &Pod, resource: &str) -> Option<Quantity> {
    amount(pod.spec.overhead.as_ref()?, resource)
}

/// Zero is the same as none. Admission has refused any pod with an amount that does not parse.
fn amount(amounts: &BTreeMap<String, resource::Quantity>, resource: &str) -> Option<Quantity> {
    Quantity::try_from(amounts.get(resource)?).ok().filter(|&amount| amount != Quantity::ZERO)
}

/// The size of a page in bytes, for a resource such as `hugepages-2Mi`.
pub fn huge_page_size(resource: &str) -> Option<u64> {
    Some(resource.strip_prefix("hugepages-")?.parse::<Quantity>().ok()?.units().unsigned_abs())
}

/// One that a device plugin or the operator adds to a node.
pub fn is_extended(resource: &str) -> bool {
    resource.contains('/') && !resource.contains("kubernetes.io/")
}

/// Every resource that the pod, or one of its containers, has a request or a limit for.
pub fn named_by(pod: &Pod) -> BTreeSet<&str> {
    let all = pod.members().filter_map(|(_, container)| container.resources.as_ref()).chain(&pod.spec.resources);
    let amounts = all.flat_map(|resources| resources.requests.iter().chain(&resources.limits));
    amounts.chain(&pod.spec.overhead).flat_map(BTreeMap::keys).map(String::as_str).collect()
}

/// Whether the static policies of the CPU and memory managers give its containers something of their own.
pub fn can_be_pinned(pod: &Pod) -> bool {
    let has_pod_level = |name| pod_request(pod, name).or(pod_limit(pod, name)).is_some();
    qos_class(pod) == QosClass::Guaranteed && !["cpu", "memory"].into_iter().any(has_pod_level)
}

/// Whether the container gets swap under `LimitedSwap`.
pub fn may_swap(pod: &Pod, container: &Container) -> bool {
    let asked = request(container, "memory");
    qos_class(pod) == QosClass::Burstable
        && !pod.is_critical()
        && asked.is_some()
        && asked != limit(container, "memory")
}

/// How many processors the container has for itself under the static policy.
pub fn exclusive_cpus(pod: &Pod, container: &Container) -> usize {
    let whole = request(container, "cpu").filter(|cpu| cpu.millis() % 1000 == 0 && can_be_pinned(pod));
    whole.map_or(0, |cpu| cpu.units().try_into().unwrap_or(usize::MAX))
}

/// The most that the pod requests at any one time.
pub fn peak_request(pod: &Pod, resource: &str) -> Quantity {
    let of_containers = || peak(pod, |container| request(container, resource).unwrap_or_default());
    pod_request(pod, resource).unwrap_or_else(of_containers) + overhead(pod, resource).unwrap_or_default()
}

/// The pod's own limit, or else the most that the limits of its containers come to.
pub fn peak_limit(pod: &Pod, resource: &str) -> Quantity {
    let of_containers = || peak(pod, |container| limit(container, resource).unwrap_or_default());
    pod_limit(pod, resource).unwrap_or_else(of_containers) + overhead(pod, resource).unwrap_or_default()
}

/// The largest sum of `amount` over the containers that can run at once.
pub fn peak(pod: &Pod, amount: impl Fn(&Container) -> Quantity) -> Quantity {
    let (mut lasting, mut peak) = (Quantity::ZERO, Quantity::ZERO);
    for (role, container) in pod.members() {
        let together = lasting + amount(container);
        peak = peak.max(together);
        if role != Role::Init {
            lasting = together;
        }
    }
    peak
}

/// The API server's word holds, since it accepts no status with another.
pub fn qos_class(pod: &Pod) -> QosClass {
    match pod.api_status.qos_class.as_deref() {
        Some("Guaranteed") => QosClass::Guaranteed,
        Some("Burstable") => QosClass::Burstable,
        Some("BestEffort") => QosClass::BestEffort,
        _ => class_by_resources(pod),
    }
}

fn class_by_resources(pod: &Pod) -> QosClass {
    let of_pod = ["cpu", "memory"].map(|name| (pod_request(pod, name), pod_limit(pod, name)));
    let of_container = |(_, it)| ["cpu", "memory"].map(|name| (request(it, name), limit(it, name)));
    let pairs: Vec<_> =
        if of_pod == [(None, None); 2] { pod.members().flat_map(of_container).collect() } else { of_pod.into() };
    let pairs = || pairs.iter().copied();
    if pairs().all(|pair| pair == (None, None)) {
        QosClass::BestEffort
    } else if pairs().all(|(request, limit)| limit.is_some() && request == limit) {
        QosClass::Guaranteed
    } else {
        QosClass::Burstable
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_sidecar_counts_beside_all_that_follow_it() {
        let asking = |cpu: &str, policy: Option<&str>| {
            let resources = json!({"requests": {"cpu": cpu}});
            json!({"name": "c", "restartPolicy": policy, "resources": resources})
        };
        let inits = [asking("4", None), asking("2", Some("Always")), asking("3", None)];
        let pod = Pod::example(json!({"initContainers": inits, "containers": [asking("1", None)]}));
        assert_eq!(peak_request(&pod, "cpu").units(), 5);
    }

    #[test]
    fn the_class_follows_from_requests_and_limits() {
        let both = json!({"cpu": "1", "memory": "1Gi"});
        let cases = [
            (json!({"requests": {"cpu": "0"}}), QosClass::BestEffort),
            (json!({"requests": both}), QosClass::Burstable),
            (json!({"requests": {"cpu": "1000m", "memory": "1024Mi"}, "limits": both}), QosClass::Guaranteed),
        ];
        for (resources, class) in cases {
            assert_eq!(qos_class(&Pod::example(json!({"containers": [{"name": "c", "resources": resources}]}))), class);
        }
    }
}
