//! What the API server's status says of a pod, which is all that a restarted agent remembers.

use jiff::Timestamp;
use k8s_openapi::api::core::v1::ContainerStatus;

use crate::pod::{Failure, Pod, statuses};
use crate::pods::state::{Exit, Instance, Observed, State};
use crate::probes::Health;

pub fn from_status(pod: &Pod) -> Observed {
    let reported = &pod.api_status;
    let failure = |reason| Failure::new(reason, reported.message.as_deref().unwrap_or_default()).into();
    Observed {
        instances: pod.reported_containers().filter_map(last_run).collect(),
        addresses: reported.pod_ips.iter().flatten().filter_map(|address| address.ip.parse().ok()).collect(),
        start_time: reported.start_time.as_ref().map_or_else(Timestamp::now, |time| time.0),
        failure: reported.reason.as_ref().filter(|_| pod.is_terminal()).map(failure),
        ..Observed::default()
    }
}

/// The last run that a reported status tells of. The runtime's own account replaces it, if there is one.
fn last_run(status: &ContainerStatus) -> Option<Instance> {
    let (current, last) = (status.state.as_ref()?, status.last_state.as_ref());
    let (state, started) =
        match (&current.running, current.terminated.as_ref().or(last.and_then(|last| last.terminated.as_ref()))) {
            (Some(running), _) => (State::Running, &running.started_at),
            (None, Some(end)) => {
                let (reason, message) =
                    (end.reason.clone().unwrap_or_default(), end.message.clone().unwrap_or_default());
                let at = end.finished_at.as_ref().map(|time| time.0).unwrap_or_default();
                (State::Exited(Exit { code: end.exit_code, reason, message, at }), &end.started_at)
            }
            (None, None) => return None,
        };
    Some(Instance {
        id: statuses::runtime_id(status.container_id.as_deref()?).into(),
        name: status.name.clone(),
        attempt: status.restart_count.unsigned_abs(),
        state,
        started: started.as_ref().map(|time| time.0),
        health: Health { started: status.started == Some(true), ready: status.ready, failed: None },
        image: status.image.clone(),
        image_id: status.image_id.clone(),
        vanished: true,
        ..Default::default()
    })
}
