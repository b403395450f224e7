//! Sets new hosts up, with a token that lasts only for the run.

use std::time::Duration;

use nodectl_cluster::config::HostRole;
use nodectl_cluster::fault::Faults;
use nodectl_cluster::kubeconfig::Kubeconfig;
use nodectl_phases::join::ETCD_JOIN;
use tokio::time::timeout;

use super::{Run, words};
use crate::documents::{Credentials, discovery_files};
use crate::plan::{Action, Machine};
use crate::protocol::Call;
use crate::remote::Remote;

const REVOCATION_LIMIT: Duration = Duration::from_secs(15);

impl Run<'_> {
    pub(super) async fn init(&self, remote: &Remote, machine: &Machine<'_>) -> Result<(), Faults> {
        let (inventory, mut command) = (&self.fleet.wanted.file.inventory, words(&["init", "--skip-token-print"]));
        command.extend(inventory.virtual_address.map(|address| format!("--virtual-address={address}")));
        command.extend(inventory.pod_network.map(|choice| format!("--pod-network={choice}")));
        command.extend(self.setup_flags(remote, machine).await?);
        let documents = self.fleet.documents(self.course, machine).await?.init(&self.credentials.token)?;
        self.has_token.set(true);
        remote.run(command, Some(&documents)).await
    }

    pub(super) async fn join(&self, remote: &Remote, machine: &Machine<'_>) -> Result<(), Faults> {
        let mut turn = None;
        if machine.is_control_plane() {
            remote.step.waiting("waiting until the control planes before it are in etcd");
            let closed = |_| machine.fault("it has not joined, as another control plane has failed to");
            turn = Some(self.etcd_turn.acquire().await.map_err(closed)?);
        }
        let join = async {
            let discovery = self.discovery.get_or_try_init(|| self.admit()).await?;
            let directory = remote.stage("discovery", &discovery_files(discovery.clone())).await?;
            let documents = self.fleet.documents(self.course, machine).await?.join(&directory, &self.credentials)?;
            let command = [words(&["join"]), self.setup_flags(remote, machine).await?].concat();
            remote.follow(command, Some(&documents), |phase| drop(turn.take_if(|_| phase == ETCD_JOIN))).await
        };
        let outcome = join.await;
        if outcome.is_err() && machine.is_control_plane() {
            self.etcd_turn.close();
        }
        outcome
    }

    async fn setup_flags(&self, remote: &Remote, machine: &Machine<'_>) -> Result<Vec<String>, Faults> {
        let bundle = self.bundle_flag(remote).await?;
        let agent = machine.host.agent.map(|agent| format!("--node-agent={agent}"));
        Ok([bundle, agent, self.conflicts_flag()].into_iter().flatten().collect())
    }

    async fn admit(&self) -> Result<String, Faults> {
        let Credentials { token, key } = self.credentials.clone();

        self.has_token.set(true);
        let kubeconfig: Kubeconfig =
            self.leader.call(&Call::Admit { token, key: self.adds_control_plane().then_some(key) }).await?;
        Ok(kubeconfig.to_yaml()?)
    }

    fn adds_control_plane(&self) -> bool {
        self.plan.tasks().any(|task| task.action == Action::Join(HostRole::ControlPlane))
    }

    pub(super) async fn revoke(&self) {
        let call = Call::Revoke { has_shared: self.adds_control_plane() };
        if self.has_token.get() && !matches!(timeout(REVOCATION_LIMIT, self.leader.call(&call)).await, Ok(Ok(()))) {
            self.leader.step.notice("this run's token could not be deleted, and expires within two hours");
        }
    }
}
