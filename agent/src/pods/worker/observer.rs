//! Keeps a pod's [`Observed`] in step with the runtime, and watches over whatever runs.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::net::IpAddr;
use std::sync::Arc;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::ContainerStatus;
use nodectl_host::runtime::{self, Inspected, cri, labels};
use tokio::sync::Notify;
use tokio_util::task::AbortOnDropHandle;

use super::exits::wake_on_exit;
use super::false_starts::{Circumstances, is_false_start};
use crate::Agent;
use crate::containers::{self, ContainerAnnotations};
use crate::pod::size::Sizing;
use crate::pod::{Failure, Pod, RestartPolicy, statuses};
use crate::pods::observed::{Exit, Instance, Observed, Sandbox, State, Subject};
use crate::probes::{Health, Probed, Prober, Target};

pub struct Observer {
    pub observed: Observed,
    agent: Arc<Agent>,
    wake: Arc<Notify>,
    /// These are by the id of a sandbox or container that runs.
    exits: HashMap<String, AbortOnDropHandle<()>>,
    probers: HashMap<String, Prober>,
    /// The containers that were there at the first look, but for those whose end had been reported.
    inherited: Option<HashSet<String>>,
}

impl Observer {
    /// Begins from the status that the API server has, which is all that a restarted agent remembers.
    pub fn new(agent: Arc<Agent>, pod: &Pod, wake: Arc<Notify>) -> Self {
        let reported = &pod.reported;
        let verdict = reported.reason.clone().filter(|_| pod.has_ended());
        let observed = Observed {
            instances: pod.reported_containers().filter_map(recall).collect(),
            addresses: reported.pod_ips.iter().flatten().filter_map(|address| address.ip.parse().ok()).collect(),
            start_time: reported.start_time.as_ref().map_or_else(Timestamp::now, |time| time.0),
            verdict: verdict.map(|reason| Failure::new(reason, reported.message.as_deref().unwrap_or_default())),
            sizing: Sizing::of(&agent.settings),
            longest_back_off: agent.settings.max_restart_period,
            ..Default::default()
        };
        Self { observed, agent, wake, exits: HashMap::new(), probers: HashMap::new(), inherited: None }
    }

    /// Notes that an instance is being stopped. False if it was already.
    pub fn begin_stopping(&mut self, id: &str, is_replaced: bool) -> bool {
        if let Some(prober) = self.probers.get(id) {
            prober.stop_judging();
        }
        self.observed.instance_mut(id).is_some_and(|instance| {
            instance.is_replaced |= is_replaced;
            !std::mem::replace(&mut instance.is_stopping, true)
        })
    }

    /// Lists the pod's sandboxes and containers, and inspects only those whose state has changed.
    pub async fn refresh(&mut self, pod: &Pod) -> runtime::Result<()> {
        let (runtime, own) = (self.agent.runtime.clone(), [(labels::POD_UID, pod.uid.as_str())]);
        let (listed_sandboxes, listed_containers) =
            tokio::try_join!(runtime.sandboxes(&own), runtime.containers(&own))?;

        self.inherited.get_or_insert_with(|| {
            let unreported = listed_containers.iter().filter(|listed| !has_reported_end(&self.observed, listed));
            unreported.map(|listed| listed.id.clone()).collect()
        });

        let mut sandboxes = Vec::new();
        for listed in listed_sandboxes {
            sandboxes.push(self.sandbox(listed).await?);
        }
        sandboxes.sort_by_key(|sandbox| Reverse((sandbox.attempt, sandbox.created)));

        let mut instances = Vec::new();
        for listed in listed_containers {
            instances.push(self.instance(pod, listed).await?);
        }
        for known in self.observed.instances.iter().filter(|known| known.state != State::Created) {
            let succeeds = |other: &Instance| other.name == known.name && other.attempt >= known.attempt;
            if !instances.iter().any(succeeds) {
                instances.push(vanished(known));
            }
        }
        instances.sort_by_key(|instance| Reverse(instance.attempt));

        if pod.on_host_network() {
            self.observed.addresses.clone_from(&self.agent.machine.addresses);
        } else if let Some(sandbox) = sandboxes.first().filter(|sandbox| !sandbox.addresses.is_empty()) {
            self.observed.addresses.clone_from(&sandbox.addresses);
        }
        (self.observed.sandboxes, self.observed.instances) = (sandboxes, instances);
        self.supervise(pod);
        Ok(())
    }

    async fn sandbox(&mut self, listed: cri::PodSandbox) -> runtime::Result<Sandbox> {
        let ready = listed.state() == cri::PodSandboxState::SandboxReady;
        let known = self.observed.sandboxes.iter().find(|known| known.id == listed.id);
        if let Some(known) = known.filter(|known| known.ready || !ready) {
            return Ok(Sandbox { ready, ..known.clone() });
        }
        let Inspected { status, pid } = self.agent.runtime.inspect_sandbox(&listed.id).await?;
        self.watch_exit(&listed.id, pid.filter(|_| ready));
        let mut addresses = status.addresses();
        // A pod's first address is of the node's primary family.
        let primary = self.agent.machine.addresses.first().map(IpAddr::is_ipv4);
        addresses.sort_by_key(|address| Some(address.is_ipv4()) != primary);
        addresses.dedup_by_key(|address| address.is_ipv4());
        Ok(Sandbox {
            id: listed.id,
            attempt: listed.metadata.unwrap_or_default().attempt,
            created: time(listed.created_at).unwrap_or_default(),
            ready,
            released: false,
            addresses,
        })
    }

