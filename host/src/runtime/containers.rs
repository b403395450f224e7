//! Containers.

use std::time::Duration;

use super::{Error, Inspected, Result, Runtime, cri, gone_is_done, pid_in, selector};

impl Runtime {
    /// The containers that carry all these labels, exited ones included.
    pub async fn containers(&self, labels: &[(&str, &str)]) -> Result<Vec<cri::Container>> {
        let filter = Some(cri::ContainerFilter { label_selector: selector(labels) });
        Ok(self
            .call("list_containers", self.service().list_containers(cri::ListContainersRequest { filter }))
            .await?
            .containers)
    }

    pub async fn container_status(&self, id: &str) -> Result<cri::ContainerStatus> {
        let request = cri::InspectRequest { id: id.into(), verbose: false };
        Ok(self.call("container_status", self.service().container_status(request)).await?.status.unwrap_or_default())
    }

    pub async fn inspect_container(&self, id: &str) -> Result<Inspected<cri::ContainerStatus>> {
        let request = cri::InspectRequest { id: id.into(), verbose: true };
        let response = self.call("container_status", self.service().container_status(request)).await?;
        Ok(Inspected { pid: pid_in(&response.info), status: response.status.unwrap_or_default() })
    }

    pub async fn create_container(
        &self,
        sandbox_id: &str,
        sandbox: cri::PodSandboxConfig,
        container: cri::ContainerConfig,
    ) -> Result<String> {
        let request = cri::CreateContainerRequest {
            pod_sandbox_id: sandbox_id.into(),
            config: Some(container),
            sandbox_config: Some(sandbox),
        };
        Ok(self.call("create_container", self.service().create_container(request)).await?.id)
    }

    /// Carries on if the caller is dropped: containerd can neither run nor remove a container whose start was cut off.
    pub async fn start_container(&self, id: &str) -> Result<()> {
        let (runtime, id) = (self.clone(), cri::Id { id: id.into() });
        self.see_through(async move { runtime.call("start_container", runtime.service().start_container(id)).await })
            .await
            .map(drop)
    }

    pub(super) async fn see_through<T: Send + 'static>(
        &self,
        start: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        self.starts.spawn(start).await.map_err(|error| Error::Failed(error.to_string()))?
    }

    /// Whether a start of a sandbox or container is under way.
    pub fn is_starting(&self) -> bool {
        !self.starts.is_empty()
    }

    /// Waits for the starts that are under way.
    pub async fn finish_starts(&self) {
        self.starts.close();
        self.starts.wait().await;
    }

    /// Sends the container its stop signal, and SIGKILL after `grace`. Returns once it has exited.
    pub async fn stop_container(&self, id: &str, grace: Duration) -> Result<()> {
        let request = cri::StopContainerRequest { container_id: id.into(), timeout: whole_seconds(grace) };
        gone_is_done(
            self.call_within(
                "stop_container",
                self.timeout.saturating_add(grace),
                self.service().stop_container(request),
            )
            .await,
        )
    }

    pub async fn resize_container(&self, id: &str, resources: cri::LinuxContainerResources) -> Result<()> {
        let request = cri::UpdateContainerResourcesRequest { container_id: id.into(), linux: Some(resources) };
        self.call("update_container", self.service().update_container_resources(request)).await.map(drop)
    }

    /// Has the runtime write a running container's log to a new file of the same name.
    pub async fn reopen_log(&self, id: &str) -> Result<()> {
        self.call("reopen_container_log", self.service().reopen_container_log(cri::Id { id: id.into() }))
            .await
            .map(drop)
    }

    pub async fn remove_container(&self, id: &str) -> Result<()> {
        gone_is_done(self.call("remove_container", self.service().remove_container(cri::Id { id: id.into() })).await)
    }

    /// Runs a command in the container. The runtime kills it after `limit`, if there is one.
    pub async fn exec(&self, id: &str, command: Vec<String>, limit: Option<Duration>) -> Result<cri::ExecSyncResponse> {
        let request =
            cri::ExecSyncRequest { container_id: id.into(), cmd: command, timeout: limit.map_or(0, whole_seconds) };
        let longest_call = limit.map_or(Duration::MAX, |limit| limit.saturating_add(self.timeout));
        self.call_within("exec_sync", longest_call, self.service().exec_sync(request)).await
    }
}

/// Rounds up, so that nobody gets less time than was promised.
fn whole_seconds(duration: Duration) -> i64 {
    i64::try_from(duration.as_millis().div_ceil(1000)).unwrap_or(i64::MAX)
}
