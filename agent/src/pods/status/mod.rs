//! A pod's status, in the kubelet's words. Describing it is pure; the [`StatusManager`] takes it to the API server.

mod containers;
mod delivery;
mod manager;
mod resizing;
#[cfg(test)]
mod tests;

use std::net::IpAddr;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::{ContainerStatus, HostIP, PodCondition, PodIP, PodStatus};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use nodectl_cluster::kubelet::Feature;

pub use self::delivery::{ApiPod, delete};
pub use self::manager::{Reporter, StatusManager};
use self::resizing::RESIZE_CONDITIONS;
use super::eviction::{BY_THE_NODE, DISRUPTION};
use super::plan::{Plan, Stage, restarts};
use super::state::{Instance, PodState};
use crate::pod::{Pod, Role, resources};

struct StatusContext<'a> {
    pub node_addresses: &'a [IpAddr],
    pub runtime_name: &'a str,
    /// The last status, from which conditions keep their transition times.
    pub earlier: &'a PodStatus,
    pub now: Timestamp,
}

/// A reason and a message, for a condition that does not hold.
type Lack = Option<(&'static str, Option<String>)>;

fn describe(pod: &Pod, state: &PodState, plan: &Plan, context: &StatusContext) -> PodStatus {
    let mut statuses: Vec<_> = pod
        .members()
        .map(|(role, container)| (role, containers::describe(pod, role, container, state, plan, context)))
        .collect();
    // Init containers stay in their order.
    statuses.sort_by_key(|(role, status)| (*role == Role::Main).then(|| status.name.clone()));
    let of_main = |main: bool| {
        let chosen = statuses.iter().filter(|(role, _)| (*role == Role::Main) == main);
        // By way of a slice, so that it has no room to spare.
        let list: Box<[_]> = chosen.map(|(_, status)| status.clone()).collect();
        Some(list.into_vec()).filter(|list| !list.is_empty())
    };
    let phase = phase(pod, state, plan);
    let trouble = plan.failure.as_ref().map(|failure| &failure.why).or(plan.refusal.as_ref());
    let node_addresses = context.node_addresses;
    let describe_ephemeral = |container| containers::describe(pod, Role::Ephemeral, container, state, plan, context);
    let mut ephemeral: Vec<_> = pod.ephemeral.iter().map(describe_ephemeral).collect();
    ephemeral.sort_by(|one, other| one.name.cmp(&other.name));
    let sizes =
        state.wishes.features.has(Feature::InPlacePodLevelResourcesVerticalScaling).then(|| resizing::of_pod(pod));
    PodStatus {
        phase: Some(phase.into()),
        reason: trouble.map(|trouble| trouble.reason.clone()),
        message: trouble.map(|trouble| trouble.message.clone()),
        conditions: Some(conditions(pod, state, plan, phase, &statuses, context)),
        init_container_statuses: of_main(false),
        container_statuses: of_main(true),
        ephemeral_container_statuses: Some(ephemeral).filter(|list| !list.is_empty()),
        allocated_resources: sizes.as_ref().map(|(requested, _)| requested.clone()),
        resources: sizes.map(|(_, resources)| resources),
        host_ip: node_addresses.first().map(IpAddr::to_string),
        host_ips: Some(node_addresses.iter().map(|ip| HostIP { ip: ip.to_string() }).collect()),
        pod_ip: state.observed.addresses.first().map(IpAddr::to_string),
        pod_ips: Some(state.observed.addresses.iter().map(|ip| PodIP { ip: ip.to_string() }).collect()),
        qos_class: Some(format!("{:?}", resources::qos_class(pod))),
        start_time: Some(Time(state.observed.start_time)),
        observed_generation: pod.metadata.generation,
        ..Default::default()
    }
}

/// How the kubelet names a pod in messages.
fn kubelet_name(pod: &Pod) -> String {
    format!("{}_{}({})", pod.name, pod.namespace, pod.uid)
}

/// A pod has ended only once all of it has stopped, since its resources then go to others.
fn phase<'a>(pod: &'a Pod, state: &PodState, plan: &Plan) -> &'a str {
    let mut runs = pod.spec.containers.iter().map(|container| containers::runs(state, container).next());
    match (&pod.api_status.phase, plan.stage) {
        (Some(phase), _) if pod.is_terminal() => phase,
        (_, Stage::Terminated) if plan.failure.is_none() && runs.all(|run| run.is_some_and(Instance::succeeded)) => {
            "Succeeded"
        }
        (_, Stage::Terminated) => "Failed",
        _ if runs.all(|run| run.is_some()) => "Running",
        _ => "Pending",
    }
}

