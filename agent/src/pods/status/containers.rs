//! The status of one container.

use std::path::Path;

use k8s_openapi::api::core::v1::{
    Container, ContainerState, ContainerStateRunning, ContainerStateTerminated, ContainerStateWaiting, ContainerStatus,
    ContainerUser, VolumeMount, VolumeMountStatus,
};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use nodectl_cluster::duration::Duration;

use super::{StatusContext, kubelet_name};
use crate::images::PULL_FAILED;
use crate::pod::statuses::of_containers;
use crate::pod::{Failure, Pod, Role};
use crate::pods::plan::{Plan, Stage, restarts};
use crate::pods::state::{Instance, PodState, State, Subject};

/// A pod's containers share this much for their termination messages, in equal parts.
const MESSAGE_BYTES: usize = 12 << 10;

pub(super) fn describe(
    pod: &Pod,
    role: Role,
    container: &Container,
    state: &PodState,
    plan: &Plan,
    context: &StatusContext,
) -> ContainerStatus {
    let mut status = progress(pod, role, container, state, plan, context.runtime_name);
    let ends = status.state.iter_mut().chain(&mut status.last_state).filter_map(|state| state.terminated.as_mut());
    for message in ends.filter_map(|end| end.message.as_mut()) {
        message.truncate(message.floor_char_boundary(MESSAGE_BYTES / pod.containers().count().max(1)));
    }
    let run = runs(state, container).next();
    status.user = run.and_then(|run| run.user.clone()).map(|linux| ContainerUser { linux: Some(linux) });
    status.allocated_resources_status =
        state.observed.device_health.get(&container.name).cloned().filter(|it| !it.is_empty());
    let mounts = container.volume_mounts.iter().flatten().map(|mount| mount_status(mount, run));
    status.volume_mounts = Some(mounts.collect::<Vec<_>>()).filter(|mounts| !mounts.is_empty());
    // Only a status with resources lets the API server take a resize, which needs a runtime that tells sizes.
    if run.is_some_and(|run| run.size.is_some()) {
        let earlier = of_containers(context.earlier).find(|earlier| earlier.name == container.name);
        let lagging = missized(pod, container, state).and_then(|_| earlier?.resources.clone());
        status.resources = lagging.or_else(|| Some(container.resources.clone().unwrap_or_default()));
        status.allocated_resources = container.resources.as_ref().and_then(|resources| resources.requests.clone());
    }
    status
}

/// The container's runs, newest first. One counts only once its postStart hook has succeeded.
pub fn runs<'a>(state: &'a PodState, container: &Container) -> impl Iterator<Item = &'a Instance> {
    let has_hook = container.lifecycle.as_ref().is_some_and(|lifecycle| lifecycle.post_start.is_some());
    let is_in_hook = has_hook && state.attempts.is_starting(&container.name);
    state
        .observed
        .runs(&container.name)
        .skip_while(move |run| run.state == State::Running && (is_in_hook || state.observed.has_failed_hook(run)))
}

/// The container's run, if that has another size than the container was granted.
pub fn missized<'a>(pod: &Pod, container: &Container, state: &'a PodState) -> Option<&'a Instance> {
    let differs = |size| size != state.wishes.sizing.container(pod, container);
    state.observed.latest(&container.name).filter(|run| run.state == State::Running && run.size.is_some_and(differs))
}

fn mount_status(mount: &VolumeMount, run: Option<&Instance>) -> VolumeMountStatus {
    let is_read_only = mount.read_only == Some(true);
    let path = Path::new("/").join(&mount.mount_path);
    let has_got_it = run.is_some_and(|run| run.recursively_read_only.iter().any(|it| Path::new(it) == path));
    let recursion =
        if has_got_it || mount.recursive_read_only.as_deref() == Some("Enabled") { "Enabled" } else { "Disabled" };
    VolumeMountStatus {
        name: mount.name.clone(),
        mount_path: mount.mount_path.clone(),
        read_only: is_read_only.then_some(true),
        recursive_read_only: is_read_only.then(|| recursion.into()),
        ..Default::default()
    }
}

