//! Keeps a pod's [`Observed`] in step with the runtime, and watches over whatever runs.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::net::IpAddr;
use std::sync::Arc;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::LinuxContainerUser;
use nodectl_host::runtime::{self, Inspected, Runtime, cri, labels};
use tokio::sync::Notify;
use tokio_util::task::AbortOnDropHandle;

use super::exits::wake_on_exit;
use crate::containers::{self, ContainerAnnotations};
use crate::pod::Pod;
use crate::pods::plan::false_starts::{Provenance, is_false_start};
use crate::pods::relist::{LastSeen, fingerprint};
use crate::pods::state::{Attempts, Exit, Instance, Observed, Sandbox, State};
use crate::probes::{Probed, Prober, Probes, Target};

pub struct Observer {
    runtime: Runtime,
    probes: Arc<Probes>,
    node_addresses: Vec<IpAddr>,
    wake: Arc<Notify>,
    last_seen: LastSeen,
    /// These are by the id of a sandbox or container that runs.
    exits: HashMap<String, AbortOnDropHandle<()>>,
    probers: HashMap<String, Prober>,
    /// The containers that were there at the first look, but for those whose end had been reported.
    inherited: Option<HashSet<String>>,
}

impl Observer {
    pub fn new(
        runtime: Runtime,
        probes: Arc<Probes>,
        node_addresses: Vec<IpAddr>,
        wake: Arc<Notify>,
        last_seen: LastSeen,
    ) -> Self {
        Self {
            runtime,
            probes,
            node_addresses,
            wake,
            last_seen,
            exits: HashMap::new(),
            probers: HashMap::new(),
            inherited: None,
        }
    }

    /// A container that is being stopped may fail its liveness probe.
    pub fn stop_liveness_and_startup(&self, id: &str) {
        self.probers.get(id).into_iter().for_each(Prober::stop_liveness_and_startup);
    }

    /// Lists the pod's sandboxes and containers, and inspects only those whose state has changed.
    pub async fn refresh(&mut self, pod: &Pod, observed: &mut Observed, attempts: &Attempts) -> runtime::Result<()> {
        let (runtime, own) = (self.runtime.clone(), [(labels::POD_UID, pod.uid.as_str())]);
        let (listed_sandboxes, listed_containers) =
            tokio::try_join!(runtime.sandboxes(&own), runtime.containers(&own))?;

        let of_sandboxes = listed_sandboxes.iter().map(|listed| fingerprint(&listed.id, listed.state));
        let of_containers = listed_containers.iter().map(|listed| fingerprint(&listed.id, listed.state));
        self.last_seen.replace(of_sandboxes.chain(of_containers).fold(0, |all, one| all ^ one));
        self.inherited.get_or_insert_with(|| {
            let unreported = listed_containers.iter().filter(|listed| !has_reported_end(observed, listed));
            unreported.map(|listed| listed.id.clone()).collect()
        });

        let mut sandboxes = Vec::with_capacity(listed_sandboxes.len());
        for listed in listed_sandboxes {
            sandboxes.push(self.sandbox(observed, listed).await?);
        }
        sandboxes.sort_by_key(|sandbox| Reverse((sandbox.attempt, sandbox.created)));

        let mut instances = Vec::with_capacity(listed_containers.len());
        for listed in listed_containers {
            instances.push(self.instance(pod, observed, listed).await?);
        }
        for known in observed.instances.iter().filter(|known| known.state != State::Created) {
            let succeeds = |other: &Instance| other.name == known.name && other.attempt >= known.attempt;
            if !instances.iter().any(succeeds) {
                instances.push(vanished(known));
            }
        }
        instances.sort_by_key(|instance| Reverse(instance.attempt));

        if pod.on_host_network() {
            observed.addresses.clone_from(&self.node_addresses);
        } else if let Some(sandbox) = sandboxes.first().filter(|sandbox| !sandbox.addresses.is_empty()) {
            observed.addresses.clone_from(&sandbox.addresses);
        }
        (observed.sandboxes, observed.instances) = (sandboxes, instances);
        self.sync_probers(pod, observed, attempts);
        Ok(())
    }