fn conditions(
    pod: &Pod,
    state: &PodState,
    plan: &Plan,
    phase: &str,
    statuses: &[(Role, ContainerStatus)],
    context: &StatusContext,
) -> Vec<PodCondition> {
    let those = |reason, adjective: &str, lacks: &dyn Fn(Role, &ContainerStatus) -> bool| -> Lack {
        let in_order = pod.members().filter_map(|(_, it)| statuses.iter().find(|(_, status)| status.name == it.name));
        let names: Vec<_> =
            in_order.filter(|(role, status)| lacks(*role, status)).map(|(_, status)| &*status.name).collect();
        (!names.is_empty())
            .then(|| (reason, Some(format!("containers with {adjective} status: [{}]", names.join(" ")))))
    };
    let main_has_run = pod.spec.containers.iter().any(|container| state.observed.latest(&container.name).is_some());
    let initialized = those("ContainersNotInitialized", "incomplete", &|role, status| match role {
        Role::Init => !main_has_run && !status.ready,
        Role::Sidecar => !main_has_run && status.started != Some(true),
        Role::Main | Role::Ephemeral => false,
    });
    let containers_ready = match phase {
        "Succeeded" => Some(("PodCompleted", None)),
        "Failed" => Some(("PodFailed", None)),
        _ => those("ContainersNotReady", "unready", &|role, status| role != Role::Init && !status.ready),
    };
    let ready = containers_ready.clone().or_else(|| closed_gates(pod));
    let sandbox = state.observed.usable_sandbox(pod.on_host_network()).is_none().then_some(("", None));
    let all = [
        ("PodReadyToStartContainers", sandbox),
        ("Initialized", initialized),
        ("Ready", ready),
        ("ContainersReady", containers_ready),
        ("PodScheduled", None),
    ];
    let condition = |kind: &str, holds: bool, (reason, message): (&str, Option<String>)| {
        let status = if holds { "True" } else { "False" };
        let unchanged =
            context.earlier.conditions.iter().flatten().find(|old| old.type_ == kind && old.status == status);
        PodCondition {
            type_: kind.into(),
            status: status.into(),
            reason: Some(reason.to_owned()).filter(|reason| !reason.is_empty()),
            message,
            last_transition_time: unchanged
                .and_then(|old| old.last_transition_time.clone())
                .or(Some(Time(context.now))),
            observed_generation: pod.metadata.generation,
            last_probe_time: None,
        }
    };
    let mut conditions = Vec::from(all.map(|(kind, lack)| condition(kind, lack.is_none(), lack.unwrap_or_default())));
    if restarts::can_restart_all(pod) {
        let mut latest = pod.members().filter_map(|(_, container)| state.observed.latest(&container.name));
        let holds = plan.stage == Stage::Running && plan.round > 0 && latest.all(|run| run.round < plan.round);
        let why =
            holds.then(|| ("RestartAllContainersStarted", Some("container exited with restart policy rule".into())));
        conditions.push(condition("AllContainersRestarting", holds, why.unwrap_or_default()));
    }
    let pending = state.wishes.pending_resize.as_ref().map(|why| (why.reason.as_str(), Some(why.message.clone())));
    let resizing = RESIZE_CONDITIONS.into_iter().zip([pending, resizing::in_progress(pod, state)]);
    conditions.extend(resizing.filter_map(|(kind, why)| Some(condition(kind, true, why?))));
    if let Some(failure) = plan.failure.as_ref().filter(|failure| failure.is_disruption) {
        conditions.push(condition(DISRUPTION, true, (BY_THE_NODE, Some(failure.why.message.clone()))));
    }
    conditions
}

fn closed_gates(pod: &Pod) -> Lack {
    let complaint =
        |gate: &str| match pod.api_status.conditions.iter().flatten().find(|condition| condition.type_ == gate) {
            None => Some(format!("corresponding condition of pod readiness gate {gate:?} does not exist.")),
            Some(condition) if condition.status == "True" => None,
            Some(condition) => {
                Some(format!("the status of pod readiness gate {gate:?} is not \"True\", but {}", condition.status))
            }
        };
    let complaints: Vec<_> =
        pod.spec.readiness_gates.iter().flatten().filter_map(|gate| complaint(&gate.condition_type)).collect();
    (!complaints.is_empty()).then(|| ("ReadinessGatesNotReady", Some(complaints.join(", "))))
}
