//! The annotations on a container. They live in the runtime, and so outlast the agent.

use std::collections::BTreeMap;
use std::time::Duration;

use k8s_openapi::api::core::v1::Container;

use crate::pods::Pod;

pub const MESSAGE_PATH: &str = "io.kubernetes.container.terminationMessagePath";
pub const MESSAGE_POLICY: &str = "io.kubernetes.container.terminationMessagePolicy";
const RESTART_COUNT: &str = "io.kubernetes.container.restartCount";
const GRACE: &str = "io.kubernetes.pod.terminationGracePeriod";
const IMAGE: &str = "nodectl.container.image";
const STREAK: &str = "nodectl.container.crashStreak";

pub struct Marks {
    pub image: Option<String>,
    pub streak: u32,
    pub grace: Option<Duration>,
}

impl Marks {
    pub fn read(annotations: &BTreeMap<String, String>) -> Self {
        Self {
            image: annotations.get(IMAGE).cloned(),
            streak: annotations.get(STREAK).and_then(|text| text.parse().ok()).unwrap_or_default(),
            grace: annotations.get(GRACE).and_then(|text| text.parse().ok()).map(Duration::from_secs),
        }
    }
}

pub fn write(pod: &Pod, container: &Container, attempt: u32, streak: u32) -> BTreeMap<String, String> {
    let marks = [
        (MESSAGE_PATH, container.termination_message_path.clone().unwrap_or_default()),
        (MESSAGE_POLICY, container.termination_message_policy.clone().unwrap_or_else(|| "File".into())),
        (RESTART_COUNT, attempt.to_string()),
        (GRACE, pod.grace().as_secs().to_string()),
        (IMAGE, container.image.clone().unwrap_or_default()),
        (STREAK, streak.to_string()),
    ];
    marks.map(|(key, value)| (key.into(), value)).into()
}
