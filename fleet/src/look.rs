//! Asks the hosts all that a plan needs. It leaves them as they were.

use std::rc::Rc;

use anyhow::Result;
use nodectl_cluster::config::SshDestination;
use nodectl_cluster::fault::{Fault, Faults};
use nodectl_cluster::record::Role;
use nodectl_cluster::version::KubernetesVersion;
use nodectl_phases::settings::Preview;

use crate::documents::Documents;
use crate::plan::{Action, Course, Findings, Leaving, Machine, Plan, Seen, candidates};
use crate::protocol::{Call, Choices, Facts, NodeState, Survey};
use crate::remote::Remote;
use crate::{Fleet, all, each};

/// What the listed hosts and their cluster have said.
pub struct Sight {
    seen: Vec<Seen>,
    /// The control plane that speaks for the cluster, and what it says unless it is in the midst of a change.
    surveyed: Option<(usize, Option<Survey>)>,
    version: KubernetesVersion,
}

impl Fleet {
    pub async fn plan(&self) -> Result<Plan> {
        self.plan_for(&self.course(&self.look().await?)?).await
    }

    pub(crate) async fn look(&self) -> Result<Sight> {
        let see = async |remote: &Rc<Remote>| {
            let facts = inspect(remote, true).await?;
            Ok(Seen { facts, architecture: remote.architecture().await?, has_nodectl: remote.has_nodectl() })
        };
        let seen = all(each(self.listed.iter().map(see)).await)?;
        let facts = Vec::from_iter(seen.iter().map(|seen| Some(&seen.facts)));
        let is_interrupted =
            |index: &usize| seen[*index].facts.node.as_ref().is_some_and(|it| it.interrupted.is_some());
        let candidates = candidates(&self.wanted, &facts);
        // An `init` that stopped before the cluster had its settings looks like that of an earlier release.
        let is_unproven = |index: &usize| {
            seen[*index].facts.node.as_ref().is_some_and(|it| it.role == Role::FirstControlPlane && it.file.is_none())
        };
        let is_alone = seen.iter().filter(|seen| seen.facts.node.is_some()).count() == 1;
        let surveyed = match self.survey(&candidates).await {
            Ok(surveyed) => surveyed.map(|(leader, survey)| (leader, Some(survey))),
            Err(faults) => match candidates.iter().copied().find(is_interrupted) {
                Some(index) => Some((index, None)),
                None if is_alone && candidates.iter().all(is_unproven) => {
                    faults.0.into_iter().for_each(|fault| self.step.warn(fault));
                    None
                }
                None => return Err(faults.into()),
            },
        };
        // In the midst of an upgrade, a manifest is ahead of what is stored.
        let written = facts.iter().filter_map(|facts| (*facts)?.node.as_ref()?.api_server.as_ref()?.version.as_ref());
        let stored = surveyed.as_ref().and_then(|(_, survey)| Some(&survey.as_ref()?.version));
        let version = self.version(written.chain(stored).max()).await?;
        Ok(Sight { seen, surveyed, version })
    }

    /// From the first of these control planes that answers.
    pub(crate) async fn survey(&self, candidates: &[usize]) -> Result<Option<(usize, Survey)>, Faults> {
        let mut faults = Faults::default();
        for &index in candidates {
            let remote = &self.listed[index];
            match remote.doing("look at the cluster", remote.call(&Call::Survey)).await {
                Ok(survey) => return Ok(Some((index, survey))),
                Err(found) => faults.extend(found.0),
            }
        }
        faults.into_result().map(|()| None)
    }

    pub(crate) fn course<'a>(&'a self, sight: &'a Sight) -> Result<Course<'a>, Faults> {
        let surveyed = sight.surveyed.as_ref().map(|(leader, survey)| (*leader, survey.as_ref()));
        Course::new(&self.wanted, &sight.seen, surveyed, sight.version.clone(), self.order.prunes)
    }

