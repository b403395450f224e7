//! Puts the work in an order that never has two control planes down, and lets one bad node stop the rest.

use nodectl_cluster::config::{Argument, Arguments};
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::record::NodeAgent;
use nodectl_cluster::upgrade::some_of;
use nodectl_cluster::version::KubernetesVersion;

use super::{Action, Course, Findings, Leaving, Machine, Plan, Task};
use crate::listing::Listing;
use crate::protocol::{Interrupted, Survey};

const NAMES_SHOWN: usize = 7;

impl Course<'_> {
    /// Whether the members can say what the file would change on them. They cannot between two versions, and one that
    /// is to switch its agent would answer for the old.
    pub fn can_preview(&self) -> bool {
        self.survey.is_some() && !self.is_upgrade_under_way() && self.machines.iter().all(|it| new_agent(it).is_none())
    }

    pub fn plan(&self, findings: &Findings, has_bundle: bool, batch_size: Option<usize>) -> Result<Plan, Faults> {
        let workers = self.machines.iter().filter(|machine| !machine.is_control_plane()).count();
        let batch_size = batch_size.unwrap_or(workers / 10).max(1);
        let mut planner = Planner { course: self, findings, has_bundle, batch_size, plan: Plan::default() };
        match (self.survey, self.leader().node().and_then(|node| node.interrupted)) {
            (Some(survey), _) => planner.converge(survey)?,
            (None, Some(interrupted)) => planner.recover(interrupted),
            (None, None) => planner.add_hosts(),
        }
        Ok(planner.plan)
    }

    /// The flags with which a member is to be set up again, if it is. Those that the inventory never gave stay.
    pub fn new_flags(&self, machine: &Machine) -> Option<Arguments> {
        let ((node, _), wanted) = (machine.member?, &machine.host.registration.kubelet_extra_args);
        let last = self.last_listing(machine).kubelet_extra_args;
        let lacks = |flag: &Argument| !node.flags.0.contains(flag);
        let is_dropped = |flag: &Argument| wanted.get(&flag.name).is_none() && !lacks(flag);
        let kept =
            Arguments(node.given_flags.0.iter().filter(|flag| last.get(&flag.name).is_none()).cloned().collect());
        (wanted.0.iter().any(lacks) || last.0.iter().any(is_dropped)).then(|| kept.with(wanted))
    }

    fn marks_for(&self, machine: &Machine) -> Vec<String> {
        let state = machine.member.map(|(_, state)| state.clone()).unwrap_or_default();
        machine.host.listing().marks_for(&state, &self.last_listing(machine)).lines()
    }

    fn last_listing(&self, machine: &Machine) -> Listing {
        self.survey.and_then(|survey| survey.listings.get(machine.name.as_str())).cloned().unwrap_or_default()
    }

    fn is_upgrade_under_way(&self) -> bool {
        let Some(survey) = self.survey else { return false };
        let is_on_its_way =
            |it: &Machine| (it.is_control_plane() || survey.version == self.version) && is_off(it, &survey.version);
        self.machines.iter().any(|machine| is_on_its_way(machine) || has_etcd_to_upgrade(machine, survey))
    }
}

struct Planner<'a> {
    course: &'a Course<'a>,
    findings: &'a Findings,
    has_bundle: bool,
    batch_size: usize,
    plan: Plan,
}

