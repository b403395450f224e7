//! The annotations on a container. They live in the runtime, and so outlast the agent.

use std::collections::BTreeMap;
use std::time::Duration;

use k8s_openapi::api::core::v1::Container;
use nodectl_host::cgroups::Limits;
use serde_json::json;

use crate::pod::Pod;

pub const MESSAGE_PATH: &str = "io.kubernetes.container.terminationMessagePath";
pub const MESSAGE_POLICY: &str = "io.kubernetes.container.terminationMessagePolicy";
const RESTART_COUNT: &str = "io.kubernetes.container.restartCount";
const GRACE: &str = "io.kubernetes.pod.terminationGracePeriod";
const IMAGE: &str = "nodectl.container.image";
const STREAK: &str = "nodectl.container.crashStreak";
const ROUND: &str = "nodectl.container.round";
const SIZE: &str = "nodectl.container.size";

pub struct ContainerAnnotations {
    /// What it was made with, whatever a plugin of the runtime made of that.
    pub size: Option<Limits>,
    pub image: Option<String>,
    pub streak: u32,
    pub round: u32,
    pub grace: Option<Duration>,
}

impl ContainerAnnotations {
    pub fn read(annotations: &BTreeMap<String, String>) -> Self {
        let size = annotations.get(SIZE).and_then(|text| serde_json::from_str(text).ok());
        Self {
            size: size.map(|(cpu_shares, cpu_quota, memory)| Limits { cpu_shares, cpu_quota, memory, processes: None }),
            image: annotations.get(IMAGE).cloned(),
            streak: annotations.get(STREAK).and_then(|text| text.parse().ok()).unwrap_or_default(),
            round: annotations.get(ROUND).and_then(|text| text.parse().ok()).unwrap_or_default(),
            grace: annotations.get(GRACE).and_then(|text| text.parse().ok()).map(Duration::from_secs),
        }
    }
}

pub fn write(
    pod: &Pod,
    container: &Container,
    size: Limits,
    attempt: u32,
    streak: u32,
    round: u32,
) -> BTreeMap<String, String> {
    let annotations = [
        (MESSAGE_PATH, container.termination_message_path.clone().unwrap_or_default()),
        (MESSAGE_POLICY, container.termination_message_policy.clone().unwrap_or_else(|| "File".into())),
        (RESTART_COUNT, attempt.to_string()),
        (GRACE, pod.grace().as_secs().to_string()),
        (IMAGE, container.image.clone().unwrap_or_default()),
        (SIZE, json!([size.cpu_shares, size.cpu_quota, size.memory]).to_string()),
        (STREAK, streak.to_string()),
    ];
    annotations
        .into_iter()
        .chain((round > 0).then(|| (ROUND, round.to_string())))
        .map(|(key, value)| (key.into(), value))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_marks_open_whole() {
        let stored = include_str!("../../../testdata/stored/container-annotations-format-1.json");
        let stored: BTreeMap<String, String> = serde_json::from_str(stored).unwrap();
        let ContainerAnnotations { size, image, streak, round, grace } = ContainerAnnotations::read(&stored);
        let container = json!({"name": "c", "image": image, "terminationMessagePath": stored[MESSAGE_PATH]});
        let grace = grace.unwrap().as_secs();
        let pod = Pod::example(json!({"containers": [container], "terminationGracePeriodSeconds": grace}));
        assert_eq!(write(&pod, &pod.spec.containers[0], size.unwrap(), 3, streak, round), stored);
    }
}