    async fn instance(&mut self, pod: &Pod, listed: cri::Container) -> runtime::Result<Instance> {
        let known = self.observed.instances.iter().find(|known| known.id == listed.id);
        if let Some(known) = known.filter(|known| !known.vanished && code_of(&known.state) == listed.state()) {
            return Ok(known.clone());
        }
        let Instance { health, is_stopping, is_replaced, .. } = known.cloned().unwrap_or_default();
        let Inspected { status, pid } = self.agent.runtime.inspect_container(&listed.id).await?;
        let metadata = listed.metadata.unwrap_or_default();
        let circumstances = Circumstances {
            is_inherited: self.inherited.as_ref().is_some_and(|ids| ids.contains(&listed.id)),
            may_run_twice: pod.restart_policy() != RestartPolicy::Never
                && pod.ephemeral.iter().all(|container| container.name != metadata.name),
        };
        let state = match status.state() {
            cri::ContainerState::ContainerCreated => State::Created,
            cri::ContainerState::ContainerRunning => State::Running,
            cri::ContainerState::ContainerUnknown => State::Unknown,
            cri::ContainerState::ContainerExited if is_false_start(&status, circumstances) => State::Created,
            cri::ContainerState::ContainerExited => State::Exited(Exit {
                code: status.exit_code,
                reason: status.reason.clone(),
                message: containers::termination_message(&status).await,
                at: time(status.finished_at).unwrap_or_default(),
            }),
        };
        self.watch_exit(&listed.id, pid.filter(|_| state == State::Running));
        let annotations = ContainerAnnotations::read(&status.annotations);
        Ok(Instance {
            id: listed.id,
            name: metadata.name,
            sandbox: listed.pod_sandbox_id,
            attempt: metadata.attempt,
            streak: annotations.streak,
            state,
            started: time(status.started_at),
            health,
            requested_image: annotations.image,
            image: status.image.unwrap_or_default().image,
            image_id: status.image_ref,
            grace: annotations.grace,
            size: status.resources.and_then(|resources| resources.linux).as_ref().map(containers::size_in),
            first_size: annotations.size,
            is_stopping,
            is_replaced,
            vanished: false,
        })
    }

    fn watch_exit(&mut self, id: &str, pid: Option<i32>) {
        self.exits.extend(pid.map(|pid| (id.to_owned(), wake_on_exit(pid, self.wake.clone()))));
    }

    /// Probes each container from the end of its postStart hook, and lets go of what no longer runs.
    fn supervise(&mut self, pod: &Pod) {
        let Observed { instances, sandboxes, addresses, busy, .. } = &mut self.observed;
        for instance in instances.iter_mut() {
            let starting = busy.contains(&Subject::NewInstance(instance.name.clone()));
            if instance.state == State::Running
                && !starting
                && !self.probers.contains_key(&instance.id)
                && let Some(container) = pod.container(&instance.name)
            {
                let subject = Probed {
                    target: Target::new(&self.agent.probes, container, &instance.id, addresses.first().copied()),
                    about: pod.container_reference(&instance.name),
                    started: instance.started.unwrap_or_default(),
                };
                let prober = Prober::start(&self.agent.probes, container, subject, instance.health, self.wake.clone());
                self.probers.insert(instance.id.clone(), prober);
            }
            if let Some(prober) = self.probers.get(&instance.id).filter(|_| instance.state == State::Running) {
                instance.health = prober.health();
            }
        }
        let runs = |id: &String| {
            instances.iter().any(|instance| instance.id == *id && instance.may_be_running())
                || sandboxes.iter().any(|sandbox| sandbox.id == *id && sandbox.ready)
        };
        self.exits.retain(|id, _| runs(id));
        self.probers.retain(|id, _| runs(id));
    }
}

/// The last run that a reported status tells of. The runtime's own account replaces it, if there is one.
fn recall(status: &ContainerStatus) -> Option<Instance> {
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

/// Whether the recalled status tells of this run's end, or of a later run.
fn has_reported_end(recalled: &Observed, listed: &cri::Container) -> bool {
    let Some(cri::ContainerMetadata { name, attempt }) = &listed.metadata else { return false };
    recalled.latest(name).is_some_and(|run| run.attempt > *attempt || run.id == listed.id)
}

fn vanished(instance: &Instance) -> Instance {
    let exit = instance.exit().cloned().unwrap_or_else(|| Exit {
        code: 137,
        reason: "ContainerStatusUnknown".into(),
        message: "The container could not be located".into(),
        at: Timestamp::now(),
    });
    Instance { state: State::Exited(exit), vanished: true, ..instance.clone() }
}

fn code_of(state: &State) -> cri::ContainerState {
    match state {
        State::Created => cri::ContainerState::ContainerCreated,
        State::Running => cri::ContainerState::ContainerRunning,
        State::Exited(_) => cri::ContainerState::ContainerExited,
        State::Unknown => cri::ContainerState::ContainerUnknown,
    }
}

/// CRI gives nanoseconds, and zero for never.
fn time(nanoseconds: i64) -> Option<Timestamp> {
    Timestamp::from_nanosecond(nanoseconds.into()).ok().filter(|_| nanoseconds > 0)
}
