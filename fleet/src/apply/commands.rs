//! The command that each action is on its host.

use std::collections::BTreeMap;

use jiff::Timestamp;
use nodectl_cluster::config::Kind;
use nodectl_cluster::fault::Faults;
use nodectl_cluster::paths;
use nodectl_cluster::record::Role;
use nodectl_cluster::version::KubernetesVersion;
use nodectl_phases::runner::Flag;

use super::{Run, words};
use crate::documents::{Documents, of_kind};
use crate::plan::{Action, Machine};
use crate::protocol::{Call, Choices};
use crate::remote::Remote;

impl Run<'_> {
    pub(super) async fn act(&self, remote: &Remote, machine: &Machine<'_>, action: &Action) -> Result<(), Faults> {
        let is_first = machine.node().is_some_and(|node| node.role == Role::FirstControlPlane);
        match action {
            Action::InstallNodectl => remote.install_nodectl().await,
            Action::Prepare => {
                let documents = Documents { course: self.course, machine, patches: None }.images()?;
                let (bundle, is_control_plane) =
                    (self.bundle_on(remote).await?.map(Into::into), machine.is_control_plane());
                remote.call(&Call::Prepare { documents, bundle, is_control_plane }).await
            }
            Action::LoadBundle => {
                let path = self.bundle_on(remote).await?.unwrap_or_default();
                remote.run(words(&["bundle", "load", path]), None).await
            }
            Action::Snapshot => self.snapshot(remote).await,
            Action::Init(_) => self.init(remote, machine).await,
            Action::Join(_) if is_first => self.init(remote, machine).await,
            Action::Join(_) => self.join(remote, machine).await,
            Action::ChangeFlags => {
                let (flags, choices) = (
                    self.course.new_flags(machine).unwrap_or_default(),
                    self.fleet.choices(self.course, machine, false),
                );
                remote.call(&Call::ChangeFlags { flags, choices }).await
            }
            Action::SwitchAgent(agent) => {
                let command = words(&["agent", "switch", &agent.to_string(), "--yes"]);
                remote.run(command.into_iter().chain(ignored_checks(machine)).collect(), None).await
            }
            Action::ApplySettings { has_file } => self.apply_settings(remote, machine, *has_file).await,
            Action::Upgrade { version, leads } => self.upgrade(remote, machine, leads.then_some(version)).await,
            Action::RestartKubelet { .. } => remote.call(&Call::RestartKubelet).await,
            Action::Uncordon => {
                self.leader.call_for(&remote.step, &Call::Uncordon { node: machine.name.to_string() }).await
            }
            Action::Mark | Action::Record | Action::Remove { .. } | Action::Reset => {
                Err(machine.fault(format!("cannot {action} here")).into())
            }
        }
    }

    async fn snapshot(&self, remote: &Remote) -> Result<(), Faults> {
        let name = format!("before-{}-{}.tar", self.course.version, Timestamp::now().strftime("%Y%m%dT%H%M%SZ"));
        let path = format!("{}/{name}", paths::SNAPSHOTS_DIR);
        remote.call::<()>(&Call::Stage { directory: paths::SNAPSHOTS_DIR.into(), files: BTreeMap::new() }).await?;
        remote.run(words(&["etcd", "snapshot", &path]), None).await?;
        remote.step.notice(format!("the cluster is saved in {path}"));
        Ok(())
    }

    async fn apply_settings(&self, remote: &Remote, machine: &Machine<'_>, has_file: bool) -> Result<(), Faults> {
        let (documents, mut command) =
            (self.fleet.documents(self.course, machine).await?, words(&["config", "apply", "--yes"]));
        let Choices { virtual_address, endpoint, .. } = self.fleet.choices(self.course, machine, has_file);
        command.extend(virtual_address.map(|address| format!("--virtual-address={address}")));
        command.extend(endpoint.map(|endpoint| format!("--control-plane-endpoint={endpoint}")));
        command.extend(documents.patches.as_ref().map(|directory| format!("--patches={directory}")));
        command.extend(ignored_checks(machine).into_iter().chain(self.conflicts_flag()));
        remote.run(command, documents.settings()?.filter(|_| has_file).as_deref()).await?;
        let members = self.course.machines.iter().filter(|machine| has_file && machine.member.is_some());
        self.share_file(&Vec::from_iter(members)).await
    }

    /// The one that leads is told the version.
    async fn upgrade(
        &self,
        remote: &Remote,
        machine: &Machine<'_>,
        lead: Option<&KubernetesVersion>,
    ) -> Result<(), Faults> {
        let mut command = match lead {
            Some(version) => words(&["upgrade", "apply", &version.to_string(), "--yes"]),
            None => words(&["upgrade", "node"]),
        };
        let patches = self.fleet.documents(self.course, machine).await?.patches;
        command.extend(patches.map(|directory| format!("--patches={directory}")));
        command.extend(self.bundle_flag(remote).await?);
        remote.run(command, of_kind(&self.fleet.wanted.file, Kind::Upgrade)?.as_deref()).await
    }

    async fn bundle_on<'r>(&self, remote: &'r Remote) -> Result<Option<&'r str>, Faults> {
        match &self.fleet.order.request.options.bundle {
            Some(local) => remote.bundle(local).await.map(Some),
            None => Ok(None),
        }
    }

    pub(super) async fn bundle_flag(&self, remote: &Remote) -> Result<Option<String>, Faults> {
        Ok(self.bundle_on(remote).await?.map(|path| format!("--bundle={path}")))
    }

    pub(super) fn conflicts_flag(&self) -> Option<String> {
        self.fleet.order.request.options.forces_conflicts.then(|| Flag::ForceConflicts.to_string())
    }
}

fn ignored_checks(machine: &Machine) -> Option<String> {
    let names = &machine.host.registration.ignore_preflight_errors;
    (!names.is_empty()).then(|| format!("{}={}", Flag::IgnorePreflightErrors, names.join(",")))
}