    pub(crate) async fn plan_for(&self, course: &Course<'_>) -> Result<Plan> {
        let examine = async |machine: &Machine<'_>| match machine.member {
            Some(_) if course.can_preview() => self.preview(course, machine).await.map(|it| Some((machine.index, it))),
            None if machine.node().is_none() => self.check_fitness(course, machine).await.map(|()| None),
            _ => Ok(None),
        };
        let reach = async |(name, state): (&String, _)| (name.clone(), self.reach_unlisted(course, name, state).await);
        let (previews, leaving) = tokio::join!(
            each(course.machines.iter().map(examine)),
            each(course.unlisted().filter(|_| course.prunes).map(reach)),
        );
        let findings = Findings {
            previews: all(previews)?.into_iter().flatten().collect(),
            leaving: leaving.into_iter().collect(),
        };
        let plan = course.plan(&findings, self.bundle.is_some(), self.order.batch_size)?;
        self.check_bundle(course, &plan).await?;
        plan.warnings.iter().for_each(|warning| self.step.warn(warning.clone()));
        Ok(plan)
    }

    /// A label that admits the cluster's version asks for no upgrade.
    async fn version(&self, running: Option<&KubernetesVersion>) -> Result<KubernetesVersion> {
        let asked = &self.wanted.file.cluster.kubernetes_version;
        let admits = |version: &&KubernetesVersion| asked.wanted.admits(version);
        if let Some(bundled) = self.bundle.as_ref().map(|bundle| &bundle.contents().kubernetes_version) {
            let help = format!("ask for {bundled}, or make a bundle with `--kubernetes-version {asked}`");
            let fault = Fault::new(format!("the bundle is for Kubernetes {bundled}, not {asked}")).help(help);
            return Ok(Some(bundled).filter(admits).cloned().ok_or(fault)?);
        }
        match running.filter(admits) {
            Some(running) => Ok(running.clone()),
            None => Ok(self.order.request.options.versions.resolve(asked, &self.step).await?.version),
        }
    }

    async fn check_bundle(&self, course: &Course<'_>, plan: &Plan) -> Result<()> {
        let Some(bundle) = &self.bundle else { return Ok(()) };
        let needs_it = |machine: &&Machine| {
            let mut own = plan.tasks().filter(|task| task.ssh.as_ref() == Some(&machine.host.ssh));
            own.any(|task| matches!(task.action, Action::Init(_) | Action::Prepare | Action::LoadBundle))
        };
        let (takers, its) = (Vec::from_iter(course.machines.iter().filter(needs_it)), bundle.contents().architecture);
        let misfit = |machine: &&Machine| {
            let own = machine.seen.architecture;
            let help = format!(
                "a bundle is for one: give each architecture its own run, with `nodectl bundle create --arch {own}`"
            );
            (own != its)
                .then(|| machine.fault(format!("its architecture is {own}, and the bundle is for {its}")).help(help))
        };
        Faults(takers.iter().filter_map(misfit).collect()).into_result()?;
        if course.survey.is_none() {
            bundle.contents().settle(&mut course.cluster())?;
        }
        if takers.is_empty() { Ok(()) } else { Ok(bundle.verify(&self.step).await?) }
    }

    async fn check_fitness(&self, course: &Course<'_>, machine: &Machine<'_>) -> Result<(), Faults> {
        let (remote, inventory) = (&self.listed[machine.index], &self.wanted.file.inventory);
        let check = async {
            let role = match machine.is_control_plane() {
                true if course.survey.is_none() && machine.index == course.leader => Role::FirstControlPlane,
                true => Role::ControlPlane,
                false => Role::Worker,
            };
            let choices = Choices {
                agent: machine.host.agent,
                pod_network: course.survey.map(|survey| survey.pod_network).or(inventory.pod_network),
                virtual_address: inventory.virtual_address.or(course.survey.and_then(|survey| survey.virtual_address)),
                ..Choices::default()
            };
            let documents = self.documents(course, machine).await?.fitness()?;
            let brings_runtime = self.bundle.as_ref().is_some_and(|bundle| bundle.contents().has_runtime());
            remote.call(&Call::CheckFitness { documents, role, choices, brings_runtime }).await
        };
        remote.doing("check that it can be a node", check).await
    }

    async fn preview(&self, course: &Course<'_>, machine: &Machine<'_>) -> Result<Preview, Faults> {
        let (remote, leads) = (&self.listed[machine.index], machine.index == course.leader);
        let preview = async {
            let documents = self.documents(course, machine).await?;
            let (settings, choices) = (documents.settings()?.filter(|_| leads), self.choices(course, machine, leads));
            let call = Call::Preview { documents: settings, patches: documents.patches, choices };
            remote.call(&call).await
        };
        remote.doing("compare its settings", preview).await
    }

    /// Those for `config apply` on a member, which with the file also changes the cluster.
    pub(crate) fn choices(&self, course: &Course, machine: &Machine, has_file: bool) -> Choices {
        Choices {
            virtual_address: self.wanted.file.inventory.virtual_address.filter(|_| has_file),
            endpoint: course.endpoint_flag().filter(|_| has_file),
            ignored_checks: machine.host.registration.ignore_preflight_errors.clone(),
            forces_conflicts: self.order.request.options.forces_conflicts,
            ..Choices::default()
        }
    }

    /// The patches are put on the host first.
    pub(crate) async fn documents<'a>(
        &self,
        course: &'a Course<'a>,
        machine: &'a Machine<'a>,
    ) -> Result<Documents<'a>, Faults> {
        let patches = match &machine.host.patches {
            Some(patches) => Some(self.listed[machine.index].stage("patches", patches).await?),
            None => None,
        };
        Ok(Documents { course, machine, patches })
    }

    /// As it was last listed, or else at its own address as the leader's user. What answers must prove to be the node.
    async fn reach_unlisted(&self, course: &Course<'_>, name: &str, state: &NodeState) -> Result<Leaving, Fault> {
        let listed = course.survey.and_then(|survey| survey.listings.get(name)?.ssh.clone());
        let guessed = state
            .addresses
            .first()
            .map(|it| SshDestination { host: it.to_string(), ..course.leader().host.ssh.clone() });
        let ssh = listed.clone().or(guessed).ok_or_else(|| Fault::new("it has no address"))?;
        let remote = self.remote_at(&ssh);
        let facts = inspect(&remote, true).await.map_err(|faults| faults.0.into_iter().next().unwrap_or_default())?;
        let authorities = course.leader().node().map(|leader| &leader.authorities[..]).unwrap_or_default();
        let is_still_the_node = facts
            .node
            .is_some_and(|it| it.name.as_str() == name && !it.authorities.is_empty() && it.may_be_of(authorities));
        // Whatever answers at a guessed address has that address, be it on another network.
        let lives_elsewhere = listed.is_none() && state.is_ready
            || course.survey.is_some_and(|survey| survey.etcd.get(name) == Some(&true));
        let has_its_address = state.addresses.iter().any(|address| facts.addresses.contains(address));
        if !is_still_the_node && (lives_elsewhere || !has_its_address) {
            return Err(remote.named(Fault::new("another machine answers there")));
        }
        Ok(Leaving { ssh, is_still_the_node: is_still_the_node || listed.is_some() && facts.has_leftovers })
    }

    pub(crate) fn remote_at(&self, ssh: &SshDestination) -> Rc<Remote> {
        let mut unlisted = self.unlisted.borrow_mut();
        let known = self.listed.iter().chain(&*unlisted).find(|remote| remote.destination == *ssh).cloned();
        known.unwrap_or_else(|| {
            let remote = self.remote(ssh, self.listed.len() + unlisted.len());
            unlisted.push(remote.clone());
            remote
        })
    }
}

pub async fn inspect(remote: &Remote, waits: bool) -> Result<Facts, Faults> {
    remote.doing("look at the host", remote.call(&Call::Inspect { waits })).await
}
