//! What a status says of a pod's size, and of a change in that.

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::{PodStatus, ResourceRequirements};
use k8s_openapi::apimachinery::pkg::api::resource;
use nodectl_cluster::quantity::Quantity;
use serde_json::{Value, json};

use super::{Lack, containers};
use crate::pod::statuses::of_containers;
use crate::pod::{Pod, resources};
use crate::pods::state::{PodState, Subject};

/// These are there only while they hold.
pub const RESIZE_CONDITIONS: [&str; 2] = ["PodResizePending", "PodResizeInProgress"];

/// What the pod has been granted in all, and its resources: its own if it has any, which a restarted agent reads back.
pub fn of_pod(pod: &Pod) -> (BTreeMap<String, resource::Quantity>, ResourceRequirements) {
    let totals = |total: fn(&Pod, &str) -> Quantity| {
        let all = resources::named_by(pod).into_iter().map(|name| (name, total(pod, name)));
        BTreeMap::from_iter(all.filter(|(_, it)| *it > Quantity::ZERO).map(|(name, it)| (name.to_owned(), it.into())))
    };
    let (requests, limits) = (totals(resources::peak_request), totals(resources::peak_limit));
    let of_containers = ResourceRequirements { requests: Some(requests.clone()), limits: Some(limits), claims: None };
    (requests, pod.spec.resources.clone().unwrap_or(of_containers))
}

/// The containers' new resources, if `status` is the first to show a resize as done.
pub fn completed(earlier: &PodStatus, status: &PodStatus) -> Option<Value> {
    let mut pairs = of_containers(earlier).zip(of_containers(status));
    let has_changed =
        pairs.any(|(old, new)| old.resources.is_some() && new.resources.is_some() && old.resources != new.resources);
    let is_resizing = status.conditions.iter().flatten().any(|it| RESIZE_CONDITIONS.contains(&it.type_.as_str()));
    let sizes =
        || of_containers(status).map(|it| json!({"name": it.name, "resources": it.resources})).collect::<Value>();
    (has_changed && !is_resizing).then(|| json!({"containers": sizes()}))
}

/// The reason and the message of that condition, while a running container has another size than it was granted.
pub fn in_progress(pod: &Pod, state: &PodState) -> Lack {
    let mut runs = pod.containers().filter_map(|container| containers::missized(pod, container, state));
    let subjects = [Subject::Existing(runs.next()?.id.clone()), Subject::Cgroup];
    let entry = subjects.iter().find_map(|subject| state.attempts.backoffs.get(subject));
    Some(entry.map_or(("", None), |entry| ("Error", Some(entry.failure.message.clone()))))
}
