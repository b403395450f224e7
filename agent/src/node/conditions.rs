//! The Node's conditions: Ready, and whether memory, disk or process ids are running out.

use std::collections::BTreeSet;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::NodeCondition;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;

use crate::allocation::Pressure;

/// The conditions without their times, so that two sets compare equal when nothing has happened.
pub fn assess(problem: Option<String>, pressures: &BTreeSet<Pressure>) -> Vec<NodeCondition> {
    let condition = |kind: &str, holds: bool, (reason, message): (&str, &str)| NodeCondition {
        type_: kind.into(),
        status: if holds { "True" } else { "False" }.into(),
        reason: Some(reason.into()),
        message: Some(message.into()),
        ..Default::default()
    };
    let pressure = |kind: Pressure, short, enough| {
        let holds = pressures.contains(&kind);
        condition(kind.name(), holds, if holds { short } else { enough })
    };
    vec![
        pressure(
            Pressure::Memory,
            ("KubeletHasInsufficientMemory", "kubelet has insufficient memory available"),
            ("KubeletHasSufficientMemory", "kubelet has sufficient memory available"),
        ),
        pressure(
            Pressure::Disk,
            ("KubeletHasDiskPressure", "kubelet has disk pressure"),
            ("KubeletHasNoDiskPressure", "kubelet has no disk pressure"),
        ),
        pressure(
            Pressure::Pids,
            ("KubeletHasInsufficientPID", "kubelet has insufficient PID available"),
            ("KubeletHasSufficientPID", "kubelet has sufficient PID available"),
        ),
        match &problem {
            None => condition("Ready", true, ("KubeletReady", "kubelet is posting ready status")),
            Some(problem) => condition("Ready", false, ("KubeletNotReady", problem)),
        },
    ]
}

/// The reasons of the events for those of our conditions that have turned: `KubeletReady` gives `NodeReady`.
pub fn turns(conditions: &[NodeCondition], earlier: &[NodeCondition]) -> Vec<String> {
    let is_as_before =
        |new: &NodeCondition| earlier.iter().any(|old| old.type_ == new.type_ && old.status == new.status);
    let reasons = conditions.iter().filter(|new| !is_as_before(new)).filter_map(|new| new.reason.as_deref());
    reasons.filter_map(|reason| reason.strip_prefix("Kubelet")).map(|rest| format!("Node{rest}")).collect()
}

/// Gives each condition its heartbeat, and its transition time: the earlier one, if its status has not changed.
pub fn date(conditions: &mut [NodeCondition], earlier: &[NodeCondition], now: Timestamp) {
    for condition in conditions {
        let unchanged = earlier.iter().find(|old| old.type_ == condition.type_ && old.status == condition.status);
        condition.last_transition_time = unchanged.and_then(|old| old.last_transition_time.clone()).or(Some(Time(now)));
        condition.last_heartbeat_time = Some(Time(now));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_that_turns_gives_an_event() {
        let (calm, short) = (assess(None, &[].into()), assess(Some("down".into()), &[Pressure::Disk].into()));
        let statuses: Vec<_> = short.iter().map(|condition| condition.status.as_str()).collect();
        assert_eq!(statuses, ["False", "True", "False", "False"]);
        assert_eq!(turns(&short, &calm), ["NodeHasDiskPressure", "NodeNotReady"]);
        assert_eq!(turns(&calm, &short), ["NodeHasNoDiskPressure", "NodeReady"]);
    }
}
