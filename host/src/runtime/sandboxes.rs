//! Pod sandboxes.

use std::net::IpAddr;

use super::{Inspected, Result, Runtime, cri, gone_is_done, pid_in, selector};

impl Runtime {
    /// The sandboxes that carry all these labels, stopped ones included.
    pub async fn sandboxes(&self, labels: &[(&str, &str)]) -> Result<Vec<cri::PodSandbox>> {
        let filter = Some(cri::PodSandboxFilter { label_selector: selector(labels) });
        Ok(self
            .call("list_podsandbox", self.service().list_pod_sandbox(cri::ListPodSandboxRequest { filter }))
            .await?
            .items)
    }

    pub async fn inspect_sandbox(&self, id: &str) -> Result<Inspected<cri::PodSandboxStatus>> {
        let request = cri::InspectRequest { id: id.into(), verbose: true };
        let response = self.call("podsandbox_status", self.service().pod_sandbox_status(request)).await?;
        Ok(Inspected { pid: pid_in(&response.info), status: response.status.unwrap_or_default() })
    }

    /// Makes and starts a sandbox, network included, and gives its id. Carries on if the caller is dropped.
    pub async fn run_sandbox(&self, config: cri::PodSandboxConfig) -> Result<String> {
        self.run_sandbox_with(config, "").await
    }

    /// The same, with the runtime's `handler` of that name in place of its default.
    pub async fn run_sandbox_with(&self, config: cri::PodSandboxConfig, handler: &str) -> Result<String> {
        let request = cri::RunPodSandboxRequest { config: Some(config), runtime_handler: handler.into() };
        // The sandbox image may have to be pulled first.
        let (runtime, limit) = (self.clone(), self.timeout.saturating_mul(2));
        let start = async move {
            runtime.call_within("run_podsandbox", limit, runtime.service().run_pod_sandbox(request)).await
        };
        Ok(self.see_through(start).await?.id)
    }

    /// Kills the sandbox's containers and releases its network. It may be stopped or gone already.
    pub async fn stop_sandbox(&self, id: &str) -> Result<()> {
        gone_is_done(self.call("stop_podsandbox", self.service().stop_pod_sandbox(cri::Id { id: id.into() })).await)
    }

    /// Removes the sandbox with its containers. It may be gone already.
    pub async fn remove_sandbox(&self, id: &str) -> Result<()> {
        gone_is_done(self.call("remove_podsandbox", self.service().remove_pod_sandbox(cri::Id { id: id.into() })).await)
    }
}

impl cri::PodSandboxStatus {
    pub fn addresses(&self) -> Vec<IpAddr> {
        let Some(network) = &self.network else { return Vec::new() };
        let texts = [&network.ip].into_iter().chain(network.additional_ips.iter().map(|more| &more.ip));
        texts.filter_map(|text| text.parse().ok()).collect()
    }
}