impl Planner<'_> {
    /// The one control plane that could tell of the cluster is down halfway through a change.
    fn recover(&mut self, interrupted: Interrupted) {
        let action = match interrupted {
            Interrupted::Upgrade => Action::Upgrade { version: self.course.version.clone(), leads: true },
            Interrupted::Change => Action::ApplySettings { has_file: false },
        };
        let leader = self.course.leader();
        self.plan.push([install(leader).into_iter().chain([task(leader, action)]).collect()]);
        self.plan.is_partial = true;
    }

    fn converge(&mut self, survey: &Survey) -> Result<(), Faults> {
        let (course, (gone, leaving)) = (self.course, self.removals(survey)?);
        let is_behind = |it: &Machine| is_off(it, &course.version) || has_etcd_to_upgrade(it, survey);
        let upgrades = course.machines.iter().any(is_behind) || survey.version != course.version;
        if upgrades {
            self.refuse_unhealthy()?;
        }
        // etcd admits no change while a member is down.
        self.in_turn(gone);
        if survey.version != course.version {
            self.plan.push([vec![task(course.leader(), Action::Snapshot)]]);
        }
        self.roll(install);
        if upgrades && self.has_bundle {
            let members = course.machines.iter().filter(|machine| machine.member.is_some());
            self.plan.push(members.map(|machine| vec![task(machine, Action::LoadBundle)]));
        }
        // A flag that the new version refuses must go before it comes.
        if course.can_preview() {
            self.settings()?;
        } else if !course.is_upgrade_under_way() {
            self.roll(|machine| new_agent(machine).map(|agent| task(machine, Action::SwitchAgent(agent))));
            self.plan.is_partial = true;
            return Ok(());
        }
        if upgrades {
            self.roll(|machine| {
                let leads = machine.index == course.leader
                    && (is_off(machine, &course.version) || survey.version != course.version);
                (leads || is_behind(machine))
                    .then(|| task(machine, Action::Upgrade { version: course.version.clone(), leads }))
            });
            // etcd may need a second round.
            self.plan.is_partial = true;
        }
        self.kubelets();
        if course.can_preview() {
            self.add_hosts();
            self.mark();
            self.in_turn(leaving);
            self.warn_of_what_stays(survey);
        }
        Ok(())
    }

    fn refuse_unhealthy(&self) -> Result<(), Faults> {
        let unhealthy = self
            .course
            .machines
            .iter()
            .filter(|it| it.member.is_some_and(|(node, state)| !state.is_ready && node.interrupted.is_none()));
        let help = "an upgrade needs every node healthy: `nodectl doctor` there says what is wrong";
        Faults(unhealthy.map(|machine| machine.fault(format!("{} is not Ready", machine.name)).help(help)).collect())
            .into_result()
    }

    fn settings(&mut self) -> Result<(), Faults> {
        let (course, previews) = (self.course, &self.findings.previews);
        let led = previews.get(&course.leader).cloned().unwrap_or_default();
        self.roll(|machine| {
            let details = previews.get(&machine.index)?.lines.clone();
            let is_concerned =
                if machine.is_control_plane() { led.concerns_control_planes } else { led.concerns_workers };
            let action = Action::ApplySettings { has_file: machine.index == course.leader };
            (is_concerned || !details.is_empty()).then(|| Task { details, ..task(machine, action) })
        });
        let reflagged = |machine: &&Machine| course.new_flags(machine).is_some();
        let of_kubeadm =
            course.machines.iter().filter(reflagged).filter(|it| it.node().is_some_and(|node| !node.has_record));
        let help = "give it `agent: embedded`, or put them in its /var/lib/kubelet/kubeadm-flags.env";
        Faults(
            of_kubeadm
                .map(|it| it.fault("kubeadm set it up, so nodectl cannot change its kubeletExtraArgs").help(help))
                .collect(),
        )
        .into_result()?;
        self.roll(|machine| {
            let flags = course.new_flags(machine)?.0.into_iter();
            let details = flags.map(|flag| format!("--{}={}", flag.name, flag.value)).collect();
            Some(Task { details, ..task(machine, Action::ChangeFlags) })
        });
        Ok(())
    }

    /// A stock kubelet is the operator's to install. Upstream has its node drained for a new minor.
    fn kubelets(&mut self) {
        let version = &self.course.version;
        let running = |machine: &Machine| {
            let (_, state) = machine.member.filter(|(node, _)| node.agent == NodeAgent::Kubelet)?;
            state.version.clone().filter(|running| running != version)
        };
        let is_installed =
            |machine: &Machine| machine.node().is_some_and(|it| it.installed_kubelet.as_ref() == Some(version));
        self.roll(|machine| {
            let drains = running(machine).filter(|_| is_installed(machine))?.minor() != version.minor();
            Some(task(machine, Action::RestartKubelet { version: version.clone(), drains }))
        });
        let old = self.course.machines.iter().filter(|machine| running(machine).is_some() && !is_installed(machine));
        let old = Vec::from_iter(old.map(|machine| machine.name.as_str()));
        let help = format!(
            "install the kubelet {version} there without restarting it, and apply again: nodectl drains and restarts"
        );
        let fault =
            Fault::new(format!("these nodes keep their old kubelet: {}", some_of(&old, NAMES_SHOWN))).help(help);
        self.plan.warnings.extend((!old.is_empty()).then_some(fault));
    }

    /// A new node gets its labels and taints as part of joining.
    fn add_hosts(&mut self) {
        let course = self.course;
        let new = || course.machines.iter().filter(|machine| machine.member.is_none());
        let founds = |machine: &Machine| course.survey.is_none() && machine.index == course.leader;
        let set_up = |machine: &Machine, action| Task { details: course.marks_for(machine), ..task(machine, action) };
        self.plan.push(new().map(|machine| {
            let bundle = self.has_bundle.then(|| task(machine, Action::CopyBundle));
            let init = founds(machine).then(|| set_up(machine, Action::Init(course.version.clone())));
            [install(machine), bundle, init].into_iter().flatten().collect()
        }));
        let mut joiners = Vec::from_iter(new().filter(|machine| !founds(machine)));
        // They take the longest.
        joiners.sort_by_key(|machine| !machine.is_control_plane());
        self.plan.push(joiners.into_iter().map(|machine| vec![set_up(machine, Action::Join(machine.host.role))]));
    }

    fn mark(&mut self) {
        let course = self.course;
        let members = || course.machines.iter().filter(|machine| machine.member.is_some());
        let cordoned = members().filter(|machine| machine.member.is_some_and(|(_, state)| state.is_left_cordoned));
        self.plan.push(cordoned.map(|machine| vec![task(machine, Action::Uncordon)]));
        self.plan.push(members().filter_map(|machine| {
            let details = course.marks_for(machine);
            let action = if details.is_empty() { Action::Record } else { Action::Mark };
            let is_due = !details.is_empty() || machine.host.listing() != course.last_listing(machine);
            is_due.then(|| vec![Task { details, ..task(machine, action) }])
        }));
    }

    /// Those of nodes that no longer work, and those of nodes whose pods need the new hosts first.
    fn removals(&mut self, survey: &Survey) -> Result<(Vec<Task>, Vec<Task>), Faults> {
        let (mut removals, mut faults) = (Vec::new(), Faults::default());
        let removal = |node: &str, ssh, drains, resets| Task {
            node: node.into(),
            ssh,
            action: Action::Remove { drains, resets },
            details: Vec::new(),
        };
        let unlisted =
            self.course.unlisted().filter_map(|(name, state)| Some((name, state, self.findings.leaving.get(name)?)));
        for (name, state, reached) in unlisted {
            match reached {
                Ok(Leaving { ssh, is_still_the_node: true }) => removals.push(removal(name, Some(ssh.clone()), state.is_ready, true)),
                // It may still be Ready for the moment after its reset.
                Ok(_) => removals.push(removal(name, None, false, false)),
                Err(fault) if state.is_ready => faults.push(fault.clone().about(format!("{name} is Ready, and cannot be reset")).help(
                    "list it with the `ssh` that reaches it, and apply that first; or turn it off, and wait until it is NotReady",
                )),
                Err(fault) => {
                    let help = "if it ever comes back, run `nodectl reset` on it, or it will register again";
                    self.plan.warnings.push(fault.clone().about(format!("{name} will not be reset")).help(help));
                    removals.push(removal(name, None, false, false));
                }
            }
        }
        // A listed host that has been installed anew takes its own place.
        let is_replaced =
            |name: &str| self.course.machines.iter().any(|it| it.name.as_str() == name && it.node().is_none());
        let predecessors = survey.etcd.keys().filter(|name| is_replaced(name));
        removals.extend(predecessors.map(|name| removal(name, None, false, false)));
        // Workers go first, as a control plane's pods would else be moved to them.
        removals.sort_by_key(|task| survey.nodes.get(&task.node).is_none_or(|state| state.is_control_plane));
        let is_gone = |task: &Task| !matches!(task.action, Action::Remove { drains: true, .. });
        faults.into_result().map(|()| removals.into_iter().partition(is_gone))
    }

    fn warn_of_what_stays(&mut self, survey: &Survey) {
        let unlisted = Vec::from_iter(self.course.unlisted().map(|(name, _)| name));
        if !self.course.prunes && !unlisted.is_empty() {
            let fault = Fault::new(format!(
                "these nodes are not in the file, and stay as they are: {}",
                some_of(&unlisted, NAMES_SHOWN)
            ));
            self.plan.warnings.push(fault.help("--prune drains and removes them"));
        }
        if let Some(address) =
            survey.virtual_address.filter(|_| self.course.wanted.file.inventory.virtual_address.is_none())
        {
            let fault = Fault::new(format!("the virtual address {address} is not in the file, and stays"));
            self.plan.warnings.push(fault.help(
                "add it as virtualAddress, or run `nodectl config apply --virtual-address none` on a control plane",
            ));
        }
    }

    /// Control planes go one by one, the leader first, and then workers in batches.
    fn roll(&mut self, task_for: impl Fn(&Machine) -> Option<Task>) {
        let mut members = Vec::from_iter(self.course.machines.iter().filter(|machine| machine.member.is_some()));
        members.sort_by_key(|machine| machine.index != self.course.leader);
        let (control_planes, workers): (Vec<_>, Vec<_>) = members.into_iter().partition(|it| it.is_control_plane());
        self.in_turn(control_planes.into_iter().filter_map(&task_for).collect());
        for batch in Vec::from_iter(workers.into_iter().filter_map(&task_for)).chunks(self.batch_size) {
            self.plan.push(batch.iter().map(|task| vec![task.clone()]));
        }
    }

    fn in_turn(&mut self, tasks: Vec<Task>) {
        tasks.into_iter().for_each(|task| self.plan.push([vec![task]]));
    }
}

