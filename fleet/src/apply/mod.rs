//! Carries a plan out. Each step is one of nodectl's own commands, and so can be run again after any failure.

mod commands;
mod joining;

use std::cell::Cell;
use std::rc::Rc;

use anyhow::Result;
use nodectl_cluster::config::{ClusterConfiguration, Kind};
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::paths;
use nodectl_cluster::pki::CertificateKey;
use nodectl_cluster::settings::Settings;
use nodectl_cluster::token::BootstrapToken;
use nodectl_phases::confirm;
use nodectl_phases::environment::Environment;
use nodectl_phases::runner::Flag;
use serde_json::{Value, json};
use tokio::sync::{OnceCell, Semaphore};
use tokio_util::sync::CancellationToken;

use crate::documents::{Credentials, of_kind};
use crate::plan::{Action, Course, Machine, Plan, Stage, Task};
use crate::protocol::Call;
use crate::remote::Remote;
use crate::{Fleet, all, each};

/// A recovery, the rest of its upgrade, etcd's second round, a switch of agents, and then all else.
const MOST_ROUNDS: usize = 5;

impl Fleet {
    /// Gives what a program wants to know of the run. On `cancel` it still takes back its token.
    pub async fn apply(&self, cancel: &CancellationToken) -> Result<Value> {
        let (stopped, mut steps) = (|| Fault::new("interrupted"), Vec::new());
        let mut is_upgrade_agreed = false;
        for round in 0..MOST_ROUNDS {
            let sight = cancel.run_until_cancelled(self.look()).await.ok_or_else(stopped)??;
            let course = self.course(&sight)?;
            let plan = cancel.run_until_cancelled(self.plan_for(&course)).await.ok_or_else(stopped)??;
            if round == 0 || !plan.is_empty() {
                self.step.output(plan.describe());
            }
            // A further round of an upgrade is part of what was agreed to.
            let upgrades = |task: &Task| matches!(task.action, Action::Upgrade { .. } | Action::LoadBundle);
            if !plan.tasks().all(|task| is_upgrade_agreed && upgrades(task)) {
                cancel.run_until_cancelled(self.confirm("Apply this?", "plan")).await.ok_or_else(stopped)??;
            }
            is_upgrade_agreed |= plan.tasks().any(upgrades);
            let run = Run::new(self, &course, &plan)?;
            let outcome = cancel.run_until_cancelled(run.carry_out()).await;
            run.revoke().await;
            outcome.ok_or_else(stopped)??;
            steps.extend(plan.steps());
            if !plan.is_partial {
                let server = course.cluster().control_plane_endpoint.map(|endpoint| endpoint.url());
                return Ok(json!({"kubernetesVersion": course.version, "server": server, "steps": steps}));
            }
        }
        let fault = Fault::new(format!("the cluster is not as the file says after {MOST_ROUNDS} rounds"));
        Err(fault
            .help("`nodectl cluster plan` shows what is left, and `nodectl doctor` on that host may say why")
            .into())
    }

    pub(crate) async fn confirm(&self, question: &str, deed: &str) -> Result<()> {
        let options = &self.order.request.options;
        match options.is_confirmed {
            true => Ok(()),
            false => confirm(&Environment::new(options), &self.step, question, deed, Flag::Yes).await,
        }
    }

    /// A control plane has its keys where `cluster` says, unless the file's `ResetConfiguration` knows better.
    pub(crate) async fn reset_host(
        &self,
        remote: &Remote,
        cluster: Option<&ClusterConfiguration>,
    ) -> Result<(), Faults> {
        let mut file = self.wanted.file.clone();
        if let Some(cluster) = cluster.filter(|_| file.reset.certificates_dir == paths::PKI_DIR) {
            file.reset.certificates_dir.clone_from(&cluster.certificates_dir);
        }
        remote.run(words(&["reset", "--force"]), of_kind(&file, Kind::Reset)?.as_deref()).await
    }
}

struct Run<'a> {
    fleet: &'a Fleet,
    course: &'a Course<'a>,
    plan: &'a Plan,
    leader: &'a Remote,
    credentials: Credentials,
    /// The file by which hosts find the cluster, once it admits them.
    discovery: OnceCell<String>,
    has_token: Cell<bool>,
    /// etcd takes one new member at a time. The next need not wait for the rest of that one's control plane.
    etcd_turn: Semaphore,
}

impl<'a> Run<'a> {
    fn new(fleet: &'a Fleet, course: &'a Course<'a>, plan: &'a Plan) -> Result<Self, Fault> {
        let key = fleet.wanted.file.init.certificate_key.clone().map_or_else(CertificateKey::generate, Ok)?;
        let (leader, credentials) =
            (&*fleet.listed[course.leader], Credentials { token: BootstrapToken::generate()?, key });
        Ok(Self {
            fleet,
            course,
            plan,
            leader,
            credentials,
            discovery: OnceCell::new(),
            has_token: Cell::new(false),
            etcd_turn: Semaphore::new(1),
        })
    }

    async fn carry_out(&self) -> Result<(), Faults> {
        let sets_up = |task: &Task| matches!(task.action, Action::Init(_) | Action::Join(_));
        let last_to_set_up = self.plan.stages.iter().rposition(|stage| stage.tasks().any(sets_up));
        for (index, stage) in self.plan.stages.iter().enumerate() {
            self.stage(stage).await?;
            if Some(index) == last_to_set_up {
                self.mark(self.plan.tasks().filter(|task| sets_up(task))).await?;
            }
        }
        if self.plan.tasks().any(|task| matches!(task.action, Action::Join(_))) {
            self.leader.doing("spread CoreDNS over the nodes", self.leader.call::<()>(&Call::SpreadDns)).await?;
        }
        Ok(())
    }

