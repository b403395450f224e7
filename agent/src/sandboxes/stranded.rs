//! Beside the kubelet: stops the sandboxes that the end of the built-in network has cut off, for it to make anew.

use std::net::IpAddr;

use anyhow::Result;
use ipnet::IpNet;
use jiff::Timestamp;
use nodectl_host::runtime::{Runtime, cri, labels};
use tokio::sync::watch;
use tracing::info;

use crate::network::State;
use crate::patience::{Patience, changed};

pub async fn stop_stranded(runtime: Runtime, mut network: watch::Receiver<State>) {
    loop {
        changed(&mut network).await;
        let State::Off { withdrawn } = network.borrow_and_update().clone() else { continue };
        // The next network may hand out the same addresses.
        let now = Timestamp::now();
        Patience::new("cannot stop the pods of the withdrawn network").until(|| stop(&runtime, &withdrawn, now)).await;
    }
}

async fn stop(runtime: &Runtime, withdrawn: &[IpNet], at: Timestamp) -> Result<()> {
    for sandbox in runtime.sandboxes(&[]).await? {
        let is_older = i128::from(sandbox.created_at) < at.as_nanosecond();
        let is_running = sandbox.state() == cri::PodSandboxState::SandboxReady;
        let Some(pod) = sandbox.labels.get(labels::POD_NAME).filter(|_| is_older && is_running) else { continue };
        let address = runtime.inspect_sandbox(&sandbox.id).await?.status.network.unwrap_or_default().ip;
        if address.parse::<IpAddr>().is_ok_and(|address| withdrawn.iter().any(|range| range.contains(&address))) {
            info!("stopping the sandbox of {pod}, whose network has gone");
            runtime.stop_sandbox(&sandbox.id).await?;
        }
    }
    Ok(())
}
