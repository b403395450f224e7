//! What a pod's status says.

use k8s_openapi::api::core::v1::PodStatus;

pub fn is_ready(status: &PodStatus) -> bool {
    status.conditions.iter().flatten().any(|condition| condition.type_ == "Ready" && condition.status == "True")
}
