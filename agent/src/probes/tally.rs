//! The series of `/metrics/probes`. A container's go on through its restarts, and end with its pod.

use std::time::Duration;

use super::{Kind, Outcome, Probed};
use crate::metrics::{PROBE_DURATION, PROBES};
use crate::pod::Pod;

const RESULTS: [&str; 3] = ["successful", "failed", "unknown"];

pub(super) fn count(Probed { about, container, .. }: &Probed, kind: Kind, outcome: &Outcome, took: Duration) {
    let [namespace, pod, uid] = [&about.namespace, &about.name, &about.uid].map(|it| it.as_deref().unwrap_or_default());
    let ([successful, failed, unknown], kind) = (RESULTS, &kind.to_string());
    let result = match outcome {
        Outcome::Passed | Outcome::Warned(_) => successful,
        Outcome::Failed(_) => failed,
        Outcome::NotTried(_) => unknown,
    };
    PROBES.add(&[container, namespace, pod, kind, uid, result], 1);
    if result == successful {
        PROBE_DURATION.observe(&[container, namespace, pod, kind], took);
    }
}

pub fn forget(pod: &Pod) {
    let Pod { namespace, name, uid, .. } = pod;
    for container in pod.containers().map(|container| &container.name) {
        for kind in [Kind::Startup, Kind::Liveness, Kind::Readiness].map(|kind| kind.to_string()) {
            RESULTS.iter().for_each(|result| PROBES.forget(&[container, namespace, name, &kind, uid, result]));
            PROBE_DURATION.forget(&[container, namespace, name, &kind]);
        }
    }
}