    async fn stage(&self, stage: &Stage) -> Result<(), Faults> {
        if stage.tasks().all(|task| matches!(task.action, Action::Mark | Action::Record)) {
            return self.mark(stage.tasks()).await;
        }
        let lane = async |tasks: &Vec<Task>| {
            for task in tasks {
                let remote = task.ssh.as_ref().map(|ssh| self.fleet.remote_at(ssh));
                match (remote, self.machine(task)) {
                    (Some(remote), Some(machine)) => {
                        remote.doing(&task.action.to_string(), self.guarded(&remote, machine, &task.action)).await?
                    }
                    (remote, _) => self.remove(task, remote).await?,
                }
            }
            Ok(())
        };
        all(each(stage.0.iter().map(lane)).await).map(drop)
    }

    /// One call serves for them all.
    async fn mark(&self, tasks: impl Iterator<Item = &Task>) -> Result<(), Faults> {
        let marked = Vec::from_iter(tasks.filter_map(|task| self.machine(task)));
        let call =
            Call::Mark(marked.iter().map(|machine| (machine.name.to_string(), machine.host.listing())).collect());
        let both = async { tokio::try_join!(self.leader.call::<()>(&call), self.share_file(&marked)) };
        self.leader.doing("label and record the nodes", both).await.map(drop)
    }

    fn machine(&self, task: &Task) -> Option<&'a Machine<'a>> {
        let is_removal = matches!(task.action, Action::Remove { .. });
        self.course.machines.iter().find(|machine| !is_removal && Some(&machine.host.ssh) == task.ssh.as_ref())
    }

    /// A control plane is touched only while all are well, and no node is left before it is well again.
    async fn guarded(&self, remote: &Remote, machine: &Machine<'_>, action: &Action) -> Result<(), Faults> {
        let Some((_, state)) = machine.member.filter(|(node, _)| action.may_restart() && node.interrupted.is_none())
        else {
            return self.act(remote, machine, action).await;
        };
        if machine.is_control_plane() {
            self.await_control_planes(remote).await?;
        }
        let node = machine.name.to_string();
        let drains =
            state.is_ready && matches!(action, Action::SwitchAgent(_) | Action::RestartKubelet { drains: true, .. });
        if drains {
            self.drain(remote, &node).await?;
        }
        self.act(remote, machine, action).await?;
        let kubelet_version =
            if let Action::RestartKubelet { version, .. } = action { Some(version.clone()) } else { None };
        let nodes = Vec::from_iter(self.course.has_ready_nodes().then(|| node.clone()));
        let call = Call::AwaitHealth { nodes, kubelet_version, etcd: machine.is_control_plane() };
        self.leader.call_for::<()>(&remote.step, &call).await?;
        if drains { self.leader.call_for(&remote.step, &Call::Uncordon { node }).await } else { Ok(()) }
    }

    /// One that was NotReady from the start is among those that this run is to mend.
    async fn await_control_planes(&self, remote: &Remote) -> Result<(), Faults> {
        let is_watched = |it: &&Machine| it.is_control_plane() && it.member.is_some_and(|(_, state)| state.is_ready);
        let nodes = self.course.machines.iter().filter(is_watched).map(|it| it.name.to_string()).collect();
        self.leader.call_for(&remote.step, &Call::AwaitHealth { nodes, kubelet_version: None, etcd: true }).await
    }

    /// A host that is gone has no line of its own.
    async fn remove(&self, task: &Task, remote: Option<Rc<Remote>>) -> Result<(), Faults> {
        let (shown, node) = (remote.as_deref().unwrap_or(self.leader), task.node.clone());
        let survey = self.course.survey.filter(|survey| survey.nodes.get(&node).is_some_and(|it| it.is_control_plane));
        let remove = async {
            if matches!(task.action, Action::Remove { drains: true, .. }) {
                if survey.is_some() {
                    self.await_control_planes(shown).await?;
                }
                self.drain(shown, &node).await?;
            }
            if let Some(remote) = &remote {
                self.fleet.reset_host(remote, survey.map(|survey| &survey.cluster)).await?;
            }
            self.leader.call_for(&shown.step, &Call::Forget { node }).await
        };
        shown.doing(&format!("remove the node {}", task.node), remove).await
    }

    async fn drain(&self, remote: &Remote, node: &str) -> Result<(), Faults> {
        self.leader
            .call_for(&remote.step, &Call::Drain { node: node.into(), limit: self.fleet.order.drain_timeout })
            .await
    }

    /// Has the other control planes among these remember the leader's file, so that any of them can lead the next time.
    async fn share_file(&self, machines: &[&Machine<'_>]) -> Result<(), Faults> {
        let others =
            machines.iter().filter(|machine| machine.is_control_plane() && machine.index != self.course.leader);
        let others = Vec::from_iter(others.map(|machine| &self.fleet.listed[machine.index]));
        if others.is_empty() {
            return Ok(());
        }
        let call = Call::RememberFile(self.leader.call::<Settings>(&Call::RecallFile).await?);
        all(each(others.into_iter().map(|remote| remote.call::<()>(&call))).await).map(drop)
    }
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(ToString::to_string).collect()
}