    async fn sandbox(&mut self, observed: &Observed, listed: cri::PodSandbox) -> runtime::Result<Sandbox> {
        let ready = listed.state() == cri::PodSandboxState::SandboxReady;
        let known = observed.sandboxes.iter().find(|known| known.id == listed.id);
        if let Some(known) = known.filter(|known| known.ready || !ready) {
            return Ok(Sandbox { ready, ..known.clone() });
        }
        let Inspected { status, pid } = self.runtime.inspect_sandbox(&listed.id).await?;
        self.watch_exit(&listed.id, pid.filter(|_| ready));
        let mut addresses = status.addresses();
        // A pod's first address is of the node's primary family.
        let primary = self.node_addresses.first().map(IpAddr::is_ipv4);
        addresses.sort_by_key(|address| Some(address.is_ipv4()) != primary);
        addresses.dedup_by_key(|address| address.is_ipv4());
        Ok(Sandbox {
            id: listed.id,
            attempt: listed.metadata.unwrap_or_default().attempt,
            created: time(listed.created_at).unwrap_or_default(),
            ready,
            released: false,
            handler: listed.runtime_handler,
            addresses,
        })
    }

    async fn instance(&mut self, pod: &Pod, observed: &Observed, listed: cri::Container) -> runtime::Result<Instance> {
        let known = observed.instances.iter().find(|known| known.id == listed.id);
        if let Some(known) = known.filter(|known| !known.vanished && code_of(&known.state) == listed.state()) {
            return Ok(known.clone());
        }
        let Instance { health, is_stopping, is_replaced, .. } = known.cloned().unwrap_or_default();
        let Inspected { status, pid } = self.runtime.inspect_container(&listed.id).await?;
        let metadata = listed.metadata.unwrap_or_default();
        let is_inherited = self.inherited.as_ref().is_some_and(|ids| ids.contains(&listed.id));
        let provenance = Provenance::of(pod, &metadata.name, is_inherited);
        let state = match status.state() {
            cri::ContainerState::ContainerCreated => State::Created,
            cri::ContainerState::ContainerRunning => State::Running,
            cri::ContainerState::ContainerUnknown => State::Unknown,
            cri::ContainerState::ContainerExited if is_false_start(&status, provenance) => State::Created,
            cri::ContainerState::ContainerExited => State::Exited(Exit {
                code: status.exit_code,
                reason: status.reason.clone(),
                message: containers::termination_message(&status).await,
                at: time(status.finished_at).unwrap_or_default(),
            }),
        };
        self.watch_exit(&listed.id, pid.filter(|_| state == State::Running));
        let annotations = ContainerAnnotations::read(&status.annotations);
        let resources = status.resources.and_then(|resources| resources.linux);
        let recursive = status.mounts.into_iter().filter(|mount| mount.recursive_read_only);
        Ok(Instance {
            id: listed.id,
            name: metadata.name,
            sandbox: listed.pod_sandbox_id,
            attempt: metadata.attempt,
            streak: annotations.streak,
            round: annotations.round,
            state,
            started: time(status.started_at),
            health,
            requested_image: annotations.image,
            image: status.image.unwrap_or_default().image,
            image_id: status.image_ref,
            grace: annotations.grace,
            size: resources.as_ref().map(containers::size_in),
            cpus: resources.and_then(|resources| resources.cpuset_cpus.parse().ok()).unwrap_or_default(),
            user: status.user.and_then(|user| user.linux).map(user),
            recursively_read_only: recursive.map(|mount| mount.container_path).collect(),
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
    fn sync_probers(&mut self, pod: &Pod, observed: &mut Observed, attempts: &Attempts) {
        for instance in &observed.instances {
            let starting = attempts.is_starting(&instance.name) || observed.has_failed_hook(instance);
            if instance.state == State::Running
                && !starting
                && !self.probers.contains_key(&instance.id)
                && let Some(container) = pod.container(&instance.name)
            {
                let subject = Probed {
                    target: Target::new(&self.probes, container, &instance.id, observed.addresses.first().copied()),
                    about: pod.container_reference(&instance.name),
                    container: instance.name.clone(),
                    started: instance.started.unwrap_or_default(),
                };
                let prober = Prober::start(&self.probes, container, subject, instance.health, self.wake.clone());
                self.probers.insert(instance.id.clone(), prober);
            }
        }
        for instance in observed.instances.iter_mut().filter(|instance| instance.state == State::Running) {
            instance.health = self.probers.get(&instance.id).map_or(instance.health, Prober::health);
        }
        let Observed { instances, sandboxes, .. } = observed;
        let runs = |id: &String| {
            instances.iter().any(|instance| instance.id == *id && instance.may_be_running())
                || sandboxes.iter().any(|sandbox| sandbox.id == *id && sandbox.ready)
        };
        self.exits.retain(|id, _| runs(id));
        self.probers.retain(|id, _| runs(id));
    }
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

fn user(cri::LinuxContainerUser { uid, gid, supplemental_groups }: cri::LinuxContainerUser) -> LinuxContainerUser {
    LinuxContainerUser { uid, gid, supplemental_groups: Some(supplemental_groups).filter(|groups| !groups.is_empty()) }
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
