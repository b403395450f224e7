//! The one path that changes a running node: its certificates, kubeconfigs, static pods and agent, with a way back.
//!
//! `init`, `join`, `upgrade`, `config apply` and `move` each work out the [`Work`], and have it carried out here.

pub mod agent;
mod backup;
pub mod certificates;
pub mod etcd;
mod manifests;
mod recovery;
mod static_pod;
pub mod stored_data;
pub mod swap;

use anyhow::Result;
use nodectl_cluster::manifests::Component;
use nodectl_cluster::paths;
use nodectl_cluster::pki::Identity;
use nodectl_host::durable::PRIVATE;
use nodectl_host::endpoint::Redirect;

use self::agent::AgentFile;
use self::certificates::Reissue;
pub use self::manifests::Replacement;
use crate::clients::api::Api;
use crate::runner::Step;
use crate::setup::Setup;
use crate::setup::watch::Watch;

/// What it takes to bring this node to where it should be.
#[derive(Default)]
pub struct Work {
    pub certificates: Vec<Reissue>,
    pub kubeconfigs: Vec<Redirect>,
    /// In the order in which they are to be made.
    pub replacements: Vec<Replacement>,
    /// None where the agent is to be left alone.
    pub agent: Vec<AgentFile>,
    /// The old static pods could not run again, so there is nothing to go back to.
    pub is_for_good: bool,
}

impl Work {
    pub fn is_empty(&self) -> bool {
        self.certificates.is_empty() && self.kubeconfigs.is_empty() && self.restarts().is_empty()
    }

    /// What stops and starts again.
    pub fn restarts(&self) -> Vec<&'static str> {
        let is_redirected = |identity| self.kubeconfigs.iter().any(|redirect| Some(redirect.identity) == identity);
        let restarts = |component: &Component| {
            self.replacements.iter().any(|it| it.component == *component) || is_redirected(component.kubeconfig())
        };
        let agent = (!self.agent.is_empty() || is_redirected(Some(Identity::Kubelet))).then_some("the node agent");
        Component::ALL.into_iter().filter(restarts).map(Component::name).chain(agent).collect()
    }

    /// Each file that changes, and how.
    pub fn describe(&self, setup: &Setup) -> Result<Vec<String>> {
        let mut lines = Vec::from_iter(self.certificates.iter().flat_map(|reissue| reissue.describe(setup)));
        for redirect @ Redirect { old, new, .. } in &self.kubeconfigs {
            lines.extend([redirect.path().display().to_string(), format!("  ~ server: {old} -> {new}")]);
        }
        for replacement in &self.replacements {
            lines.push(replacement.component.manifest_path());
            let diff = replacement.diff(0)?;
            // Its own heading is two lines.
            let changed =
                diff.lines().skip(2).filter_map(|line| line.split_at_checked(1).filter(|(sign, _)| *sign != "@"));
            lines.extend(
                changed
                    .map(|(sign, line)| format!("  {sign} {}", line.trim_start_matches(' ').trim_start_matches("- "))),
            );
        }
        for file in &self.agent {
            let changes = file.changes(&setup.environment.files)?;
            lines.extend((!changes.is_empty()).then(|| file.path.display().to_string()));
            lines.extend(changes.iter().map(|change| format!("  {change}")));
        }
        Ok(lines)
    }

    /// A static pod or an agent that fails is put back, and what would have followed it is not begun.
    pub async fn carry_out(&self, setup: &Setup, api: &Api, step: &Step) -> Result<()> {
        let environment = &setup.environment;
        if !self.replacements.is_empty() && !self.is_for_good {
            backup::control_plane(setup, api, step).await?;
        }
        self.write_credentials(setup, step)?;
        for replacement in &self.replacements {
            let outcome = match self.is_for_good {
                true => swap::replace_for_good(setup, replacement, step).await,
                false => swap::replace(setup, api, replacement, step).await,
            };
            // A kubeconfig that has been pointed elsewhere needs the new names.
            if outcome.is_err() && self.kubeconfigs.is_empty() {
                self.certificates.iter().for_each(|reissue| reissue.take_back(setup, step));
            }
            outcome?;
        }
        let served = certificates::wait_until_served(setup, &self.certificates, step);
        if !self.certificates.is_empty() {
            environment.act(step, "wait until the new certificates are served", served).await?;
        }
        let agent = self.agent_files();
        if !agent.is_empty() {
            agent::replace(setup, &agent, async || agent::restart(setup, step).await, step).await?;
        }
        if Component::ALL.iter().any(|component| self.restarts().contains(&component.name())) {
            wait_until_whole(setup, api, step).await?;
        }
        Ok(())
    }

    /// For a node on which nothing runs.
    pub fn write_at_rest(&self, setup: &Setup, step: &Step) -> Result<()> {
        self.write_credentials(setup, step)?;
        self.agent_files().iter().try_for_each(|file| file.write(&setup.environment.files).map(drop))
    }

    fn write_credentials(&self, setup: &Setup, step: &Step) -> Result<()> {
        self.certificates.iter().try_for_each(|reissue| reissue.write(setup, step))?;
        for redirect in self.kubeconfigs.iter().filter(|redirect| redirect.identity != Identity::Kubelet) {
            step.note(format!("pointing {} at {}", redirect.identity.file_name(), redirect.new));
            redirect.write(&setup.environment.files)?;
        }
        Ok(())
    }

    fn agent_files(&self) -> Vec<AgentFile> {
        let own = self.kubeconfigs.iter().filter(|redirect| redirect.identity == Identity::Kubelet);
        let own = own.map(|redirect| AgentFile::new(paths::KUBELET_KUBECONFIG, redirect.text.clone(), PRIVATE));
        self.agent.iter().cloned().chain(own).collect()
    }
}

/// Restarts each component whose kubeconfig is newer than it, and waits until all are healthy.
pub async fn wait_until_whole(setup: &Setup, api: &Api, step: &Step) -> Result<()> {
    let wait = async {
        let watch = Watch::of(setup)?;
        for component in [Component::ControllerManager, Component::Scheduler] {
            watch.stop_if_outdated(component, step).await?;
        }
        recovery::wait(setup, api, step).await
    };
    setup.environment.act(step, "wait until the control plane is whole", wait).await
}
