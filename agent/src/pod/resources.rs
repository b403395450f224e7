//! What a pod asks for, and the class of service that follows from it.

use std::collections::BTreeMap;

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

fn pod_request(pod: &Pod, resource: &str) -> Option<Quantity> {
    amount(pod.spec.resources.as_ref()?.requests.as_ref()?, resource)
}

pub fn overhead(pod: &Pod, resource: &str) -> Option<Quantity> {
    amount(pod.spec.overhead.as_ref()?, resource)
}

/// Zero is the same as none. Admission has refused any pod with an amount that does not parse.
fn amount(amounts: &BTreeMap<String, resource::Quantity>, resource: &str) -> Option<Quantity> {
    Quantity::try_from(amounts.get(resource)?).ok().filter(|&amount| amount != Quantity::ZERO)
}

/// The most that the pod requests at any one time.
pub fn peak_request(pod: &Pod, resource: &str) -> Quantity {
    let of_containers = || peak(pod, |container| request(container, resource).unwrap_or_default());
    pod_request(pod, resource).unwrap_or_else(of_containers) + overhead(pod, resource).unwrap_or_default()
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