fn progress(
    pod: &Pod,
    role: Role,
    container: &Container,
    state: &PodState,
    plan: &Plan,
    runtime: &str,
) -> ContainerStatus {
    let obstacle = obstacle(pod, container, state, plan);
    let mut runs = runs(state, container);
    let Some(run) = runs.next() else {
        let reason = if role == Role::Ephemeral || pod.members().all(|(role, _)| role == Role::Main) {
            "ContainerCreating"
        } else {
            "PodInitializing"
        };
        let mut status = never_run(&container.name, &container.image, obstacle.unwrap_or(Failure::new(reason, "")));
        if plan.stage == Stage::Terminated && (state.wishes.is_termination_requested || plan.failure.is_some()) {
            let terminated = ContainerStateTerminated {
                exit_code: 137,
                reason: Some("ContainerStatusUnknown".into()),
                message: Some("The container could not be located when the pod was terminated".into()),
                ..Default::default()
            };
            status.state = Some(ContainerState { terminated: Some(terminated), ..Default::default() });
        }
        return status;
    };
    let previous = runs.next().filter(|previous| previous.exit().is_some()).map(|previous| state_of(previous, runtime));
    // Once it has seen such an exit, the API server allows no restart that the policy does not have.
    let is_unusual = run.is_replaced || run.health.failed.is_some() && run.exit().is_some_and(|exit| exit.code == 0);
    let comes_back = is_unusual && plan.stage == Stage::Running;
    let is_behind = role != Role::Ephemeral && run.round < plan.round && plan.stage == Stage::Running;
    let obstacle = obstacle
        .or_else(|| is_behind.then(|| Failure::new("RestartingAllContainers", "")))
        .or_else(|| comes_back.then(|| Failure::new("ContainerCreating", "")));
    let is_due = is_behind || restarts::is_due(pod, role, run);
    let (current, last_state) = match obstacle.filter(|_| run.exit().is_some() && is_due) {
        Some(obstacle) => (waiting(obstacle), Some(state_of(run, runtime))),
        None => (state_of(run, runtime), previous),
    };
    let running = run.state == State::Running;
    ContainerStatus {
        name: container.name.clone(),
        container_id: Some(format!("{runtime}://{}", run.id)),
        image: run.image.clone(),
        image_id: run.image_id.clone(),
        restart_count: run.attempt.try_into().unwrap_or(i32::MAX),
        started: (role != Role::Ephemeral).then_some(running && run.health.started),
        ready: match role {
            _ if is_behind => false,
            Role::Init => run.succeeded(),
            Role::Sidecar | Role::Main => running && run.health.ready,
            Role::Ephemeral => false,
        },
        state: Some(current),
        last_state,
        ..Default::default()
    }
}

fn never_run(name: &str, image: &Option<String>, why: Failure) -> ContainerStatus {
    ContainerStatus {
        name: name.into(),
        image: image.clone().unwrap_or_default(),
        started: Some(false),
        state: Some(waiting(why)),
        ..Default::default()
    }
}

/// What keeps the container from its next run.
fn obstacle(pod: &Pod, container: &Container, state: &PodState, plan: &Plan) -> Option<Failure> {
    let name = &container.name;
    if plan.stage != Stage::Running {
        return None;
    }
    if let Some(&(_, delay)) = plan.backing_off.iter().find(|(waiting, _)| waiting == name) {
        let message =
            format!("back-off {} restarting failed container={name} pod={}", Duration(delay), kubelet_name(pod));
        return Some(Failure::new("CrashLoopBackOff", message));
    }
    match state.attempts.backoffs.get(&Subject::NewInstance(name.clone())) {
        Some(entry) if entry.failure.reason == PULL_FAILED && entry.count > 1 => {
            let image = container.image.as_deref().unwrap_or_default();
            let message = format!("Back-off pulling image {image:?}: {PULL_FAILED}: {}", entry.failure.message);
            Some(Failure::new("ImagePullBackOff", message))
        }
        Some(entry) => Some(entry.failure.clone()),
        None => plan.refusal.clone(),
    }
}

fn waiting(Failure { reason, message }: Failure) -> ContainerState {
    let waiting = ContainerStateWaiting { reason: Some(reason), message: unless_empty(&message) };
    ContainerState { waiting: Some(waiting), ..Default::default() }
}

fn state_of(run: &Instance, runtime: &str) -> ContainerState {
    let started_at = run.started.map(Time);
    match &run.state {
        State::Running => ContainerState { running: Some(ContainerStateRunning { started_at }), ..Default::default() },
        State::Exited(exit) => {
            let terminated = ContainerStateTerminated {
                container_id: Some(format!("{runtime}://{}", run.id)),
                exit_code: exit.code,
                reason: unless_empty(&exit.reason),
                message: unless_empty(&exit.message),
                started_at,
                finished_at: Some(Time(exit.at)),
                signal: None,
            };
            ContainerState { terminated: Some(terminated), ..Default::default() }
        }
        State::Created | State::Unknown => waiting(Failure::new("ContainerStatusUnknown", "")),
    }
}

fn unless_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}
