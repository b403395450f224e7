use serde_json::{Value, json};

use super::*;
use crate::pods::plan::plan;
use crate::pods::plan::tests::{at, exited, pod, running, with, with_dead_sandbox};
use crate::pods::state::{Exit, State};

const ONE: &str = "containers: [{name: a, image: i}]";

fn status_after(earlier: &PodStatus, pod: &Pod, state: &PodState, second: i64) -> PodStatus {
    let context = StatusContext { node_addresses: &[], runtime_name: "cri", earlier, now: at(second) };
    describe(pod, state, &plan(pod, state, at(second)), &context)
}

fn status(spec: &str, policy: &str, state: &PodState) -> Value {
    json!(status_after(&PodStatus::default(), &pod(spec, policy), state, 5))
}

fn condition(status: &Value, kind: &str) -> Value {
    let found = status["conditions"].as_array().unwrap().iter().find(|condition| condition["type"] == kind).unwrap();
    json!([found["status"], found["reason"]])
}

#[test]
fn a_pod_ends_only_once_its_sandbox_is_released() {
    let phase =
        |code, released| status(ONE, "Never", &with_dead_sandbox(&[exited("a", code)], released))["phase"].take();
    assert_eq!([phase(0, false), phase(0, true), phase(1, true)], ["Running", "Succeeded", "Failed"]);
}

#[test]
fn a_pod_waits_for_its_init_containers() {
    let status = status(&format!("initContainers: [{{name: x, image: i}}], {ONE}"), "Always", &with(&[running("x")]));
    assert_eq!(status["phase"], "Pending");
    assert_eq!(status["containerStatuses"][0]["state"]["waiting"]["reason"], "PodInitializing");
    assert_eq!(condition(&status, "Initialized"), json!(["False", "ContainersNotInitialized"]));
}

#[test]
fn a_readiness_gate_holds_back_a_pod_whose_containers_are_ready() {
    let status = status(&format!("readinessGates: [{{conditionType: lb}}], {ONE}"), "Always", &with(&[running("a")]));
    assert_eq!(condition(&status, "ContainersReady"), json!(["True", null]));
    assert_eq!(condition(&status, "Ready"), json!(["False", "ReadinessGatesNotReady"]));
}

#[test]
fn a_container_in_back_off_shows_its_last_end() {
    let status = status(ONE, "Always", &with(&[Instance { streak: 2, attempt: 2, ..exited("a", 7) }]));
    let container = &status["containerStatuses"][0];
    assert_eq!(container["state"]["waiting"]["reason"], "CrashLoopBackOff");
    assert_eq!(json!([container["lastState"]["terminated"]["exitCode"], container["restartCount"]]), json!([7, 2]));
}

#[test]
fn many_containers_share_the_room_for_termination_messages() {
    let state = State::Exited(Exit { message: "é".repeat(2048), ..Exit::default() });
    let five = "containers: [{name: a}, {name: b}, {name: c}, {name: d}, {name: e}]";
    for (spec, bytes) in [(ONE, 4096), (five, 2456)] {
        let status = status(spec, "Never", &with(&[Instance { state: state.clone(), ..running("a") }]));
        let message = &status["containerStatuses"][0]["state"]["terminated"]["message"];
        assert_eq!(message.as_str().map(str::len), Some(bytes), "{spec}");
    }
}

#[test]
fn the_passing_of_time_alone_changes_nothing() {
    let (pod, state) = (pod(ONE, "Always"), with(&[running("a")]));
    let first = status_after(&PodStatus::default(), &pod, &state, 5);
    assert_eq!(status_after(&first, &pod, &state, 500), first);
}

#[test]
fn a_pod_whose_containers_all_restart_says_so_and_has_not_failed() {
    let rules = "[{action: RestartAllContainers, exitCodes: {operator: NotIn, values: [0]}}]";
    let spec = format!("containers: [{{name: a, image: i, restartPolicy: Never, restartPolicyRules: {rules}}}]");
    let restarting = status(&spec, "Never", &with(&[exited("a", 1)]));
    assert_eq!(condition(&restarting, "AllContainersRestarting"), json!(["True", "RestartAllContainersStarted"]));
    let waiting = &restarting["containerStatuses"][0]["state"]["waiting"]["reason"];
    assert_eq!([&restarting["phase"], waiting], ["Running", "RestartingAllContainers"]);
    let again = status(&spec, "Never", &with(&[Instance { round: 1, ..running("a") }]));
    assert_eq!(condition(&again, "AllContainersRestarting"), json!(["False", null]));
}
