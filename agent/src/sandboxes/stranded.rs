//! Beside the kubelet: stops the sandboxes that the end of the built-in network has cut off, for it to make anew.

use anyhow::Result;
use jiff::Timestamp;
use nodectl_host::runtime::{Runtime, cri, labels};
use tokio::sync::watch;
use tracing::info;

use crate::backoff::Backoff;
use crate::network::{State, Withdrawal};
use crate::waiting::changed;

pub async fn stop_stranded(runtime: Runtime, mut network: watch::Receiver<State>) {
    loop {
        changed(&mut network).await;
        let State::Off(withdrawal) = network.borrow_and_update().clone() else { continue };
        Backoff::new("cannot stop the pods of the withdrawn network").until(|| stop(&runtime, &withdrawal)).await;
    }
}

async fn stop(runtime: &Runtime, withdrawal: &Withdrawal) -> Result<()> {
    for sandbox in runtime.sandboxes(&[]).await? {
        let is_running = sandbox.state() == cri::PodSandboxState::SandboxReady;
        let Some(pod) = sandbox.labels.get(labels::POD_NAME).filter(|_| is_running) else { continue };
        let addresses = runtime.inspect_sandbox(&sandbox.id).await?.status.addresses();
        if withdrawal.strands(Timestamp::from_nanosecond(sandbox.created_at.into())?, &addresses) {
            info!("stopping the sandbox of {pod}, whose network has gone");
            runtime.stop_sandbox(&sandbox.id).await?;
        }
    }
    Ok(())
}
