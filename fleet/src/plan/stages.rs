//! Puts the work in an order that never has two control planes down, and lets one bad node stop the rest.

use nodectl_cluster::config::{Argument, Arguments, Kind};
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::record::NodeAgent;
use nodectl_cluster::redaction::without_passwords;
use nodectl_cluster::upgrade::some_of;
use nodectl_cluster::version::KubernetesVersion;

use super::{Action, Course, Findings, Machine, Plan, Task};
use crate::listing::Listing;
use crate::protocol::{Interrupted, Survey};

pub const NAMES_SHOWN: usize = 7;

impl Course<'_> {
    /// Whether the members can say what the file would change on them. They cannot in the midst of a change or between
    /// two versions, and one that is to get another agent or kubelet would answer for the old.
    pub fn can_preview(&self) -> bool {
        let is_settled =
            |it: &Machine| interruption(it).is_none() && new_agent(it).is_none() && !self.has_new_kubelet(it);
        self.survey.is_some() && !self.is_upgrade_under_way() && self.machines.iter().all(is_settled)
    }

    pub fn plan(&self, findings: &Findings, has_bundle: bool, batch_size: Option<usize>) -> Result<Plan, Faults> {
        let workers = self.machines.iter().filter(|machine| !machine.is_control_plane()).count();
        let batch_size = batch_size.unwrap_or(workers / 10).max(1);
        let mut planner = Planner { course: self, findings, has_bundle, batch_size, plan: Plan::default() };
        match self.survey {
            _ if self.machines.iter().any(|machine| interruption(machine).is_some()) => planner.recover(),
            Some(survey) => planner.converge(survey)?,
            None => planner.add_hosts(),
        }
        Ok(planner.plan)
    }

    /// All the flags that a member's agent is to have, if they change. Those that the inventory never gave stay.
    pub fn new_flags(&self, machine: &Machine) -> Option<Arguments> {
        let ((node, _), wanted) = (machine.member?, &machine.host.registration.kubelet_extra_args);
        let last = self.last_listing(machine).kubelet_extra_args;
        let is_dropped = |flag: &Argument| last.0.contains(flag) && wanted.get(&flag.name).is_none();
        let kept = Arguments(node.flags.0.iter().filter(|flag| !is_dropped(flag)).cloned().collect());
        (kept != node.flags || wanted.0.iter().any(|flag| !node.flags.0.contains(flag))).then(|| kept.with(wanted))
    }

    /// With no pod network yet, no node is Ready, and that says nothing.
    pub fn has_ready_nodes(&self) -> bool {
        self.survey.is_some_and(|survey| survey.nodes.values().any(|node| node.is_ready))
    }

    /// Whether the kubelet of the wanted version is installed, and another runs.
    fn has_new_kubelet(&self, machine: &Machine) -> bool {
        let is_installed = machine.node().is_some_and(|node| node.installed_kubelet.as_ref() == Some(&self.version));
        is_installed && running_kubelet(machine).is_some_and(|running| *running != self.version)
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
        self.machines.iter().any(|machine| is_off(machine, &survey.version) || has_etcd_to_upgrade(machine, survey))
    }
}

pub struct Planner<'a> {
    pub course: &'a Course<'a>,
    pub findings: &'a Findings,
    has_bundle: bool,
    batch_size: usize,
    pub plan: Plan,
}

