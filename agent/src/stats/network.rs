//! The traffic of the node and of its pods.

use futures::future::join_all;
use nodectl_host::runtime::{self, Runtime, cri, labels};
use procfs::process::Process;

use super::summary::{Interface, Network, Summary, now};

pub async fn fill_in(summary: &mut Summary, runtime: &Runtime) -> runtime::Result<()> {
    summary.node.network = Process::myself().ok().and_then(seen_by);
    let mut sandboxes = runtime.sandboxes(&[]).await?;
    sandboxes.retain(|sandbox| sandbox.state() == cri::PodSandboxState::SandboxReady);
    let of_pod = async |uid: &String| {
        let sandbox = sandboxes.iter().find(|sandbox| sandbox.labels.get(labels::POD_UID) == Some(uid))?;
        seen_by(Process::new(runtime.inspect_sandbox(&sandbox.id).await.ok()?.pid?).ok()?)
    };
    let networks = join_all(summary.pods.iter().map(|pod| of_pod(&pod.pod_ref.uid))).await;
    for (pod, network) in summary.pods.iter_mut().zip(networks) {
        pod.network = network;
    }
    Ok(())
}

/// Loopback and the node's ends of pods' links are left out, as by the kubelet.
fn seen_by(process: Process) -> Option<Network> {
    let devices = process.dev_status().ok()?.into_values();
    let mut interfaces: Vec<_> = devices
        .filter(|device| device.name != "lo" && !device.name.starts_with("veth"))
        .map(|device| Interface {
            name: device.name,
            rx_bytes: device.recv_bytes,
            rx_errors: device.recv_errs,
            tx_bytes: device.sent_bytes,
            tx_errors: device.sent_errs,
        })
        .collect();
    interfaces.sort_by(|one, other| one.name.cmp(&other.name));
    let main = interfaces.iter().find(|interface| interface.name == "eth0").cloned();
    Some(Network { time: now(), main, interfaces })
}