fn task(machine: &Machine, action: Action) -> Task {
    Task { node: machine.name.to_string(), ssh: Some(machine.host.ssh.clone()), action, details: Vec::new() }
}

fn install(machine: &Machine) -> Option<Task> {
    let restarts = machine.member.is_some_and(|(node, _)| node.has_record);
    let details = Vec::from_iter(restarts.then(|| "The agent restarts. Pods keep running.".into()));
    (!machine.seen.has_nodectl).then(|| Task { details, ..task(machine, Action::InstallNodectl) })
}

fn new_agent(machine: &Machine) -> Option<NodeAgent> {
    machine.host.agent.filter(|wanted| machine.member.is_some_and(|(node, _)| node.agent != *wanted))
}

/// Whether a member has an upgrade to `version` to begin or to finish.
fn is_off(machine: &Machine, version: &KubernetesVersion) -> bool {
    let Some((node, state)) = machine.member else { return false };
    let api_server = node.api_server.as_ref().and_then(|own| own.version.as_ref());
    // A worker that kubeadm set up has only its kubelet to go by.
    let finished = node.version.as_ref().or(api_server).or(state.version.as_ref());
    node.interrupted == Some(Interrupted::Upgrade) || finished.into_iter().chain(api_server).any(|own| own != version)
}

fn has_etcd_to_upgrade(machine: &Machine, survey: &Survey) -> bool {
    survey.etcd_under_way.iter().any(|name| name == machine.name.as_str())
}