impl Planner<'_> {
    /// The command that stopped halfway through a component settles that first, when it is run again.
    fn recover(&mut self) {
        let course = self.course;
        for (machine, interrupted) in course.machines.iter().filter_map(|it| Some((it, interruption(it)?))) {
            let leads = course.survey.is_none_or(|survey| survey.version != course.version);
            let action = match interrupted {
                Interrupted::Upgrade => Action::Upgrade { version: course.version.clone(), leads },
                Interrupted::Change => Action::ApplySettings { has_file: false },
            };
            let details = vec!["An earlier run stopped while it was replacing a component here.".into()];
            self.plan.push([install(machine).into_iter().chain([Task { details, ..task(machine, action) }]).collect()]);
        }
        self.plan.is_partial = true;
    }

    fn converge(&mut self, survey: &Survey) -> Result<(), Faults> {
        let (course, (gone, leaving)) = (self.course, self.removals(survey)?);
        let is_new_version = survey.version != course.version;
        let is_behind = |it: &Machine| is_off(it, &course.version) || has_etcd_to_upgrade(it, survey);
        let switches =
            course.machines.iter().any(|machine| new_agent(machine).is_some()) && !course.is_upgrade_under_way();
        let upgrades = (is_new_version || course.machines.iter().any(is_behind)) && !switches;
        if upgrades && course.machines.iter().any(|machine| machine.is_control_plane() && is_behind(machine)) {
            self.refuse_unlisted_control_planes(&gone)?;
        }
        // etcd admits no change while a member is down.
        self.in_turn(gone);
        if upgrades && is_new_version {
            self.plan.push([vec![task(course.leader(), Action::Snapshot)]]);
        }
        self.roll(install);
        if upgrades && self.has_bundle {
            let behind = course.machines.iter().filter(|machine| is_behind(machine));
            self.plan.push(behind.map(|machine| vec![task(machine, Action::LoadBundle)]));
        }
        if switches {
            self.roll(|machine| new_agent(machine).map(|agent| task(machine, Action::SwitchAgent(agent))));
        }
        // A flag that the new version refuses must go before it comes.
        if course.can_preview() {
            self.settings()?;
        }
        if upgrades {
            self.roll(|machine| {
                let leads = machine.index == course.leader && (is_new_version || is_off(machine, &course.version));
                (leads || is_behind(machine))
                    .then(|| task(machine, Action::Upgrade { version: course.version.clone(), leads }))
            });
        }
        if !switches {
            self.kubelets();
        }
        self.refuse_unhealthy(upgrades)?;
        if course.can_preview() {
            self.add_hosts();
            self.mark();
            self.in_turn(leaving);
            self.warn_of_what_stays(survey);
        }
        // After an upgrade, etcd may need a second round.
        self.plan.is_partial = upgrades || !course.can_preview();
        Ok(())
    }

    /// While a node is NotReady, nothing restarts on the others, unless this plan may be what mends it.
    fn refuse_unhealthy(&self, upgrades: bool) -> Result<(), Faults> {
        let course = self.course;
        let may_mend = |machine: &Machine| {
            let mut own = self.plan.tasks().filter(|task| task.node == machine.name.as_str());
            !upgrades
                && own.any(|task| {
                    matches!(task.action, Action::ApplySettings { .. } | Action::ChangeFlags | Action::SwitchAgent(_))
                })
        };
        let matters = self.plan.tasks().any(|task| task.action.may_restart()) && (upgrades || course.has_ready_nodes());
        let unhealthy = course.machines.iter().filter(|it| matters && is_unready(it) && !may_mend(it));
        let help = "nothing is restarted while a node is down: see `nodectl doctor` there, or take it out of the file";
        Faults(unhealthy.map(|it| it.fault(format!("{} is not Ready", it.name)).help(help)).collect()).into_result()
    }

    fn settings(&mut self) -> Result<(), Faults> {
        let (course, previews) = (self.course, &self.findings.previews);
        let led = previews.get(&course.leader).cloned().unwrap_or_default();
        let has_documents =
            [Kind::Cluster, Kind::Kubelet, Kind::KubeProxy].into_iter().any(|kind| course.wanted.file.has(kind));
        let is_first_file = has_documents && course.leader().node().is_some_and(|node| node.file.is_none());
        let changes = |machine: &Machine| {
            let is_concerned =
                if machine.is_control_plane() { led.concerns_control_planes } else { led.concerns_workers };
            previews.get(&machine.index).is_some_and(|own| is_concerned || !own.lines.is_empty())
        };
        self.roll(|machine| {
            let (has_file, mut details) = (machine.index == course.leader, previews.get(&machine.index)?.lines.clone());
            let only_records = has_file && is_first_file && !changes(machine);
            details.extend(
                only_records.then(|| "Nothing changes. It remembers the file, to tell later what was edited.".into()),
            );
            (only_records || changes(machine))
                .then(|| Task { details, ..task(machine, Action::ApplySettings { has_file }) })
        });
        self.roll(|machine| {
            let (old, new) = (&machine.node()?.flags, course.new_flags(machine)?);
            let only_in = |sign, one: &Arguments, other: &Arguments| {
                let own = one.0.iter().filter(|flag| !other.0.contains(flag));
                Vec::from_iter(own.map(|flag| without_passwords(&format!("{sign} --{}={}", flag.name, flag.value))))
            };
            Some(Task {
                details: [only_in('-', old, &new), only_in('+', &new, old)].concat(),
                ..task(machine, Action::ChangeFlags)
            })
        });

        let restarts = |machine: &&Machine| changes(machine) || course.new_flags(machine).is_some();
        let surprise = |machine: &Machine| {
            let (running, installed) = (running_kubelet(machine)?, machine.node()?.installed_kubelet.as_ref()?);
            let fault =
                machine.fault(format!("its kubelet is {running}, and would restart as the installed {installed}"));
            (running.minor() != installed.minor())
                .then(|| fault.help("upgrade the cluster first, or install the old one again"))
        };
        Faults(course.machines.iter().filter(restarts).filter_map(surprise).collect()).into_result()
    }

    /// A stock kubelet is the operator's to install. Upstream has its node drained for a new minor.
    fn kubelets(&mut self) {
        let (course, version) = (self.course, &self.course.version);
        self.roll(|machine| {
            let drains =
                running_kubelet(machine).filter(|_| course.has_new_kubelet(machine))?.minor() != version.minor();
            Some(task(machine, Action::RestartKubelet { version: version.clone(), drains }))
        });
        let is_old = |it: &&Machine| {
            running_kubelet(it).is_some_and(|running| running != version) && !course.has_new_kubelet(it)
        };
        let old = Vec::from_iter(course.machines.iter().filter(is_old).map(|machine| machine.name.as_str()));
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
            // From a registry, a worker needs only the sandbox image to join.
            let needs_images = !founds(machine) && (self.has_bundle || machine.is_control_plane());
            let prepare = needs_images.then(|| task(machine, Action::Prepare));
            let init = founds(machine).then(|| set_up(machine, Action::Init(course.version.clone())));
            [install(machine), prepare, init].into_iter().flatten().collect()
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
            let file = |machine: &Machine| machine.node().and_then(|node| node.file.clone());
            let has_other_file = machine.is_control_plane() && file(machine) != file(course.leader());
            let is_due =
                !details.is_empty() || machine.host.listing() != course.last_listing(machine) || has_other_file;
            is_due.then(|| vec![Task { details, ..task(machine, action) }])
        }));
    }

    /// Control planes go one by one, the leader first, and then workers in batches. A node that is down goes before those
    /// that are well, and so stops the run unless it is mended.
    fn roll(&mut self, task_for: impl Fn(&Machine) -> Option<Task>) {
        let mut members = Vec::from_iter(self.course.machines.iter().filter(|machine| machine.member.is_some()));
        members.sort_by_key(|machine| (machine.index != self.course.leader, !is_unready(machine)));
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

fn is_unready(machine: &Machine) -> bool {
    machine.member.is_some_and(|(_, state)| !state.is_ready)
}

fn interruption(machine: &Machine) -> Option<Interrupted> {
    machine.node().filter(|node| node.is_finished)?.interrupted
}

fn running_kubelet<'a>(machine: &Machine<'a>) -> Option<&'a KubernetesVersion> {
    machine.member.filter(|(node, _)| node.agent == NodeAgent::Kubelet)?.1.version.as_ref()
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
    finished.into_iter().chain(api_server).any(|own| own != version)
}

fn has_etcd_to_upgrade(machine: &Machine, survey: &Survey) -> bool {
    survey.etcd_under_way.iter().any(|name| name == machine.name.as_str())
}
